"""The thread that raises alerts and sends all mail.

It runs in the web server and in the scheduler, and in no worker, because it must tell of a worker that is down.
"""

import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import Error, connection

from common.jobs.workers import EVERY_WORKER, present_workers
from common.mail.sending import send_due_messages
from muram.alerts.raising import raise_alerts, tidy_alerts
from muram.processes.scheduler import change_mark
from muram.reports.mailing import queue_due_reports

logger = logging.getLogger(__name__)

SEND_SECONDS = 5
LOOK_SECONDS = 15
TIDY_SECONDS = 600
# While the database does not change, only the clock and the workers can bring news.
RESTING_SECONDS = 45


class Watch:
    def __init__(self) -> None:
        self.last_run: dict[str, float] = {}
        self.missing_since: dict[str, float] = {}
        self.mark: object = None
        self.changed = self.turned = -math.inf

    def turn_if_needed(self) -> None:
        now, mark = time.monotonic(), change_mark()
        if mark != self.mark:
            self.mark, self.changed = mark, now
        if now - self.changed <= LOOK_SECONDS + SEND_SECONDS or now - self.turned >= RESTING_SECONDS:
            self.turned = now
            self.turn()

    def turn(self) -> None:
        chores: list[tuple[Callable[[], None], float]] = [
            (self.look, LOOK_SECONDS),
            (queue_due_reports, TIDY_SECONDS),
            (tidy_alerts, TIDY_SECONDS),
            (send_due_messages, 0),
        ]
        for chore, seconds in chores:
            if abs(time.time() - self.last_run.get(chore.__name__, -math.inf)) >= seconds:
                self.last_run[chore.__name__] = time.time()
                _run(chore)

    def look(self) -> None:
        now, present = time.time(), present_workers()
        missing = ["Redis"] if present is None else [name for name in EVERY_WORKER if name not in present]
        self.missing_since = {name: self.missing_since.get(name, now) for name in missing}
        raise_alerts({name: now - since for name, since in self.missing_since.items()})


def start_watching() -> None:
    def keep_watch() -> None:
        watch = Watch()
        while True:
            time.sleep(SEND_SECONDS)
            _run(watch.turn_if_needed)

    threading.Thread(target=keep_watch, name="alerts", daemon=True).start()


def _run(chore: Callable[[], None]) -> None:
    try:
        chore()
    except Error as error:
        logger.warning("Alerts and mail wait for the database: %s", type(error).__name__)
        with suppress(Error):
            connection.close()
    except Exception:
        logger.exception("The chore %s failed", chore.__name__)
