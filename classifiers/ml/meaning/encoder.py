"""Turns comments into vectors with the first layers of a pretrained BERT.

The later layers serve translation and add nothing here. The vocabulary is most of the file, so its rows stay on disk.
"""

import functools
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from classifiers.ml.errors import ModelError
from classifiers.ml.ngram.cues import Singles
from classifiers.ml.papers import runtime
from classifiers.ml.papers.checkpoint import Tokenizer, fetch
from classifiers.ml.text.strings import Indices

LAYERS = 6
# A longer comment is read as passages, up to this many tokens in all.
PASSAGE_TOKENS, MOST_TOKENS = 62, 1024
BATCH_TOKENS = 1024
WORDS = "embeddings.word_embeddings.weight"


class Vectors(NamedTuple):
    values: Singles  # A row for each passage.
    firsts: Indices  # Each comment's first passage.


class Encoder:
    def __init__(self, folder: Path) -> None:
        runtime.import_keras()
        self.tokenizer, self.file = Tokenizer(folder), folder / "model.safetensors"
        self.safetensors = runtime.require("safetensors")
        try:
            config = json.loads((folder / "config.json").read_text())
            self.width, self.heads = config["hidden_size"], config["num_attention_heads"]
            self.layers = min(LAYERS, config["num_hidden_layers"])
            wanted = ("embeddings.", *(f"encoder.layer.{layer}." for layer in range(self.layers)))
            self.weights = {}
            with self.safetensors.safe_open(self.file, "np") as stored:
                names = [name for name in stored.keys() if name.startswith(wanted) and name != WORDS]  # noqa: SIM118
            tensorflow = runtime.require("tensorflow")
            for name in names:
                # Opened anew each time, so that the pages that were read are given back.
                with self.safetensors.safe_open(self.file, "np") as stored:
                    values = stored.get_tensor(name)
                self.weights[name] = tensorflow.Variable(values.T if "encoder" in name else values, trainable=False)
            shapes = [tensorflow.TensorSpec([None, None, self.width]), tensorflow.TensorSpec([None, None])]
            self.run = tensorflow.function(self._pooled, autograph=False).get_concrete_function(*shapes)
        except (self.safetensors.SafetensorError, KeyError, ValueError) as error:
            raise ModelError(f"The encoder in {folder} cannot be read ({error}). Download it again.") from error

    def encode(self, texts: Sequence[str], report: Callable[[float], None] = lambda _: None) -> Vectors:
        passages: list[list[int]] = []
        firsts = []
        for text in texts:
            first, *tokens, last = self.tokenizer.encode(text, MOST_TOKENS)
            firsts.append(len(passages))
            passages += [
                [first, *tokens[at : at + PASSAGE_TOKENS], last] for at in range(0, len(tokens) or 1, PASSAGE_TOKENS)
            ]
        # Passages of like length share a batch, which then needs little padding.
        order = sorted(range(len(passages)), key=lambda at: -len(passages[at]))
        values, done = np.empty((len(passages), self.width), np.float32), 0
        while done < len(order):
            batch = order[done : done + BATCH_TOKENS // len(passages[order[done]])]
            values[batch] = self._encode_batch([passages[at] for at in batch])
            done += len(batch)
            report(done / len(order))
        return Vectors(values, np.array(firsts, np.int64))

    def _encode_batch(self, passages: list[list[int]]) -> Singles:
        present = np.arange(len(passages[0])) < np.array([[len(passage)] for passage in passages])
        tokens, places = np.unique(np.concatenate(passages), return_inverse=True)
        with self.safetensors.safe_open(self.file, "np") as stored:
            vocabulary = stored.get_slice(WORDS)
            rows = np.concatenate([vocabulary[token : token + 1] for token in tokens.tolist()])
        words = np.zeros((*present.shape, self.width), np.float32)
        words[present] = rows[places]
        with runtime.explaining_memory_errors():
            return self.run(words, present.astype(np.float32)).numpy()

    def _pooled(self, words: Any, present: Any) -> Any:
        ops, weights = runtime.import_keras().ops, self.weights
        passages, length = ops.shape(present)

        def dense(values: Any, name: str) -> Any:
            return ops.matmul(values, weights[f"{name}.weight"]) + weights[f"{name}.bias"]

        def normalised(values: Any, name: str) -> Any:
            centred = values - ops.mean(values, -1, keepdims=True)
            scaled = centred * ops.rsqrt(ops.mean(ops.square(centred), -1, keepdims=True) + 1e-12)
            return scaled * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

        places = weights["embeddings.position_embeddings.weight"][:length]
        state = normalised(words + places + weights["embeddings.token_type_embeddings.weight"][0], "embeddings")
        state, barred = ops.reshape(state, (-1, self.width)), (present[:, None, None, :] - 1) * 1e9
        split = (passages, length, self.heads, self.width // self.heads)
        for layer in (f"encoder.layer.{number}" for number in range(self.layers)):
            query, key, value = (
                ops.reshape(dense(state, f"{layer}.attention.self.{part}"), split) for part in ("query", "key", "value")
            )
            attention = ops.softmax(ops.einsum("bqhd,bkhd->bhqk", query, key) / split[-1] ** 0.5 + barred)
            attended = ops.reshape(ops.einsum("bhqk,bkhd->bqhd", attention, value), (-1, self.width))
            state = normalised(state + dense(attended, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
            inner = ops.gelu(dense(state, f"{layer}.intermediate.dense"), approximate=False)
            state = normalised(state + dense(inner, f"{layer}.output.dense"), f"{layer}.output")
        state = ops.reshape(state, (passages, length, self.width))
        return ops.sum(state * present[:, :, None], 1) / ops.sum(present, 1, keepdims=True)


@functools.lru_cache(maxsize=1)
def load_encoder(checkpoint: str) -> Encoder:
    """One copy serves every language."""
    return Encoder(fetch(checkpoint))
