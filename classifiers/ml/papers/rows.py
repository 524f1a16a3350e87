"""Checks and splits of the training rows."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from classifiers.ml.errors import ModelError

VALIDATION_SHARE = 0.2


def checked_labels(labels: ArrayLike) -> NDArray[np.int64]:
    checked = np.asarray(labels, dtype=np.int64)
    if np.bincount(checked, minlength=2).min() < 2:
        raise ModelError("Training needs at least two offensive and two other comments. Label some more.")
    return checked


def fold_count(labels: NDArray[np.int64]) -> int:
    """Five folds, or as many as leave both classes in each."""
    return min(5, int(np.bincount(labels).min()))


def hold_out(labels: NDArray[np.int64], seed: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Indexes of an 80/20 split that has both classes on both sides, however few the rows."""
    generator = np.random.default_rng(seed)
    held = np.zeros(len(labels), dtype=bool)
    for label in (0, 1):
        rows = generator.permutation(np.flatnonzero(labels == label))
        held[rows[: max(1, round(len(rows) * VALIDATION_SHARE))]] = True
    return np.flatnonzero(~held), np.flatnonzero(held)
