"""Score every row with a model that saw no copy of it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from classifiers.comparison import Predictions
from classifiers.datasets import Dataset
from classifiers.ml.scorer import Scorable


def assign_folds(rows: Dataset, count: int) -> NDArray[np.int64]:
    """Give the groups out in turn, one class after the other, so that a rare class or category is in every fold.

    scikit-learn's StratifiedGroupKFold does this too, but takes seconds on 50,000 groups.
    """
    groups, first, member_of = np.unique(rows.groups, return_index=True, return_inverse=True)
    folds = np.empty(len(groups), dtype=np.int64)
    folds[np.lexsort([*rows.categories[first].T[::-1], rows.labels[first]])] = np.arange(len(groups)) % count
    return folds[member_of]


def out_of_fold(rows: Dataset, count: int, fit: Callable[[int, Dataset], Scorable]) -> Predictions:
    """`fit` gets the number of a fold and the rows outside it."""
    folds = assign_folds(rows, count)
    predictions = Predictions.blank(len(rows))
    for fold in np.unique(folds):
        inside = folds == fold
        scored = Predictions.of(fit(int(fold), rows[~inside]), rows[inside])
        predictions.scores[inside], predictions.categories[inside] = scored.scores, scored.categories
    return predictions
