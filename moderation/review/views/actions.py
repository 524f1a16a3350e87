"""What is done from a card. Each answer is JSON for static/cards.js, with the cards to show."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import Any

from django import forms
from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from classifiers.labels import Category
from common.accounts.models import User
from common.accounts.roles import PersonRequest, Role, View, role_required
from common.jobs.leases import lease_next, release
from common.ui.cards import OpenCardsForm, cards_response
from common.ui.errors import Conflict, Refused
from common.ui.forms import LARGEST_ID, IdField, IdListField, cleaned
from common.ui.languages import LANGUAGE_TITLES
from common.ui.middleware import is_script_request
from moderation.models import AuthorRule, Comment, Decision
from moderation.models.states import Action, Standing, Verdict
from moderation.policy.forms import StandingForm
from moderation.policy.sites import set_standing
from moderation.review.decisions import correct_language, decide, rejection_for
from moderation.review.notes import ask_colleague, withdraw_question, write_note
from moderation.review.queues import claim_next
from moderation.review.staleness import what_changed
from moderation.review.undoing import comments_of, undo
from moderation.review.views.cards import render_cards
from moderation.review.views.filters import selection_of
from moderation.store.transitions import Actor
from moderation.visibility import visible, visible_with_ids

REJECT = "reject"
# A card's two drafts, of 2,000 each, may come together.
LONGEST_NOTE = 4001
Sent = dict[str, Any]


class ViewForm(OpenCardsForm):
    """How the page shows its cards."""

    one_at_a_time = forms.BooleanField(required=False)
    grouped = forms.BooleanField(required=False)
    as_rows = forms.BooleanField(required=False)
    keep = forms.BooleanField(required=False)


class CardForm(ViewForm):
    revision = IdField()
    note = forms.CharField(label=gettext_lazy("Note"), max_length=LONGEST_NOTE, required=False)


class DecisionForm(CardForm):
    action = forms.ChoiceField(choices=[*Verdict.choices, (REJECT, REJECT)])
    categories = forms.MultipleChoiceField(choices=Category, required=False)
    revision = IdField(required=True)
    as_of = IdField()
    shown = IdListField()


class NoteForm(CardForm):
    note = forms.CharField(label=gettext_lazy("Note"), max_length=LONGEST_NOTE)


class LanguageForm(CardForm):
    language = forms.ChoiceField(choices=LANGUAGE_TITLES)
    revision = IdField(required=True)


class ResumeForm(CardForm):
    asked = forms.BooleanField(required=False)


class AuthorForm(CardForm):
    # An undo names the standing that it takes back.
    instead_of = forms.ChoiceField(choices=Standing, required=False)


class UndoForm(ViewForm):
    undo = forms.UUIDField()


def card_action(form: type[CardForm]) -> Callable[[Callable[..., HttpResponse]], View]:
    """A note that was being typed is saved first, whatever follows. A refusal brings the card as it now is."""

    def decorate(action: Callable[..., HttpResponse]) -> View:
        @role_required(Role.MODERATOR)
        @require_POST
        @wraps(action)
        def view(request: PersonRequest, pk: int, **arguments: Any) -> HttpResponse:
            comment, sent = find_comment(request.user, pk), cleaned(form(request.POST))
            try:
                if sent["note"]:
                    write_note(comment=comment, text=sent["note"], by=request.user)
                return action(request, comment, sent, **arguments)
            except Conflict as conflict:
                comment.refresh_from_db()
                stays = not comment.erased and (comment.waiting or sent["keep"])
                refusal = answer(request.user, [comment], sent, message=str(conflict), stays=stays)
                refusal.status_code = conflict.status
                return refusal

        return view

    return decorate


def find_comment(person: User, pk: int) -> Comment:
    found = visible_with_ids(person, ids=[pk]) if pk <= LARGEST_ID else []
    if not found:
        raise Http404
    return found[0]


def answer(person: User, comments: list[Comment], sent: Sent, **extra: Any) -> JsonResponse:
    cards = render_cards(comments, person, grouped=sent["grouped"], as_rows=sent["as_rows"])
    return cards_response(cards, {}, **extra)


def claim_for(request: PersonRequest, queue: str, sent: Sent) -> list[Comment]:
    """It also settles whether those cards stand for their copies, which the queue's filters decide."""
    selection = selection_of(request, queue)
    sent["grouped"] = selection.groups_copies
    wanted = {"count": sent["wanted"], "besides": sent["besides"], "tab": sent["tab"]}
    return claim_next(selection=selection, person=request.user, **wanted) if sent["wanted"] else []


@card_action(DecisionForm)
def decide_card(request: PersonRequest, comment: Comment, sent: Sent, queue: str) -> HttpResponse:
    # One commit for the decision and the next claim, unless a flood needs its own short transactions.
    with nullcontext() if sent["as_of"] else transaction.atomic():
        decided = decide(
            comment=comment,
            verdict=rejection_for(sent["categories"]) if sent["action"] == REJECT else sent["action"],
            categories=sent["categories"],
            actor=Actor(request.user),
            revision=sent["revision"],
            copies_as_of=sent["as_of"],
            shown_copies=sent["shown"],
        )
        next_up = claim_for(request, queue, sent) if sent["one_at_a_time"] else []
    shown = list(Comment.objects.filter(pk=comment.pk)) if sent["keep"] else next_up
    return answer(request.user, shown, sent, undo=decided.batch, decided=decided.comments)


@role_required(Role.MODERATOR)
@require_POST
def undo_card(request: PersonRequest) -> HttpResponse:
    sent = cleaned(UndoForm(request.POST))
    batch = sent["undo"]
    undone = undo(batch=batch, actor=Actor(request.user))
    back = visible(comments_of(batch, Action.UNDONE), request.user).order_by("pk")
    shown = lease_next(back, request.user, 1, sent["tab"]) if sent["one_at_a_time"] else list(back[:1])
    decided = Decision.objects.filter(batch=batch, action=Action.DECIDED).count()
    partly = _("%(undone)s of %(decided)s undone. The others have changed since.")
    message = partly % {"undone": undone, "decided": decided} if undone < decided else ""
    return answer(request.user, shown, sent, message=message)


@card_action(NoteForm)
def add_note(request: PersonRequest, comment: Comment, sent: Sent) -> HttpResponse:
    return _redrawn(request.user, comment, sent, _("Your note is saved. %(change)s"))


@card_action(NoteForm)
def ask(request: PersonRequest, comment: Comment, sent: Sent) -> HttpResponse:
    ask_colleague(comment=comment, text=sent["note"], by=request.user)
    release(Comment.objects.filter(pk=comment.pk), request.user, tab=sent["tab"])
    return _redrawn(request.user, comment, sent, _("Your question is saved. %(change)s"))


@card_action(ResumeForm)
def resume(request: PersonRequest, comment: Comment, sent: Sent) -> HttpResponse:
    """Takes back a card that was skipped or asked about."""
    if not comment.waiting:
        raise Conflict(_("That cannot be undone: the comment has been decided since."))
    if not lease_next(Comment.objects.filter(pk=comment.pk), request.user, 1, sent["tab"]):
        raise Conflict(_("That cannot be undone: another moderator has the comment now."))
    if sent["asked"]:
        withdraw_question(comment=comment, by=request.user)
    return answer(request.user, [comment], sent)


@card_action(LanguageForm)
def set_language(request: PersonRequest, comment: Comment, sent: Sent) -> HttpResponse:
    correct_language(comment=comment, language=sent["language"], actor=Actor(request.user), revision=sent["revision"])
    sent["revision"] += 1
    return _redrawn(request.user, comment, sent, _("The language is corrected. %(change)s"))


@card_action(AuthorForm)
def set_author_standing(request: PersonRequest, comment: Comment, sent: Sent) -> HttpResponse:
    if not comment.author:
        raise Refused(_("The site did not say who wrote this comment."))
    rules = AuthorRule.objects.in_force().filter(site=comment.site_id, author=comment.author)
    if sent["instead_of"] and not rules.filter(standing=sent["instead_of"], by=request.user).exists():
        raise Conflict(_("That cannot be undone: the author's standing has changed since."))
    set_standing(site=comment.site, author=comment.author, by=request.user, **cleaned(StandingForm(request.POST)))
    if is_script_request(request):
        return _redrawn(request.user, comment, sent, _("The author's standing is saved. %(change)s"))
    messages.success(request, _("Saved. It applies to this author's next comments."))
    return redirect(comment)


def _redrawn(person: User, comment: Comment, sent: Sent, if_changed: str) -> HttpResponse:
    """A card is never swapped for a newer one in silence."""
    comment.refresh_from_db()
    if sent["revision"] not in (None, comment.revision):
        raise Conflict(if_changed % {"change": what_changed(comment)})
    return answer(person, [comment], sent)
