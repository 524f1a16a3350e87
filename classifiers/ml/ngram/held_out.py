"""Weighs a local table against the starter, on labelled comments that the table never saw."""

from collections.abc import Sequence

import numpy as np

from classifiers.ml.ngram.calibration import PADDED_IMPORTANCE, Prior, fit_logistic, grouped_folds, with_padded_copies
from classifiers.ml.ngram.harm import harm_log_odds
from classifiers.ml.ngram.judging import GRAVE
from classifiers.ml.ngram.reading import Reading
from classifiers.ml.ngram.tables import FINDINGS, Tables, findings_of
from classifiers.ml.ngram.weights import Weights
from classifiers.ml.scale import logistic
from classifiers.ml.shipped import seen_by_starter
from classifiers.ml.text.strings import Floats, Indices

FOLDS = 5
# Folds are held out until they hold this many comments, which is plenty for a few coefficients.
ENOUGH_HELD_OUT = 6000
ENOUGH_UNSEEN = 50
HALF_TRUSTED_LABELS = 5
CALM_SHARE = 0.8

# The local table's findings, the bias, and then the starter's log-odds.
ALONE = Prior(means=(1, 0, 0.3, -0.3, 0.3, 0), spreads=(0.5, 0.3, 0.3, 0.3, 0.3, 3))
ON_STARTER = Prior(means=(1.1, 0, 0.05, -0.2, 0.3, 0, 0.8), spreads=(0.4, 0.3, 0.2, 0.3, 0.3, 1, 0.15))


class HeldOut:
    def __init__(self, texts: list[str], labels: Indices, reading: Reading, starter: Weights | None, seed: int) -> None:
        fold_of = grouped_folds(texts, labels, FOLDS, seed)
        folds = [np.flatnonzero(fold_of == fold) for fold in np.unique(fold_of)]
        self.folds = folds[: np.searchsorted(np.cumsum([len(fold) for fold in folds]), ENOUGH_HELD_OUT) + 1]
        barred = _unfit_for_padding(labels, reading, starter)
        self.copies = [with_padded_copies(reading, fold, barred, seed) for fold in self.folds]
        self.starter, self.prior = starter, _prior_on_starter(labels) if starter else ALONE
        rows = np.concatenate(self.folds)
        self.counted = np.ones(len(rows), bool)
        if starter:
            # The starter is too sure of the comments that it trained on, and would earn too much trust there.
            unseen = ~seen_by_starter([texts[row] for row in rows])
            if unseen.sum() >= ENOUGH_UNSEEN and len(set(labels[rows[unseen]])) == 2:
                self.counted = unseen
        self.labels = labels[rows[self.counted]]
        self.importance = _left_to_the_tables(reading, rows[self.counted], starter)

    def weigh(self, tables: Sequence[Tables]) -> tuple[Floats, Floats]:
        """From a table for each fold: the coefficients, in the prior's order, and the held-out probabilities."""
        blocks = []
        for table, copies in zip(tables, self.copies, strict=True):
            every = np.arange(len(copies.comment_bounds) - 1)
            columns = [findings_of(table, copies, every)[:, 0], np.ones(len(every))]
            if self.starter:
                columns.append(self.starter.log_odds(copies, every))
            blocks.append(np.column_stack(columns).reshape(2, len(every) // 2, -1))
        inputs = np.concatenate(blocks, axis=1)[:, self.counted]
        importance = np.outer([1, PADDED_IMPORTANCE], self.importance).ravel()
        fitted = fit_logistic(np.concatenate(inputs), np.tile(self.labels, 2), importance, self.prior)
        return fitted, logistic(inputs[0] @ fitted)


def _left_to_the_tables(reading: Reading, rows: Indices, starter: Weights | None) -> Floats:
    """A grave category flags its comment whatever the tables find, so that label says little of their weight."""
    if starter is None or starter.harm is None:
        return np.ones(len(rows))
    return logistic(-harm_log_odds(starter.harm, reading, rows)[:, GRAVE].max(axis=1))


def _unfit_for_padding(labels: Indices, reading: Reading, starter: Weights | None) -> Indices:
    """Rough comments that were labelled harmless would teach that length excuses abuse."""
    if starter is None:
        return labels
    scores = starter.log_odds(reading, np.arange(len(labels)))
    return labels | (scores > np.quantile(scores[labels == 0], CALM_SHARE))


def _prior_on_starter(labels: Indices) -> Prior:
    """A table that saw only a few comments of one class has learned their every word, and earns no trust."""
    fewest = np.bincount(labels).min()
    scale = np.ones(len(ON_STARTER.means))
    scale[:FINDINGS] = fewest / (fewest + HALF_TRUSTED_LABELS)
    return Prior(scale * ON_STARTER.means, scale * ON_STARTER.spreads)
