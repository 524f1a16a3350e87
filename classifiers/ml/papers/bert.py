"""The fine-tuned transformer of Kumar, Saumya and Singh (2020)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from classifiers.ml.base import Listener, Progress
from classifiers.ml.papers import runtime
from classifiers.ml.papers.checkpoint import Tokenizer, fetch, load_backbone
from classifiers.ml.papers.cleaning import kumar_words
from classifiers.ml.papers.neural import NeuralClassifier, with_softmax
from classifiers.ml.papers.training import Feed
from classifiers.ml.registry import PAPER_CHECKPOINT
from classifiers.ml.text import romanise


@dataclass(kw_only=True, eq=False, repr=False)
class Bert(NeuralClassifier):
    """Training sees only the embedding rows of tokens that occur in its comments.

    The other rows would get no gradient, so Adam would leave them as they are. Leaving them out gives
    the same model and spares half to two thirds of the optimizer's work and memory.
    """

    checkpoint: str = PAPER_CHECKPOINT
    romanise: bool = False
    max_words: int = 30
    max_tokens: int = 96
    epochs: int = 10
    learning_rate: float = 2e-5
    patience: int | None = 2

    loss: ClassVar[str] = "sparse_categorical_crossentropy"
    large: ClassVar[bool] = True

    def token_ids(self, text: str) -> list[int]:
        words = kumar_words(romanise(text) if self.romanise else text)
        return self.tokenizer_.encode(" ".join(words[: self.max_words]), self.max_tokens)

    def _learn_encoding(self, texts: Sequence[str], progress: Listener) -> None:
        progress(Progress(0, f"Fetching {self.checkpoint}"))
        folder = fetch(self.checkpoint)
        progress(Progress(0, "Loading the checkpoint"))
        self.tokenizer_ = Tokenizer(folder)
        self._backbone = load_backbone(folder)

    def _feed(self, texts: Sequence[str]) -> Feed:
        return Feed([self.token_ids(text) for text in texts], _pad, ragged=True)

    def _training_feeds(self, texts: Sequence[str], held_texts: Sequence[str]) -> tuple[Feed, Feed]:
        feeds = super()._training_feeds(texts, held_texts)
        self._tokens = np.unique([token for feed in feeds for row in feed.rows for token in row])
        feed, held_feed = (
            replace(feed, rows=[np.searchsorted(self._tokens, row) for row in feed.rows]) for feed in feeds
        )
        return feed, held_feed

    def _new_network(self, keras: Any) -> Any:
        full = self._backbone
        config = {**full.get_config(), "vocabulary_size": len(self._tokens)}
        compact = type(full).from_config({**config, "dtype": keras.config.dtype_policy().name})
        for source, target in zip(full.weights, compact.weights, strict=True):
            target.assign(source.numpy()[self._tokens] if source is full.token_embedding.embeddings else source)
        return _with_head(keras, compact)

    def _serving_network(self, trained: Any) -> Any:
        network = _with_head(runtime.import_keras(), self._backbone)
        embeddings = self._backbone.token_embedding.embeddings
        for source, target in zip(trained.weights, network.weights, strict=True):
            if target is embeddings:
                table = embeddings.numpy()
                table[self._tokens] = source.numpy()
                target.assign(table)
            else:
                target.assign(source)
        return network

    def _write_encoding(self, folder: Path) -> None:
        self.tokenizer_.write(folder)

    def _read_encoding(self, folder: Path) -> None:
        runtime.require("keras_hub")  # Registers the layers that the stored network names.
        self.tokenizer_ = Tokenizer(folder)


def _pad(rows: list[Any]) -> dict[str, Any]:
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    token_ids = np.zeros(mask.shape, dtype=np.int32)
    token_ids[mask] = np.concatenate(rows)
    return {"token_ids": token_ids, "padding_mask": mask.astype(np.int32)}


def _with_head(keras: Any, backbone: Any) -> Any:
    inputs = {name: keras.Input((None,), dtype="int32", name=name) for name in ("token_ids", "padding_mask")}
    if "segment_ids" in backbone.input:
        segments = keras.ops.zeros_like(inputs["token_ids"])
        summary = backbone({**inputs, "segment_ids": segments})["pooled_output"]
    else:  # XLM-RoBERTa has no segments and no pooler.
        summary = backbone(inputs)[:, 0, :]
    return with_softmax(keras, inputs, keras.layers.Dropout(0.1)(summary))
