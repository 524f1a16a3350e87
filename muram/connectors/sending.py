"""Making each platform show its comments' latest statuses."""

from collections import defaultdict
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from common.database.bulk import batched
from moderation.events import StatusChanged
from moderation.models import Decision
from moderation.models.states import Action, Reason, Status
from muram.connectors.attempts import attempt, back_off, count_spent, note_success, understood
from muram.connectors.models import NO_PROBLEM, Connection, Link
from muram.connectors.platforms import PLATFORMS
from muram.connectors.platforms.base import GONE, Platform, Remote
from muram.connectors.problems import PlatformError, Problem
from muram.connectors.quota import can_write
from muram.connectors.reading import look_up

WAIT_FOR_QUOTA = timedelta(minutes=1)
# A write takes its comment as it was just read, so few are read at once where they go one by one.
ONE_BY_ONE = 10
STRICTNESS = Status.values.index


def queue_statuses(event: StatusChanged) -> None:
    if event.platform or not Connection.objects.filter(site=event.site_id).exists():
        return
    changed = event.decisions().exclude(action=Action.ARRIVED).values("comment")
    # Not through their connection, or SQLite would read all of its links.
    links, now, by_wait = Link.objects.filter(comment__in=changed), timezone.now(), defaultdict(list)
    for pk, platform, urgent in links.values_list("pk", "connection__platform", "comment__urgent"):
        by_wait[timedelta() if urgent else PLATFORMS[platform].gathers_for].append(pk)
    for wait, ids in by_wait.items():
        Link.objects.filter(pk__in=ids).update(due_at=now + wait, **NO_PROBLEM)


def is_sending_due(platform: Platform) -> bool:
    return platform.connection.acts and platform.connection.links.filter(due_at__lte=timezone.now()).exists()


def state_to_send(platform: Platform, link: Link) -> str:
    """Empty where the platform shows the status already. Raises `PlatformError` where it cannot be made to."""
    comment = link.comment
    if link.state == GONE or comment.reason in (Reason.ERASED, Reason.DELETED):
        return ""
    shown = platform.status_in(link.state)
    if comment.status == shown:
        return ""
    by_person = bool(comment.verdict) or _last_changed_by_person(link)
    state = platform.target(comment, link.state, by_person=by_person)
    if state == link.state:
        return ""
    if STRICTNESS(platform.status_in(state)) < STRICTNESS(shown) and not (by_person or link.ours):
        raise PlatformError(Problem.HIDDEN_THERE)
    return state


def send_due(platform: Platform) -> None:
    """One batch, the urgent first."""
    connection, now = platform.connection, timezone.now()
    # Those that are still gathering, or waiting for quota, share the call.
    ready = connection.outbox.filter(Q(due_at__lte=now) | Q(failures=0))
    ordered = ready.select_related("comment").order_by("-comment__urgent", "due_at", "pk")
    links = [link for link in ordered[: max(platform.ids_a_write, ONE_BY_ONE)] if _plan(platform, link)]
    if not links or not _affordable(platform, links, rest=ready):
        return
    with attempt(platform):
        try:
            # Someone there may have decided or edited it since Muram last looked.
            remotes = look_up(platform, [link.comment.external_id for link in links])
        except PlatformError as error:
            _note_failure(links, error)
            raise
        groups = defaultdict(list)
        for link in ordered.filter(pk__in=[link.pk for link in links]):
            state = _plan(platform, link)
            if state == link.state and not _may_lag(platform, link):
                # The write whose answer was lost did not arrive, and is no longer wanted.
                _as_read([link]).update(due_at=None, sending="", **NO_PROBLEM)
            elif state:
                groups[state].append(link)
        for state, group in groups.items():
            # One bad id fails a whole call, so each failure halves the batch.
            for some in batched(group, max(1, platform.ids_a_write >> max(link.failures for link in group))):
                if _affordable(platform, some):
                    _write(platform, some, remotes, state)
        note_success(connection)


def _last_changed_by_person(link: Link) -> bool:
    changes = Decision.objects.filter(comment=link.comment_id).exclude(status=F("previous_status")).order_by("-pk")
    return any(changes.values_list("by", "key").first() or ())


def _plan(platform: Platform, link: Link) -> str:
    """Takes it out of the outbox if nothing is to be sent."""
    try:
        state = state_to_send(platform, link)
    except PlatformError:
        state = ""
    # A write whose answer was lost may have changed the state, so only a look can settle it.
    if not state and link.sending and link.state != GONE:
        return link.state
    if not state:
        _as_read([link]).update(due_at=None, **NO_PROBLEM)
    return state


def _may_lag(platform: Platform, link: Link) -> bool:
    return link.written_at is not None and timezone.now() < link.written_at + platform.settles_in


def _affordable(platform: Platform, links: list[Link], rest: QuerySet[Link] | None = None) -> bool:
    """Postpones them if not, and the `rest` too, since no urgent one is among those."""
    count_spent(platform)
    urgent = any(link.comment.urgent for link in links)
    if can_write(platform.connection, platform.units_a_write, urgent=urgent):
        return True
    problem = Problem.QUOTA_SPENT if urgent else Problem.SAVING_QUOTA
    (_as_read(links) if rest is None else rest).update(due_at=timezone.now() + WAIT_FOR_QUOTA, problem=problem)
    return False


def _write(platform: Platform, links: list[Link], remotes: dict[str, Remote], state: str) -> None:
    rows = Link.objects.filter(pk__in=[link.pk for link in links])
    rows.update(sending=state)
    try:
        with understood():
            platform.apply([(link.comment, _remote_of(platform, link, remotes)) for link in links], state)
    except PlatformError as error:
        _note_failure(links, error)
        if error.problem == Problem.REFUSED:
            # It was this comment that the platform refused, and others may well pass.
            rows.update(sending="")
            return
        raise
    _note_written(platform, links, state, timezone.now())


def _remote_of(platform: Platform, link: Link, remotes: dict[str, Remote]) -> Remote:
    remote = remotes.get(link.comment.external_id)
    if remote and remote.state not in (*platform.states, GONE):
        # Such as WordPress's state for the comments of a post in the trash.
        raise PlatformError(Problem.REFUSED, remote.state)
    return remote or Remote.gone(link.comment.external_id)


@transaction.atomic
def _note_written(platform: Platform, links: list[Link], state: str, now: datetime) -> None:
    _as_read(links).update(due_at=None, **NO_PROBLEM)
    rows = Link.objects.filter(pk__in=[link.pk for link in links])
    rows.update(state=state, ours=True, sending="", written_at=now)
    if platform.states[state].final:
        rows.update(check_at=None)


def _note_failure(links: list[Link], error: PlatformError) -> None:
    # Being told to wait is no fault of these comments.
    failures = max(link.failures for link in links) + (error.wait is None)
    due_at = timezone.now() + back_off(failures)
    _as_read(links).update(failures=failures, due_at=due_at, problem=error.problem, problem_detail=error.detail)


def _as_read(links: list[Link]) -> QuerySet[Link]:
    """Those that no later change has put in the outbox again."""
    return Link.objects.filter(Q(*(Q(pk=link.pk, due_at=link.due_at) for link in links), _connector=Q.OR))
