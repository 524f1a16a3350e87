"""Withdrawing an import of labels, and watching that."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from annotation.models import Withdrawal
from annotation.views.uploads import LABELS
from annotation.withdrawing import withdraw_import
from common.accounts.roles import PersonRequest, role_required
from common.jobs import running
from common.jobs.models import JobStatus
from common.jobs.watching import reload_when_ended


@role_required(*LABELS.roles)
@require_POST
def start(request: PersonRequest, pk: int) -> HttpResponse:
    return redirect(withdraw_import(job=get_object_or_404(LABELS.imports(request.user), pk=pk), by=request.user))


@role_required(*LABELS.roles)
def watch(request: PersonRequest, pk: int) -> HttpResponse:
    job = _find(request, pk)
    if job.unfinished:
        return render(request, "imports/withdrawal.html", {"job": job})
    return reload_when_ended(request, job) or _back_to_the_import(request, job)


@role_required(*LABELS.roles)
@require_POST
def cancel(request: PersonRequest, pk: int) -> HttpResponse:
    job = _find(request, pk)
    running.cancel(job)
    return redirect(job)


def _find(request: PersonRequest, pk: int) -> Withdrawal:
    return get_object_or_404(Withdrawal, pk=pk, upload__in=LABELS.imports(request.user))


def _back_to_the_import(request: PersonRequest, job: Withdrawal) -> HttpResponse:
    if job.status == JobStatus.FAILED:
        messages.error(request, job.message)
    if not job.upload.withdrawn_at:
        messages.warning(request, gettext("The withdrawal stopped early. The labels that it took back stay withdrawn."))
    return redirect(job.upload)
