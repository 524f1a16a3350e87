"""Votes and stacks of stored runs, judged on dev rows alone."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from benchmarks.paper_runs import Task, find_run
from benchmarks.support import print_table, weighted_f1

Combiner = Callable[[NDArray[np.float64], NDArray[np.int64]], NDArray[np.float64]]

CANDIDATES = (
    ("ngram",),
    ("ngram", "char-dnn"),
    ("ngram", "cnn"),
    ("ngram", "bilstm"),
    ("ngram", "attention-bilstm-cnn"),
    ("ngram", "bert"),
    ("ngram", "xlm-roberta"),
    ("ngram", "char-dnn", "bert"),
    ("ngram", "bilstm", "bert"),
)


def print_combinations(tasks: Sequence[Task]) -> None:
    rows = []
    for members in CANDIDATES:
        methods = {"vote": _vote, "stack": _stack} if len(members) > 1 else {"alone": _vote}
        for method, combine in methods.items():
            figures = [_dev_f1(task, members, combine) for task in tasks]
            cells = ["not run" if figure is None else figure for figure in figures]
            mean = "" if None in figures else float(np.mean(figures))
            rows.append([" + ".join(f"`{name}`" for name in members), method, *cells, mean])
    headings = ["members", "by", *(task.name for task in tasks), "mean"]
    print_table("Combinations: weighted F1 on dev rows", headings, rows)


def _dev_f1(task: Task, members: Sequence[str], combine: Combiner) -> float | None:
    runs = [run for name in members if (run := find_run(task, name))]
    if len(runs) < len(members):
        return None
    scores = combine(np.array([run.dev for run in runs]).T, task.dev.labels)
    threshold = runs[0].threshold if len(runs) == 1 else 0.5
    return weighted_f1(task.dev.labels, scores >= threshold)


def _vote(scores: NDArray[np.float64], labels: NDArray[np.int64]) -> NDArray[np.float64]:
    return scores.mean(axis=1)


def _stack(scores: NDArray[np.float64], labels: NDArray[np.int64]) -> NDArray[np.float64]:
    """Logistic regression on the members' log odds, cross-validated so that no row weighs its own vote."""
    odds, folds = logit(scores.clip(1e-4, 1 - 1e-4)), StratifiedKFold(10, shuffle=True, random_state=0)
    return cross_val_predict(LogisticRegression(), odds, labels, cv=folds, method="predict_proba")[:, 1]
