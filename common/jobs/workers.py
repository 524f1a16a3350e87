"""Waking workers, and knowing whether they are there."""

import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

from django.conf import settings
from django.core.cache import caches
from django.db import transaction
from django.utils.module_loading import import_string

logger = logging.getLogger(__name__)

QUEUES = ("quick", "imports", "neural", "training")
SCHEDULER = "scheduler"
EVERY_WORKER = (*QUEUES, SCHEDULER)
HEARTBEAT_SECONDS = 2
PRESENCE_SECONDS = 8
# The sweep sends a message again for as long as its work waits, so an old one is of no use.
MESSAGE_SECONDS = 15

_wakes = 0


def wake(task: str, *arguments: object, queue: str = "quick") -> None:
    """Once the transaction commits. A lost message costs only time, so a broker that is down fails nothing."""
    global _wakes
    _wakes += 1

    def send() -> None:
        app = import_string(settings.CELERY_APP)
        try:
            with app.connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
                app.send_task(task, arguments, queue=queue, expires=MESSAGE_SECONDS, connection=connection)
        except Exception as error:
            logger.warning("Could not wake the %s worker: %s", queue, type(error).__name__)

    transaction.on_commit(send)


def wakes_so_far() -> int:
    """By this process."""
    return _wakes


def announce_presence(names: Sequence[str]) -> None:
    """From a thread, so that a worker in a long task still counts as there."""

    def beat() -> None:
        while True:
            # A cache that is away shows on the status page as missing workers.
            with suppress(Exception):
                caches["presence"].set_many({f"worker:{name}": True for name in names}, PRESENCE_SECONDS)
            time.sleep(HEARTBEAT_SECONDS)

    threading.Thread(target=beat, daemon=True).start()


def present_workers() -> set[str] | None:
    """The queues that have a worker, and the scheduler. None when Redis cannot be asked."""
    try:
        found = caches["presence"].get_many([f"worker:{name}" for name in EVERY_WORKER])
    except Exception:
        return None
    return {key.removeprefix("worker:") for key in found}
