"""What the Keras models share. A subclass says how to encode text and which layers to stack."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from classifiers.ml.base import Listener, Progress, TextClassifier, Validation
from classifiers.ml.papers import runtime
from classifiers.ml.papers.rows import checked_labels, hold_out
from classifiers.ml.papers.training import Feed, Trainer, score
from classifiers.ml.papers.vocabulary import Vocabulary

NETWORK_FILE = "network.keras"


@dataclass(kw_only=True, eq=False, repr=False)
class NeuralClassifier(TextClassifier):
    language: str = "ta"
    seed: int = 0
    epochs: int = 100
    batch_size: int = 32
    learning_rate: float = 0.001
    patience: int | None = 3

    loss: ClassVar[str] = "binary_crossentropy"
    large: ClassVar[bool] = False
    averaged: ClassVar[bool] = False

    def fit(
        self,
        texts: Sequence[str],
        labels: ArrayLike,
        *,
        validation: Validation | None = None,
        progress: Listener | None = None,
    ) -> Self:
        texts, labels = list(texts), checked_labels(labels)
        if validation is None or not len(validation[0]):
            kept, held = hold_out(labels, self.seed)
            validation = ([texts[row] for row in held], labels[held])
            texts, labels = [texts[row] for row in kept], labels[kept]
        keras = runtime.import_keras()
        self.device_ = runtime.device_name()
        try:
            with runtime.explaining_memory_errors():
                keras.utils.set_random_seed(self.seed)
                self.network_ = self._train(texts, labels, validation, progress or (lambda _: None))
        finally:
            keras.backend.clear_session(free_memory=True)
        return self

    def offensive_probability(self, texts: Sequence[str]) -> NDArray[np.float64]:
        with runtime.explaining_memory_errors():
            return score(self.network_, self._feed(texts))

    def write_state(self, folder: Path) -> None:
        self._write_encoding(folder)
        self.network_.save(folder / NETWORK_FILE)

    def read_state(self, folder: Path) -> None:
        keras = runtime.import_keras()
        self._read_encoding(folder)
        with runtime.explaining_memory_errors():
            self.network_ = keras.saving.load_model(folder / NETWORK_FILE, compile=False, safe_mode=True)

    def _train(self, texts: list[str], labels: NDArray[np.int64], validation: Validation, progress: Listener) -> Any:
        progress(Progress(0, "Preparing the comments"))
        self._learn_encoding(texts, progress)
        feed, held_feed = self._training_feeds(texts, validation[0])
        keras = runtime.import_keras()
        with runtime.precision(runtime.training_precision(large=self.large)):
            network = self._new_network(keras)
        # XLA would compile again for every length of batch.
        network.compile(keras.optimizers.Adam(self.learning_rate), self.loss, jit_compile=False)
        targets = labels if self.loss.startswith("sparse") else np.eye(2, dtype=np.float32)[labels]
        trainer = Trainer(network, self.epochs, self.batch_size, self.patience, self.averaged, self.seed, progress)
        self.kept_epoch_ = trainer.run(feed, targets, held_feed, np.asarray(validation[1]))
        return self._serving_network(network)

    def _training_feeds(self, texts: Sequence[str], held_texts: Sequence[str]) -> tuple[Feed, Feed]:
        return self._feed(texts), self._feed(held_texts)

    def _serving_network(self, trained: Any) -> Any:
        """A full-precision copy without the optimizer's state, which any machine can run."""
        network = self._new_network(runtime.import_keras())
        network.set_weights(trained.get_weights())
        return network

    def _learn_encoding(self, texts: Sequence[str], progress: Listener) -> None:
        raise NotImplementedError

    def _feed(self, texts: Sequence[str]) -> Feed:
        raise NotImplementedError

    def _new_network(self, keras: Any) -> Any:
        raise NotImplementedError

    def _write_encoding(self, folder: Path) -> None:
        raise NotImplementedError

    def _read_encoding(self, folder: Path) -> None:
        raise NotImplementedError


def with_softmax(keras: Any, inputs: Any, features: Any) -> Any:
    """Finish a network with its two outputs, in full precision even when the rest is mixed."""
    return keras.Model(inputs, keras.layers.Dense(2, activation="softmax", dtype="float32")(features))


@dataclass(kw_only=True, eq=False, repr=False)
class WordNetwork(NeuralClassifier):
    """A network that learns its own word embedding. Rows are padded and cut at the front."""

    length: int = 50
    vocabulary_size: int | None = None
    embedding_width: int = 100

    def _words(self, text: str) -> list[str]:
        raise NotImplementedError

    def _features(self, layers: Any, embedded: Any) -> Any:
        raise NotImplementedError

    def _learn_encoding(self, texts: Sequence[str], progress: Listener) -> None:
        self.vocabulary_ = Vocabulary.learn(map(self._words, texts), self.vocabulary_size)

    def _feed(self, texts: Sequence[str]) -> Feed:
        pad = runtime.import_keras().utils.pad_sequences
        rows = [self.vocabulary_.encode(self._words(text)) for text in texts]
        return Feed(rows, lambda batch: pad(batch, self.length))

    def _new_network(self, keras: Any) -> Any:
        word_ids = keras.Input((self.length,), dtype="int32")
        embedded = keras.layers.Embedding(len(self.vocabulary_) + 1, self.embedding_width)(word_ids)
        return with_softmax(keras, word_ids, self._features(keras.layers, embedded))

    def _write_encoding(self, folder: Path) -> None:
        self.vocabulary_.write(folder)

    def _read_encoding(self, folder: Path) -> None:
        self.vocabulary_ = Vocabulary.read(folder)
