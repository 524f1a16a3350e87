"""Keeping account of each try at a platform: its units, its failure, and how long to leave it alone."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import Error
from django.db.models import Q, QuerySet, Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from muram.connectors.models import NO_PROBLEM, Connection
from muram.connectors.platforms.base import Platform
from muram.connectors.problems import FailingRead, PlatformError, Problem
from muram.connectors.quota import count_units

logger = logging.getLogger(__name__)

LONGEST_WAIT_SECONDS = 300
SYNC_TIME_PRECISION = timedelta(minutes=1)


def usable_connections() -> QuerySet[Connection]:
    return Connection.objects.exclude(account="").filter(paused_until__lte=timezone.now())


def back_off(failures: int) -> timedelta:
    return timedelta(seconds=min(2 ** min(failures, 20), LONGEST_WAIT_SECONDS))


@contextmanager
def understood() -> Iterator[None]:
    """Around a platform's own code, where these errors mean an answer of another shape than its API's."""
    try:
        yield
    except (LookupError, TypeError, AttributeError, ValueError):
        logger.exception("A platform's answer was not understood")
        raise PlatformError(Problem.NOT_UNDERSTOOD) from None


@contextmanager
def attempt(platform: Platform) -> Iterator[None]:
    """A failure is stored and not raised, and pauses the connection."""
    try:
        with _own_faults_named(platform):
            yield
    except PlatformError as error:
        _note_failure(platform, error)
    finally:
        count_spent(platform)


@contextmanager
def failing_alone(platform: Platform, name: str) -> Iterator[None]:
    """Around one kind of reading, within an `attempt`. If it fails while the platform answers, only it is paused."""
    connection = platform.connection
    earlier = connection.failing_read(name)
    others = {other: read for other, read in connection.failing_reads.items() if other != name}
    try:
        with _own_faults_named(platform):
            yield
    except PlatformError as error:
        if error.wait or error.problem == Problem.THROTTLED:
            raise
        try:
            with understood():
                platform.check_reachable()
        except PlatformError as second:
            raise second if second.wait else error from None
        platform.forget()
        now = time.time()
        failures, since = (earlier.failures + 1, earlier.since) if earlier else (1, now)
        again_at = now + back_off(failures).total_seconds()
        others[name] = FailingRead(failures, since, again_at, error.problem, error.detail)
    if others != connection.failing_reads:
        connection.failing_reads = others
        Connection.objects.filter(pk=connection.pk).update(failing_reads=others)


@contextmanager
def _own_faults_named(platform: Platform) -> Iterator[None]:
    try:
        yield
    except (PlatformError, Error):
        raise
    except Exception:
        logger.exception("Syncing with %s failed", platform.title)
        raise PlatformError(Problem.FAULT) from None


def count_spent(platform: Platform) -> None:
    read, written = platform.units_read, platform.units_written
    platform.units_read -= read
    platform.units_written -= written
    count_units(connection=platform.connection, read=read, written=written)


def note_success(connection: Connection) -> None:
    now = timezone.now()
    worth_saying = Q(failures__gt=0) | Q(synced_at=None) | Q(synced_at__lt=now - SYNC_TIME_PRECISION)
    row = Connection.objects.filter(worth_saying, pk=connection.pk, paused_until__lte=now)
    row.update(**NO_PROBLEM, failing_since=None, synced_at=now)


def _note_failure(platform: Platform, error: PlatformError) -> None:
    # What it remembers may describe pages that were never stored, or a token that has died.
    platform.forget()
    now, row = timezone.now(), Connection.objects.filter(pk=platform.connection.pk)
    failures = (row.values_list("failures", flat=True).first() or 0) + 1
    row.update(
        problem=error.problem,
        problem_detail=error.detail,
        failures=failures,
        failing_since=Coalesce("failing_since", Value(now)),
        paused_until=now + max(error.wait or timedelta(), back_off(failures)),
    )
