"""Trains on a site's own labels, alone or on top of a starter."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np
from numpy.typing import ArrayLike

from classifiers.ml.base import Listener, ModelError, Progress
from classifiers.ml.calibration import (
    PADDED_IMPORTANCE,
    Prior,
    choose_threshold,
    fit_logistic,
    grouped_folds,
    with_padded_copies,
)
from classifiers.ml.kernels import compile_from_now
from classifiers.ml.reading import UNREAD, Reading, read
from classifiers.ml.shipped import seen_by_starter
from classifiers.ml.table_training import fit_columns
from classifiers.ml.text.strings import Indices
from classifiers.ml.weights import FINDINGS, Floats, Table, Weights, logistic

EVENNESS = 0.15
FOLDS = 5
# Folds are held out until they hold this many comments, which is plenty for a few coefficients.
ENOUGH_HELD_OUT = 6000
ENOUGH_UNSEEN = 50
HALF_TRUSTED_LABELS = 5
CALM_SHARE = 0.8
# An unlabelled comment teaches where the model is this sure of it, and for less than a labelled one.
SURE, GUESS_IMPORTANCE = 0.7, 0.4

# The local table's findings, the bias, and then the starter's log-odds.
ALONE = Prior(means=(1, 0, 0.3, -0.3, 0.3, 0), spreads=(0.5, 0.3, 0.3, 0.3, 0.3, 3))
ON_STARTER = Prior(means=(1.1, 0, 0.05, -0.2, 0.3, 0, 0.8), spreads=(0.4, 0.3, 0.2, 0.3, 0.3, 1, 0.15))


def train(
    texts: Sequence[str],
    labels: ArrayLike,
    *,
    starter: Weights | None,
    unlabelled: Sequence[str] = (),
    strength: float,
    seed: int,
    progress: Listener | None,
) -> Weights:
    """`unlabelled` is a sample of the same site's other comments.

    People label what is flagged or doubtful, so the plain cases and the site's share of abuse show only there.
    """
    if not 0 < strength < np.inf:
        raise ModelError(f"The setting strength must be a number above 0, not {strength}.")
    texts = list(texts)
    truth = _checked_labels(texts, labels)
    report = progress or (lambda _: None)
    report(Progress(0.0, "Reading the comments"))
    compile_from_now()
    reading = read([*texts, *unlabelled])
    if (reading.word_ids[: reading.comment_bounds[len(texts)]] == UNREAD).all():
        raise ModelError("The labelled comments hold no words to learn from. Label comments that have text.")
    labelled, stream = np.arange(len(texts)), np.arange(len(texts), len(texts) + len(unlabelled))
    held_out = HeldOut(texts, truth, reading, starter, seed)
    # Each fold's table is taught without that fold, and the last, which is kept, with everything.
    lessons = [*(np.setdiff1d(labelled, fold) for fold in held_out.folds), labelled]

    def fit_table(rows: Indices, guesser: Weights | None) -> Table:
        guesses = guesser.probability(reading, stream) if guesser else np.full(len(stream), 0.5)
        sure = stream[np.maximum(guesses, 1 - guesses) > SURE]
        columns, _ = fit_columns(
            reading,
            np.concatenate([rows, sure]),
            np.concatenate([truth, guesses > 0.5]),
            strength=strength,
            evenness=EVENNESS,
            seed=seed,
            importance=np.repeat([1, GUESS_IMPORTANCE], [len(labelled), len(stream)]),
        )
        return Table.rounded(columns)

    # The guesses come from models that know the labels, or they would unteach the site's own insults.
    stages = ["Learning from the labels", "Learning from unlabelled comments"][: 2 if len(stream) else 1]
    models: list[Weights] = []
    for stage, message in enumerate(stages):
        tables = []
        for step, (rows, guesser) in enumerate(zip_longest(lessons, models)):
            report(Progress(0.1 + 0.9 * (stage + step / len(lessons)) / len(stages), message))
            tables.append(fit_table(rows, guesser))
        fitted, scores = held_out.weigh(tables[:-1])
        models = [_joined(table, starter, fitted) for table in tables]

    threshold = choose_threshold(np.concatenate([scores, models[-1].probability(reading, stream)]))
    report(Progress(1.0, "Trained"))
    return replace(models[-1], threshold=threshold)


class HeldOut:
    """Folds of the labelled comments, on which tables that never saw them are weighed against the starter."""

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

    def weigh(self, tables: Sequence[Table]) -> tuple[Floats, Floats]:
        """From a table for each fold: the coefficients, in the prior's order, and the held-out probabilities."""
        blocks = []
        for table, copies in zip(tables, self.copies, strict=True):
            every = np.arange(len(copies.comment_bounds) - 1)
            columns = [table.findings(copies, every), np.ones(len(every))]
            if self.starter:
                columns.append(self.starter.log_odds(copies, every))
            blocks.append(np.column_stack(columns).reshape(2, len(every) // 2, -1))
        inputs = np.concatenate(blocks, axis=1)[:, self.counted]
        importance = np.repeat([1, PADDED_IMPORTANCE], len(self.labels))
        fitted = fit_logistic(np.concatenate(inputs), np.tile(self.labels, 2), importance, self.prior)
        return fitted, logistic(inputs[0] @ fitted)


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


def _joined(table: Table, starter: Weights | None, fitted: Floats) -> Weights:
    """The result holds the starter's tables, so that shipping new starters cannot shift its scores."""
    local = Weights((table,), fitted[None, :FINDINGS], float(fitted[FINDINGS]), threshold=0.5)
    if starter is None:
        return local
    trust = float(fitted[-1])
    return replace(
        local,
        tables=local.tables + starter.tables,
        coefficients=np.vstack([local.coefficients, trust * starter.coefficients]),
        bias=local.bias + trust * starter.bias,
        backstop=starter.backstop and starter.backstop._replace(least=trust * starter.backstop.least),
    )


def _checked_labels(texts: list[str], labels: ArrayLike) -> Indices:
    given = np.asarray(labels)
    if given.shape != (len(texts),):
        raise ModelError(f"There are {len(texts)} comments but {given.size} labels. Give one label for each.")
    if not set(given.tolist()) <= {0, 1}:
        raise ModelError("Labels must be 1 for offensive and 0 for not offensive.")
    if len(set(given.tolist())) < 2:
        raise ModelError("Training needs both offensive and not offensive comments. Label some of each.")
    return given.astype(np.int64)
