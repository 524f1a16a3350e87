"""The threads in which webhooks and connections do their work, so that a slow platform holds up nobody else."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from django.conf import settings
from django.db import Error
from django.db import connection as database
from django.db.models import Q, QuerySet
from django.utils import timezone

from muram.connectors.attempts import usable_connections
from muram.connectors.connections import erase_expired
from muram.connectors.encryption import encrypt_secrets_again
from muram.connectors.models import Connection, new_key
from muram.connectors.platforms import platform_of
from muram.connectors.platforms.base import Platform
from muram.connectors.reading import is_reading_due, read_due
from muram.connectors.sending import is_sending_due, send_due
from muram.connectors.webhooks import send_webhooks, tidy_deliveries, webhooks_with_work
from muram.events import deliver_events
from muram.processes.scheduler import change_mark

logger = logging.getLogger(__name__)

# The sweep is too seldom for a decision to show at once, so a thread watches while there are connections.
WATCH_SECONDS = 0.25
# While the database does not change, it looks for work only this often.
LOOK_SECONDS = 1
LEASE = timedelta(seconds=15)
RENEW_SECONDS = 5
PAUSE_AFTER_FAILURE_SECONDS = 1
# Titles change, so what a platform's module remembers is dropped this often.
REMEMBER_SECONDS = 6 * 3600
STEPS = ((is_reading_due, read_due), (is_sending_due, send_due))

_threads: dict[str, threading.Thread] = {}


def start_connector_work() -> None:
    for pk in webhooks_with_work().values_list("pk", flat=True):
        _start(f"webhook {pk}", partial(send_webhooks, pk))
    if Connection.objects.exists():
        _start("connections", _watch)


def tidy_connectors() -> None:
    tidy_deliveries()
    erase_expired()
    encrypt_secrets_again()


def _watch() -> None:
    holder, renewed, looked, mark = new_key(), 0.0, 0.0, None
    platforms: dict[str, tuple[float, Platform]] = {}
    while True:
        if time.monotonic() > renewed + RENEW_SECONDS:
            renewed = time.monotonic()
            if not _take_leases(holder):
                return
        before, mark = mark, change_mark()
        if mark != before or time.monotonic() > looked + LOOK_SECONDS:
            looked = time.monotonic()
            deliver_events()
            for connection in _served_by(holder):
                for is_due, step in STEPS:
                    name = f"{step.__name__} {connection.pk}"
                    if not _is_running(name) and is_due(platform := _remembered(platforms, name, connection)):
                        _start(name, partial(_work, holder, is_due, step, platform))
        time.sleep(WATCH_SECONDS)


def _take_leases(holder: str) -> bool:
    """Whether it has connections to serve. Only with Redis can there be several workers to share them."""
    if not settings.REDIS_URL:
        return Connection.objects.exists()
    now = timezone.now()
    free = Connection.objects.filter(Q(leased_to=holder) | Q(lease_until__lt=now))
    return bool(free.update(leased_to=holder, lease_until=now + LEASE))


def _served_by(holder: str) -> QuerySet[Connection]:
    usable = usable_connections().select_related("site")
    return usable.filter(leased_to=holder) if settings.REDIS_URL else usable


def _remembered(platforms: dict[str, tuple[float, Platform]], name: str, connection: Connection) -> Platform:
    until, platform = platforms.get(name, (0.0, None))
    if not platform or _settings(platform.connection) != _settings(connection) or time.monotonic() > until:
        until, platform = platforms[name] = time.monotonic() + REMEMBER_SECONDS, platform_of(connection)
    return platform


def _settings(connection: Connection) -> tuple[object, ...]:
    return connection.key, connection.account, connection.options, connection.encrypted_secrets, connection.acts


def _work(
    holder: str, is_due: Callable[[Platform], bool], step: Callable[[Platform], None], platform: Platform
) -> None:
    """For as long as there is work, the lease is held, and nobody has changed the connection."""
    known = platform.connection
    while is_due(platform):
        current = _served_by(holder).filter(pk=known.pk).first()
        if current is None or _settings(current) != _settings(known):
            return
        # Its thresholds and word lists may have changed.
        known.site = current.site
        step(platform)


def _is_running(name: str) -> bool:
    return name in _threads and _threads[name].is_alive()


def _start(name: str, work: Callable[[], None]) -> None:
    def run() -> None:
        # A database that fails does not change, so no sweep would come to start it again.
        while isinstance(_failure_of(name, work), Error):
            pass

    if not _is_running(name):
        _threads[name] = threading.Thread(target=run, name=name, daemon=True)
        _threads[name].start()


def _failure_of(name: str, work: Callable[[], None]) -> Exception | None:
    try:
        work()
    except Exception as error:
        logger.exception("The thread %s failed", name)
        time.sleep(PAUSE_AFTER_FAILURE_SECONDS)
        return error
    finally:
        database.close()
    return None
