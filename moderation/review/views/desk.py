"""Working a queue, one comment at a time or as a list."""

from functools import partial
from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.safestring import mark_safe
from django.views.decorators.http import require_POST

from common.accounts.roles import PersonRequest, Role, role_required
from common.database.bulk import select_values
from common.jobs.leases import release
from common.ui.cards import OpenCardsForm
from common.ui.forms import IdField, cleaned
from moderation.models import Comment, Site
from moderation.models.states import Verdict
from moderation.review.decisions import log_position
from moderation.review.queues import EVERYWHERE, QUEUE_TITLES, TO_DECIDE, Selection, page_of
from moderation.review.views.actions import ViewForm, answer, claim_for
from moderation.review.views.cards import render_cards
from moderation.review.views.controls import controls_for
from moderation.review.views.filters import FilterForm, selection_of, site_names

ROWS_A_PAGE = 25


class PageForm(forms.Form):
    after = IdField()


@role_required(Role.MODERATOR)
def one_at_a_time(request: PersonRequest, queue: str) -> HttpResponse:
    if queue not in TO_DECIDE:
        return redirect(f"list/?{request.GET.urlencode()}")
    context = _page_context(request, selection_of(request, queue))
    return render(request, "desk/review.html", {**context, "controls": controls_for(request.user, one_at_a_time=True)})


@role_required(Role.MODERATOR)
def as_list(request: PersonRequest, queue: str) -> HttpResponse:
    selection, listed_at = selection_of(request, queue), log_position()
    comments, after = page_of(selection, cleaned(PageForm(request.GET))["after"], ROWS_A_PAGE)
    cards = render_cards(comments, request.user, grouped=selection.groups_copies, as_rows=True)
    context = {
        "cards": mark_safe(cards),
        "controls": controls_for(request.user),
        "after": after,
        "listed_at": listed_at,
        "verdicts": Verdict.choices,
    }
    page = _page_context(request, selection)
    return render(
        request, "desk/list.html", {**page, **context, "filters_open": page["filtered"] or queue == EVERYWHERE}
    )


@role_required(Role.MODERATOR)
@require_POST
def next_cards(request: PersonRequest, queue: str) -> HttpResponse:
    sent = cleaned(ViewForm(request.POST))
    if sent["skipped"]:
        release(Comment.objects.filter(pk__in=sent["skipped"]), request.user, tab=sent["tab"])
    return answer(request.user, claim_for(request, queue, sent), sent)


@role_required(Role.MODERATOR)
@require_POST
def release_cards(request: PersonRequest) -> HttpResponse:
    sent = cleaned(OpenCardsForm(request.POST))
    release(Comment.objects.filter(pk__in=sent["holding"]), request.user, sent["leased_at"], sent["tab"])
    return HttpResponse(status=204)


def _page_context(request: PersonRequest, selection: Selection) -> dict[str, Any]:
    return {
        "selection": selection,
        "form": partial(FilterForm, request),
        "site_names": site_names(request.user),
        "filtered": selection != Selection(selection.queue),
        "title": QUEUE_TITLES[selection.queue],
        "waits": selection.queue in TO_DECIDE,
        "has_comments": Comment.objects.exists,
        "has_samples": bool(select_values(Site, ("id",), is_sample=True)),
    }
