"""Tests on dev rows whether handles are why two of Kumar et al.'s networks miss their Tamil scores.

Two thirds of that task's training rows hold a handle, and no test row does.
"""

import re
from collections.abc import Iterator

import numpy as np

from benchmarks.paper_runs import Task
from benchmarks.support import Labelled, data_folder_argument, print_table, weighted_f1

MODELS = ("char-lr", "char-dnn", "attention-bilstm-cnn")
HANDLE = re.compile(r"@\s?\w+")


def without_handles(rows: Labelled) -> Labelled:
    return Labelled([HANDLE.sub(" ", text) for text in rows.texts], rows.labels)


def figures(task: Task) -> Iterator[list[object]]:
    assert task.train_without_dev
    for name in MODELS:
        for handles, cleaned in (("kept", lambda rows: rows), ("dropped", without_handles)):
            model = task.build(name).fit(*cleaned(task.train_without_dev), validation=cleaned(task.dev))
            as_trained, bare = (model.predict(rows.texts) for rows in (cleaned(task.dev), without_handles(task.dev)))
            scores = (weighted_f1(task.dev.labels, flagged) for flagged in (as_trained, bare))
            yield [f"`{name}`", handles, *scores, f"{np.mean(bare[task.dev.labels == 0]):.0%}"]


if __name__ == "__main__":
    headings = ["model", "handles in training", "dev rows as in training", "without handles", "harmless then flagged"]
    print_table("Weighted F1 on Tamil dev rows", headings, figures(Task.read(data_folder_argument(__doc__), "ta")))
