"""The examples and cards that a person may see: within their limits, and from no comment under a legal hold."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotation.cards import waiting_cards
from annotation.models import Annotation, Card, Kind, Origin
from classifiers.models import Example
from common.accounts.limits import Row, within_limits
from common.accounts.models import User
from moderation.models import Comment
from moderation.models.holds import on_hold


def visible_examples(person: User) -> QuerySet[Example]:
    return _visible(Example.objects.all(), "pk", person)


def visible_cards(person: User, now: Any = None) -> QuerySet[Card]:
    return _visible(Card.objects.all(), "example", person, now)


def cards_waiting_for(person: User, queue: str | None = None) -> str:
    return waiting_cards(person, queue, visible_cards)


def sender_name(site_id: int) -> str:
    """What an annotation calls the site that sent it through the labels API."""
    return f"site {site_id}"


def _visible(rows: QuerySet[Row], example: str, person: User, now: Any = None) -> QuerySet[Row]:
    held = Origin.objects.filter(on_hold("comment_id", now)).values("example")
    rows = within_limits(rows, person, site=None).exclude(**{f"{example}__in": held})
    if not person.site_ids:
        return rows
    # Files and added text belong to the whole install.
    on_their_sites = Exists(Comment.objects.filter(pk=OuterRef("comment_id"), site__in=person.site_ids))
    origins = Origin.objects.filter(Q(comment_id=None) | on_their_sites, example=OuterRef(example))
    theirs = Q(upload__isnull=False) | Q(kind=Kind.IMPORTED, sender__in=list(map(sender_name, person.site_ids)))
    return rows.filter(
        Exists(origins) | Exists(Annotation.objects.standing().filter(theirs, example=OuterRef(example)))
    )
