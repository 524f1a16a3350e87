"""Finding, exporting and erasing an author or a comment, and the retention setting."""

import json
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from common.accounts.models import User
from common.accounts.roles import PersonRequest, Role, role_required
from common.ui.downloads import download
from common.ui.forms import cleaned
from moderation.models import Comment, Erasure, Retention, Site
from moderation.models.holds import on_hold
from moderation.models.sites import ID_LENGTH
from moderation.privacy.authors import COLUMNS, author_rows, find_authors
from moderation.privacy.copies import erase_copies, still_held
from moderation.privacy.erasure import SECONDS_IN_REQUEST, comments_by, erase_comments, erase_comments_by, withheld
from moderation.privacy.retention import forecast, set_retention
from moderation.store.transitions import Actor
from moderation.visibility import visible

LISTED = 20
HELD_TEXTS_LISTED = 200


class SearchForm(forms.Form):
    q = forms.CharField(label=_("Author's id or name"), required=False, max_length=ID_LENGTH)


class AuthorForm(forms.Form):
    """Read from the address, which keeps an id's spaces and line breaks as they are."""

    id = forms.CharField(max_length=ID_LENGTH, strip=False)


class RetentionForm(forms.ModelForm):
    days = forms.IntegerField(
        label=_("Erase comments after so many days"),
        min_value=1,
        max_value=30_000,
        required=False,
        help_text=_("Leave it empty to keep them. A comment that still waits for a decision is kept."),
    )
    erases_labelled = forms.BooleanField(
        label=_("Erase their labelled examples too"),
        required=False,
        help_text=_("Later models would have less to learn from. Imported labels stay."),
    )

    class Meta:
        model = Retention
        fields = ["days", "erases_labelled"]


@role_required(Role.ADMIN)
def privacy(request: PersonRequest) -> HttpResponse:
    form = SearchForm(request.GET)
    query = cleaned(form)["q"]
    context = {
        "form": form,
        "query": query,
        "authors": find_authors(query) if query else [],
        "erasures": Erasure.objects.select_related("site", "by")
        .annotate(left=Count("waiting"))
        .order_by("-pk")[:LISTED],
        "retention": Retention.current(),
    }
    return render(request, "privacy/privacy.html", context)


@role_required(Role.ADMIN)
def author(request: PersonRequest, pk: int) -> HttpResponse:
    site, id = get_object_or_404(Site, pk=pk), cleaned(AuthorForm(request.GET))["id"]
    if request.method == "POST":
        return redirect(erase_comments_by(site=site, author=id, actor=Actor(request.user), seconds=SECONDS_IN_REQUEST))
    theirs = comments_by(site, id)
    latest = (theirs & _readable(request.user)).order_by("-pk")[:LISTED]
    context = {
        "site": site,
        "author": id,
        "count": theirs.count(),
        "withheld": theirs.filter(on_hold()).count(),
        "comments": latest,
    }
    return render(request, "privacy/author.html", context)


@role_required(Role.ADMIN)
def export_author(request: PersonRequest, pk: int, extension: str) -> HttpResponseBase:
    site, id = get_object_or_404(Site, pk=pk), cleaned(AuthorForm(request.GET))["id"]
    return download(
        "author", extension, COLUMNS, author_rows(site, id, comments_by(site, id) & _readable(request.user))
    )


@role_required(Role.ADMIN)
def erase(request: PersonRequest, pk: int) -> HttpResponse:
    comment = get_object_or_404(_readable(request.user), pk=pk)
    if request.method != "POST":
        theirs = comments_by(comment.site, comment.author).count() if comment.author else 0
        return render(request, "desk/erase.html", {"comment": comment, "theirs": theirs})
    options: dict[str, Any] = {"actor": Actor(request.user), "seconds": SECONDS_IN_REQUEST}
    if "author" in request.POST and comment.author:
        return redirect(erase_comments_by(site=comment.site, author=comment.author, **options))
    return redirect(erase_comments(comments=Comment.objects.filter(pk=pk), **options))


@role_required(Role.ADMIN)
def erasure(request: PersonRequest, pk: int) -> HttpResponse:
    found, among = get_object_or_404(Erasure, pk=pk), _readable(request.user)
    if request.method == "POST":
        chosen = request.POST.get("listed", "").split() or request.POST.getlist("text")
        if digests := set(chosen) & set(still_held(found, among)):
            actor = Actor(request.user)
            found = erase_copies(erasure=found, digests=digests, among=among, actor=actor, seconds=SECONDS_IN_REQUEST)
            messages.success(request, gettext("The chosen texts are erased from the training examples."))
        return redirect(found)
    kept = withheld(found)
    left = found.waiting.count() - kept
    held = [] if left else list(still_held(found, among).items())
    context = {
        "erasure": found,
        "left": left,
        "withheld": kept,
        "held": held[:HELD_TEXTS_LISTED],
        "held_count": len(held),
    }
    return render(request, "privacy/erasure.html", context)


@role_required(Role.ADMIN)
def retention(request: PersonRequest) -> HttpResponse:
    form = RetentionForm(request.POST or None, instance=Retention.current())
    if not form.is_valid():
        return render(request, "privacy/retention.html", {"form": form})
    # A confirmation covers only the values whose counts were shown.
    values = json.dumps(form.cleaned_data)
    if form.cleaned_data["days"] and request.POST.get("confirmed") != values:
        context = {"form": form, "confirmed": values, "forecast": forecast(**form.cleaned_data)}
        return render(request, "privacy/retention.html", context)
    set_retention(**form.cleaned_data, by=request.user)
    messages.success(request, gettext("Saved the retention setting."))
    return redirect("retention")


def _readable(person: User) -> QuerySet[Comment]:
    return visible(Comment.objects.all(), person)
