"""The five TF-IDF models of Kumar, Saumya and Singh (2020)."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from classifiers.ml.base import Listener, Validation
from classifiers.ml.papers.bayes import SparseGaussianNB
from classifiers.ml.papers.classical import ClassicalClassifier, learn_terms
from classifiers.ml.papers.cleaning import kumar_words
from classifiers.ml.papers.neural import NeuralClassifier, with_softmax
from classifiers.ml.papers.rows import fold_count
from classifiers.ml.papers.training import Feed, share_of
from classifiers.ml.papers.vocabulary import Vocabulary


@dataclass(kw_only=True, eq=False, repr=False)
class TfidfFeatures:
    analyzer: str = "char_wb"
    longest_ngram: int = 6
    max_features: int = 10_000

    def _learn_features(self, texts: Sequence[str], labels: NDArray[np.int64] | None = None) -> Any:
        self.vectorizer_ = self._new_vectorizer()
        return learn_terms(self.vectorizer_, texts)

    def _features(self, texts: Sequence[str]) -> Any:
        return self.vectorizer_.transform(texts)

    def _write_encoding(self, folder: Path) -> None:
        Vocabulary(self.vectorizer_.get_feature_names_out()).write(folder)
        np.save(folder / "idf.npy", self.vectorizer_.idf_)

    def _read_encoding(self, folder: Path) -> None:
        self.vectorizer_ = self._new_vectorizer(list(Vocabulary.read(folder).ids))
        self.vectorizer_.idf_ = np.load(folder / "idf.npy")

    def _new_vectorizer(self, terms: list[str] | None = None) -> TfidfVectorizer:
        return TfidfVectorizer(
            preprocessor=_cleaned,
            analyzer=self.analyzer,
            token_pattern=r"\S+" if self.analyzer == "word" else None,
            ngram_range=(1, self.longest_ngram),
            max_features=self.max_features,
            vocabulary=terms,
        )


def _cleaned(text: str) -> str:
    return " ".join(kumar_words(text))


@dataclass(kw_only=True, eq=False, repr=False)
class TfidfClassifier(TfidfFeatures, ClassicalClassifier):
    pass


class CharSvm(TfidfClassifier):
    def _new_classifier(self, labels: NDArray[np.int64]) -> Any:
        # An SVM gives only margins; Platt scaling turns them into probabilities.
        machine = LinearSVC(random_state=self.seed)
        return CalibratedClassifierCV(machine, cv=fold_count(labels), ensemble=False)


class CharLogisticRegression(TfidfClassifier):
    def _new_classifier(self, labels: NDArray[np.int64]) -> Any:
        return LogisticRegression(max_iter=1000)


@dataclass(kw_only=True, eq=False, repr=False)
class CharNaiveBayes(TfidfClassifier):
    distribution: str = "gaussian"

    def _new_classifier(self, labels: NDArray[np.int64]) -> Any:
        return SparseGaussianNB() if self.distribution == "gaussian" else MultinomialNB()


@dataclass(kw_only=True, eq=False, repr=False)
class CharRandomForest(TfidfClassifier):
    trees: int = 500

    def _new_classifier(self, labels: NDArray[np.int64]) -> Any:
        return RandomForestClassifier(self.trees, random_state=self.seed)


@dataclass(kw_only=True, eq=False, repr=False)
class CharDnn(TfidfFeatures, NeuralClassifier):
    """As in the paper, it learns from every training row, like the four models that it is compared with."""

    # It fits the rows within an epoch or two, so the last few batches would decide how much it flags.
    averaged: ClassVar[bool] = True

    def fit(
        self,
        texts: Sequence[str],
        labels: ArrayLike,
        *,
        validation: Validation | None = None,
        progress: Listener | None = None,
    ) -> Self:
        if validation is not None:
            return super().fit(texts, labels, validation=validation, progress=progress)
        super().fit(texts, labels, progress=share_of(progress, "Choosing the epochs", 0, 2))
        report = share_of(progress, "Learning from all comments", 1, 2)
        final = clone(self).set_params(epochs=self.kept_epoch_, patience=None)
        # No rows are left to validate on, so this fit's F1 is not reported.
        final.fit(
            texts,
            labels,
            validation=(texts, labels),
            progress=lambda step: None if step.figures else report(step),
        )
        self.vectorizer_, self.network_ = final.vectorizer_, final.network_
        return self

    def _learn_encoding(self, texts: Sequence[str], progress: Listener) -> None:
        self._learn_features(texts)

    def _feed(self, texts: Sequence[str]) -> Feed:
        rows = list(self._features(texts).astype(np.float32)) if len(texts) else []
        return Feed(rows, lambda batch: sparse.vstack(batch).toarray())

    def _new_network(self, keras: Any) -> Any:
        hidden = weights = keras.Input((len(self.vectorizer_.idf_),))
        for width in (1024, 256, 128):
            hidden = keras.layers.Dropout(0.3)(keras.layers.Dense(width, activation="relu")(hidden))
        return with_softmax(keras, weights, hidden)
