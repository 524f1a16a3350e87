"""What people decide: a comment's verdict, shared by its copies, and its language."""

import uuid
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.examples import move_example
from annotation.labels import label_from_decision
from classifiers.labels import Category, Label
from classifiers.ml.categories import OFFENSIVE
from classifiers.ml.languages import LANGUAGES
from common.database.compiled import Compiled
from common.ui.errors import Refused
from moderation.models import Comment, Decision
from moderation.models.states import Action, Queue, Status, Verdict
from moderation.review.complaints import check_may_decide
from moderation.review.copies import covered_by
from moderation.review.staleness import check_current
from moderation.scoring import Score, score_texts
from moderation.store.transitions import Actor, in_locked_steps, locked_comment, place, transition

LABELS = {Verdict.APPROVE.value: Label.NOT_OFFENSIVE.value, Verdict.OFFENSIVE.value: Label.OFFENSIVE.value}


class Decided(NamedTuple):
    batch: uuid.UUID
    comments: int


def log_position() -> int:
    """Names this moment: whatever changes later has a later line in the log."""
    return next((pk for (pk,) in _last_line()), 0)


@Compiled
def _last_line() -> QuerySet[Any, Any]:
    return Decision.objects.order_by("-pk").values_list("pk")[:1]


def changed_since(position: int) -> Q:
    return Q(pk__in=Decision.objects.filter(pk__gt=position).values("comment"))


def rejection_for(categories: Sequence[str]) -> str:
    """Rejecting a scam or a cry for help must not teach the model that it is offensive."""
    if not categories or set(categories) & set(OFFENSIVE):
        return Verdict.OFFENSIVE.value
    return next((name for name in categories if name in Verdict.values), Verdict.OTHER.value)


def decide(
    *,
    comment: Comment,
    verdict: str,
    actor: Actor,
    revision: int | None,
    copies_as_of: int | None = None,
    shown_copies: Sequence[int] = (),
    categories: Sequence[str] = (),
) -> Decided:
    """`revision` is the one that was seen. The pending copies that were counted with it share its verdict."""
    if categories and verdict == Verdict.APPROVE:
        raise Refused(_("Only a rejection can name categories."))
    batch = uuid.uuid4()
    with locked_comment(comment) as current:
        check_current(current, revision)
        if current.queue == Queue.REPORTED:
            check_may_decide(current, actor.person)
        label = _give_label(current, verdict, categories, actor)
        record_verdict([current], verdict, actor, batch=batch, annotation_id=label)
    if not copies_as_of:
        return Decided(batch, 1)
    shown = Comment.objects.filter(pk__in=shown_copies).exclude(changed_since(copies_as_of))
    copies = covered_by(current, verdict, shown, actor.person)
    return Decided(batch, 1 + _decide_copies(copies, copies_as_of, verdict, actor, batch))


def correct_language(*, comment: Comment, language: str, actor: Actor, revision: int) -> None:
    (score,) = score_texts([comment.text], [language], comment.site)

    def change(comment: Comment) -> None:
        score._replace(language=language).give_to(comment)
        comment.declared_language = language

    with locked_comment(comment) as current:
        check_current(current, revision)
        transition([current], Action.LANGUAGE, change, actor=actor, fields=[*Score._fields, "declared_language"])
        if language in LANGUAGES and not current.site.is_sample:
            move_example(text=current.text, language=language)


def _give_label(comment: Comment, verdict: str, categories: Sequence[str], actor: Actor) -> int | None:
    label, named = LABELS.get(verdict, ""), [*categories, *([verdict] if verdict in Category.values else [])]
    if not (label or named) or comment.language not in LANGUAGES or comment.site.is_sample:
        return None
    return label_from_decision(
        comment_id=comment.pk,
        text=comment.text,
        language=comment.language,
        label=label,
        categories=named,
        by=actor.person,
        sender=actor.key or actor.platform,
    ).pk


def _decide_copies(copies: QuerySet[Comment], as_of: int, verdict: str, actor: Actor, batch: uuid.UUID) -> int:
    def record(step: list[Comment]) -> int:
        later = Decision.objects.filter(comment__in=step, pk__gt=as_of)
        changed = set(later.values_list("comment", flat=True))
        unchanged = [comment for comment in step if comment.pk not in changed]
        record_verdict(unchanged, verdict, actor, batch=batch)
        return len(unchanged)

    return in_locked_steps(copies, record)


def record_verdict(comments: list[Comment], verdict: str, actor: Actor, **logged: Any) -> None:
    """The comments must come from `locked`."""
    now = timezone.now()

    def change(comment: Comment) -> None:
        if comment.waiting:
            waited = now - (comment.waiting_since or comment.received_at)
            comment.review_seconds = max(0, round(waited.total_seconds()))
        comment.verdict = str(verdict)
        place(comment, Status.APPROVED if verdict == Verdict.APPROVE else Status.REJECTED, verdict)

    transition(comments, Action.DECIDED, change, actor=actor, **logged)
