"""Erasing comments on request, in short steps that resume after a crash."""

import math
import time
from collections.abc import Iterator
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from common.database.bulk import batched, insert_columns
from common.database.turns import ROWS_PER_STEP, in_turns
from moderation.models import AwaitingErasure, Comment, ErasedAuthor, Erasure, Site
from moderation.models.holds import on_hold
from moderation.privacy.blanking import COMMENTS_PER_STEP, blank_comments
from moderation.store.forgetting import forget_person
from moderation.store.transitions import Actor, locked

LEASE = timedelta(seconds=10)
# The rest is erased in the background.
SECONDS_IN_REQUEST = 2
TURN_SECONDS = 2


def comments_by(site: Site, author: str) -> QuerySet[Comment]:
    written_anew = ErasedAuthor.objects.filter(digest=ErasedAuthor.digest_of(site.pk, author)).values("comment")
    nameless = Comment.objects.filter(pk__in=written_anew).exclude(text="").values_list("pk", "author")
    return Comment.objects.filter(Q(author=author) | Q(pk__in=[pk for pk, name in nameless if not name]), site=site)


def erase_comments(*, comments: QuerySet[Comment], actor: Actor, seconds: float = math.inf) -> Erasure:
    """What is left after `seconds` is erased in the background."""
    return _work_on(_request(comments, actor), seconds)


def erase_comments_by(*, site: Site, author: str, actor: Actor, seconds: float = math.inf) -> Erasure:
    """A ban outlives the comments, so the author's rule is kept."""
    if not author:
        raise ValueError("An empty name would match every comment that has no author.")
    with transaction.atomic():
        forget_person(site, author)
    return _work_on(_request(comments_by(site, author), actor, site), seconds)


def withheld(erasure: Erasure) -> int:
    """How many of its comments a legal hold keeps. They are erased once it ends."""
    return erasure.waiting.filter(on_hold("comment")).count()


def finish_erasures() -> None:
    due = AwaitingErasure.objects.filter(erasure__lease_until__lt=timezone.now()).select_related("erasure__by")
    if first := due.exclude(on_hold("comment")).first():
        _work_on(first.erasure, TURN_SECONDS)


def _request(comments: QuerySet[Comment], actor: Actor, site: Site | None = None) -> Erasure:
    """Nobody is answered until all are noted, so after a crash here the request is made again."""
    rows = sorted(comments.values_list("pk", "site"))
    sites = {site.pk} if site else {site_id for _, site_id in rows}
    erasure = Erasure.objects.create(
        site_id=sites.pop() if len(sites) == 1 else None,
        by=actor.person,
        key=actor.key,
        platform=actor.platform,
        lease_until=timezone.now() + LEASE,
    )
    for step in in_turns(batched(rows, ROWS_PER_STEP)):
        with transaction.atomic():
            insert_columns(AwaitingErasure, erasure_id=erasure.pk, comment_id=[pk for pk, _ in step])
    return erasure


def _work_on(erasure: Erasure, seconds: float) -> Erasure:
    deadline, actor = time.monotonic() + seconds, Actor(erasure.by, erasure.key, erasure.platform)
    this = Erasure.objects.filter(pk=erasure.pk)
    for rows in in_turns(_steps_of(erasure)):
        step = AwaitingErasure.objects.filter(pk__in=[pk for pk, _ in rows])
        erasable = Comment.objects.filter(pk__in=step.values("comment")).exclude(on_hold())
        with locked(erasable, [site for _, site in rows]) as comments:
            erased = blank_comments(comments=comments, actor=actor, erasure=erasure)
            step.filter(comment__in=comments).delete()
            this.update(erased=F("erased") + erased, lease_until=timezone.now() + LEASE)
        if time.monotonic() > deadline:
            break
    this.update(lease_until=timezone.now())
    return this.get()


def _steps_of(erasure: Erasure) -> Iterator[list[tuple[int, int]]]:
    """The waiting rows with their sites, read as they are needed, since a turn takes few of a long erasure's."""
    waiting, last = erasure.waiting.exclude(on_hold("comment")).order_by("pk").values_list("pk", "comment__site"), 0
    while rows := list(waiting.filter(pk__gt=last)[:COMMENTS_PER_STEP]):
        yield rows
        last = rows[-1][0]
