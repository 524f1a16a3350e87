"""Keeping complaints in step with their comments, within the transaction that changes those."""

from datetime import timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from common.accounts.models import User
from common.database.compiled import Compiled, ListSlot
from moderation.models import Complaint, Concern, Decision, Notice
from moderation.models.complaints import Kind, Outcome
from moderation.models.states import Action, Status

ANSWERS = (Action.DECIDED, Action.DELETED, Action.ERASED)
# Time for Undo, before anyone is told.
BEFORE_TELLING = timedelta(minutes=2)


def follow_comments(action: str, decision_ids: dict[int, int]) -> None:
    """Takes each changed comment's id, with that of its new line in the log."""
    if action in ANSWERS:
        _answer(decision_ids)
    elif action == Action.UNDONE:
        _take_back(decision_ids)


def close(complaint: Complaint, outcome: str, *, by: User | None, ground: str = "") -> None:
    now = timezone.now()
    complaint.resolved_at, complaint.acknowledged_at = now, complaint.acknowledged_at or now
    complaint.resolved_by, complaint.outcome, complaint.ground = by, str(outcome), ground
    complaint.save(update_fields=["resolved_at", "acknowledged_at", "resolved_by", "outcome", "ground"])
    notices = complaint.notices.exclude(address="").exclude(about=Notice.About.RECEIPT)
    notices.update(due_at=None)
    # An author whose comment stays up need not hear that someone complained.
    untold = [Notice.About.AUTHOR] if outcome in (Outcome.NO_ACTION, Outcome.GONE) else []
    if settings.MAIL_IS_SET_UP:
        notices.exclude(about__in=untold).update(due_at=now + BEFORE_TELLING, attempts=0, sent_at=None)


def _answer(decision_ids: dict[int, int]) -> None:
    concerns = _unanswered(ids=decision_ids)
    if not concerns:
        return
    for concern in concerns:
        concern.decision_id = decision_ids[concern.comment_id]
    Concern.objects.bulk_update(concerns, ["decision"], batch_size=500)
    touched = Concern.objects.filter(comment__in=decision_ids).values("complaint")
    for complaint in Complaint.objects.open().filter(pk__in=touched).exclude(concerns__decision=None):
        answers = list(Decision.objects.filter(pk__in=complaint.concerns.values("decision")).order_by("pk"))
        decided = [line for line in answers if line.action == Action.DECIDED]
        if not decided:
            close(complaint, Outcome.GONE, by=answers[-1].by)
            continue
        appeal = complaint.kind == Kind.APPEAL
        upholding = [line for line in decided if (line.status == Status.APPROVED) == appeal]
        close(
            complaint,
            outcome_of(complaint, bool(upholding)),
            by=answers[-1].by,
            ground=(upholding or decided)[-1].reason,
        )


@Compiled
def _unanswered() -> QuerySet[Concern]:
    return Concern.objects.filter(comment__in=ListSlot("ids"), decision=None, complaint__resolved_at=None)


def outcome_of(complaint: Complaint, upheld: bool) -> Outcome:
    if complaint.kind == Kind.APPEAL:
        return Outcome.RESTORED if upheld else Outcome.STAYS_DOWN
    return Outcome.REMOVED if upheld else Outcome.NO_ACTION


def _take_back(decision_ids: dict[int, int]) -> None:
    batch = Decision.objects.filter(pk=next(iter(decision_ids.values()))).values("batch")
    undone = Concern.objects.filter(comment__in=decision_ids, decision__batch__in=batch)
    if ids := list(undone.values_list("complaint", flat=True)):
        undone.update(decision=None)
        blank = dict.fromkeys(["outcome", "ground", "explanation"], "")
        Complaint.objects.filter(pk__in=ids).update(resolved_at=None, resolved_by=None, **blank)
        Notice.objects.filter(complaint__in=ids).exclude(about=Notice.About.RECEIPT).update(due_at=None)
