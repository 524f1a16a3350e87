"""The training loop of every network: batches, progress reports and early stopping."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import f1_score, log_loss

from classifiers.ml.base import Listener, Progress
from classifiers.ml.errors import ModelError

SCORING_BATCH = 64
BATCHES_SORTED_TOGETHER = 16


@dataclass(frozen=True)
class Feed:
    """Encoded comments, and how to stack some of them into a network's input.

    With `ragged`, rows of like length share a batch, so that little work goes to padding.
    """

    rows: Sequence[Any]
    stack: Callable[[list[Any]], Any]
    ragged: bool = False

    def inputs(self, indexes: NDArray[np.int64]) -> Any:
        return self.stack([self.rows[index] for index in indexes])

    def batches(self, order: NDArray[np.int64], size: int) -> list[NDArray[np.int64]]:
        if self.ragged:
            pools = _cut(order, size * BATCHES_SORTED_TOGETHER)
            order = np.array([index for pool in pools for index in sorted(pool, key=self._length)])
        return _cut(order, size)

    def _length(self, index: int) -> int:
        return len(self.rows[index])


def _cut(order: NDArray[np.int64], size: int) -> list[NDArray[np.int64]]:
    return [order[start : start + size] for start in range(0, len(order), size)]


def share_of(progress: Listener | None, title: str, position: int, count: int) -> Listener:
    """A listener for one of `count` fits that run in turn."""

    def report(step: Progress) -> None:
        if progress:
            fraction = (position + step.fraction) / count
            progress(replace(step, fraction=fraction, message=f"{title}: {step.message}"))

    return report


def score(network: Any, feed: Feed, after_batch: Callable[[], None] = lambda: None) -> NDArray[np.float64]:
    scores = np.zeros(len(feed.rows))
    for batch in feed.batches(np.arange(len(scores)), SCORING_BATCH):
        scores[batch] = network.predict_on_batch(feed.inputs(batch))[:, 1]
        after_batch()
    return scores


@dataclass
class Trainer:
    """Without `patience` every epoch runs and the last is kept. With it, the best is kept.

    With `averaged`, an epoch ends on the mean of the weights at five points in its second half.
    """

    network: Any
    epochs: int
    batch_size: int
    patience: int | None
    averaged: bool
    seed: int
    progress: Listener
    fraction: float = 0.0

    def run(self, feed: Feed, targets: NDArray[Any], held_feed: Feed, held_labels: NDArray[np.int64]) -> int:
        """Returns the epoch that was kept."""
        generator = np.random.default_rng(self.seed)
        best_merit, best_epoch, best_weights = (-math.inf, -math.inf), self.epochs, None
        epoch, last_epoch = 0, self._last_epoch(best_epoch=1)
        while epoch < last_epoch:
            epoch += 1
            loss = self._run_epoch(feed, targets, generator, epoch, last_epoch)
            scores = score(self.network, held_feed, lambda: self._report("Scoring the validation comments"))
            if not np.isfinite([loss, *scores]).all():
                raise ModelError("Training diverged. Lower the learning rate and train again.")
            f1 = float(f1_score(held_labels, scores >= 0.5, average="weighted", zero_division=0))
            self._report(f"Epoch {epoch}: loss {loss:.3f}, F1 {f1:.3f}", epoch=epoch, loss=loss, f1=f1)
            # Loss breaks ties: F1 stands still while a young network gives every comment the same class.
            merit = (f1, -log_loss(held_labels, scores, labels=[0, 1]))
            if self.patience is not None and merit > best_merit:
                best_merit, best_epoch, best_weights = merit, epoch, self.network.get_weights()
                last_epoch = self._last_epoch(best_epoch)
        if best_weights is not None:
            self.network.set_weights(best_weights)
        return best_epoch

    def _last_epoch(self, best_epoch: int) -> int:
        return self.epochs if self.patience is None else min(self.epochs, best_epoch + self.patience)

    def _run_epoch(
        self, feed: Feed, targets: NDArray[Any], generator: np.random.Generator, epoch: int, last_epoch: int
    ) -> float:
        batches = feed.batches(generator.permutation(len(targets)), self.batch_size)
        points = np.ceil(np.linspace(0.6, 1, 5) * len(batches)) if self.averaged else ()
        total_loss, snapshots = 0.0, []
        for done, position in enumerate(generator.permutation(len(batches)), start=1):
            batch = batches[position]
            self.network.reset_metrics()
            total_loss += float(self.network.train_on_batch(feed.inputs(batch), targets[batch])) * len(batch)
            if done in points:
                snapshots.append(self.network.get_weights())
            # A better epoch moves the end further off; the bar then waits rather than going back.
            self.fraction = max(self.fraction, (epoch - 1 + done / len(batches)) / last_epoch)
            self._report(f"Epoch {epoch}, batch {done} of {len(batches)}")
        if snapshots:
            self.network.set_weights([np.mean(values, axis=0) for values in zip(*snapshots, strict=True)])
        return total_loss / len(targets)

    def _report(self, message: str, **figures: float) -> None:
        self.progress(Progress(self.fraction, message, figures))
