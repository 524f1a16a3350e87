"""Set a candidate beside the active model on the same rows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_curve, roc_curve

from classifiers.datasets import Dataset
from classifiers.labels import UNSAID
from classifiers.ml.categories import CATEGORIES, THRESHOLD
from classifiers.ml.metrics import summarise
from classifiers.ml.scorer import Scorable, Scorer
from classifiers.ml.text import script_of
from classifiers.sample_sizes import FEWEST_FOR_A_SHARE, enough_for_figures

CURVE_POINTS = 80
COMMENTS_LISTED = 15


@dataclass
class Predictions:
    """On the one scale, as the model would give them once promoted."""

    scores: NDArray[np.float64]
    categories: NDArray[np.float64]

    @classmethod
    def blank(cls, count: int) -> Self:
        return cls(np.zeros(count), np.zeros((count, len(CATEGORIES))))

    @classmethod
    def of(cls, model: Scorable, rows: Dataset) -> Self:
        if not len(rows):
            return cls.blank(0)
        found = Scorer({rows.languages[0]: model}).assess(rows.texts.tolist(), rows.languages.tolist())
        return cls(found.scores, found.categories)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(self.scores[rows], self.categories[rows])

    @property
    def flagged(self) -> NDArray[np.bool_]:
        return self.scores >= THRESHOLD

    def flagged_for(self, category: str) -> NDArray[np.bool_]:
        return self.categories[:, CATEGORIES.index(category)] >= THRESHOLD

    def figures(self, rows: Dataset) -> dict[str, Any] | None:
        """None if the rows are too few."""
        labels, said = rows.labels[rows.on_offence], self[rows.on_offence]
        enough = enough_for_figures(len(labels), int(labels.sum()))
        return summarise(labels, said.scores, said.flagged) if enough else None


def compare(rows: Dataset, candidate: Predictions, active: Predictions) -> dict[str, Any] | None:
    if (ours := candidate.figures(rows)) is None:
        return None
    sides = {"candidate": candidate, "active": active}
    scripts = np.array([script_of(text) for text in rows.texts])
    by_script = {
        str(script): {side: said[scripts == script].figures(rows[scripts == script]) for side, said in sides.items()}
        for script in np.unique(scripts)
    }
    return {
        "candidate": ours,
        "active": active.figures(rows),
        "curves": {side: _curves(rows[rows.on_offence], said[rows.on_offence]) for side, said in sides.items()},
        "scripts": {script: figures for script, figures in by_script.items() if figures["candidate"]},
        "categories": {name: _compare_category(name, rows, sides) for name in CATEGORIES},
        **_changes(rows.ids, rows.labels, candidate.flagged, active.flagged),
    }


def _compare_category(name: str, rows: Dataset, sides: dict[str, Predictions]) -> dict[str, Any]:
    """Over the rows whose labels speak to it. A share of too few rows is None."""
    truth = rows.categories[:, CATEGORIES.index(name)]
    said, holding = truth != UNSAID, truth == 1
    compared: dict[str, Any] = {"rows": int(said.sum()), "holding": int(holding.sum())}
    for side, predictions in sides.items():
        flagged = predictions.flagged_for(name) & said
        caught = int((flagged & holding).sum())
        # With no row that lacks it, every flag would be right.
        measurable = (truth == 0).sum() >= FEWEST_FOR_A_SHARE and holding.any()
        compared[side] = {
            "flagged": int(flagged.sum()),
            "caught": caught,
            "precision": _share(caught, int(flagged.sum())) if measurable else None,
            "recall": _share(caught, compared["holding"]),
        }
    return compared | _changes(rows.ids, truth, *(said.flagged_for(name) for said in sides.values()))


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole >= FEWEST_FOR_A_SHARE else None


def _changes(
    ids: NDArray[np.int64], truth: NDArray[Any], candidate: NDArray[np.bool_], active: NDArray[np.bool_]
) -> dict[str, Any]:
    differ = (candidate != active) & (truth != UNSAID)
    changed = {"mended": differ & (candidate == truth), "broke": differ & (active == truth)}
    return {
        kind: {"count": int(rows.sum()), "examples": ids[rows][:COMMENTS_LISTED].tolist()}
        for kind, rows in changed.items()
    }


def _curves(rows: Dataset, predictions: Predictions) -> dict[str, list[list[float]]]:
    false_alarms, caught, _ = roc_curve(rows.labels, predictions.scores)
    precision, recall, _ = precision_recall_curve(rows.labels, predictions.scores)
    return {"roc": _thinned(false_alarms, caught), "precision_recall": _thinned(recall, precision)}


def _thinned(across: NDArray[np.float64], up: NDArray[np.float64]) -> list[list[float]]:
    kept = np.unique(np.linspace(0, len(across) - 1, CURVE_POINTS).astype(int))
    return np.column_stack([across, up])[kept].round(4).tolist()
