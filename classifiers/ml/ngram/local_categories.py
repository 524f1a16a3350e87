"""Teaches the harm network what a site's own labels say of each category."""

import numpy as np
from numpy.typing import ArrayLike

from classifiers.ml.categories import CATEGORIES, OFFENSIVE, UNSAID
from classifiers.ml.errors import ModelError
from classifiers.ml.ngram.cues import TABLE_SHAPE, ScoreTable, narrowed
from classifiers.ml.ngram.harm import Harm, harm_log_odds
from classifiers.ml.ngram.reading import Reading
from classifiers.ml.ngram.table_training import fit_columns
from classifiers.ml.text.strings import Indices

STRENGTH, EVENNESS, EPOCHS = 8.0, 0.05, 4
# A label that the network already expects with these log-odds teaches little, so a sample of them is enough.
EXPECTED, MOST_EXPECTED = 2.0, 2000


def answers_of(labels: Indices, categories: ArrayLike | None) -> Indices:
    """A column for each category. What is not offensive holds none of the offensive ones."""
    shape = len(labels), len(CATEGORIES)
    answers = np.full(shape, UNSAID) if categories is None else np.array(categories, np.int64)
    if answers.shape != shape or not np.isin(answers, (0, 1, UNSAID)).all():
        raise ModelError("Categories must have a row for each comment and a column for each category, of 1, 0 or -1.")
    answers[labels == 0, : len(OFFENSIVE)] = 0
    return answers


def taught(harm: Harm, reading: Reading, answers: Indices, seed: int) -> Harm:
    """Only the network's mistakes move any weight, so a category with no labels stays as it was shipped."""
    expected = harm_log_odds(harm, reading, np.arange(len(answers)))[:, : len(CATEGORIES)]
    said = answers != UNSAID
    surprising = said & ((2 * answers - 1) * expected < EXPECTED)
    telling = surprising.any(axis=1) | (answers == 1).any(axis=1)
    sampled = np.random.default_rng(seed).permutation(np.flatnonzero(~telling))[:MOST_EXPECTED]
    rows, narrow = np.concatenate([np.flatnonzero(telling), sampled]), narrowed(reading)
    columns = np.zeros(TABLE_SHAPE, np.float32)
    for category in np.flatnonzero(surprising.any(axis=0)).tolist():
        fitted, _ = fit_columns(
            narrow,
            rows,
            (answers[:, category] == 1).astype(np.int64),
            strength=STRENGTH,
            evenness=EVENNESS,
            seed=seed,
            importance=said[:, category].astype(np.float64),
            offsets=np.ascontiguousarray(expected[:, category]),
            epochs=EPOCHS,
        )
        columns[:, [category, -1]] = fitted[: len(columns)]
    return harm._replace(local=ScoreTable.rounded(columns)) if surprising.any() else harm
