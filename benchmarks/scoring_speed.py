"""How fast the default model scores and trains, beside fastText and scikit-learn, on one thread.

Times are process CPU time, the best of several turns. The scorer keeps nothing from one call to the next.
"""

import csv
import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.peers import FastText, scikit_learn_pipeline
from benchmarks.support import Labelled, best_cpu_seconds, data_folder_argument, load, print_table
from classifiers.ml.ngram.adapted import Adapted
from classifiers.ml.ngram.estimator import Ngram
from classifiers.ml.scorer import Scorer

BATCH, MOST_OF_A_FILE, ALONE, TRAINING_ROWS = 50_000, 10_000, 1000, 35_000


def distinct_comments(data_folder: Path) -> list[str]:
    names = (f"{path.parent.name}/{path.stem}" for path in sorted(data_folder.glob("*/??_*.csv")))
    texts = list(dict.fromkeys(text for name in names for text in load(data_folder, name).texts))
    return [texts[row] for row in np.random.default_rng(0).permutation(len(texts))[:BATCH]]


def print_scoring(data_folder: Path, training: Labelled) -> None:
    scorer, fast = Scorer(), FastText().fit(*training).model
    scorer.warm_up()

    def each_of(size: int, read: Callable[[list[str]], object], texts: list[str]) -> Callable[[], object]:
        return lambda: [read(texts[start : start + size]) for start in range(0, len(texts), size)]

    def ratios(path: Path) -> list[str]:
        name = f"{path.parent.name}/{path.stem}"
        texts = list(dict.fromkeys(load(data_folder, name).texts))[:MOST_OF_A_FILE]
        lines = FastText.lines(texts)  # fastText is not charged for this.
        jobs = {
            "fastText": each_of(len(texts), fast.predict, lines),
            "whole": each_of(len(texts), scorer.score, texts),
            "batches": each_of(1000, scorer.score, texts),
            "categories": each_of(len(texts), scorer.categories, texts),
            "fastText alone": each_of(1, fast.predict, lines[:ALONE]),
            "alone": each_of(1, scorer.score, texts[:ALONE]),
        }
        seconds = best_cpu_seconds(jobs, 25)
        against = [seconds["fastText"] / seconds[job] for job in ("whole", "batches", "categories")]
        against.append(seconds["fastText alone"] / seconds["alone"])
        return [name, f"{len(texts) / seconds['whole']:,.0f}", *(f"{ratio:.2f}×" for ratio in against)]

    files = [path for path in sorted(data_folder.glob("*/*.csv")) if path.parent.name != "as-published"]
    headings = ["file", "comments a second", "`score`", "in batches of 1,000", "`categories`", "one comment alone"]
    print_table("Scoring, against fastText", headings, map(ratios, files))


def print_training(training: Labelled) -> None:
    makers = {"`ngram`": Ngram, "`adapted`": Adapted, "scikit-learn pipeline": scikit_learn_pipeline}
    seconds = best_cpu_seconds({name: lambda m=make: m().fit(*training) for name, make in makers.items()}, 2)
    print_table(
        f"Training on {len(training.texts):,} comments",
        ["", "seconds", "against scikit-learn"],
        ([name, f"{took:.1f}", f"{seconds['scikit-learn pipeline'] / took:.1f}×"] for name, took in seconds.items()),
    )


def run_score_command(texts: Sequence[str], rows: int) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "comments.csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(zip(["text", *itertools.islice(itertools.cycle(texts), rows)]))
        started = time.perf_counter()
        command = [sys.executable, "-m", "muram", "score", str(path)]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, env={**os.environ, "MURAM_HOME": folder})
        _, status, usage = os.wait4(child.pid, 0)
        elapsed = time.perf_counter() - started
    if status:
        raise SystemExit("muram score failed")
    cpu = usage.ru_utime + usage.ru_stime
    return [f"{rows:,}", f"{elapsed:.2f}", f"{cpu:.2f}", f"{usage.ru_maxrss / 1024:.0f}"]


def main(data_folder: Path) -> None:
    texts = distinct_comments(data_folder)
    # First, while this process is small: a child's peak memory starts from its parent's.
    runs = [run_score_command(texts, rows) for rows in (10, 1_000_000)]
    print_table("`muram score`", ["rows", "seconds", "CPU seconds", "peak MB"], runs)
    parts = [load(data_folder, f"dravidiancodemix/ta_{part}") for part in ("train", "dev")]
    joined = Labelled(parts[0].texts + parts[1].texts, np.concatenate([part.labels for part in parts]))
    training = joined.take(range(TRAINING_ROWS))
    with threadpool_limits(1):
        print_scoring(data_folder, training)
        print_training(training)


if __name__ == "__main__":
    main(data_folder_argument(__doc__))
