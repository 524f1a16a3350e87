"""Erasing comments on request, in short steps that resume after a crash."""

import math
import time
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from common.database.bulk import batched, insert_columns
from common.database.turns import in_turns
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
    erasure = _request(list(comments.values_list("pk", "site")), actor)
    return _work_on(erasure, seconds)


def erase_comments_by(*, site: Site, author: str, actor: Actor, seconds: float = math.inf) -> Erasure:
    """A ban outlives the comments, so the author's rule is kept."""
    if not author:
        raise ValueError("An empty name would match every comment that has no author.")
    with transaction.atomic():
        forget_person(site, author)
        erasure = _request(list(comments_by(site, author).values_list("pk", "site")), actor, site)
    return _work_on(erasure, seconds)


def withheld(erasure: Erasure) -> int:
    """How many of its comments a legal hold keeps. They are erased once it ends."""
    return erasure.waiting.filter(on_hold("comment")).count()


def finish_erasures() -> None:
    due = AwaitingErasure.objects.filter(erasure__lease_until__lt=timezone.now()).select_related("erasure__by")
    if first := due.exclude(on_hold("comment")).first():
        _work_on(first.erasure, TURN_SECONDS)


@transaction.atomic
def _request(comments: Sequence[tuple[int, int]], actor: Actor, site: Site | None = None) -> Erasure:
    sites = {site.pk} if site else {site_id for _, site_id in comments}
    erasure = Erasure.objects.create(
        site_id=sites.pop() if len(sites) == 1 else None,
        by=actor.person,
        key=actor.key,
        platform=actor.platform,
        lease_until=timezone.now() + LEASE,
    )
    if comments:
        insert_columns(AwaitingErasure, erasure_id=erasure.pk, comment_id=sorted(pk for pk, _ in comments))
    return erasure


def _work_on(erasure: Erasure, seconds: float) -> Erasure:
    deadline, actor = time.monotonic() + seconds, Actor(erasure.by, erasure.key, erasure.platform)
    this = Erasure.objects.filter(pk=erasure.pk)
    waiting = list(erasure.waiting.exclude(on_hold("comment")).order_by("pk").values_list("pk", "comment__site"))
    for rows in in_turns(batched(waiting, COMMENTS_PER_STEP)):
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
