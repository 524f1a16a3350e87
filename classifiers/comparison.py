"""Set a candidate beside the active model on the same rows, and say whether it may replace it."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_curve, roc_curve

from classifiers.datasets import Dataset
from classifiers.ml.base import TextClassifier
from classifiers.ml.metrics import summarise
from classifiers.ml.text import script_of

FEWEST_ROWS_TO_TELL = 50
FEWEST_OF_A_CLASS_TO_TELL = 10
LARGEST_RECALL_DROP = 0.15
CURVE_POINTS = 80
COMMENTS_LISTED = 15


@dataclass
class Predictions:
    scores: NDArray[np.float64]
    flagged: NDArray[np.bool_]

    @classmethod
    def of(cls, model: TextClassifier, rows: Dataset) -> Self:
        scores = model.offensive_probability(rows.texts.tolist()) if len(rows) else np.zeros(0)
        return cls(scores, scores >= model.threshold_)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(self.scores[rows], self.flagged[rows])

    def figures(self, rows: Dataset) -> dict[str, Any] | None:
        return summarise(rows.labels, self.scores, self.flagged) if len(rows) else None


def enough_to_tell(rows: Dataset) -> bool:
    smaller_class = np.bincount(rows.labels, minlength=2).min()
    return len(rows) >= FEWEST_ROWS_TO_TELL and bool(smaller_class >= FEWEST_OF_A_CLASS_TO_TELL)


def compare(rows: Dataset, candidate: Predictions, active: Predictions) -> dict[str, Any] | None:
    if not len(rows):
        return None
    sides = {"candidate": candidate, "active": active}
    right = {side: predictions.flagged == rows.labels for side, predictions in sides.items()}
    mended, broke = right["candidate"] & ~right["active"], ~right["candidate"] & right["active"]
    scripts = np.array([script_of(text) for text in rows.texts])
    return {
        **{side: predictions.figures(rows) for side, predictions in sides.items()},
        "curves": {side: _curves(rows, predictions) for side, predictions in sides.items()},
        "scripts": {
            str(script): {
                side: predictions[scripts == script].figures(rows[scripts == script])
                for side, predictions in sides.items()
            }
            for script in np.unique(scripts)
        },
        "mended": {"count": int(mended.sum()), "examples": rows.ids[mended][:COMMENTS_LISTED].tolist()},
        "broke": {"count": int(broke.sum()), "examples": rows.ids[broke][:COMMENTS_LISTED].tolist()},
    }


def judge(rows: Dataset, candidate: Predictions, active: Predictions, *, held_out: bool) -> dict[str, str]:
    """`outcome` is passed, failed or undecided. Only validation rows are ever passed here."""
    ours, theirs = candidate.figures(rows), active.figures(rows)
    if ours and not candidate.flagged.any():
        return _verdict("failed", "It flags nothing.")
    if not (ours and theirs and held_out and enough_to_tell(rows)):
        return _verdict("undecided", "There are too few held-out labels to tell, so an admin decides.")
    if ours["weighted_f1"] < theirs["weighted_f1"]:
        return _verdict("failed", "Its weighted F1 on the validation rows is lower than the active model's.")
    if _clearly_catches_less(candidate[rows.labels == 1], active[rows.labels == 1]):
        return _verdict("failed", "It catches clearly less abuse than the active model.")
    return _verdict("passed", "It is no worse in weighted F1, and not clearly worse at catching abuse.")


def _clearly_catches_less(candidate: Predictions, active: Predictions) -> bool:
    """Over the offensive rows: a large drop in recall, or one that a sign test does not put down to chance."""
    lost, gained = (
        int((active.flagged & ~candidate.flagged).sum()),
        int((candidate.flagged & ~active.flagged).sum()),
    )
    if lost <= gained:
        return False
    large = (lost - gained) / len(active.flagged) > LARGEST_RECALL_DROP
    return large or binomtest(lost, lost + gained, alternative="greater").pvalue < 0.05


def _verdict(outcome: str, reason: str) -> dict[str, str]:
    return {"outcome": outcome, "reason": reason}


def _curves(rows: Dataset, predictions: Predictions) -> dict[str, list[list[float]]]:
    if len(set(rows.labels)) < 2:
        return {}
    false_alarms, caught, _ = roc_curve(rows.labels, predictions.scores)
    precision, recall, _ = precision_recall_curve(rows.labels, predictions.scores)
    return {"roc": _thinned(false_alarms, caught), "precision_recall": _thinned(recall, precision)}


def _thinned(across: NDArray[np.float64], up: NDArray[np.float64]) -> list[list[float]]:
    kept = np.unique(np.linspace(0, len(across) - 1, CURVE_POINTS).astype(int))
    return np.column_stack([across, up])[kept].round(4).tolist()
