"""What `muram serve` costs while nothing happens, how soon work then starts, and what its first start costs."""

import statistics
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import psutil
import requests

from benchmarks.comment_stream import stream, write_stream
from benchmarks.support import arguments, print_table
from tests.install import Install, wait_for

SECONDS_TO_SETTLE = 100
DAY = 24 * 3600
COMMENTS, LABELS, STARTS = 2000, 500, 8


def family(install: Install) -> list[psutil.Process]:
    server = psutil.Process(install.process.pid)
    return [server, *server.children(recursive=True)]


def megabytes(processes: list[psutil.Process]) -> int:
    """PSS as it is with nothing else running: other programs that map the same libraries would lower it."""
    anonymous, mapped = 0, defaultdict(int)
    for process in processes:
        rollup = Path(f"/proc/{process.pid}/smaps_rollup").read_text().split()
        anonymous += 1024 * int(rollup[rollup.index("Pss_Anon:") + 1])
        for part in process.memory_maps():
            mapped[part.path] = max(mapped[part.path], part.rss - part.anonymous)
    return (anonymous + sum(mapped.values())) // 2**20


def cpu_seconds(processes: list[psutil.Process]) -> float:
    """From the scheduler's own count, since clock ticks are too coarse for a process that mostly sleeps."""
    threads = (path for one in processes for path in Path(f"/proc/{one.pid}/task").glob("*/schedstat"))
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9


def rest(install: Install, seconds: int) -> list[str]:
    time.sleep(SECONDS_TO_SETTLE)
    processes = family(install)

    def used() -> tuple[float, int]:
        return cpu_seconds(processes), sum(one.io_counters().write_bytes for one in processes)

    before = used()
    time.sleep(seconds)
    cpu, written = (after - earlier for after, earlier in zip(used(), before, strict=True))
    return [f"{megabytes(processes)} MB", f"{cpu / seconds:.2%}", f"{written / seconds * DAY / 2**20:,.0f} MB"]


def seconds_until_chores_start(install: Install) -> list[float]:
    """From a write by another program until a chore has acted on it: here, a job whose lease has run out."""
    chance, waits = Random(0), []
    for _ in range(STARTS):
        time.sleep(chance.uniform(1, 3))
        install.execute("UPDATE common_import SET status = 'running', attempts = 99, lease_until = '2000-01-01'")
        started = time.monotonic()
        wait_for(lambda: not install.rows("SELECT id FROM common_import WHERE status = 'running'"), pause=0.02)
        waits.append(time.monotonic() - started)
    return waits


def main() -> None:
    given = arguments(__doc__, seconds=600)
    with TemporaryDirectory() as folder, Install(folder, NUMBA_CACHE_DIR=f"{folder}/compiled") as install:
        site, started = install.add_site(every_scope=True), time.monotonic()
        install.start()
        wait_for(lambda: requests.get(f"{install.url}/login/", timeout=120).ok)
        first_page = time.monotonic() - started
        comments = stream(given.data_folder)
        first_answers = []
        for count in (1, 100):
            site.send_comments(list(islice(comments, count)))
            first_answers.append(time.monotonic() - started)
        wait_for(lambda: requests.get(f"{install.url}/readyz", timeout=120).ok)
        time.sleep(30)
        # The compiler is a child that has ended by now.
        used = sum(sum(one.cpu_times()[:4]) for one in family(install))
        first = [[f"{one:.1f} s" for one in (first_page, *first_answers, used)]]
        headings = ["First page", "First comment", "First batch of 100", "CPU in all"]
        print_table("First start, nothing compiled", headings, first)

        install.stop()
        rests = [["New", *rest(install.serve(), given.seconds)]]
        for _ in range(COMMENTS // 100):
            site.send_comments(list(islice(comments, 100)))
        labels = write_stream(given.data_folder, install.folder / "labels.csv", LABELS, labelled=True)
        install.run("import", labels, "--language=ta")
        run = site.post("runs/", json={"language": "ta"}).json()["id"]
        version = wait_for(lambda: site.get(f"runs/{run}/").json()["version"], 600, 1)
        site.post(f"models/{version}/promote/").raise_for_status()
        site.send_comments(list(islice(comments, 100)))
        rests.append(["After comments, labels, a retrain and a promotion", *rest(install, given.seconds)])
        install.stop()
        rests.append(["The same, started again", *rest(install.serve(), given.seconds)])
        print_table("At rest", ["Install", "Memory", "Share of a core", "Disk writes a day"], rests)

        waits = seconds_until_chores_start(install)
        print_table("Until a chore starts, s", ["Median", "Worst"], [[statistics.median(waits), max(waits)]])


if __name__ == "__main__":
    main()
