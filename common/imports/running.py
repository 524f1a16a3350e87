"""Taking in a file in resumable steps, whatever its rows become."""

import hashlib
import secrets
import shutil
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import timedelta
from itertools import islice
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext

from common.accounts.models import User
from common.database.bulk import in_steps, insert_columns
from common.database.turns import delete_in_turns, in_turns
from common.imports.files import MAX_FILE_BYTES, ReadOptions, Row, Table, read_table, writable
from common.imports.files.wording import translate_with
from common.imports.models import Import, ImportKind, RefusedRow
from common.jobs.models import UNFINISHED, JobStatus
from common.jobs.running import Lease, enqueue, run_job
from common.ui.errors import Refused

# Among a million comments, a step holds the write lock for about a second. Shorter ones rewrite the indexes more often.
ROWS_PER_STEP: dict[str, int] = {ImportKind.COMMENTS: 5000, ImportKind.LABELS: 2000, ImportKind.TEXTS: 2000}
REFUSED_TEXT_LENGTH = 500
KEEP_UNSTARTED = timedelta(days=1)
KEEP_REFUSED_ROWS = timedelta(days=30)

translate_with(gettext)


@dataclass
class Stored:
    added: int = 0
    edited: int = 0
    present: int = 0
    refused: list[tuple[Row, str]] = field(default_factory=list)


# Scores and folds a step's rows, then returns the part that writes them, so the transaction stays short.
Importer = Callable[[Import, list[Row]], Callable[[], Stored]]


def receive_file(*, file: "File[Any]", kind: str, destination: dict[str, Any], by: User | None) -> Import:
    if (file.size or 0) > MAX_FILE_BYTES:
        raise Refused(
            gettext("The file is over the limit of %(limit)s MB. Split it.") % {"limit": MAX_FILE_BYTES // 2**20}
        )
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    job = Import(
        kind=kind,
        name=Path(file.name or "file").name[-255:],
        digest=digest.hexdigest(),
        destination=destination,
        status=JobStatus.DRAFT,
        created_by=by,
    )
    try:
        job.file.save(secrets.token_hex(16), file)
    except OSError as error:
        raise Refused(
            gettext("The file could not be stored: %(cause)s. Check the disk.") % {"cause": error.strerror}
        ) from None
    return job


def start_import(
    *, job: Import, options: ReadOptions, answers: Mapping[str, Any] | None = None, in_worker: bool = True
) -> None:
    """`answers` are added to its destination."""
    with transaction.atomic():
        job = Import.objects.select_for_update().get(pk=job.pk)
        if job.status == JobStatus.DRAFT:
            job.read_options = asdict(options)
            job.destination |= answers or {}
            enqueue(job, in_worker=in_worker)


@contextmanager
def open_table(job: Import, options: ReadOptions) -> Iterator[Table]:
    with on_disk(job) as path:
        labelled = job.kind == ImportKind.LABELS
        if not labelled:
            options = replace(options, label_column="none")
        yield read_table(path, options, labelled=labelled, details=job.kind == ImportKind.COMMENTS, categories=labelled)


@contextmanager
def on_disk(job: Import) -> Iterator[Path]:
    try:
        path = job.file.path
    except NotImplementedError:
        path = ""
    if path:
        yield Path(path)
        return
    with NamedTemporaryFile() as copy, job.file.open("rb") as remote:
        shutil.copyfileobj(remote, copy)
        copy.flush()
        yield Path(copy.name)


def run_import(pk: int, importer: Importer, watcher: Callable[[float, str], None] | None = None) -> None:
    def work(job: Import, lease: Lease) -> None:
        with open_table(job, ReadOptions(**job.read_options)) as table:
            every_row = _counting_repeats(table) if job.kind == ImportKind.COMMENTS else table
            for rows in in_turns(in_steps(islice(every_row, job.rows_done, None), ROWS_PER_STEP[job.kind])):
                store = importer(job, [row for row in rows if not row.problem])
                with transaction.atomic():
                    lease.update()
                    stored = store()
                    stored.refused += [(row, row.problem) for row in rows if row.problem]
                    _count(job, lease, rows, stored, table.fraction_read)
        lease.finish(message=" ".join(table.notes))

    run_job(Import, pk, work, watcher)
    delete_finished_files()


def _counting_repeats(table: Table) -> Iterator[Row]:
    seen: Counter[int] = Counter()
    for row in table:
        if not row.id:
            same = hash((row.author, row.thread, row.created_at, row.text))
            row.repeats, seen[same] = seen[same], seen[same] + 1
        yield row


def _count(job: Import, lease: Lease, rows: list[Row], stored: Stored, fraction: float) -> None:
    if stored.refused:
        insert_columns(
            RefusedRow,
            source_id=job.pk,
            line=[row.line for row, _ in stored.refused],
            reason=[writable(reason) for _, reason in stored.refused],
            text=[writable(row.text[:REFUSED_TEXT_LENGTH]) for row, _ in stored.refused],
        )
    counts = {
        "added": stored.added,
        "edited": stored.edited,
        "present": stored.present,
        "refused": len(stored.refused),
        "offensive": sum(row.offensive for row in rows),
    }
    for name, count in counts.items():
        setattr(job, name, getattr(job, name) + count)
    additions = {name: F(name) + count for name, count in counts.items()}
    message = gettext("Rows read: %(count)s") % {"count": f"{job.rows_done:,}"}
    # Only attempts that store nothing count towards giving up.
    lease.report(fraction, message, attempts=1, **additions)


def delete_finished_files() -> None:
    for job in Import.objects.exclude(status__in=[JobStatus.DRAFT, *UNFINISHED]).exclude(file=""):
        job.file.delete(save=False)
        job.save(update_fields=["file"])


def tidy_imports() -> None:
    """Uploads and refused rows hold people's text, so they are kept no longer than they are of use."""
    now = timezone.now()
    abandoned = Import.objects.filter(status=JobStatus.DRAFT, created_at__lt=now - KEEP_UNSTARTED)
    abandoned.update(status=JobStatus.CANCELLED, finished_at=now)
    delete_finished_files()
    delete_in_turns(RefusedRow.objects.filter(source__finished_at__lt=now - KEEP_REFUSED_ROWS))
