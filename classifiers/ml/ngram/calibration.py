"""Turns what tables find in comments that they never saw into a probability and a threshold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from classifiers.ml.ngram.reading import Reading, runs
from classifiers.ml.scale import logistic
from classifiers.ml.text import fold_many
from classifiers.ml.text.strings import Floats, Indices

MOST_PADDING_COMMENTS = 5
# How much a padded copy counts beside the comment itself.
PADDED_IMPORTANCE = 0.3
THRESHOLDS = np.linspace(0.1, 0.5, 41)


class Prior(NamedTuple):
    """What each coefficient is taken to be before any label, and the standard deviation of that belief."""

    means: Sequence[float] | Floats
    spreads: Sequence[float] | Floats


def grouped_folds(texts: Sequence[str], labels: Indices, folds: int, seed: int) -> Indices:
    """Each comment's fold. Respellings of one comment share a fold, and each class is spread evenly."""
    groups: dict[str, int] = {}
    group_of = np.array([groups.setdefault(form, len(groups)) for form in fold_many(texts)])
    offensive = np.bincount(group_of, labels) > 0
    order = np.lexsort((np.random.default_rng(seed).random(len(groups)), offensive))
    return np.argsort(order)[group_of] % folds


def with_padded_copies(reading: Reading, rows: Indices, barred: Indices, seed: int) -> Reading:
    """A reading of these comments, and then of each again with some of them, not `barred`, appended."""
    generator = np.random.default_rng(seed)
    harmless = rows[barred[rows] == 0]
    padding = generator.integers(1, MOST_PADDING_COMMENTS + 1, len(rows)) * (len(harmless) > 0)
    pieces = np.concatenate([np.ones_like(rows), padding + 1])
    firsts = np.cumsum(pieces) - pieces
    sources = generator.choice(harmless if len(harmless) else rows, pieces.sum())
    sources[firsts] = np.tile(rows, 2)
    starts, lengths = reading.comment_bounds[sources], np.diff(reading.comment_bounds)[sources]
    ends = np.cumsum(lengths)
    bounds = np.append((ends - lengths)[firsts], ends[-1])
    return reading.of_places(runs(starts, lengths), bounds)


def fit_logistic(inputs: Floats, labels: Indices, importance: Floats, prior: Prior, method: str = "BFGS") -> Floats:
    """The likeliest coefficients under a Gaussian prior, which scikit-learn can only centre on zero."""
    from scipy.optimize import minimize

    means, spreads = np.asarray(prior.means, float), np.asarray(prior.spreads, float)
    scaled, offsets = inputs * spreads, inputs @ means

    def loss(shift: Floats) -> tuple[float, Floats]:
        log_odds = offsets + scaled @ shift
        value = importance @ (np.logaddexp(0, log_odds) - labels * log_odds) + shift @ shift / 2
        return value, scaled.T @ (importance * (logistic(log_odds) - labels)) + shift

    return means + spreads * minimize(loss, np.zeros(len(means)), jac=True, method=method).x


def choose_threshold(probabilities: Floats) -> float:
    """The best macro F1 that calibrated probabilities promise, which is steadier than a few labels' own."""
    flagged = probabilities >= THRESHOLDS[:, None]
    offensive, rows = probabilities.sum(), len(probabilities)
    caught, flags = flagged @ probabilities, flagged.sum(axis=1)
    cleared = rows - flags - (offensive - caught)
    promise = caught / (flags + offensive) + cleared / (2 * rows - flags - offensive)
    return float(THRESHOLDS[::-1][np.argmax(promise[::-1])])
