"""The three word networks of Zhu and Zhou (2020). Their `max-ensemble` is in `ensembles`."""

from dataclasses import dataclass
from typing import Any, ClassVar

from classifiers.ml.papers.cleaning import zhu_words
from classifiers.ml.papers.neural import WordNetwork


@dataclass(kw_only=True, eq=False, repr=False)
class ZhuNetwork(WordNetwork):
    batch_size: int = 128
    learning_rate: float = 0.01
    patience: int | None = None
    vocabulary_size: int | None = 20_000
    # The paper gives no widths and no dropout.
    width: int = 64
    dropout: float = 0.3

    loss: ClassVar[str] = "sparse_categorical_crossentropy"

    def _words(self, text: str) -> list[str]:
        return zhu_words(text)

    def _features(self, layers: Any, embedded: Any) -> Any:
        summary = self._summarise(layers, layers.SpatialDropout1D(self.dropout)(embedded))
        return layers.Dropout(self.dropout)(summary)

    def _convolve(self, layers: Any, sequence: Any, kernel_size: int = 3) -> Any:
        return layers.Conv1D(self.width, kernel_size, padding="same", activation="relu")(sequence)

    def _summarise(self, layers: Any, words: Any) -> Any:
        raise NotImplementedError


@dataclass(kw_only=True, eq=False, repr=False)
class LstmConv(ZhuNetwork):
    epochs: int = 5

    def _summarise(self, layers: Any, words: Any) -> Any:
        # As the paper has it: pooling comes first, which leaves the LSTM a single step.
        pooled = layers.GlobalMaxPooling1D(keepdims=True)(self._convolve(layers, words))
        return layers.LSTM(self.width)(pooled)


@dataclass(kw_only=True, eq=False, repr=False)
class Cnn(ZhuNetwork):
    epochs: int = 4

    def _summarise(self, layers: Any, words: Any) -> Any:
        joined = layers.Concatenate()([self._convolve(layers, words, size) for size in (3, 4, 5)])
        return layers.Dense(self.width, activation="relu")(layers.GlobalMaxPooling1D()(joined))


@dataclass(kw_only=True, eq=False, repr=False)
class BilstmConv(ZhuNetwork):
    epochs: int = 7

    def _summarise(self, layers: Any, words: Any) -> Any:
        states = layers.Bidirectional(layers.LSTM(self.width, return_sequences=True))(words)
        phrases = self._convolve(layers, states)
        pools = (layers.GlobalAveragePooling1D(), layers.GlobalMaxPooling1D())
        return layers.Concatenate()([pool(phrases) for pool in pools])
