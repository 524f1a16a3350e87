"""Steady intake and four moderators, with a retrain and a promotion, on both set-ups side by side."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from benchmarks.reliability import conclude, on_both_setups, outcome, real_texts
from benchmarks.support import arguments, print_table
from tests.faults.deployment import Deployment, deployed
from tests.faults.workload import Workload
from tests.install import CHILDREN

RETRAIN_IN_MINUTE = 3


class Soak(NamedTuple):
    outcome: dict[str, object]
    seconds: dict[str, list[float]]
    megabytes: dict[str, list[int]]


def private_megabytes(processes: list[psutil.Process]) -> int:
    """Resident memory that no file backs, so that libraries being paged in and out do not count."""
    lines = (line for one in processes for line in Path(f"/proc/{one.pid}/status").read_text().splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith("RssAnon:")) // 1024


def retrain_and_promote(deployment: Deployment) -> None:
    run = deployment.finished(deployment.retrain().json())
    assert deployment.call("POST", f"models/{run['version']}/promote/").ok, run["message"]


def soak(setup: str, data_folder: Path, minutes: int) -> Soak:
    megabytes: dict[str, list[int]] = {name: [] for name in CHILDREN}
    with tempfile.TemporaryDirectory() as folder, deployed(folder, setup) as deployment, ThreadPoolExecutor() as pool:
        deployment.install.run("import", data_folder.resolve() / "dravidiancodemix/ta_test.csv", "--language=ta")
        with Workload(deployment, real_texts(data_folder), pause=0.1, seconds=60 * (minutes + 1)) as workload:
            for minute in range(1, minutes + 1):
                if minute == min(RETRAIN_IN_MINUTE, minutes):
                    retraining = pool.submit(retrain_and_promote, deployment)
                deployment.ask_for_an_alert()
                time.sleep(60)
                for name in CHILDREN:
                    megabytes[name].append(private_megabytes(deployment.install.processes(name)))
        retraining.result()
        return Soak(outcome(deployment, workload), workload.seconds, megabytes)


def main() -> None:
    given = arguments(__doc__, minutes=10)
    soaks = on_both_setups(lambda setup: soak(setup, given.data_folder, given.minutes))
    print_table(
        "Response times",
        ["set-up", "request", "count", "median ms", "99th percentile ms", "worst ms"],
        (
            [setup, kind, len(seconds), *(round(1000 * one) for one in np.percentile(seconds, [50, 99, 100]))]
            for setup, one in soaks.items()
            for kind, seconds in sorted(one.seconds.items())
        ),
    )
    print_table(
        "Memory in MB, after each minute",
        ["set-up", "process", *map(str, range(1, given.minutes + 1))],
        ([setup, name, *sizes] for setup, one in soaks.items() for name, sizes in one.megabytes.items()),
    )
    conclude({setup: one.outcome for setup, one in soaks.items()}, also_none=("requests retried", "errors in the log"))


if __name__ == "__main__":
    main()
