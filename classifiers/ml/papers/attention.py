"""The hybrid of Kumar, Saumya and Singh (2020): a character CNN beside a word BiLSTM with attention."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from classifiers.ml.base import Listener
from classifiers.ml.papers.cleaning import kumar_words
from classifiers.ml.papers.neural import NeuralClassifier, with_softmax
from classifiers.ml.papers.training import Feed
from classifiers.ml.papers.vocabulary import Vocabulary
from classifiers.ml.papers.word_vectors import VECTOR_WIDTH, WordVectors

CHARACTERS, ALPHABET_SIZE, WORDS, FILTERS = 200, 70, 30, 128
# Row 0, the padding, is all zeros.
ONE_HOT = np.eye(ALPHABET_SIZE + 1, ALPHABET_SIZE, k=-1, dtype=np.float32)


@dataclass(kw_only=True, eq=False, repr=False)
class AttentionBilstmCnn(NeuralClassifier):
    """`lstm_width` is the first BiLSTM's units in each direction; the second has half as many."""

    lstm_width: int = 512

    def _learn_encoding(self, texts: Sequence[str], progress: Listener) -> None:
        sentences = [kumar_words(text) for text in texts]
        self.alphabet_ = Vocabulary.learn(map(" ".join, sentences), ALPHABET_SIZE)
        self.vectors_ = WordVectors.learn(sentences, self.seed, progress)

    def _feed(self, texts: Sequence[str]) -> Feed:
        return Feed([kumar_words(text) for text in texts], self._stack)

    def _stack(self, sentences: list[list[str]]) -> dict[str, Any]:
        characters = np.zeros((len(sentences), CHARACTERS), dtype=np.int64)
        words = np.zeros((len(sentences), WORDS, VECTOR_WIDTH), dtype=np.float32)
        for row, sentence in enumerate(sentences):
            ids = self.alphabet_.encode(" ".join(sentence)[:CHARACTERS])
            characters[row, : len(ids)] = ids
            for position, word in enumerate(sentence[:WORDS]):
                words[row, position] = self.vectors_[word]
        return {"characters": ONE_HOT[characters], "words": words}

    def _new_network(self, keras: Any) -> Any:
        inputs = {
            "characters": keras.Input((CHARACTERS, ALPHABET_SIZE), name="characters"),
            "words": keras.Input((WORDS, VECTOR_WIDTH), name="words"),
        }
        layers = keras.layers
        branches = [_character_cnn(layers, inputs["characters"]), self._word_bilstm(layers, inputs["words"])]
        return with_softmax(keras, inputs, layers.Concatenate()(branches))

    def _word_bilstm(self, layers: Any, states: Any) -> Any:
        for units in (self.lstm_width, self.lstm_width // 2):
            states = layers.Bidirectional(layers.LSTM(units, return_sequences=True))(states)
        attention = layers.Softmax(axis=1)(layers.Dense(1, activation="tanh")(states))
        return layers.Flatten()(layers.Dot(axes=1)([attention, states]))

    def _write_encoding(self, folder: Path) -> None:
        self.alphabet_.write(folder)
        self.vectors_.write(folder)

    def _read_encoding(self, folder: Path) -> None:
        self.alphabet_ = Vocabulary.read(folder)
        self.vectors_ = WordVectors.read(folder)


def _character_cnn(layers: Any, characters: Any) -> Any:
    grams = [layers.Conv1D(FILTERS, size, padding="same", activation="relu")(characters) for size in (2, 3, 4)]
    mixed = layers.Conv1D(FILTERS, 1, activation="relu")(layers.Concatenate()(grams))
    return layers.Dense(128, activation="relu")(layers.GlobalMaxPooling1D()(mixed))
