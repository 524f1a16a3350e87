"""Trains one model on one HASOC 2020 task and keeps its probabilities, so that nothing is trained twice."""

import json
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from benchmarks.support import Labelled, load
from classifiers.ml import registry
from classifiers.ml.base import Progress, TextClassifier
from classifiers.ml.papers.ensembles import Ensemble
from classifiers.ml.papers.kumar import CharDnn
from classifiers.ml.papers.neural import NeuralClassifier
from classifiers.ml.papers.rows import hold_out

RESULTS = Path(__file__).parent / "results" / "papers"
TASKS = ("ta", "ml", "ml_mixed")
# Registry models under other settings, by the name of their row.
VARIANTS: dict[str, tuple[str, dict[str, Any]]] = {
    "xlm-roberta": ("bert", {"checkpoint": "FacebookAI/xlm-roberta-base", "romanise": True, "epochs": 4}),
}


@dataclass(frozen=True)
class Task:
    """Without a dev file, `dev` is the fifth of `train` that a neural model holds out by itself."""

    name: str
    train: Labelled
    dev: Labelled
    test: Labelled
    train_without_dev: Labelled | None

    @classmethod
    def read(cls, data_folder: Path, name: str) -> Self:
        train, test = (load(data_folder, f"hasoc2020/{name}_{part}") for part in ("train", "test"))
        if (data_folder / "hasoc2020" / f"{name}_dev.csv").exists():
            return cls(name, train, load(data_folder, f"hasoc2020/{name}_dev"), test, None)
        kept, held = hold_out(train.labels, seed=0)
        return cls(name, train, train.take(held), test, train.take(kept))

    def build(self, row: str) -> TextClassifier:
        name, settings = VARIANTS.get(row, (row, {}))
        if self.name == "ml_mixed" and name.startswith("char-"):
            settings = {**settings, "max_features": 20_000}
        if (self.name, row) == ("ml", "xlm-roberta"):  # Its loss has barely begun to fall after four.
            settings = {**settings, "epochs": 10}
        return registry.build(name, language=self.name[:2], **settings)


@dataclass(frozen=True)
class Run:
    """Times are the process's CPU seconds. `epochs` holds each epoch's loss and validation F1."""

    dev: list[float]
    test: list[float]
    threshold: float
    training_seconds: float
    scoring_seconds: float
    epochs: list[dict[str, float]]
    settings: dict[str, Any]


def find_run(task: Task, row: str) -> Run | None:
    """A stored run with today's settings. An ensemble is put together from its members' runs."""
    model = task.build(row)
    if isinstance(model, Ensemble):
        return combine_runs(model, [find_run(task, member) for member in model.member_names()])
    if not _path(task, row).exists():
        return None
    run = Run(**json.loads(_path(task, row).read_text()))
    return run if run.settings == json.loads(json.dumps(model.get_params())) else None


def combine_runs(ensemble: Ensemble, runs: list[Run | None]) -> Run | None:
    members = [run for run in runs if run]
    if len(members) < len(runs):
        return None
    return Run(
        dev=ensemble.combine(np.array([run.dev for run in members])).tolist(),
        test=ensemble.combine(np.array([run.test for run in members])).tolist(),
        threshold=ensemble.threshold_,
        training_seconds=sum(run.training_seconds for run in members),
        scoring_seconds=sum(run.scoring_seconds for run in members),
        epochs=[],
        settings=ensemble.get_params(),
    )


def ensure_run(task: Task, row: str) -> None:
    model = task.build(row)
    if isinstance(model, Ensemble):
        for member in model.member_names():
            ensure_run(task, member)
    elif find_run(task, row) is None:
        print(f"Training {row} on {task.name}", flush=True)
        unfinished = _path(task, row).with_suffix(".part")
        unfinished.parent.mkdir(parents=True, exist_ok=True)
        unfinished.write_text(json.dumps(asdict(_train(task, row))))
        unfinished.replace(_path(task, row))


def _path(task: Task, row: str) -> Path:
    return RESULTS / f"{task.name}.{row}.json"


def _train(task: Task, row: str) -> Run:
    epochs = []

    def note_epoch(step: Progress) -> None:
        if step.figures:
            epochs.append(step.figures)
            print(f"  {step.message}", flush=True)

    model = task.build(row)
    started = time.process_time()
    model.fit(*task.train, validation=None if task.train_without_dev else task.dev, progress=note_epoch)
    training_seconds = time.process_time() - started
    dev = model.offensive_probability(task.dev.texts)  # Also warms the model up for the timing.
    started = time.process_time()
    test = model.offensive_probability(task.test.texts)
    scoring_seconds = time.process_time() - started
    holds_out = isinstance(model, NeuralClassifier) and not isinstance(model, CharDnn)
    if task.train_without_dev and not holds_out:
        # This model learned from the dev rows too, so a second fit without them has to score them.
        blind = task.build(row).fit(*task.train_without_dev, validation=task.dev)
        dev = blind.offensive_probability(task.dev.texts)
    threshold = float(model.threshold_)
    return Run(dev.tolist(), test.tolist(), threshold, training_seconds, scoring_seconds, epochs, model.get_params())
