"""The queues, and labelling one card at a time."""

from functools import cache
from typing import Any

from django import forms
from django.db import transaction
from django.db.models import Count, DateTimeField, Prefetch, QuerySet, prefetch_related_objects
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.translation import get_language, gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from annotation.cards import lease_cards
from annotation.guidelines import GUIDES
from annotation.labels import answer_card, retract
from annotation.models import BLIND_QUEUES, Annotation, Card, Kind, LabellingSettings, Queue
from classifiers.labels import Category, Label
from classifiers.languages import LANGUAGE_CHOICES
from classifiers.ml.languages import LANGUAGES
from classifiers.ml.text import romanise
from common.accounts.limits import CompiledForPerson
from common.accounts.models import User
from common.accounts.roles import PersonRequest, Role, role_required
from common.database.compiled import NOW, Compiled, Slot, totals
from common.jobs.leases import lease, release
from common.ui.cards import OpenCardsForm, TabForm, cards_response
from common.ui.errors import Conflict
from common.ui.forms import LARGEST_ID, IdField, cleaned
from muram.labelling.surroundings import surroundings_of
from muram.labelling.visibility import cards_waiting_for, visible_cards

PURPOSES = {
    Queue.USEFUL: _(
        "Comments that the model is least sure of, and those that may hold rare harm. These teach it most."
    ),
    Queue.ADDED: _("What was pasted or uploaded for labelling, the latest first."),
    Queue.AUDIT: _("A random share of all comments, labelled blind. It shows how much abuse is getting through."),
    Queue.MISLABELLED: _("Labels that a model trained on all the others disagrees with most."),
    Queue.SECOND: _("Comments that another annotator has labelled. You do not see their answer."),
    Queue.DISPUTED: _("Annotators disagreed. A third annotator or an admin settles it."),
}
UNSURE, SEVERAL = "unsure", "several"


class LanguagesForm(forms.Form):
    languages = forms.MultipleChoiceField(label=_("Languages you label"), widget=forms.CheckboxSelectMultiple)

    def __init__(self, data: Any, person: User) -> None:
        super().__init__(data, initial={"languages": person.languages or list(LANGUAGES)})
        readable = person.readable_languages or LANGUAGES
        self.fields["languages"].choices = [choice for choice in LANGUAGE_CHOICES if choice[0] in readable]  # type: ignore[attr-defined]


class AnswerForm(OpenCardsForm):
    """The action is a label, one category, the ticked categories, or unsure."""

    action = forms.ChoiceField(choices=[(name, name) for name in (*Label.values, *Category.values, SEVERAL, UNSURE)])
    categories = forms.MultipleChoiceField(choices=Category, required=False)
    note = forms.CharField(required=False, max_length=2000)

    def clean(self) -> dict[str, Any]:
        sent = super().clean()
        action = sent.get("action")
        if action == SEVERAL and not sent.get("categories"):
            self.add_error("categories", gettext("Tick at least one category."))
        named = sent.get("categories") if action == SEVERAL else [action] if action in Category.values else []
        return {**sent, "label": action if action in Label.values else "", "categories": named}


class UndoForm(TabForm):
    undo = IdField(required=True)


def queues_of(person: User) -> list[Queue]:
    """An admin who is not an annotator only settles disputes."""
    return list(Queue) if Role.ANNOTATOR in person.roles else [Queue.DISPUTED]


@role_required(Role.ANNOTATOR)
def queues(request: PersonRequest) -> HttpResponse:
    person = request.user
    form = LanguagesForm(request.POST or None, person)
    if form.is_valid():
        person.languages = form.cleaned_data["languages"]
        person.save(update_fields=["languages"])
        return redirect("labelling")
    rows = [(queue, PURPOSES[queue], cards_waiting_for(person, queue)) for queue in Queue]
    return render(request, "labelling/queues.html", {"queues": rows, "form": form, "today": _today(person)})


@role_required(Role.ANNOTATOR, Role.ADMIN)
def queue_page(request: PersonRequest, queue: str) -> HttpResponse:
    chosen = _queue(queue, request.user)
    context = {
        "queue": chosen,
        "purpose": PURPOSES[chosen],
        "guidelines": LabellingSettings.current().shown_guidelines,
        "guides": GUIDES,
    }
    return render(request, "labelling/label.html", context)


@role_required(Role.ANNOTATOR, Role.ADMIN)
@require_POST
def next_cards(request: PersonRequest, queue: str) -> HttpResponse:
    sent = cleaned(OpenCardsForm(request.POST))
    if sent["skipped"]:
        release(Card.objects.filter(pk__in=sent["skipped"]), request.user, tab=sent["tab"])
    return _next(request.user, _queue(queue, request.user), sent)


@role_required(Role.ANNOTATOR, Role.ADMIN)
@require_POST
def answer(request: PersonRequest, pk: int) -> HttpResponse:
    sent = cleaned(AnswerForm(request.POST))
    with transaction.atomic():
        if pk > LARGEST_ID or not _visible_card(request.user, id=pk):
            raise Conflict(gettext("Not saved: this comment can no longer be labelled."))
        said = {name: sent[name] for name in ("label", "categories", "note")}
        annotation = answer_card(card_id=pk, by=request.user, **said)
        assert annotation.card
        return _next(request.user, annotation.card.queue, sent, undo=annotation.pk)


@role_required(Role.ANNOTATOR, Role.ADMIN)
@require_POST
def undo(request: PersonRequest) -> HttpResponse:
    person, sent = request.user, cleaned(UndoForm(request.POST))
    annotation = get_object_or_404(Annotation.objects.filter(by=person), pk=sent["undo"])
    card = get_object_or_404(visible_cards(person), pk=annotation.card_id)
    with transaction.atomic():
        retract(annotation=annotation, by=person)
        return _cards(person, card.queue, lease([card], person, sent["tab"]))


@role_required(Role.ANNOTATOR, Role.ADMIN)
@require_POST
def release_cards(request: PersonRequest) -> HttpResponse:
    sent = cleaned(OpenCardsForm(request.POST))
    release(Card.objects.filter(pk__in=sent["holding"]), request.user, sent["leased_at"], sent["tab"])
    return HttpResponse(status=204)


def _next(person: User, queue: str, sent: dict[str, Any], **extra: Any) -> JsonResponse:
    wanted = {"count": sent["wanted"], "besides": sent["besides"], "tab": sent["tab"]}
    return _cards(person, queue, lease_cards(queue=queue, person=person, visible=visible_cards, **wanted), **extra)


def _cards(person: User, queue: str, cards: list[Card], **extra: Any) -> JsonResponse:
    blind = queue in BLIND_QUEUES
    if not blind:
        earlier = Annotation.objects.standing().select_related("by").order_by("pk")
        prefetch_related_objects(cards, Prefetch("example__annotations", earlier, to_attr="earlier"))
    around = surroundings_of([card.example_id for card in cards], person)
    shown = []
    for card in cards:
        reading = romanise(card.example.text)
        controls = _controls(get_language(), reading != card.example.text)
        shown.append((card, reading, around.get(card.example_id), controls))
    html = render_to_string("labelling/cards.html", {"cards": shown, "blind": blind})
    return cards_response(html, {"queue": cards_waiting_for(person, queue), "today": _today(person)}, **extra)


@cache
def _controls(language: str, has_reading: bool) -> SafeString:
    return render_to_string("labelling/controls.html", {"guides": GUIDES, "has_reading": has_reading})


def _queue(name: str, person: User) -> Queue:
    if name not in queues_of(person):
        raise Http404
    return Queue(name)


def _today(person: User) -> int:
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    return _labels_given(by=person.pk, since=midnight)[0][0]


@Compiled
def _labels_given() -> QuerySet[Any, Any]:
    theirs = Annotation.objects.standing().filter(by=Slot("by"), created_at__gte=Slot("since", DateTimeField()))
    return totals(theirs.exclude(kind=Kind.MODERATOR), Count("pk"))


@CompiledForPerson
def _visible_card(person: User) -> QuerySet[Any, Any]:
    return visible_cards(person, NOW).filter(pk=Slot("id")).values_list("pk")
