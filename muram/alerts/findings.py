"""What is so now, of each topic, within one person's limits."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import NamedTuple

from django.urls import reverse
from django.utils import timezone

from common.accounts.limits import within_limits
from common.accounts.models import Role, User
from moderation.complaints.resolving import complaints_for
from moderation.models import Comment, DailyCount
from moderation.models.states import WAITING, Queue
from moderation.review.queues import NEAR, URGENT
from moderation.stats.stories import flooded_stories
from moderation.visibility import visible, visible_sites
from muram.alerts.models import Subscription, Topic
from muram.connectors.health import connections_down

# Of a long list, so many from each end stand for it.
ENDS = 100
# A worker that is started again is back well within this.
DOWN_AFTER_SECONDS = 60
WHO_MAY_HEAR = {
    Topic.URGENT: {Role.MODERATOR},
    Topic.DEADLINE: {Role.MODERATOR, Role.ADMIN},
    Topic.BACKLOG: {Role.MODERATOR, Role.ADMIN},
    Topic.FLOOD: {Role.MODERATOR},
    Topic.OUTAGE: {Role.ADMIN},
}


class Finding(NamedTuple):
    # One for each thing found, the same for as long as it lasts.
    keys: list[str]
    number: int
    path: str
    names: str = ""


def topics_for(person: User) -> list[Topic]:
    return [topic for topic, roles in WHO_MAY_HEAR.items() if roles & set(person.roles)]


def find(topic: str, subscription: Subscription, seconds_missing: Mapping[str, float]) -> Finding:
    person = subscription.person
    finders: dict[str, Callable[[], Finding]] = {
        Topic.URGENT: lambda: _urgent(person),
        Topic.DEADLINE: lambda: _deadlines(person),
        Topic.BACKLOG: lambda: _backlog(person, subscription.backlog_hours),
        Topic.FLOOD: lambda: _floods(person),
        Topic.OUTAGE: lambda: _outages(subscription, seconds_missing),
    }
    return finders[topic]()


def _urgent(person: User) -> Finding:
    waiting = visible(Comment.objects.filter(urgent=True, queue__in=WAITING, site__is_sample=False), person)
    ids = waiting.order_by("pk").values_list("pk", flat=True)
    keys = {*ids[:ENDS], *ids.reverse()[:ENDS]}
    return Finding([str(pk) for pk in keys], waiting.count() if keys else 0, reverse("queue", args=[URGENT]))


def _deadlines(person: User) -> Finding:
    now = timezone.now()
    due = complaints_for(person).due_before(now + NEAR)
    keys = [
        f"{pk} {step} {'late' if deadline <= now else 'near'}"
        for pk, acknowledged_at, *deadlines in due.values_list("pk", "acknowledged_at", "acknowledge_by", "resolve_by")
        for step, deadline in zip(("acknowledge", "resolve"), deadlines, strict=True)
        if deadline <= now + NEAR and (step == "resolve" or not acknowledged_at)
    ]
    return Finding(keys, due.count() if keys else 0, reverse("complaints"))


def _backlog(person: User, hours: int) -> Finding:
    """Only the head of each site's and language's queue is read, however long it is."""
    long_ago, old = timezone.now() - timedelta(hours=hours), set()
    counts = within_limits(DailyCount.objects.filter(pending__gt=0, site__is_sample=False), person)
    for site_id, language in counts.values_list("site", "language").distinct():
        waiting = visible(Comment.objects.filter(queue=Queue.PENDING, site=site_id, language=language), person)
        head = waiting.order_by("pk").values_list("waiting_since", "received_at")[:ENDS]
        if any((since or received_at) < long_ago for since, received_at in head):
            old.add(site_id)
    names = ", ".join(site.name for site in visible_sites(person).filter(pk__in=old).order_by("name"))
    oldest_first = reverse("queue", args=[Queue.PENDING], query={"order": "oldest"})
    path = oldest_first if Role.MODERATOR in person.roles else reverse("dashboard")
    return Finding([str(pk) for pk in old], hours, path, names)


def _floods(person: User) -> Finding:
    stories = flooded_stories(person)
    keys = [f"{story.site.pk} {story.thread}" for story in stories]
    return Finding(keys, len(keys), stories[0].href if len(keys) == 1 else reverse("stories"))


def _outages(subscription: Subscription, seconds_missing: Mapping[str, float]) -> Finding:
    # Each process that watches keeps its own time, and one that noticed later must not take a worker for back.
    told = subscription.told.get(Topic.OUTAGE, {}).get("keys", ())
    down = {name: name for name, seconds in seconds_missing.items() if seconds >= DOWN_AFTER_SECONDS or name in told}
    down |= {one.key: one.site.name for one in connections_down()}
    return Finding(list(down), len(down), reverse("status"), ", ".join(dict.fromkeys(down.values())))
