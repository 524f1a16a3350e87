"""Under load, SIGKILL processes and fill the database's disk at random moments. Then check that nothing was lost.

Half of the kills are on each set-up. The disk is a tmpfs mount, which takes root.
"""

import math
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from itertools import cycle, islice
from typing import NamedTuple

import psutil

from benchmarks.reliability import conclude, on_both_setups, outcome, real_texts
from benchmarks.support import arguments, print_table
from tests.faults.deployment import SERVICES, Deployment
from tests.faults.steps import database_disk_full, deployed_on_small_disk
from tests.faults.workload import Workload
from tests.install import CHILDREN, wait_for

FULL_DISK = "a full disk"
KILLS_TO_A_FULL_DISK = 10
# Long enough for a sweep, and for a call to Coral and to the receiver, to meet it too.
FULL_SECONDS = 3
DISK_BYTES = 2**30


class Run(NamedTuple):
    outcome: dict[str, object]
    outages: dict[str, list[float]]


def kill(deployment: Deployment, victim: str, chance: random.Random) -> None:
    if victim == "serve":
        deployment.install.process.kill()
        deployment.start_again()
    elif victim == "Redis":
        deployment.redis.process.kill()
        deployment.redis.process.wait()
        deployment.redis.start()
    elif victim == "PostgreSQL":
        # The death of any of its processes makes it drop every connection and go through crash recovery.
        wait_for(lambda: kill_one(psutil.Process(deployment.postgres.process.pid).children(), chance))
    else:
        wait_for(lambda: kill_one(deployment.install.processes(victim), chance))


def kill_one(processes: list[psutil.Process], chance: random.Random) -> bool:
    with suppress(psutil.NoSuchProcess):
        if living := [one for one in processes if one.status() != psutil.STATUS_ZOMBIE]:
            chance.choice(living).kill()
            return True
    return False


def draw_faults(setup: str, kills: int, chance: random.Random) -> list[str]:
    """Each kind of process about as often as any other, so that a short run tries them all."""
    victims = [*CHILDREN, "serve", *(("PostgreSQL", "Redis") if setup == SERVICES else ())]
    chance.shuffle(victims)
    faults = [*islice(cycle(victims), kills), *[FULL_DISK] * math.ceil(kills / KILLS_TO_A_FULL_DISK)]
    chance.shuffle(faults)
    return faults


def run(setup: str, kills: int, texts: list[str]) -> Run:
    chance, outages = random.Random(0), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, deployed_on_small_disk(folder, setup, DISK_BYTES) as deployment:
        with Workload(deployment, texts, pause=0.1, seconds=3600) as workload:
            for number, fault in enumerate(draw_faults(setup, kills, chance), 1):
                print(f"{time.strftime('%X')} {setup}, fault {number}: {fault}", file=sys.stderr)
                if fault == "training":
                    deployment.retrain(promote=True)
                deployment.ask_for_an_alert()
                time.sleep(chance.uniform(0, 3))
                began = time.monotonic()
                if fault == FULL_DISK:
                    with database_disk_full(deployment, workload):
                        time.sleep(FULL_SECONDS)
                else:
                    kill(deployment, fault, chance)
                workload.wait_for_progress()
                outages[fault].append(workload.longest_silence(since=began))
        return Run(outcome(deployment, workload), outages)


def main() -> None:
    given = arguments(__doc__, kills=100)
    texts = real_texts(given.data_folder)
    runs = on_both_setups(lambda setup: run(setup, given.kills // 2, texts))
    print_table(
        "The longest wait between two acknowledgements of comments, after each fault",
        ["set-up", "killed, or fault", "times", "median s", "worst s"],
        (
            [setup, fault, len(waits), f"{statistics.median(waits):.1f}", f"{max(waits):.1f}"]
            for setup, one in runs.items()
            for fault, waits in sorted(one.outages.items())
        ),
    )
    conclude({setup: one.outcome for setup, one in runs.items()})


if __name__ == "__main__":
    main()
