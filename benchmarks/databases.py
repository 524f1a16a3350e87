"""Sending comments on PostgreSQL beside SQLite, with the two servers taking turns."""

from contextlib import ExitStack
from itertools import islice
from tempfile import TemporaryDirectory

from benchmarks.comment_stream import stream
from benchmarks.support import data_folder_argument, print_table
from benchmarks.timing import Connection, median_seconds
from tests.install import Install
from tests.services import Postgres

# The number of comments in a request, and of requests.
TURNS = ((1000, 30), (1, 300))


def main() -> None:
    comments, rows = stream(data_folder_argument(__doc__)), []
    with Postgres() as postgres, ExitStack() as running:
        sites = []
        for url in ("", postgres.new_database()):
            install = running.enter_context(Install(running.enter_context(TemporaryDirectory()), DATABASE_URL=url))
            key = install.issue_key()
            sites.append(Connection.with_key(install.serve(), key))
        for count, repeats in TURNS:
            bodies = [list(islice(comments, count)) for _ in range(2 * repeats + 2)]
            jobs = {site: lambda s=site, b=bodies: s.post_json("/api/v1/comments/", b.pop()) for site in sites}
            sqlite, postgresql = median_seconds(jobs, repeats).values()
            rows.append(
                [f"{count:,}", f"{1000 * sqlite:.1f}", f"{1000 * postgresql:.1f}", f"{postgresql / sqlite:.1f}×"]
            )
    print_table("Median ms", ["Comments in a request", "SQLite", "PostgreSQL", "Ratio"], rows)


if __name__ == "__main__":
    main()
