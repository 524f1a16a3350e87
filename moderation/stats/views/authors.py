"""Finding an author, and one author with their standing and comments."""

import math
from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from common.accounts.changes import Subject, changes_to
from common.accounts.limits import within_limits
from common.accounts.roles import PersonRequest, Role, role_required
from common.database.paging import newest_first
from common.ui.forms import IdField, cleaned
from moderation.models import AuthorRule, Comment
from moderation.models.sites import ID_LENGTH
from moderation.models.states import WAITING, Queue, Standing
from moderation.policy.forms import StandingForm
from moderation.policy.sites import set_standing
from moderation.store.authors import AUTHORS_LISTED, Author, author_of, similar_authors
from moderation.visibility import visible, visible_sites

COMMENTS_SHOWN = CHANGES_SHOWN = 20


class FindForm(forms.Form):
    q = forms.CharField(label=_("Name or id, or a part of one"), required=False, max_length=ID_LENGTH)
    before = IdField()


class AuthorForm(forms.Form):
    author = forms.CharField(max_length=ID_LENGTH, strip=False)


class ExplainedStandingForm(StandingForm):
    def clean(self) -> dict[str, Any]:
        if self.cleaned_data.get("standing") == Standing.BANNED and self.cleaned_data.get("reason") == "":
            self.add_error("reason", _("Say why, so that a colleague can tell later."))
        return super().clean()


@role_required(Role.MODERATOR, Role.ADMIN)
def authors(request: PersonRequest) -> HttpResponse:
    """With no query, those who have a standing."""
    form, comments = FindForm(request.GET), visible(Comment.objects.all(), request.user)
    query, in_force = cleaned(form)["q"], within_limits(AuthorRule.objects.in_force(), request.user, language=None)
    rules, before = newest_first(in_force.filter(author=query) if query else in_force, form.cleaned_data["before"])
    found = [author_of(comments, rule.site_id, rule.author) for rule in rules]
    if query:
        found = list(dict.fromkeys([*found, *similar_authors(comments, query)]))
        rules = list(in_force.filter(author__in=[one.id for one in found]))
    sites, by_author = visible_sites(request.user).in_bulk(), {(rule.site_id, rule.author): rule for rule in rules}
    rows = [(one, _href(one), sites[one.site_id], by_author.get(one[:2])) for one in found]
    cut_short = query and len(rows) >= AUTHORS_LISTED
    context = {"form": form, "query": query, "rows": rows, "before": before, "cut_short": cut_short}
    return render(request, "stats/authors.html", context)


@role_required(Role.MODERATOR, Role.ADMIN)
def author(request: PersonRequest, pk: int) -> HttpResponse:
    site, id = get_object_or_404(visible_sites(request.user), pk=pk), cleaned(AuthorForm(request.GET))["author"]
    comments = visible(site.comments.filter(author=id), request.user)
    found, changes = author_of(comments, site.pk, id), changes_to(Subject.AUTHOR, id, site.pk)[:CHANGES_SHOWN]
    rule = AuthorRule.objects.in_force().filter(site=site, author=id).first()
    if not (found.comments or rule or changes):
        raise Http404
    form = ExplainedStandingForm(request.POST or None, initial=_as_entered(rule))
    if form.is_valid():
        set_standing(site=site, author=id, by=request.user, **form.cleaned_data)
        messages.success(request, _("Saved. It applies to this author's next comments."))
        return redirect(_href(found))
    queues = dict(comments.values_list("queue").annotate(Count("pk")))
    context = {
        "site": site,
        "author": found,
        "rule": rule,
        "form": form,
        "narrowing": urlencode({"site": site.pk, "author": id}),
        "queues": queues,
        "figures": [(one.value, one.label, queues.get(one, 0)) for one in (*WAITING, Queue.APPROVED, Queue.REJECTED)],
        "comments": comments.exclude(queue=Queue.ERASED).order_by("-pk")[:COMMENTS_SHOWN],
        "changes": [(one, dict(Standing.choices).get((one.after or {}).get("standing", ""))) for one in changes],
    }
    return render(request, "stats/author.html", context)


def _href(author: Author) -> str:
    return f"{reverse('author', args=[author.site_id])}?{urlencode({'author': author.id})}"


def _as_entered(rule: AuthorRule | None) -> dict[str, Any]:
    """With the days that are left, so that mending a reason does not make a ban endless."""
    if rule is None:
        return {"standing": ""}
    days = math.ceil((rule.until - timezone.now()) / timedelta(days=1)) if rule.until else None
    return {"standing": rule.standing, "reason": rule.reason, "days": days}
