"""Trains on a site's own labels, alone or on top of a starter."""

from collections.abc import Sequence
from dataclasses import replace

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
from classifiers.ml.reading import read
from classifiers.ml.shipped import seen_by_starter
from classifiers.ml.table_training import fit_columns
from classifiers.ml.text.strings import Indices
from classifiers.ml.weights import FINDINGS, Table, Weights, logistic

FOLDS = 5
# Folds are held out until they hold this many comments, which is plenty for a few coefficients.
ENOUGH_HELD_OUT = 6000
ENOUGH_UNSEEN = 50
HALF_TRUSTED_LABELS = 5

# The local table's findings, the bias, and then the starter's log-odds.
ALONE = Prior(means=(1, 0, 0.3, 0), spreads=(0.5, 0.3, 0.3, 3))
ON_STARTER = Prior(means=(1.1, 0, 0.05, 0, 0.8), spreads=(0.4, 0.3, 0.2, 1, 0.15))


def train(
    texts: Sequence[str],
    labels: ArrayLike,
    *,
    starter: Weights | None,
    strength: float,
    seed: int,
    progress: Listener | None,
) -> Weights:
    if not 0 < strength < np.inf:
        raise ModelError(f"The setting strength must be a number above 0, not {strength}.")
    texts = list(texts)
    truth = _checked_labels(texts, labels)
    report = progress or (lambda _: None)
    report(Progress(0.0, "Reading the comments"))
    compile_from_now()
    reading = read(texts)
    if not len(reading.ngrams.buckets):
        raise ModelError("The labelled comments hold no words to learn from. Label comments that have text.")

    def fit_table(rows: Indices) -> Table:
        return Table.rounded(fit_columns(reading, rows, truth, strength=strength, seed=seed)[0])

    fold_of = grouped_folds(texts, truth, FOLDS, seed)
    blocks, held_out = [], []
    for fold in np.unique(fold_of):
        report(Progress(0.1 + 0.7 * fold / FOLDS, "Calibrating on held-out comments"))
        rows = np.flatnonzero(fold_of == fold)
        copies, every = with_padded_copies(reading, rows, truth, seed), np.arange(2 * len(rows))
        columns = [fit_table(np.flatnonzero(fold_of != fold)).findings(copies, every), np.ones(len(every))]
        if starter:
            columns.append(starter.log_odds(copies, every))
        blocks.append(np.column_stack(columns).reshape(2, len(rows), -1))
        held_out.append(rows)
        if sum(map(len, held_out)) >= ENOUGH_HELD_OUT:
            break

    inputs, rows = np.concatenate(blocks, axis=1), np.concatenate(held_out)
    if starter:
        # The starter is too sure of the comments that it trained on, and would earn too much trust there.
        unseen = ~seen_by_starter([texts[row] for row in rows])
        if unseen.sum() >= ENOUGH_UNSEEN and len(set(truth[rows[unseen]])) == 2:
            inputs, rows = inputs[:, unseen], rows[unseen]
    importance = np.repeat([1, PADDED_IMPORTANCE], len(rows))
    prior = _prior_on_starter(truth) if starter else ALONE
    fitted = fit_logistic(np.concatenate(inputs), np.tile(truth[rows], 2), importance, prior)

    report(Progress(0.8, "Training on every comment"))
    threshold = choose_threshold(logistic(inputs[0] @ fitted))
    table = fit_table(np.arange(len(texts)))
    weights = Weights((table,), fitted[None, :FINDINGS], float(fitted[FINDINGS]), threshold)
    report(Progress(1.0, "Trained"))
    return _add_starter(weights, starter, float(fitted[-1])) if starter else weights


def _prior_on_starter(labels: Indices) -> Prior:
    """A table that saw only a few comments of one class has learned their every word, and earns no trust."""
    fewest = np.bincount(labels).min()
    scale = np.ones(len(ON_STARTER.means))
    scale[:FINDINGS] = fewest / (fewest + HALF_TRUSTED_LABELS)
    return Prior(scale * ON_STARTER.means, scale * ON_STARTER.spreads)


def _add_starter(local: Weights, starter: Weights, trust: float) -> Weights:
    """The result holds the starter's tables, so that shipping new starters cannot shift its scores."""
    return replace(
        local,
        tables=local.tables + starter.tables,
        coefficients=np.vstack([local.coefficients, trust * starter.coefficients]),
        bias=local.bias + trust * starter.bias,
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
