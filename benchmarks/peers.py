"""The models that the default one is measured against."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import fasttext
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline


def scikit_learn_pipeline() -> Pipeline:
    """Character 1- to 6-gram TF-IDF and logistic regression, as in Kumar, Saumya and Singh (2020)."""
    vectorizer = TfidfVectorizer(analyzer="char", ngram_range=(1, 6), max_features=10_000)
    return make_pipeline(vectorizer, LogisticRegression(max_iter=1000))


class FastText:
    """Character 2- to 6-grams, 16 dimensions, 25 epochs, one thread."""

    def fit(self, texts: Sequence[str], labels: ArrayLike) -> Self:
        lines = [f"__label__{label} {line}\n" for label, line in zip(labels, self.lines(texts), strict=True)]
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "train.txt")
            path.write_text("".join(np.random.default_rng(0).permutation(lines)), encoding="utf-8")
            self.model = fasttext.train_supervised(
                str(path), minn=2, maxn=6, dim=16, epoch=25, lr=0.5, thread=1, verbose=0
            )
        return self

    def predict(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        return np.array([labels[0] == "__label__1" for labels in self.model.predict(self.lines(texts))[0]])

    @staticmethod
    def lines(texts: Sequence[str]) -> list[str]:
        return [" ".join(text.lower().split()) for text in texts]
