"""`meaning`: the fast model, corrected by a head on a pretrained encoder. It needs no labels, and learns from any."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from classifiers.ml.base import Listener, Progress, TextClassifier, Validation
from classifiers.ml.categories import UNSAID
from classifiers.ml.errors import ModelError
from classifiers.ml.meaning.encoder import Encoder, Vectors, load_encoder
from classifiers.ml.meaning.head import Head, shipped_head
from classifiers.ml.ngram.adapted import Adapted
from classifiers.ml.ngram.calibration import Prior, fit_logistic
from classifiers.ml.ngram.harm import CONTEXT
from classifiers.ml.ngram.judging import findings, judge
from classifiers.ml.ngram.local_categories import answers_of
from classifiers.ml.ngram.reading import read
from classifiers.ml.ngram.starter import Starter
from classifiers.ml.ngram.weights import WEIGHTS_FILE, Weights
from classifiers.ml.papers import runtime
from classifiers.ml.registry import MEANING_CHECKPOINT
from classifiers.ml.scale import STEEPNESS, from_scale
from classifiers.ml.text.markup import render
from classifiers.ml.text.strings import Floats

# What the head's log-odds count for beside the fast model's. The encoder reads Malayalam least well.
HEAD_SHARE = {"ta": 0.5, "ml": 0.25, "en": 0.7}
# How far a site's labels are expected to move each of the head's weights.
LOCAL_SPREAD = 0.3
MOST_ENCODED = 10_000
HEAD = "head.npz"


class Meaning(TextClassifier):
    reads_unlabelled = learns_categories = True
    fast_: Weights
    head_: Head

    def __init__(self, language: str = "ta", seed: int = 0, checkpoint: str = MEANING_CHECKPOINT) -> None:
        self.language = language
        self.seed = seed
        self.checkpoint = checkpoint

    def fit(
        self,
        texts: Sequence[str],
        labels: ArrayLike,
        *,
        validation: Validation | None = None,
        progress: Listener | None = None,
        unlabelled: Sequence[str] = (),
        categories: ArrayLike | None = None,
    ) -> Self:
        report = progress or (lambda _: None)
        report(Progress(0, f"Fetching {self.checkpoint}"))
        encoder, (self.fast_, self.head_) = self._encoder(), self._shipped()
        self.device_ = runtime.device_name()
        if len(texts):
            fast = Adapted(self.language, self.seed).fit(texts, labels, unlabelled=unlabelled, categories=categories)
            given, latest = np.asarray(labels), slice(-MOST_ENCODED, None)
            answers = np.column_stack([answers_of(given, categories), given])[latest]
            seen = [render(text) for text in texts[latest]]
            vectors = encoder.encode(seen, lambda done: report(Progress(0.1 + 0.8 * done, "Reading the comments")))
            self.fast_, self.head_ = fast.fitted_weights(), _taught(self.head_, vectors, answers)
        report(Progress(1, "Ready"))
        return self

    def judge(self, texts: Sequence[str]) -> Floats:
        """A row for each comment, on the one scale: its categories, and last its score."""
        fast, head = self._parts()
        over, found = findings(fast, read(texts), np.arange(len(texts)))
        if len(texts):
            vectors = self._encoder().encode([render(text) for text in texts])
            share, meant = HEAD_SHARE[self.language], head.log_odds(vectors)
            # A long passage's mean drowns one sentence, so in a long comment the head may only add.
            long = np.diff(vectors.firsts, append=len(vectors.values)) > 1
            meant[long] = np.maximum(meant[long], 0)
            found[:, :CONTEXT] += share * meant[:, :CONTEXT]
            over += share * meant[:, CONTEXT] / STEEPNESS
        return judge(over, found)

    def offensive_probability(self, texts: Sequence[str]) -> Floats:
        return from_scale(self.judge(texts)[:, -1], self.threshold_)

    def write_state(self, folder: Path) -> None:
        fast, head = self._parts()
        fast.save(folder / WEIGHTS_FILE)
        head.save(folder / HEAD)

    def read_state(self, folder: Path) -> None:
        self.fast_, self.head_ = Weights.load(folder / WEIGHTS_FILE), Head.load(folder / HEAD)

    def _parts(self) -> tuple[Weights, Head]:
        return (self.fast_, self.head_) if hasattr(self, "head_") else self._shipped()

    def _shipped(self) -> tuple[Weights, Head]:
        return Starter(self.language).fitted_weights(), shipped_head()

    def _encoder(self) -> Encoder:
        encoder = load_encoder(self.checkpoint)
        if encoder.width != len(shipped_head().centre):
            raise ModelError(f"{self.checkpoint} is not a copy of {MEANING_CHECKPOINT}, which the head needs.")
        return encoder


def _taught(head: Head, vectors: Vectors, answers: Floats) -> Head:
    """Only the head's mistakes move its weights, so a category with no labels stays as it was shipped."""
    inputs, expected = head.inputs(vectors.values[vectors.firsts]), head.log_odds(vectors)
    weights, size = head.output_weights.copy(), inputs.shape[1]
    # The first input is what the head expects, held at its full weight.
    prior = Prior(np.append(1, np.zeros(size)), np.append(0, np.full(size, LOCAL_SPREAD)))
    for output, column in enumerate(answers.T):
        said = column != UNSAID
        if (column == 1).any():
            rows = np.column_stack([expected[said, output], inputs[said]])
            weights[-size:, output] += fit_logistic(rows, column[said], np.ones(len(rows)), prior, "L-BFGS-B")[1:]
    return head._replace(output_weights=weights)
