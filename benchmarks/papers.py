"""Trains the papers' models on the three HASOC 2020 tasks and sets their scores beside the published ones.

Finished runs are kept in benchmarks/results/papers/, so the command carries on where it was stopped.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.paper_charts import draw
from benchmarks.paper_combinations import print_combinations
from benchmarks.paper_runs import TASKS, Run, Task, ensure_run, find_run
from benchmarks.support import print_table, weighted_f1
from classifiers.ml.metrics import summarise

IMAGES = Path(__file__).parents[1] / "docs" / "images"
MARGIN = 0.03
# For ta, ml and ml_mixed.
PUBLISHED: dict[str, tuple[float | None, ...]] = {
    "char-svm": (0.88, 0.77, 0.92),
    "char-lr": (0.89, 0.78, 0.85),
    "char-nb": (0.90, 0.73, 0.84),
    "char-rf": (0.87, 0.75, 0.94),
    "char-dnn": (0.88, 0.77, 0.95),
    "attention-bilstm-cnn": (0.84, 0.71, None),
    "bert": (None, None, 0.93),
    "lstm-conv": (None, None, None),
    "cnn": (None, None, None),
    "bilstm-conv": (None, None, None),
    "max-ensemble": (0.87, 0.67, 0.93),
    "word-nb": (0.839, 0.680, None),
    "bilstm": (0.830, 0.556, None),
}
PUBLISHED_AS_ACCURACY = ("word-nb", "bilstm")
ROWS = (*PUBLISHED, "vote", "xlm-roberta", "ngram")
HEADINGS = (
    *("model", "task", "published", "ours", "95% interval", "floor"),
    *("offensive F1", "unseen texts", "training (s)", "comments a second"),
)


def table_row(task: Task, row: str) -> list[Any]:
    published = PUBLISHED[row][TASKS.index(task.name)] if row in PUBLISHED else None
    start = [f"`{row}`", task.name, "" if published is None else f"{published:.3f}".removesuffix("0")]
    run = find_run(task, row)
    if run is None:
        return [*start, "not run", *[""] * (len(HEADINGS) - 4)]
    labels, flagged = task.test.labels, np.array(run.test) >= run.threshold
    figures = summarise(labels, run.test, flagged)
    compared, note = figures["weighted_f1"], ""
    if published and row in PUBLISHED_AS_ACCURACY:
        compared, note = figures["accuracy"], f" (accuracy {figures['accuracy']:.3f})"
    seen = set(task.train.texts)
    unseen = np.array([text not in seen for text in task.test.texts])
    return [
        *start,
        f"{figures['weighted_f1']:.3f}{note}",
        "{:.3f}–{:.3f}".format(*figures["weighted_f1_interval"]),
        "" if published is None else "met" if compared >= published - MARGIN else "**missed**",
        figures["offensive_f1"],
        weighted_f1(labels[unseen], flagged[unseen]),
        f"{run.training_seconds:,.0f}" if run.training_seconds >= 1 else "under 1",
        f"{float(f'{len(labels) / run.scoring_seconds:.2g}'):,.0f}",
    ]


def draw_best(task: Task) -> None:
    """Best on the dev rows, so that the test rows choose nothing."""
    runs = {row: run for row in ROWS if (run := find_run(task, row))}

    def dev_f1(run: Run) -> float:
        return weighted_f1(task.dev.labels, np.array(run.dev) >= run.threshold)

    if runs:
        best = max(runs, key=lambda row: dev_f1(runs[row]))
        draw(task, best, runs[best], IMAGES / f"best-{task.name}.svg")


def report(tasks: Sequence[Task]) -> None:
    print_table("Weighted F1 on test rows", HEADINGS, [table_row(task, row) for row in ROWS for task in tasks])
    print_combinations(tasks)
    for task in tasks:
        draw_best(task)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path, help="holds hasoc2020/")
    parser.add_argument("--models", nargs="*", choices=ROWS, default=ROWS, help="train only these")
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS, help="train only on these")
    arguments = parser.parse_args()
    tasks = {name: Task.read(arguments.data_folder, name) for name in TASKS}
    for row in arguments.models:
        for name in arguments.tasks:
            ensure_run(tasks[name], row)
    report(list(tasks.values()))


if __name__ == "__main__":
    main()
