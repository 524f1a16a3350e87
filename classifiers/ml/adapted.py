"""The default for retraining: the starter and an n-gram model of local labels, each trusted as it earns."""

from classifiers.ml.ngram import Ngram
from classifiers.ml.starter import Starter
from classifiers.ml.weights import Weights


class Adapted(Ngram):
    def _starter(self) -> Weights:
        return Starter(self.language).fitted_weights()
