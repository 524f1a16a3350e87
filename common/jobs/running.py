"""Running a Job under a lease: claim, report, finish, cancel, and recover after a crash."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import datetime, timedelta
from typing import Any, TypeVar

from django.db import DatabaseError, InterfaceError, OperationalError, connection
from django.db.models import F, QuerySet
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from common.imports.files import FileError
from common.jobs.incidents import note_incident
from common.jobs.models import UNFINISHED, Job, JobStatus
from common.jobs.workers import MESSAGE_SECONDS, wake
from common.ui.errors import Refused

logger = logging.getLogger(__name__)

LEASE_SECONDS = 20
MAX_ATTEMPTS = 3
SECONDS_BETWEEN_REPORTS = 0.5

J = TypeVar("J", bound=Job)


class Stopped(Exception):
    """The job was cancelled, or its lease passed to another worker."""


class Lease:
    def __init__(self, job: Job, watcher: Callable[[float, str], None] | None) -> None:
        self.job = job
        self.watcher = watcher
        self.reported = 0.0

    def _held(self) -> QuerySet[Any]:
        # The time of its claim fences off a worker that woke up after its job was given to another.
        jobs = type(self.job)._default_manager
        return jobs.filter(pk=self.job.pk, status=JobStatus.RUNNING, started_at=self.job.started_at)

    def update(self, **changes: Any) -> None:
        if not self._held().update(lease_until=_after(LEASE_SECONDS), **changes):
            raise Stopped

    def report(self, fraction: float, message: str, **changes: Any) -> None:
        if self.watcher:
            self.watcher(fraction, message)
        if changes or time.monotonic() - self.reported > SECONDS_BETWEEN_REPORTS:
            self.reported = time.monotonic()
            self.update(fraction=fraction, message=message, **changes)

    def finish(self, status: str = JobStatus.DONE, message: str = "", **changes: Any) -> None:
        self.update(status=status, message=message, fraction=1, finished_at=timezone.now(), **changes)

    @contextmanager
    def renewed(self) -> Iterator[None]:
        over = threading.Event()

        def renew() -> None:
            while not over.wait(LEASE_SECONDS / 5):
                with suppress(Stopped, DatabaseError, InterfaceError):
                    self.update()
                connection.close()

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            over.set()


def enqueue(job: Job, *, in_worker: bool = True) -> None:
    job.status, job.lease_until = JobStatus.QUEUED, _after(MESSAGE_SECONDS)
    job.save()
    if in_worker:
        wake(job.task_name, job.pk, queue=job.queue)


def run_job(
    model: type[J],
    pk: int,
    work: Callable[[J, Lease], None],
    watcher: Callable[[float, str], None] | None = None,
) -> None:
    """Claim a queued job and do it. `work` ends by calling `lease.finish`."""
    now, jobs = timezone.now(), model._default_manager.filter(pk=pk)
    claim = {"attempts": F("attempts") + 1, "started_at": now, "lease_until": _after(LEASE_SECONDS)}
    if not jobs.filter(status=JobStatus.QUEUED).update(status=JobStatus.RUNNING, **claim):
        return
    job = jobs.get()
    job.started_at = now
    lease = Lease(job, watcher)
    # Its messages are stored, so they are written in the language of whoever will read them.
    language = job.created_by.own_language() if job.created_by else nullcontext()
    with suppress(Stopped), lease.renewed(), language:
        try:
            work(job, lease)
        except Stopped:
            raise
        except KeyboardInterrupt:
            cancel(job)
            raise
        except (OperationalError, InterfaceError) as error:
            # The lease runs out, and the sweep tries again.
            logger.error("%s %s lost the database: %s", model.__name__, pk, error)
            connection.close()
        except Exception as error:
            lease.finish(JobStatus.FAILED, _explain(error))


def _explain(error: Exception) -> str:
    if isinstance(error, Refused | FileError):
        return str(error)
    if isinstance(error, OSError):
        message = _("A file could not be read or written: %(problem)s. Check the disk, then try again.")
        return message % {"problem": error.strerror or error}
    if isinstance(error, MemoryError):
        return _("The worker ran out of memory. Give it more, or choose a smaller model or file.")
    logger.exception("A job failed")
    return _("An unexpected %(error)s stopped it. The server's log has the details.") % {"error": type(error).__name__}


def cancel(job: Job) -> None:
    waiting = type(job)._default_manager.filter(pk=job.pk, status__in=[JobStatus.DRAFT, *UNFINISHED])
    waiting.update(status=JobStatus.CANCELLED, message="", finished_at=timezone.now())


def recover_jobs(model: type[Job]) -> None:
    """Wake a worker again for each job whose message or worker was lost."""
    late = model._default_manager.filter(status__in=UNFINISHED, lease_until__lt=timezone.now())
    for job in late:
        still_late = late.filter(pk=job.pk, attempts=job.attempts)
        if job.attempts >= MAX_ATTEMPTS:
            message = _("Its worker died %(times)d times. Running out of memory is the usual cause.")
            message %= {"times": MAX_ATTEMPTS}
            still_late.update(status=JobStatus.FAILED, message=message, finished_at=timezone.now())
        elif still_late.update(status=JobStatus.QUEUED, lease_until=_after(MESSAGE_SECONDS / 3)):
            wake(job.task_name, job.pk, queue=job.queue)
            if job.status == JobStatus.RUNNING:
                name = f"{capfirst(model._meta.verbose_name)} {job.pk}"
                note_incident(f"lost {job.queue}", _("%(job)s lost its worker, and was queued again.") % {"job": name})


def _after(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)
