"""A site's word lists, with a preview on past comments."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from common.accounts.roles import PersonRequest, Role, role_required
from moderation.models import Site
from moderation.models.states import Reason, Status
from moderation.policy.changes import change_site
from moderation.policy.rules import Policy
from moderation.policy.site_pages import find_site, render_site_page
from moderation.policy.word_lists import list_problem
from moderation.review.queues import EVERYWHERE, Selection
from moderation.scoring import forms_of

COMMENTS_PREVIEWED = 10_000
HITS_SHOWN = 50


def _check_list(source: str) -> None:
    if problem := list_problem(source):
        raise forms.ValidationError(problem)


def _list_field(label: Any) -> forms.CharField:
    return forms.CharField(label=label, required=False, widget=forms.Textarea, validators=[_check_list])


class WordsForm(forms.Form):
    hold_words = _list_field(_("Hold for review"))
    reject_words = _list_field(_("Reject"))


@role_required(Role.ADMIN)
def words(request: PersonRequest, pk: int) -> HttpResponse:
    site = find_site(pk)
    form = WordsForm(request.POST or None, initial=vars(site))
    if not form.is_valid():
        return render_site_page(request, "words", site, form=form)
    if "preview" in request.POST:
        return render_site_page(request, "words", site, form=form, preview=_preview(Site(pk=pk, **form.cleaned_data)))
    change_site(site=site, by=request.user, **form.cleaned_data)
    messages.success(request, _("Saved the lists. They apply to the next comments."))
    return redirect("site-words", pk)


def _preview(site: Site) -> dict[str, Any]:
    latest = Selection(EVERYWHERE, site=site.pk).in_order().values_list("text", "language")[:COMMENTS_PREVIEWED]
    rows, policy = list(latest), Policy(site)
    hits = [
        {
            "text": text,
            "language": language,
            **outcome._asdict(),
            "would_be": Status(outcome.status).label,
            "why": Reason(outcome.reason).label,
        }
        for (text, language), forms in zip(rows, forms_of([text for text, _ in rows]), strict=True)
        if (outcome := policy.listed(forms))
    ]
    rejected = [hit for hit in hits if hit["status"] == Status.REJECTED]
    held = [hit for hit in hits if hit["status"] != Status.REJECTED]
    shown = rejected[:HITS_SHOWN] + held[:HITS_SHOWN]
    return {"comments": len(rows), "rejected": len(rejected), "held": len(held), "hits": shown}
