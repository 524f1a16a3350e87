"""Every page, endpoint, command and connector at two sizes on both databases, and the desk beside Label Studio.

Needs tests/connectors/install-wordpress.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.comment_stream import write_stream
from benchmarks.label_studio import LabelStudio
from benchmarks.scale_requests import Requests, long_work, posting_forms, posting_to_the_api, reading
from benchmarks.stocked_install import Stocked
from benchmarks.support import arguments, print_table
from benchmarks.timing import median_seconds, seconds, time_command
from tests.install import CHILDREN, Install
from tests.services import Postgres

PEER_TASKS = 50_000
REPEATS = 7
TIME_CONNECTIONS = "from benchmarks.scale_connections import main; main()"


def timed(jobs: dict[int, Callable[[], object]], repeats: int) -> list[str]:
    """The ms at each size, and the last against the first. A failure is a result, since the run is long."""
    try:
        taken = list(median_seconds(jobs, repeats).values()) if repeats > 1 else list(map(seconds, jobs.values()))
    except AssertionError as error:
        return [f"FAILED: {error}"]
    return [*(f"{1000 * one:,.1f}" for one in taken), f"{taken[-1] / taken[0]:.1f}"]


def time_requests(
    title: str, installs: list[Stocked], requests_of: Callable[[Stocked], Requests], repeats: int
) -> None:
    requests = {stocked.size: requests_of(stocked) for stocked in installs}
    rows = (
        (f"`{name}`" if "/" in name else name, *timed({size: each[name] for size, each in requests.items()}, repeats))
        for name in requests[installs[0].size]
    )
    print_table(title, ["Request", *(f"{size:,}" for size in requests), "Ratio"], rows)


def compare_with_peer(stocked: Stocked, data_folder: Path, folder: Path) -> None:
    with LabelStudio(folder / "peer") as peer:
        project = peer.new_project()
        peer.import_file(project, write_stream(data_folder, folder / "tasks.csv", PEER_TASKS))
        held = [peer.next_task(project)]

        def label_and_fetch() -> None:
            peer.save_label(held.pop())
            held.append(peer.next_task(project))

        jobs = {
            f"Label Studio, {PEER_TASKS:,} tasks: save a label and fetch the next": label_and_fetch,
            f"Muram, {stocked.size:,} comments: decide and get the next": stocked.moderating.answer,
            f"Muram, {stocked.size:,} comments: label and get the next card": stocked.labelling.answer,
        }
        taken = median_seconds(jobs, 100)
    rows = [(name, f"{1000 * one:.1f}", f"{max(taken.values()) / one:.1f}×") for name, one in taken.items()]
    print_table("The desk on SQLite", ["Step", "Median ms", "Times as fast as the slowest"], rows)


def compare_lists_with_deciding(database: str, installs: list[Stocked]) -> None:
    """In turn, since the machine's pace drifts from one row of a table to the next."""
    rows = []
    for stocked in installs:
        lists = {queue: partial(stocked.person.get, f"/queue/{queue}/list/") for queue in ("pending", "approved")}
        decide, *listed = median_seconds({"decide": stocked.moderating.answer, **lists}, 100).values()
        rows.append((f"{stocked.size:,}", f"{1000 * decide:.1f}", *(f"{one / decide:.2f}×" for one in listed)))
    print_table(f"{database}: lists against deciding", ["Comments", "Decide, ms", "Pending", "Approved"], rows)


def peak_memory(install: Install) -> dict[str, int]:
    """In MB, for each child of `muram serve`; the web server's is its worker's."""
    peaks = {}
    for name in CHILDREN:
        statuses = (Path(f"/proc/{one.pid}/status").read_text() for one in install.processes(name))
        peaks[name] = max(int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) for status in statuses) // 1024
    return peaks


@contextmanager
def database_urls(database: str) -> Iterator[Callable[[], str]]:
    if database == "SQLite":
        yield lambda: ""
    else:
        with Postgres() as postgres:
            yield postgres.new_database


def measure(database: str, data_folder: Path, sizes: list[int]) -> None:
    headings = [f"{size:,}" for size in sizes]
    with TemporaryDirectory() as scratch, database_urls(database) as new_url, ExitStack() as running:

        def new_install(name: str) -> Install:
            Path(scratch, name).mkdir()
            return running.enter_context(Install(Path(scratch, name), DATABASE_URL=new_url()))

        both = [Stocked(new_install(str(size)), data_folder, size) for size in sizes]
        for stocked in both:
            stocked.serve()
        if database == "SQLite" and "LABEL_STUDIO" in os.environ:
            compare_with_peer(both[-1], data_folder, Path(scratch))
        compare_lists_with_deciding(database, both)
        time_requests(f"{database}: pages and reads, median ms", both, reading, REPEATS)
        time_requests(f"{database}: forms, median ms", both, posting_forms, REPEATS)
        time_requests(f"{database}: the API's writes, median ms", both, posting_to_the_api, REPEATS)
        time_requests(f"{database}: exports, bulk actions and erasures, ms", both, long_work, 1)
        peaks = [peak_memory(stocked.install) for stocked in both]
        rows = [(f"`muram {name}`", *(each[name] for each in peaks)) for name in peaks[0]]
        print_table(f"{database}: peak memory of the server, MB", ["Process", *headings], rows)

        for stocked in both:
            stocked.install.stop()
            backup = stocked.install.folder / "backup.zip"
            stocked.time_command("export", "export", "out.csv")
            stocked.time_command("addsite", "addsite", "Another")
            stocked.time_command("backup", "backup", backup)
            stocked.commands["restore"] = time_command(new_install(f"restored-{stocked.size}"), "restore", backup)
        rows = [
            (f"`muram {name}`", *("{:.1f} s, {} MB".format(*stocked.commands[name]) for stocked in both))
            for name in both[0].commands
        ]
        print_table(f"{database}: commands", ["Command", *headings], rows)

        steps = [json.loads(stocked.install.python(TIME_CONNECTIONS)) for stocked in both]
        rows = [(name, *(f"{1000 * each[name]:,.1f}" for each in steps)) for name in steps[0]]
        print_table(f"{database}: connections, median ms", ["Step", *headings], rows)


def main() -> None:
    given = arguments(__doc__, sizes=[10_000, 1_000_000], databases=["SQLite", "PostgreSQL"])
    for database in given.databases:
        measure(database, given.data_folder, given.sizes)


if __name__ == "__main__":
    main()
