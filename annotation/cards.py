"""Handing out cards under a lease, so that two annotators never hold the same one."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.models import Annotation, Card, Kind, Queue
from classifiers.ml.languages import LANGUAGES
from common.models import User

LEASE = timedelta(minutes=10)


def open_cards(queue: str | None, person: User) -> QuerySet[Card]:
    """The cards that this person may answer, in one queue or in all."""
    theirs = Annotation.objects.standing().filter(example=OuterRef("example"), by=person)
    cards = Card.objects.filter(done=False, language__in=person.languages or LANGUAGES)
    cards = cards.exclude(Exists(theirs.filter(card=OuterRef("pk"))))
    for_others = [Queue.SECOND] if person.is_admin else [Queue.SECOND, Queue.DISPUTED]
    if queue is None or queue in for_others:
        cards = cards.exclude(Q(queue__in=for_others) & Exists(theirs.exclude(kind=Kind.MODERATOR)))
    return cards.filter(queue=queue) if queue else cards


def waiting_cards(person: User, queue: str | None = None) -> str:
    """Counting stops at a number past which the exact one is of no use. The total is on every page."""
    enough = 1000 if queue else 100
    count = open_cards(queue, person)[:enough].count()
    return f"{count - 1}+" if count == enough else str(count)


@transaction.atomic
def lease_cards(*, queue: str, person: User, count: int, besides: Sequence[int] = ()) -> list[Card]:
    now = timezone.now()
    free = Q(lease_until=None) | Q(lease_until__lt=now) | Q(leased_to=person)
    available = open_cards(queue, person).filter(free).exclude(pk__in=besides)
    locked = available.select_for_update(skip_locked=True, no_key=True, of=["self"]).select_related("example")
    return hand_over(list(locked.order_by("-priority", "pk")[:count]), person)


def hand_over(cards: list[Card], person: User) -> list[Card]:
    if cards:
        ids = [card.pk for card in cards]
        Card.objects.filter(pk__in=ids).update(leased_to=person, lease_until=timezone.now() + LEASE)
    return cards


def release_cards(*, person: User, ids: Sequence[int], dealt_at: datetime | None = None) -> None:
    """The lease ends, unless it began after `dealt_at`. An answer is still taken if nobody else draws the card."""
    if ids:
        now = timezone.now()
        theirs = Card.objects.filter(leased_to=person, pk__in=ids)
        theirs.filter(lease_until__lte=min(dealt_at or now, now) + LEASE).update(lease_until=now)
