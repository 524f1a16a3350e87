"""The two models of Jayaraman, Mirnalinee, Anandan, Kumar and Anand (2021)."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import StratifiedKFold
from sklearn.naive_bayes import MultinomialNB

from classifiers.ml.papers.bayes import mutual_information
from classifiers.ml.papers.classical import ClassicalClassifier, learn_terms
from classifiers.ml.papers.cleaning import jayaraman_bayes_words, jayaraman_bilstm_words
from classifiers.ml.papers.neural import WordNetwork
from classifiers.ml.papers.rows import fold_count
from classifiers.ml.papers.vocabulary import Vocabulary

WORD_LIMITS = (100, 500, 1000)


@dataclass(kw_only=True, eq=False, repr=False)
class WordNaiveBayes(ClassicalClassifier):
    """With `words_kept` at 0, cross-validation chooses among the paper's three limits."""

    words_kept: int = 0

    def _learn_features(self, texts: Sequence[str], labels: NDArray[np.int64]) -> Any:
        counter = CountVectorizer(analyzer=jayaraman_bayes_words)
        counts = learn_terms(counter, texts)
        columns = _most_informative(counts, labels)[: self.words_kept or self._best_limit(counts, labels)]
        self.vocabulary_ = Vocabulary(counter.get_feature_names_out()[columns])
        return counts[:, columns]

    def _best_limit(self, counts: Any, labels: NDArray[np.int64]) -> int:
        correct = dict.fromkeys(WORD_LIMITS, 0)
        folds = StratifiedKFold(fold_count(labels), shuffle=True, random_state=self.seed)
        for kept, held in folds.split(counts, labels):
            ranked = _most_informative(counts[kept], labels[kept])
            for limit in WORD_LIMITS:
                chosen = counts[:, ranked[:limit]]
                classifier = self._new_classifier(labels).fit(chosen[kept], labels[kept])
                correct[limit] += (classifier.predict(chosen[held]) == labels[held]).sum()
        return max(correct, key=correct.__getitem__)

    def _features(self, texts: Sequence[str]) -> Any:
        words = list(self.vocabulary_.ids)
        return CountVectorizer(analyzer=jayaraman_bayes_words, vocabulary=words).transform(texts)

    def _new_classifier(self, labels: NDArray[np.int64]) -> Any:
        return MultinomialNB(alpha=1)

    def _write_encoding(self, folder: Path) -> None:
        self.vocabulary_.write(folder)

    def _read_encoding(self, folder: Path) -> None:
        self.vocabulary_ = Vocabulary.read(folder)


def _most_informative(counts: Any, labels: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.argsort(-mutual_information(counts, labels), kind="stable")


@dataclass(kw_only=True, eq=False, repr=False)
class Bilstm(WordNetwork):
    learning_rate: float = 0.01
    length: int = 100

    def _words(self, text: str) -> list[str]:
        return jayaraman_bilstm_words(text)

    def _features(self, layers: Any, embedded: Any) -> Any:
        return layers.Bidirectional(layers.LSTM(150))(embedded)
