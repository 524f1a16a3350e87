"""Every change to a stored comment goes through here, so that counts, log and events cannot miss one."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from common.accounts.models import User
from common.database.bulk import batched, insert_columns, update_rows
from common.database.compiled import Compiled, Slot
from common.database.turns import in_turns
from common.jobs.outbox import publish
from moderation.events import CommentsErased, CommentsEvent, ReportAnswered, StatusChanged
from moderation.models import Comment, Decision
from moderation.models.states import Action, Queue, Reason, Status
from moderation.store.complaints import follow_comments
from moderation.store.counts import CountChange, counting
from moderation.store.locks import lock_sites

COMMENTS_PER_STEP = 1000
MOMENTS = ("waiting_since", "due_at")
STATE = ("status", "queue", "reason", "detail", "verdict", "review_seconds", *MOMENTS)


class Actor(NamedTuple):
    """A person, the prefix of an API key, the name of a platform, or none of them for what is automatic."""

    person: User | None = None
    key: str = ""
    platform: str = ""


AUTOMATIC = Actor()


@contextmanager
def locked(comments: QuerySet[Comment], site_ids: Sequence[int]) -> Iterator[list[Comment]]:
    """The comments as they stand once their sites are locked."""
    with transaction.atomic():
        lock_sites(site_ids)
        yield list(comments.select_related("site"))


@contextmanager
def locked_comment(comment: Comment) -> Iterator[Comment]:
    """As `locked`, for one."""
    with transaction.atomic():
        lock_sites([comment.site_id])
        (current,) = _with_site(id=comment.pk)
        yield current


@Compiled
def _with_site() -> QuerySet[Comment]:
    return Comment.objects.filter(pk=Slot("id")).select_related("site")


def in_locked_steps(comments: QuerySet[Comment], step: Callable[[list[Comment]], int]) -> int:
    """Many comments in short transactions, so that intake goes on between them. Sums what `step` returns.

    A comment may have changed since the query found it, so `step` checks again what matters to it.
    """
    done = 0
    for rows in in_turns(batched(list(comments.values_list("pk", "site")), COMMENTS_PER_STEP)):
        with locked(Comment.objects.filter(pk__in=[pk for pk, _ in rows]), [site for _, site in rows]) as found:
            done += step(found)
    return done


@contextmanager
def changing(comments: Sequence[Comment], fields: Sequence[str]) -> Iterator[None]:
    """Saves these fields as the block leaves them. The comments must come from `locked`."""
    counts = CountChange()
    counts.add_waiting(comments, -1)
    yield
    counts.add_waiting(comments, 1)
    update_rows(comments, fields)
    counts.save()


def transition(
    comments: Sequence[Comment],
    action: str,
    change: Callable[[Comment], object],
    *,
    actor: Actor = AUTOMATIC,
    fields: Sequence[str] = (),
    **logged: Any,
) -> None:
    """Apply `change` to each locked comment and log it. `fields` names what it changes beyond STATE."""
    if not comments:
        return
    before = [_state(comment) for comment in comments]
    answered = _open_reports(comments) if action == Action.DECIDED else {}
    with changing(comments, [*STATE, *fields, "revision", "lease_until"]), counting(comments, action):
        for comment in comments:
            change(comment)
            comment.revision += 1
            if not comment.waiting:
                comment.lease_until = None
    copied = ("site_id", "status", "reason", "detail", "model", "edition", "revision")
    ids = insert_columns(
        Decision,
        comment_id=[comment.pk for comment in comments],
        **{name: [getattr(comment, name) for comment in comments] for name in copied},
        score=[comment.known_score for comment in comments],
        previous_status=[state["status"] for state in before],
        before=before if "batch" in logged else None,
        action=str(action),
        by_id=actor.person.pk if actor.person else None,
        key=actor.key,
        platform=actor.platform,
        answered=[answered.get(comment.pk, "") for comment in comments],
        created_at=timezone.now(),
        **logged,
    )
    follow_comments(action, {comment.pk: line for comment, line in zip(comments, ids, strict=True)})
    _publish_changes(comments, before, ids, answered, actor)


def _publish_changes(
    comments: Sequence[Comment], before: list[dict[str, Any]], ids: list[int], answered: dict[int, str], actor: Actor
) -> None:
    events: dict[tuple[type[CommentsEvent], int], list[int]] = defaultdict(list)
    for comment, state, decision_id in zip(comments, before, ids, strict=True):
        happened = {
            StatusChanged: comment.status != state["status"],
            ReportAnswered: comment.pk in answered,
            CommentsErased: comment.erased and state["queue"] != Queue.ERASED,
        }
        for kind in filter(happened.get, happened):
            events[kind, comment.site_id].append(decision_id)
    for (kind, site_id), decision_ids in events.items():
        publish(kind(site_id, decision_ids, actor.platform))


def place(comment: Comment, status: str, reason: str, detail: str = "") -> None:
    """Give it a status, and the queue of that name."""
    _start_waiting(comment, status == Status.PENDING)
    comment.status = comment.queue = str(status)
    comment.reason, comment.detail, comment.due_at = str(reason), detail, None


def reopen(comment: Comment, reason: str) -> None:
    """Ask for a person's decision by a due time. Until then the site shows or hides it as before."""
    _start_waiting(comment, True)
    comment.queue, comment.reason, comment.detail = Queue.REPORTED.value, str(reason), ""
    comment.due_at = comment.due_at or timezone.now() + timedelta(hours=comment.site.due_hours)


def restore(comment: Comment, state: dict[str, Any]) -> None:
    for name, value in state.items():
        setattr(comment, name, datetime.fromisoformat(value) if value and name in MOMENTS else value)


def _open_reports(comments: Sequence[Comment]) -> dict[int, str]:
    """Whether a report or an appeal is what each one waits with. An edit since then has changed its reason."""
    reported = [comment.pk for comment in comments if comment.queue == Queue.REPORTED]
    if not reported:
        return {}
    reopened = Decision.objects.filter(comment__in=reported).order_by("pk").values_list("comment", "action", "reason")
    latest = {pk: reason for pk, action, reason in reopened if action == Action.REOPENED}
    return {pk: reason for pk, reason in latest.items() if reason in (Reason.REPORT, Reason.APPEAL)}


def _start_waiting(comment: Comment, will_wait: bool) -> None:
    if will_wait and not comment.waiting:
        comment.waiting_since = timezone.now()


def _state(comment: Comment) -> dict[str, Any]:
    values = {name: getattr(comment, name) for name in STATE}
    return values | {name: values[name].isoformat() for name in MOMENTS if values[name]}
