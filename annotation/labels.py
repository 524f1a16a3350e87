"""Giving, correcting and taking back a label."""

import random
from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext

from annotation.events import AbuseFound
from annotation.examples import NewText, ensure_examples
from annotation.models import BLIND_QUEUES, Annotation, Card, Kind, LabellingSettings, Queue
from annotation.resolution import update_labels
from classifiers.labels import Category, Judgement, Label
from classifiers.models import Example, Source
from common.accounts.models import User
from common.database.bulk import insert_object, update_rows
from common.database.compiled import Compiled, Slot
from common.jobs.outbox import publish
from common.ui.errors import Conflict, Refused

# Below every real priority, so that what one annotator was unsure of comes last for the others.
PASSED_OVER = -1.0
# Nobody publishes these knowingly. A note of self-harm may well be published.
RULED_OUT_BY_APPROVAL = (Category.SPAM.value, Category.PERSONAL_DATA.value)


def label_from_decision(
    *,
    comment_id: int,
    text: str,
    language: str,
    label: str,
    by: User | None,
    sender: str,
    categories: Sequence[str] = (),
) -> Annotation:
    """An empty label, as for spam, says nothing of offence."""
    approved = label == Label.NOT_OFFENSIVE
    judgement = Judgement.naming(label, categories, ruling_out=RULED_OUT_BY_APPROVAL if approved else ())
    (example,) = ensure_examples([NewText(text, language, comment_id=comment_id)], Source.MODERATION)
    return _annotate(example, judgement, kind=Kind.MODERATOR, by=by, sender=sender, comment_id=comment_id)


@transaction.atomic
def answer_card(*, card_id: int, label: str, note: str, by: User, categories: Sequence[str] = ()) -> Annotation:
    """No label and no category means unsure."""
    judgement = Judgement.complete(label, categories) if label or categories else Judgement()
    # The example first, as every other change locks it before its cards.
    examples, cards = _locked_example(card=card_id, by=by.pk), _locked_card(card=card_id, by=by.pk)
    if not (examples and cards):
        raise Conflict(gettext("This comment was answered already, or has gone to another annotator."))
    (example,), (card,) = examples, cards
    blind = card.queue in BLIND_QUEUES
    if card.done and not blind:
        raise _changed_meanwhile(example)
    card.lease_until = None
    card.done = card.done or bool(judgement)
    if not judgement and card.queue == Queue.USEFUL:
        card.priority = PASSED_OVER
    update_rows([card], ["lease_until", "done", "priority"])
    kind = Kind.BLIND if blind else _kind_of_correction(example, by)
    annotation = _annotate(example, judgement, kind=kind, by=by, card=card, note=note)
    first_opinion = judgement and blind and card.queue != Queue.SECOND
    if first_opinion and random.random() < LabellingSettings.current().second_opinion_share:
        second = Card(example=example, queue=Queue.SECOND, language=card.language)
        Card.objects.bulk_create([second], ignore_conflicts=True)
    return annotation


@transaction.atomic
def correct_label(
    *, example: Example, label: str, note: str, by: User, categories: Sequence[str] = (), seen: str | None = None
) -> Annotation:
    """`seen` is the `label_stamp` of the example as it was shown."""
    example = Example.objects.select_for_update(no_key=True).get(pk=example.pk)
    if example.digest is None:
        raise Refused(gettext("This comment was erased."))
    if seen is not None and seen != example.label_stamp:
        raise _changed_meanwhile(example)
    judgement = Judgement.complete(label, categories)
    Card.objects.filter(example=example, queue=Queue.MISLABELLED).update(done=True)
    return _annotate(example, judgement, kind=_kind_of_correction(example, by), by=by, note=note)


@transaction.atomic
def retract(*, annotation: Annotation, by: User | None) -> None:
    """Its card, if it had one, opens again."""
    example_id = annotation.example_id
    Example.objects.select_for_update(no_key=True).only("pk").get(pk=example_id)
    if not Annotation.objects.standing().filter(pk=annotation.pk).exists():
        raise Conflict(gettext("That label was undone already."))
    Annotation.objects.create(example_id=example_id, kind=Kind.RETRACTION, retracts=annotation, by=by)
    update_labels([example_id])
    if annotation.card_id:
        # The other queues follow the example's label by themselves.
        asked_for = [Queue.AUDIT, Queue.SECOND, Queue.MISLABELLED]
        Card.objects.filter(example=example_id, queue=Queue.SECOND, done=False, answers=None).delete()
        Card.objects.filter(pk=annotation.card_id, queue__in=asked_for).update(done=False)


@Compiled
def _locked_example() -> QuerySet[Example]:
    return Example.objects.select_for_update(no_key=True).filter(pk__in=_leased_card().values("example"))


@Compiled
def _locked_card() -> QuerySet[Card]:
    return _leased_card().select_for_update(no_key=True)


def _leased_card() -> QuerySet[Card]:
    return Card.objects.filter(pk=Slot("card"), leased_to=Slot("by")).exclude(lease_until=None)


def _annotate(example: Example, judgement: Judgement, **fields: Any) -> Annotation:
    annotation = Annotation(example=example, **fields)
    annotation.judgement = judgement
    insert_object(annotation)
    update_labels([example.pk], new_labels=True)
    if judgement.offensive and annotation.kind != Kind.MODERATOR:
        publish(AbuseFound(annotation.pk))
    return annotation


def _changed_meanwhile(example: Example) -> Conflict:
    if not example.judgement:
        return Conflict(gettext("Not saved: this comment lost its label after you saw it."))
    message = gettext("Not saved: this comment's label was settled or changed after you saw it. It is now: %(label)s.")
    return Conflict(message % {"label": example.judgement})


def _kind_of_correction(example: Example, by: User) -> Kind:
    """A correction replaces the earlier votes, which one annotator may do only to settle a dispute or mend a slip.

    Otherwise theirs is one vote more, which may open the dispute again.
    """
    votes = list(Annotation.objects.votes().filter(example=example).values_list("by", "kind"))
    voters = {voter for voter, _ in votes}
    if by.is_admin or voters <= {by.pk}:
        return Kind.CORRECTION
    if by.pk in voters:
        return Kind.VOTE
    lone_slip = len(voters) == 1 and all(kind == Kind.BLIND for _, kind in votes)
    disputed = Card.objects.filter(example=example, queue=Queue.DISPUTED, done=False).exists()
    return Kind.CORRECTION if lone_slip or disputed else Kind.VOTE
