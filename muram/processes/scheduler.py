"""When to wake the quick worker. Work appears only when the database changes or a time stored in it comes.

So sweeps go on from either until one of them leaves nothing waiting, and then rest.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from django.core.cache import caches
from django.db import Error, connection
from django.utils import timezone

from common.jobs.workers import present_workers, wake
from muram.processes.due_times import next_due_time

LOOK_SECONDS = 1
SWEEP_SECONDS = 2
# Some chores wait up to 10 seconds for a burst of changes to end.
SETTLE_SECONDS = 15
# In case the clock was set, or a chore waits for a time that `next_due_time` does not know.
RESTING_SWEEP_SECONDS = 120
TIDY_SECONDS = 600
MAY_REST = "nothing waits"
CHANGE_MARK = {"sqlite": "PRAGMA data_version", "postgresql": "SELECT pg_current_snapshot()::text"}


class Schedule:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.seen: object = None
        self.changed = self.tidied = clock()
        self.swept = -math.inf
        self.resting = False
        self.due_at: datetime | None = None

    def due_tasks(self, workers: set[str] | None) -> Iterator[str]:
        now = self.clock()
        try:
            self._look(now, workers)
        except Error:
            # When the database is back, its mark will differ from this one.
            self.seen = None
            with suppress(Error):
                connection.close()
        if now - self.swept >= (RESTING_SWEEP_SECONDS if self.resting else SWEEP_SECONDS):
            self.swept = now
            yield "muram.sweep"
        if now - self.tidied >= TIDY_SECONDS:
            self.tidied = now
            yield "muram.tidy"

    def _look(self, now: float, workers: set[str] | None) -> None:
        state = (change_mark(), workers)
        if state != self.seen or (self.due_at and self.due_at <= timezone.now()):
            self.seen, self.changed = state, now
            self.resting, self.due_at = False, None
        elif not self.resting and now - self.changed > SETTLE_SECONDS and _may_rest():
            # What came due before the last sweep has had its turn.
            self.due_at = next_due_time(after=timezone.now() - timedelta(seconds=2 * SWEEP_SECONDS))
            self.resting = True


def allow_rest() -> None:
    """Called by a sweep that has left nothing waiting."""
    with suppress(Exception):
        caches["presence"].set(MAY_REST, True, 2 * SWEEP_SECONDS)


def _may_rest() -> bool:
    with suppress(Exception):
        return bool(caches["presence"].get(MAY_REST))
    return False


def change_mark() -> object:
    """Differs once another connection has committed a change."""
    with connection.cursor() as cursor:
        cursor.execute(CHANGE_MARK[connection.vendor])
        return cursor.fetchone()


def run_schedule() -> None:
    schedule = Schedule()
    while True:
        # The workers say in their own logs when Redis is away.
        workers = present_workers()
        for task in schedule.due_tasks(workers):
            if workers is not None:
                wake(task)
        time.sleep(LOOK_SECONDS)
