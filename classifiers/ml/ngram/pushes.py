"""How far each word of a comment raises what a model finds there. Results have a row for each word of the reading."""

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.kernels import kernel
from classifiers.ml.ngram.cues import passages_of
from classifiers.ml.ngram.harm import OUTPUTS, Harm, harm_log_odds, passage_log_odds
from classifiers.ml.ngram.reading import UNREAD, Reading, runs
from classifiers.ml.ngram.tables import BASE_MASS, PASSAGE, PASSAGE_WORDS, WORST_WORDS, findings_of, weigh_words
from classifiers.ml.ngram.weights import Backstop, Weights, lift
from classifiers.ml.text.strings import Floats, Indices
from classifiers.ml.text.words import WHOLE


def offence_pushes(weights: Weights, reading: Reading, comments: Indices) -> Floats:
    starts, ends = reading.comment_bounds[comments], reading.comment_bounds[comments + 1]
    places, owners = runs(starts, ends - starts), np.repeat(np.arange(len(comments)), ends - starts)
    is_read = reading.word_ids[places] != UNREAD
    places, owners, pushes = places[is_read], owners[is_read], np.zeros(len(reading.word_ids))
    in_passage = PASSAGE_WORDS / np.maximum(np.bincount(owners), PASSAGE_WORDS)
    for weighed, coefficients in zip(weigh_words(weights.tables, reading, comments), weights.coefficients, strict=True):
        weight, mass, excess = weighed[reading.word_ids[places]].T
        root = np.sqrt(BASE_MASS + np.bincount(owners, mass) * in_passage)
        pushes[places] += coefficients[PASSAGE] * weight / root[owners] + coefficients[WORST_WORDS] * excess
    lifts = _lifts(findings_of(weights.tables, reading, comments), weights.coefficients, weights.backstop)
    for owner in np.flatnonzero(lifts):
        pushes[places[np.argmax(excess * (owners == owner))]] += lifts[owner]
    return pushes


@kernel
def _lifts(findings: Floats, coefficients: Floats, backstop: Backstop) -> Floats:
    return np.array([lift(found, coefficients, backstop) for found in findings])


def harm_pushes(harm: Harm, reading: Reading, comments: Indices, least: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """For each output, how far it falls without the word, in its comment's highest passage, and whether it flags.

    `least` has a row for each comment: outputs below it are left unexplained.
    """
    passages = passages_of(reading, comments, harm.language)
    outputs, owners = passage_log_odds(harm, reading, passages), passages.owners
    highest = np.maximum.reduceat(outputs, np.searchsorted(owners, np.arange(len(comments))))
    wanted = (outputs == highest[owners]) & (outputs >= least[owners])
    chosen, pushes = np.flatnonzero(wanted.any(axis=1)), np.zeros((len(reading.word_ids), OUTPUTS))
    flags = np.zeros(pushes.shape, np.bool_)
    if not len(chosen):
        return pushes, flags
    # Each chosen passage is read again once for each of its words.
    starts, sizes = passages.places[:, 0], passages.places[:, 1] - passages.places[:, 0]
    left_out, copied = runs(starts[chosen], sizes[chosen]), np.repeat(chosen, sizes[chosen])
    bounds = np.concatenate([[0], np.cumsum(sizes[copied])])
    copies, gaps = (
        reading.of_places(runs(starts[copied], sizes[copied]), bounds),
        bounds[:-1] + left_out - starts[copied],
    )
    copies.word_ids[gaps], copies.states[gaps] = UNREAD, WHOLE
    falls = outputs[copied] - harm_log_odds(harm, copies, np.arange(len(copied)))
    np.maximum.at(pushes, left_out, falls * wanted[copied])
    flags[left_out] = highest[owners[copied]] >= 0
    return pushes, flags
