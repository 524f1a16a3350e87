"""Which cards a person may answer, and leasing them, so that two annotators never hold the same one."""

from collections.abc import Callable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.models import Annotation, Card, Kind, Queue
from classifiers.labels import SAYS_SOMETHING
from classifiers.ml.languages import LANGUAGES
from common.accounts.limits import CompiledForPerson
from common.accounts.models import User
from common.database.compiled import NOW, ListSlot, Slot
from common.jobs.leases import available, lease

# The cards that a person may see at a moment.
Visible = Callable[[User, Any], QuerySet[Card]]


def open_cards(queue: str | None, person: User, among: QuerySet[Card] | None = None) -> QuerySet[Card]:
    """In one queue or in all. `among` are the cards that the person may see."""
    theirs = Annotation.objects.standing().filter(example=OuterRef("example"), by=person)
    cards = Card.objects.all() if among is None else among
    cards = cards.filter(done=False, language__in=person.languages or LANGUAGES)
    # A card that they were unsure of is for others. One that they answered is open again only as a new dispute.
    cards = cards.exclude(Exists(theirs.exclude(card=None).exclude(SAYS_SOMETHING)))
    for_others = [Queue.SECOND] if person.is_admin else [Queue.SECOND, Queue.DISPUTED]
    if queue is None or queue in for_others:
        cards = cards.exclude(Q(queue__in=for_others) & Exists(theirs.exclude(kind=Kind.MODERATOR)))
    # Added text waits in Most useful too.
    return cards.filter(queue=queue) if queue else cards.exclude(queue=Queue.ADDED)


def waiting_cards(person: User, queue: str | None = None, visible: Visible | None = None) -> str:
    """Counting stops at a number past which the exact one is of no use. The total is on every page."""
    enough = 1000 if queue else 100
    count = len(_first_open(person, queue, visible, enough))
    return f"{count - 1}+" if count == enough else str(count)


@transaction.atomic(savepoint=False)
def lease_cards(
    *,
    queue: str,
    person: User,
    count: int,
    besides: Sequence[int] = (),
    visible: Visible | None = None,
    tab: int | None = None,
) -> list[Card]:
    return lease(_next_free(person, queue, visible, count, tab is not None, besides=besides, tab=tab), person, tab)


@CompiledForPerson
def _first_open(person: User, queue: str | None, visible: Visible | None, count: int) -> QuerySet[Any, Any]:
    return open_cards(queue, person, visible(person, NOW) if visible else None).values_list("pk")[:count]


@CompiledForPerson
def _next_free(person: User, queue: str, visible: Visible | None, count: int, in_a_tab: bool) -> QuerySet[Card]:
    cards = open_cards(queue, person, visible(person, NOW) if visible else None).exclude(pk__in=ListSlot("besides"))
    in_order = cards.select_related("example").order_by("-priority", "pk")
    return available(in_order, person.pk, Slot("tab") if in_a_tab else None, NOW)[:count]
