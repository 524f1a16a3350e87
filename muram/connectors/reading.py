"""Asking a platform for what is due: the comments that it sent word of, its feeds, and old comments again."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

from django.db.models import F
from django.utils import timezone

from moderation.models.sites import ID_LENGTH
from muram.connectors.attempts import attempt, count_spent, failing_alone, note_success, understood
from muram.connectors.models import Connection, Notice
from muram.connectors.platforms.base import GONE, HISTORY, Feed, Json, Page, Platform, Remote
from muram.connectors.quota import can_read_more
from muram.connectors.storing import next_check, store_seen

# A feed gives way after this long, so that a long history never keeps new comments waiting.
TURN_SECONDS = 5
PAGES_TOGETHER = 5
WAIT_FOR_ALLOWANCE = timedelta(minutes=1)
# A platform may tell of a comment before it can be read.
MOST_MISSES = 3
AFTER_A_MISS = timedelta(seconds=20)
# The kinds of reading that are not feeds.
NOTICES, CHECKS = "notices", "checks"


class Turn(NamedTuple):
    # When that kind of reading is next due, if that is soon.
    next_at: datetime | None = None
    asked: bool = False


def note_changes(*, connection: Connection, ids: list[str]) -> None:
    now = timezone.now()
    usable = sorted({key for key in ids if len(key) <= ID_LENGTH and key.isprintable()})
    Notice.objects.bulk_create(
        [Notice(connection=connection, external_id=key, due_at=now) for key in usable],
        update_conflicts=True,
        unique_fields=["connection", "external_id"],
        update_fields=["due_at", "misses"],
    )
    Connection.objects.filter(pk=connection.pk).update(called_at=now)


def is_reading_due(platform: Platform) -> bool:
    now, connection = timezone.now(), platform.connection
    if platform.read_at <= now:
        return True
    return not _is_paused(connection, NOTICES) and connection.notices.filter(due_at__lte=now).exists()


def read_due(platform: Platform) -> None:
    """One turn at each kind of reading."""
    connection = platform.connection
    with attempt(platform):
        feeds = {name: partial(_read_feed_if_due, platform, name, feed) for name, feed in platform.feeds().items()}
        reads = {NOTICES: partial(_read_notices, platform), **feeds, CHECKS: partial(_check_old, platform)}
        next_times: list[datetime | None] = [timezone.now() + platform.check_every[0]]
        answered = False
        for name, read in reads.items():
            if not _is_paused(connection, name):
                with failing_alone(platform, name):
                    turn = read()
                    next_times.append(turn.next_at)
                    answered |= turn.asked
            if failing := connection.failing_read(name):
                next_times.append(datetime.fromtimestamp(failing.again_at, UTC))
        platform.read_at = min(filter(None, next_times))
        if answered:
            note_success(connection)


def look_up(platform: Platform, ids: list[str]) -> dict[str, Remote]:
    """The comments as the platform has them now, once that is stored."""
    seen_at = timezone.now()
    with understood():
        remotes = platform.look_up(ids)
    store_seen(platform=platform, remotes=remotes, seen_at=seen_at)
    return {one.comment.id: one for one in remotes}


def _is_paused(connection: Connection, name: str) -> bool:
    failing = connection.failing_read(name)
    return failing is not None and failing.again_at > time.time()


def _read_notices(platform: Platform) -> Turn:
    connection, began = platform.connection, timezone.now()
    due = connection.notices.filter(due_at__lte=began)
    # A notice that comes again meanwhile has a later time, and so is kept.
    ids = list(due.order_by("due_at").values_list("external_id", flat=True)[: platform.ids_a_look])
    if not ids:
        return Turn()
    found = look_up(platform, ids)
    known = connection.site.comments.filter(external_id__in=ids).values_list("external_id", flat=True)
    unseen = {key for key in ids if key not in found or found[key].state == GONE} - set(known)
    again = due.filter(external_id__in=unseen, misses__lt=MOST_MISSES)
    again.update(misses=F("misses") + 1, due_at=timezone.now() + AFTER_A_MISS)
    due.filter(external_id__in=ids).delete()
    return Turn(asked=True)


def _read_feed_if_due(platform: Platform, name: str, feed: Feed) -> Turn:
    stored = platform.connection.feeds.get(name, {}).get("due", platform.connection.created_at.isoformat())
    due = datetime.fromisoformat(stored) if stored else None
    if not due or due > timezone.now():
        return Turn(due)
    if feed.can_wait and not _can_spare(platform):
        return Turn(timezone.now() + WAIT_FOR_ALLOWANCE)
    return Turn(_read_feed(platform, name, feed), asked=True)


def _can_spare(platform: Platform) -> bool:
    count_spent(platform)
    return platform.has_calls_to_spare() and can_read_more(platform.connection)


def _read_feed(platform: Platform, name: str, feed: Feed) -> datetime | None:
    """Returns when it is next due. The cursor is saved after its pages, so a crash only reads them again."""
    deadline = time.monotonic() + TURN_SECONDS
    # Where an allowance may run out, it is checked after each page.
    together = 1 if feed.can_wait else PAGES_TOGETHER
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(_fetch, feed, platform.connection.feeds.get(name, {}).get("cursor", {}), 1, deadline)
        while True:
            seen_at, page = coming.result()
            goes_on = page.more and time.monotonic() < deadline and (not feed.can_wait or _can_spare(platform))
            if goes_on:
                # The platform works on the next pages while these are scored and stored.
                coming = pool.submit(_fetch, feed, page.cursor, together, deadline)
            store_seen(platform=platform, remotes=page.comments, seen_at=seen_at)
            due = seen_at if page.more else timezone.now() + feed.every if feed.every else None
            _save_place(platform.connection, name, feed, page, due)
            if not goes_on:
                return due


def _fetch(feed: Feed, cursor: Json, pages: int, deadline: float) -> tuple[datetime, Page]:
    """Several pages as one, since scoring and storing cost less in bulk."""
    seen_at, comments = timezone.now(), []
    for _ in range(pages):
        with understood():
            page = feed.read(cursor)
        comments += page.comments
        cursor = page.cursor
        if not page.more or time.monotonic() > deadline:
            break
    return seen_at, page._replace(comments=comments)


def _save_place(connection: Connection, name: str, feed: Feed, page: Page, due: datetime | None) -> None:
    moved = page.cursor != connection.feeds.get(name, {}).get("cursor")
    connection.feeds[name] = {"cursor": page.cursor, "due": due and due.isoformat()}
    progress: Json = {}
    if name == HISTORY and not connection.history_done:
        connection.history_done = not page.more
        progress = {"history_done": not page.more, "history_fraction": page.fraction}
    # A restart may as well read a frequent feed at once, so only its cursor is worth a write.
    if moved or feed.can_wait or progress:
        Connection.objects.filter(pk=connection.pk).update(feeds=connection.feeds, **progress)


def _check_old(platform: Platform) -> Turn:
    now = timezone.now()
    links = platform.connection.links.exclude(check_at=None).order_by("check_at")
    # Where one call takes many ids, those that are nearly due ride along.
    soonest = links.filter(check_at__lte=now + platform.check_every[0] / 2)[: platform.ids_a_look]
    rows = list(soonest.values_list("pk", "comment__external_id"))
    if not links.filter(check_at__lte=now).exists():
        return Turn()
    if not _can_spare(platform):
        return Turn(now + WAIT_FOR_ALLOWANCE)
    look_up(platform, [key for _, key in rows])
    # Those of which the platform could not tell.
    links.filter(pk__in=[pk for pk, _ in rows], check_at__lte=now).update(check_at=next_check(platform, now, now))
    return Turn(now if links.filter(check_at__lte=now).exists() else None, asked=True)
