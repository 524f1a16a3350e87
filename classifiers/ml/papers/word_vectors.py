"""Skip-gram fastText vectors, kept as plain arrays because gensim's own files are pickles."""

import json
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.base import Listener, Progress
from classifiers.ml.papers import runtime

VECTOR_WIDTH, EPOCHS = 100, 10
SHORTEST_NGRAM, LONGEST_NGRAM = 3, 6
BUCKETS = 50_000  # gensim's two million would make every model 800 MB.


class WordVectors:
    """A word unseen in training gets the mean vector of its character n-grams."""

    def __init__(self, words: list[str], vectors: NDArray[np.float32], ngrams: NDArray[np.float32]) -> None:
        self.rows = {word: row for row, word in enumerate(words)}
        self.vectors, self.ngrams = vectors, ngrams
        self.hash_ngrams = runtime.require("gensim.models.fasttext").ft_ngram_hashes

    @classmethod
    def learn(cls, sentences: list[list[str]], seed: int, progress: Listener) -> Self:
        models = runtime.require("gensim.models")
        reporter = runtime.require("gensim.models.callbacks").CallbackAny2Vec()
        reporter.on_epoch_end = lambda _: progress(Progress(0, "Learning word vectors"))
        learned = models.FastText(
            sentences if any(sentences) else [[""]],  # gensim refuses an empty vocabulary.
            sg=1,
            vector_size=VECTOR_WIDTH,
            epochs=EPOCHS,
            min_count=1,
            min_n=SHORTEST_NGRAM,
            max_n=LONGEST_NGRAM,
            bucket=BUCKETS,
            seed=seed,
            workers=1,  # More threads would make the result depend on their timing.
            callbacks=[reporter],
        ).wv
        return cls(learned.index_to_key, learned.vectors, learned.vectors_ngrams)

    @classmethod
    def read(cls, folder: Path) -> Self:
        with np.load(folder / "vectors.npz") as arrays:
            return cls(json.loads((folder / "words.json").read_text()), arrays["words"], arrays["ngrams"])

    def write(self, folder: Path) -> None:
        (folder / "words.json").write_text(json.dumps(list(self.rows)))
        np.savez(folder / "vectors.npz", words=self.vectors, ngrams=self.ngrams)

    def __getitem__(self, word: str) -> NDArray[np.float32]:
        if word in self.rows:
            return self.vectors[self.rows[word]]
        return self.ngrams[self.hash_ngrams(word, SHORTEST_NGRAM, LONGEST_NGRAM, len(self.ngrams))].mean(axis=0)
