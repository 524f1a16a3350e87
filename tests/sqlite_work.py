"""How much a job asks of SQLite, and when it lets others write. Unlike its time, these are the same in every run."""

import sqlite3
import time
from contextlib import closing
from types import SimpleNamespace

import pytest
from django.db import connection

from common.database import turns


def steps_of(job):
    steps = []
    connection.connection.set_progress_handler(lambda: steps.append(1), 1)
    try:
        job()
    finally:
        connection.connection.set_progress_handler(None, 1)
    return len(steps)


def counts_in_pauses(job, table):
    """Before each of the job's steps, another connection takes the write lock and counts the table's rows."""
    counts = []

    def pause(_seconds):
        with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")
            counts.extend(other.execute(f"SELECT COUNT(*) FROM {table}").fetchone())

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(turns, "WORK_SECONDS", -1)
        patch.setattr(turns, "time", SimpleNamespace(monotonic=time.monotonic, sleep=pause))
        job()
    return counts
