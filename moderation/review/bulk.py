"""One verdict for many comments, and its undoing. Each is a job, so it outlives the process that began it."""

import uuid
from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from common.database.bulk import batched
from common.database.turns import in_turns
from common.jobs.models import UNFINISHED
from common.jobs.running import Lease, cancel, enqueue, run_job
from common.ui.errors import Refused
from moderation.models import BulkDecision, BulkStep, Comment
from moderation.review.complaints import own_appeals
from moderation.review.decisions import changed_since, record_verdict
from moderation.review.platforms import GONE
from moderation.review.undoing import comments_of, put_back
from moderation.store.transitions import COMMENTS_PER_STEP, Actor, locked
from moderation.visibility import visible

MOST_AT_ONCE = 200_000
MOST_NAMED = 50


def decide_many(
    *,
    comments: QuerySet[Comment],
    as_of: int,
    verdict: str,
    actor: Actor,
    batch: uuid.UUID | None = None,
    left: Sequence[int] = (),
) -> BulkDecision:
    """Gives no labels, since nobody read each one. What arrived or changed after `as_of` is left alone.

    Asking again with the same `batch` gives the same job. `left` names comments that the caller found changed.
    """
    if batch and (begun := BulkDecision.objects.filter(batch=batch).exclude(verdict="").first()):
        return begun
    appeals = own_appeals(actor.person)
    rows = _rows(comments.exclude(changed_since(as_of)).exclude(queue__in=GONE).exclude(pk__in=appeals))
    changed = comments.filter(changed_since(as_of)).values_list("pk", flat=True)[:MOST_NAMED]
    fields = {"total": len(rows), "created_by": actor.person, "left": [*left, *changed][:MOST_NAMED]}
    with transaction.atomic():
        verdicts = BulkDecision.objects.exclude(verdict="")
        job, new = verdicts.get_or_create(batch=batch or uuid.uuid4(), defaults={"verdict": verdict, **fields})
        if new:
            _plan(job, rows)
    return _run_if_small(job)


def undo_many(*, batch: uuid.UUID, actor: Actor) -> BulkDecision:
    if working := BulkDecision.objects.filter(batch=batch, status__in=UNFINISHED).first():
        return working
    rows = _rows(comments_of(batch))
    with transaction.atomic():
        job = BulkDecision.objects.create(batch=batch, total=len(rows), created_by=actor.person)
        _plan(job, rows)
    return _run_if_small(job)


@transaction.atomic
def cancel_bulk(*, batch: uuid.UUID) -> None:
    """What is done stays done, and can be undone."""
    for job in BulkDecision.objects.filter(batch=batch, status__in=UNFINISHED):
        cancel(job)
        job.steps.all().delete()


def run_bulk(pk: int) -> None:
    run_job(BulkDecision, pk, _take_steps)


def _rows(comments: QuerySet[Comment]) -> list[tuple[int, int, int]]:
    rows = list(comments.values_list("pk", "site", "revision")[: MOST_AT_ONCE + 1])
    if len(rows) > MOST_AT_ONCE:
        message = _("At most %(count)s comments can be decided at once. Narrow the filter.")
        raise Refused(message % {"count": f"{MOST_AT_ONCE:,}"})
    return rows


def _plan(job: BulkDecision, rows: list[tuple[int, int, int]]) -> None:
    BulkStep.objects.bulk_create(BulkStep(job=job, comments=step) for step in batched(rows, COMMENTS_PER_STEP))
    enqueue(job, in_worker=job.total > COMMENTS_PER_STEP)


def _run_if_small(job: BulkDecision) -> BulkDecision:
    if job.total <= COMMENTS_PER_STEP:
        run_bulk(job.pk)
        job.refresh_from_db()
    return job


def _take_steps(job: BulkDecision, lease: Lease) -> None:
    actor, steps = Actor(job.created_by), list(job.steps.order_by("pk").values_list("pk", flat=True))
    all_steps = -(-job.total // COMMENTS_PER_STEP)
    for taken, step_id in enumerate(in_turns(steps), start=all_steps - len(steps) + 1):
        rows = job.steps.filter(pk=step_id).values_list("comments", flat=True).first() or []
        counted = {pk: revision for pk, _site, revision in rows}
        comments = Comment.objects.filter(pk__in=counted)
        with locked(visible(comments, actor.person) if actor.person else comments, [row[1] for row in rows]) as found:
            if job.verdict:
                unchanged = [one for one in found if one.revision == counted[one.pk]]
                record_verdict(unchanged, job.verdict, actor, batch=job.batch)
                job.done += len(unchanged)
                job.left = [*job.left, *sorted(counted.keys() - {one.pk for one in unchanged})][:MOST_NAMED]
            else:
                job.done += put_back(found, job.batch, actor)
            # It raises if the job was cancelled or has passed to another worker, and the step rolls back.
            progress = {"fraction": taken / all_steps, "message": f"{job.done:,} / {job.total:,}"}
            lease.update(**progress, done=job.done, left=job.left, attempts=1)
            job.steps.filter(pk=step_id).delete()
    lease.finish()
