"""The log of changes, as a page and a spreadsheet."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from common.accounts.models import Change, Subject
from common.accounts.roles import PersonRequest, Role, role_required
from common.database.paging import newest_first
from common.ui.downloads import download
from common.ui.forms import IdField, any_of, cleaned
from moderation.models import Site
from moderation.team.change_wording import in_words, name_in_words, plainly

COLUMNS = ("when", "who", "subject", "name", "site", "field", "before", "after", "reason")

Wording = Callable[[str, Any], tuple[str, str]]


class FilterForm(forms.Form):
    subject = any_of(_("What"), Subject.choices)
    name = forms.CharField(label=_("Name"), required=False, max_length=255)
    by = forms.CharField(label=_("Who"), required=False, max_length=150)
    before = IdField()


class Line(NamedTuple):
    change: Change
    who: str
    name: str
    site: str
    # Each field, with its value before and after.
    values: list[tuple[str, str, str]]


@role_required(Role.ADMIN)
def changes(request: PersonRequest) -> HttpResponse:
    form = FilterForm(request.GET)
    page = newest_first(_matching(form), cleaned(form)["before"])
    context = {"form": form, "changes": described(page.rows), "before": page.next_after}
    return render(request, "accounts/changes.html", context)


@role_required(Role.ADMIN)
def export(request: PersonRequest, extension: str) -> HttpResponseBase:
    sites = _site_names()
    rows = (
        (one.created_at, _who(one), one.subject, one.name, sites.get(one.site_id or 0, ""), *values, one.reason)
        for one in _matching(FilterForm(request.GET)).order_by("pk")
        for values in list(_values(one, sites, _as_stored)) or [("", "", "")]
    )
    return download("changes", extension, COLUMNS, rows)


def described(found: Iterable[Change]) -> list[Line]:
    sites = _site_names()
    return [
        Line(one, _who(one), name_in_words(one), sites.get(one.site_id or 0, ""), list(_values(one, sites, in_words)))
        for one in found
    ]


def _site_names() -> dict[int, str]:
    return dict(Site.objects.values_list("pk", "name"))


def _matching(form: FilterForm) -> QuerySet[Change]:
    asked = cleaned(form)
    wanted = {"subject": asked["subject"], "name__icontains": asked["name"], "by__username__iexact": asked["by"]}
    return Change.objects.filter(**{name: value for name, value in wanted.items() if value}).select_related("by")


def _who(change: Change) -> str:
    if change.by:
        return change.by.username
    return _("API key %(prefix)s") % {"prefix": change.key} if change.key else str(_("A command, or Muram itself"))


def _values(change: Change, sites: dict[int, str], wording: Wording) -> Iterator[tuple[str, str, str]]:
    before, after = change.before or {}, change.after or {}
    for field in {**before, **after}:
        was, now = before.get(field), after.get(field)
        if field == "site_ids":
            field, was, now = "sites", *([sites.get(pk, pk) for pk in ids or ()] for ids in (was, now))
        if plainly(was) or plainly(now):
            (title, old), (_title, new) = wording(field, was), wording(field, now)
            yield title, old, new


def _as_stored(field: str, value: Any) -> tuple[str, str]:
    """A spreadsheet is the record, so it keeps the stored names and the exact numbers and times."""
    return field.replace("_", " "), plainly(value)
