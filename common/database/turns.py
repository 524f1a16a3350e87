"""Letting other writers in during long work."""

import time
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from django.db import connection
from django.db.models import QuerySet

T = TypeVar("T")

WORK_SECONDS = 0.25
# A waiting SQLite writer does not queue. It only tries again, every 0.1 s.
PAUSE_SECONDS = 0.11
# Of short rows that are only inserted or deleted.
ROWS_PER_STEP = 25_000


def in_turns(steps: Iterable[T]) -> Iterator[T]:
    """For a loop that has one transaction a step. Back to back, they would never leave the write lock free."""
    rested = time.monotonic()
    for step in steps:
        if (
            time.monotonic() - rested > WORK_SECONDS
            and connection.vendor == "sqlite"
            and not connection.in_atomic_block
        ):
            time.sleep(PAUSE_SECONDS)
            rested = time.monotonic()
        yield step


def delete_in_turns(rows: QuerySet[Any]) -> None:
    """Each step looks for its rows under the write lock, so they must be quick to find."""
    for _ in in_turns(range(0, rows.count(), ROWS_PER_STEP)):
        rows.model.objects.filter(pk__in=rows.values("pk")[:ROWS_PER_STEP]).delete()
