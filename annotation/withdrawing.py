"""Withdrawing an import of labels. It is a job, so it outlives the process that began it."""

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext

from annotation.models import Withdrawal
from annotation.origins import EXAMPLES_PER_STEP, take_back_upload
from common.accounts.models import User
from common.imports.models import Import, ImportKind
from common.jobs.models import UNFINISHED
from common.jobs.running import Lease, enqueue, run_job
from common.ui.errors import Refused


def withdraw_import(*, job: Import, by: User | None = None) -> Withdrawal:
    """A small one is done at once. Asking again meanwhile gives the same job."""
    if job.kind != ImportKind.LABELS or job.unfinished:
        raise Refused(gettext("Only an import of labels that has ended can be withdrawn."))
    small = job.rows_done <= EXAMPLES_PER_STEP
    with transaction.atomic():
        withdrawal, new = job.withdrawals.get_or_create(status__in=UNFINISHED, defaults={"created_by": by})
        if new:
            enqueue(withdrawal, in_worker=not small)
    if small:
        run_withdrawal(withdrawal.pk)
        withdrawal.refresh_from_db()
    return withdrawal


def run_withdrawal(pk: int) -> None:
    run_job(Withdrawal, pk, _withdraw)


def _withdraw(withdrawal: Withdrawal, lease: Lease) -> None:
    """The import is marked last, so that a withdrawal that was cancelled can be asked for again."""
    for done, total in take_back_upload(upload_id=withdrawal.upload_id):
        lease.update(fraction=done / total, message=f"{done:,} / {total:,}", attempts=1)
    Import.objects.filter(pk=withdrawal.upload_id, withdrawn_at=None).update(withdrawn_at=timezone.now())
    lease.finish()
