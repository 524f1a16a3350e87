"""The model that ships with Muram, as an estimator."""

from collections.abc import Sequence
from typing import Self

from numpy.typing import ArrayLike

from classifiers.ml.base import Listener, Progress, Validation
from classifiers.ml.errors import ModelError
from classifiers.ml.languages import LANGUAGES
from classifiers.ml.ngram.family import NgramFamily
from classifiers.ml.ngram.weights import Weights
from classifiers.ml.shipped import seen_by_starter, starter_version, starter_weights

__all__ = ["Starter", "seen_by_starter", "starter_version"]


class Starter(NgramFamily):
    """Scores without `fit`. A saved one keeps the weights that it was saved with."""

    def __init__(self, language: str = "ta", seed: int = 0) -> None:
        self.language = language
        self.seed = seed

    def fit(
        self,
        texts: Sequence[str],
        labels: ArrayLike,
        *,
        validation: Validation | None = None,
        progress: Listener | None = None,
    ) -> Self:
        self._adopt(self.fitted_weights())
        if progress:
            progress(Progress(1.0, "The starter needs no training"))
        return self

    def fitted_weights(self) -> Weights:
        if hasattr(self, "weights_"):
            return self.weights_
        if self.language not in LANGUAGES:
            raise ModelError(f"There is no starter for {self.language!r}. Choose one of {', '.join(LANGUAGES)}.")
        return starter_weights(self.language)

    @property
    def threshold_(self) -> float:
        return self.fitted_weights().threshold

    @threshold_.setter
    def threshold_(self, threshold: float) -> None:
        self.weights_ = self.fitted_weights()._replace(threshold=threshold)

    def __sklearn_is_fitted__(self) -> bool:
        return True
