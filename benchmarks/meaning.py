"""`meaning` trained on the HASOC 2020 tasks, and its speed and memory beside sentence-transformers on one thread.

Install sentence-transformers in an environment of its own, and name that environment's Python in --peer.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.support import arguments, load, print_table, weighted_f1
from classifiers.ml.papers.checkpoint import fetch
from classifiers.ml.registry import MEANING_CHECKPOINT, build

# Not ml_mixed, most of whose test texts the starter has seen.
TASKS = ("ta", "ml")
TIMED_FILES = ("hasoc2020/ta_train", "harm/women2025_ml", "edos/en_dev")
TIMED_COMMENTS = 200
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"), "1")
READERS = {
    "`meaning`": "from classifiers.ml.meaning.estimator import Meaning; read = Meaning(checkpoint=sys.argv[1]).judge",
    "sentence-transformers": (
        "from sentence_transformers import SentenceTransformer, models\n"
        "read = SentenceTransformer(modules=[models.Transformer(sys.argv[1]), models.Pooling(768)]).encode"
    ),
}
TIMING = """
import json, re, sys, time
{setup}
rates = []
for texts in json.load(sys.stdin):
    read(texts[-20:])
    started = time.process_time()
    read(texts[:-20])
    rates.append((len(texts) - 20) / (time.process_time() - started))
print(json.dumps([*rates, int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024]))
"""


def speeds(data: Path, peer: str) -> Iterator[list[str]]:
    texts = json.dumps([load(data, name).texts[: TIMED_COMMENTS + 20] for name in TIMED_FILES])
    for (name, setup), python in zip(READERS.items(), (sys.executable, peer), strict=True):
        if python:
            command = [python, "-c", TIMING.format(setup=setup), str(fetch(MEANING_CHECKPOINT))]
            printed = subprocess.check_output(command, input=texts, text=True, env=os.environ | ONE_THREAD)
            yield [name, *(f"{figure:,.0f}" for figure in json.loads(printed.splitlines()[-1]))]


def trained(data: Path) -> Iterator[tuple[str, float, float]]:
    for task in TASKS:
        training, test = (load(data, f"hasoc2020/{task}_{part}") for part in ("train", "test"))
        adapted, meaning = (build(name, language=task).fit(*training) for name in ("adapted", "meaning"))
        yield task, *(weighted_f1(test.labels, model.predict(test.texts)) for model in (adapted, meaning))


def main() -> None:
    given = arguments(__doc__, peer="")
    print_table("Comments a CPU second", ["", *TIMED_FILES, "peak MB"], speeds(given.data_folder, given.peer))
    print_table(
        "Weighted F1, trained on the task's file", ["task", "`adapted`", "`meaning`"], trained(given.data_folder)
    )


if __name__ == "__main__":
    main()
