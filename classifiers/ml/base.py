"""The interface that every model shares: a scikit-learn classifier over raw strings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin


@dataclass(frozen=True)
class Progress:
    """How far a fit has come. `figures` is set at the end of an epoch: epoch, loss, F1."""

    fraction: float
    message: str
    figures: dict[str, float] = field(default_factory=dict)


# A listener cancels the fit by raising.
Listener = Callable[[Progress], None]
Validation = tuple[Sequence[str], ArrayLike]


class TextClassifier(ClassifierMixin, BaseEstimator):
    """Labels are 1 for offensive and 0 for not. Constructors only store JSON-ready settings."""

    classes_ = np.array([0, 1])
    threshold_: float = 0.5
    device_: str = "CPU"
    # Whether `fit` also takes `unlabelled`, a sample of the site's other comments.
    reads_unlabelled = False
    # Whether `fit` also takes `categories`: a column for each, with 1, 0, or -1 where nobody said.
    learns_categories = False

    def fit(
        self,
        texts: Sequence[str],
        labels: ArrayLike,
        *,
        validation: Validation | None = None,
        progress: Listener | None = None,
    ) -> Self:
        raise NotImplementedError

    def offensive_probability(self, texts: Sequence[str]) -> NDArray[np.float64]:
        raise NotImplementedError

    def write_state(self, folder: Path) -> None:
        """Write what `fit` learned into an empty folder, with no pickle."""
        raise NotImplementedError

    def read_state(self, folder: Path) -> None:
        """Read it back. The folder is deleted afterwards."""
        raise NotImplementedError

    def predict_proba(self, texts: Sequence[str]) -> NDArray[np.float64]:
        offensive = self.offensive_probability(texts)
        return np.column_stack([1 - offensive, offensive])

    def predict(self, texts: Sequence[str]) -> NDArray[np.int64]:
        return (self.offensive_probability(texts) >= self.threshold_).astype(np.int64)
