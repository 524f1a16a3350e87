"""What the scikit-learn models share: sparse features, then a classifier kept with skops."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import skops.io
from numpy.typing import ArrayLike, NDArray

from classifiers.ml.base import Listener, Progress, TextClassifier, Validation
from classifiers.ml.errors import ModelError
from classifiers.ml.papers.rows import checked_labels

CLASSIFIER_FILE = "classifier.skops"
# Loading refuses any type outside this list and skops's own.
TRUSTED_TYPES = [
    "classifiers.ml.papers.bayes.SparseGaussianNB",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.tree._tree.Tree",
]


@dataclass(kw_only=True, eq=False, repr=False)
class ClassicalClassifier(TextClassifier):
    language: str = "ta"
    seed: int = 0

    def fit(
        self,
        texts: Sequence[str],
        labels: ArrayLike,
        *,
        validation: Validation | None = None,
        progress: Listener | None = None,
    ) -> Self:
        labels, report = checked_labels(labels), progress or (lambda _: None)
        report(Progress(0, "Counting features"))
        features = self._learn_features(texts, labels)
        report(Progress(0.5, "Fitting the classifier"))
        self.classifier_ = self._new_classifier(labels).fit(features, labels)
        report(Progress(1, "Fitted"))
        return self

    def offensive_probability(self, texts: Sequence[str]) -> NDArray[np.float64]:
        if not len(texts):
            return np.zeros(0)
        return self.classifier_.predict_proba(self._features(texts))[:, 1].astype(np.float64)

    def write_state(self, folder: Path) -> None:
        self._write_encoding(folder)
        skops.io.dump(self.classifier_, folder / CLASSIFIER_FILE)

    def read_state(self, folder: Path) -> None:
        self._read_encoding(folder)
        self.classifier_ = skops.io.load(folder / CLASSIFIER_FILE, trusted=TRUSTED_TYPES)

    def _learn_features(self, texts: Sequence[str], labels: NDArray[np.int64]) -> Any:
        raise NotImplementedError

    def _features(self, texts: Sequence[str]) -> Any:
        raise NotImplementedError

    def _new_classifier(self, labels: NDArray[np.int64]) -> Any:
        raise NotImplementedError

    def _write_encoding(self, folder: Path) -> None:
        raise NotImplementedError

    def _read_encoding(self, folder: Path) -> None:
        raise NotImplementedError


def learn_terms(vectorizer: Any, texts: Sequence[str]) -> Any:
    try:
        return vectorizer.fit_transform(texts)
    except ValueError as error:
        raise ModelError("This model's cleaning left no words to learn from. Label more comments.") from error
