"""Trains one hidden layer by Adam. scikit-learn's has no dropout, offsets or unsaid labels."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from classifiers.ml.ngram.cues import Singles
from classifiers.ml.scale import logistic

BATCH, FEWEST_USES = 512, 20


class Schedule(NamedTuple):
    width: int = 32
    epochs: int = 4
    rate: float = 0.004
    decay: float = 2.5
    # The share of cues, and of rows' n-gram scores, that each step hides.
    cue_dropout: float = 0.35
    score_dropout: float = 0.3


class Examples(NamedTuple):
    cues: csr_array
    scores: Singles  # With a last column of ones.
    offsets: Singles
    answers: Singles
    importance: Singles  # For each answer, and 0 where it is unsaid.


class Network(NamedTuple):
    cue_weights: Singles
    score_weights: Singles
    output_weights: Singles  # From the hidden layer, and then straight from the scores.


def train_network(examples: Examples, schedule: Schedule, seed: int) -> Network:
    """A cue that hardly any example has gets no weight, which also spares most of the time."""
    used = np.flatnonzero(np.bincount(examples.cues.indices) >= FEWEST_USES)
    network = _train(examples._replace(cues=examples.cues[:, used]), schedule, seed)
    cue_weights = np.zeros((examples.cues.shape[1], schedule.width), np.float32)
    cue_weights[used] = network.cue_weights
    return network._replace(cue_weights=cue_weights)


def _train(examples: Examples, schedule: Schedule, seed: int) -> Network:
    chance, width = np.random.default_rng(seed), schedule.width
    rows, inputs = examples.scores.shape
    shapes = ((examples.cues.shape[1], width), (inputs, width), (width + inputs, examples.answers.shape[1]))
    spreads = (0.01, 0.1, 0.1)
    network = Network(
        *(chance.normal(0, spread, shape).astype(np.float32) for spread, shape in zip(spreads, shapes, strict=True))
    )
    means, squares = ([np.zeros_like(weights) for weights in network] for _ in range(2))
    # A row that counts for little is drawn seldom, which saves most of the time.
    weight = examples.importance.max(axis=1)
    drawn = chance.choice(rows, (schedule.epochs * int(weight.sum()) // BATCH + 1, BATCH), p=weight / weight.sum())
    for step, batch in enumerate(drawn, 1):
        rate = schedule.rate * min(1, 2 - 2 * (step - 1) / len(drawn))
        gradients = _gradients(network, Examples(*(part[batch] for part in examples)), schedule, chance)
        for weights, gradient, mean, square in zip(network, gradients, means, squares, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            weights -= rate * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step) * mean / (np.sqrt(square) + 1e-4)
        network.cue_weights[:] *= 1 - rate * schedule.decay
    return network


def _gradients(network: Network, batch: Examples, schedule: Schedule, chance: np.random.Generator) -> Network:
    cues, scores = batch.cues, batch.scores
    cues.data *= (chance.random(cues.nnz, np.float32) > schedule.cue_dropout) / np.float32(1 - schedule.cue_dropout)
    scores[:, :-1] *= chance.random((BATCH, 1)) > schedule.score_dropout
    hidden = np.maximum(cues @ network.cue_weights + scores @ network.score_weights, 0)
    layer = np.hstack([hidden, scores])
    errors = logistic(layer @ network.output_weights + batch.offsets) - batch.answers
    errors *= (batch.importance > 0) / np.float32(BATCH)
    back = errors @ network.output_weights[: schedule.width].T * (hidden > 0)
    return Network(cues.T @ back, scores.T @ back, layer.T @ errors)
