"""Figures for a set of predictions. Labels are 1 for offensive and 0 for not."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support, roc_auc_score

CLASS_NAMES = ("not_offensive", "offensive")


def summarise(labels: ArrayLike, scores: ArrayLike, flagged: ArrayLike) -> dict[str, Any]:
    """JSON-ready figures. In `confusion`, rows are true classes and columns predicted ones."""
    truth, predicted = np.asarray(labels, dtype=int), np.asarray(flagged, dtype=int)
    precision, recall, f1, support = precision_recall_fscore_support(truth, predicted, labels=[0, 1], zero_division=0)
    confusion = confusion_matrix(truth, predicted, labels=[0, 1])
    return {
        "rows": len(truth),
        "offensive_rows": int(support[1]),
        "weighted_f1": float(np.average(f1, weights=support)),
        "weighted_f1_interval": weighted_f1_interval(confusion),
        "macro_f1": float(f1.mean()),
        "offensive_f1": float(f1[1]),
        "accuracy": float(np.mean(truth == predicted)),
        "auc": float(roc_auc_score(truth, scores)) if support.all() else None,
        "classes": {
            name: {
                "precision": float(precision[index]),
                "recall": float(recall[index]),
                "f1": float(f1[index]),
                "rows": int(support[index]),
            }
            for index, name in enumerate(CLASS_NAMES)
        },
        "confusion": confusion.tolist(),
    }


def weighted_f1_interval(confusion: NDArray[np.int64], resamples: int = 2000) -> list[float]:
    """A seeded 95% bootstrap interval. Resampling rows equals a multinomial draw over the four cells."""
    rows = int(confusion.sum())
    drawn = np.random.default_rng(0).multinomial(rows, confusion.ravel() / rows, size=resamples)
    return np.percentile(weighted_f1s(drawn.reshape(-1, 2, 2)), [2.5, 97.5]).tolist()


def weighted_f1s(confusions: NDArray[np.int64]) -> NDArray[np.float64]:
    support, predicted = confusions.sum(axis=2), confusions.sum(axis=1)
    f1 = 2 * confusions.diagonal(axis1=1, axis2=2) / np.maximum(support + predicted, 1)
    return (f1 * support).sum(axis=1) / support.sum(axis=1)
