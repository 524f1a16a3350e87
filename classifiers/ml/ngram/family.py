"""What `ngram`, `starter` and `adapted` share: each ends as a set of `Weights`."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.utils.validation import check_is_fitted

from classifiers.ml.base import TextClassifier
from classifiers.ml.ngram.judging import SCORE, findings, judge
from classifiers.ml.ngram.reading import read
from classifiers.ml.ngram.weights import WEIGHTS_FILE, Weights
from classifiers.ml.scale import from_scale
from classifiers.ml.text.strings import Floats, batches


class NgramFamily(TextClassifier):
    weights_: Weights

    def offensive_probability(self, texts: Sequence[str]) -> Floats:
        return np.concatenate([self._probability(batch) for batch in batches(texts)])

    def _probability(self, texts: list[str]) -> Floats:
        weights, reading, comments = self.fitted_weights(), read(texts), np.arange(len(texts))
        if weights.harm is None:
            return weights.probability(reading, comments)
        return from_scale(judge(*findings(weights, reading, comments))[:, SCORE], weights.threshold)

    def fitted_weights(self) -> Weights:
        check_is_fitted(self, "weights_")
        return self.weights_

    def write_state(self, folder: Path) -> None:
        self.fitted_weights().save(folder / WEIGHTS_FILE)

    def read_state(self, folder: Path) -> None:
        self._adopt(Weights.load(folder / WEIGHTS_FILE))

    def _adopt(self, weights: Weights) -> None:
        self.weights_, self.threshold_ = weights, weights.threshold
