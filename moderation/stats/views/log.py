"""The log of every decision, human or automatic."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from common.accounts.roles import PersonRequest, Role, role_required
from common.database.paging import PAGE_SIZE, newest_first
from common.models import User
from common.ui.downloads import download
from common.ui.forms import IdField, any_of, cleaned
from moderation.models import Comment, Decision
from moderation.models.decisions import who_acted
from moderation.models.states import Action, Status
from moderation.review.decisions import log_position
from moderation.stats.harm import midnight
from moderation.stats.views.filters import SiteFilterForm
from moderation.store import search
from moderation.visibility import visible

COLUMNS = (
    "time",
    "site",
    "comment",
    "action",
    "status",
    "reason",
    "entry",
    "who",
    "model",
    "score",
    "edition",
    "text",
)
EXPORT_STEP = 2000
# A search on the page looks at the newest comments that match; the export has them all.
MATCHES_SHOWN = 40 * PAGE_SIZE


def _day_field(label: Any) -> forms.DateField:
    return forms.DateField(label=label, required=False, widget=forms.DateInput({"type": "date"}))


class LogForm(SiteFilterForm):
    q = forms.CharField(label=_("Words, author or id"), required=False, max_length=500)
    by = forms.ModelChoiceField(
        User.objects.order_by("username"), label=_("Person"), required=False, empty_label=_("Any")
    )
    action = any_of(_("Event"), Action.choices)
    status = any_of(_("Status"), Status.choices)
    site = IdField()
    since = _day_field(_("From"))
    until = _day_field(_("To"))
    before = IdField()


@role_required(Role.MODERATOR, Role.ADMIN)
def log(request: PersonRequest) -> HttpResponse:
    form = LogForm(request)
    chosen = cleaned(form)
    decisions, before = newest_first(_matching(chosen, request.user, MATCHES_SHOWN), chosen["before"])
    return render(request, "stats/log.html", {"form": form, "decisions": decisions, "before": before})


@role_required(Role.MODERATOR, Role.ADMIN)
def export(request: PersonRequest, extension: str) -> HttpResponseBase:
    return download("muram-log", extension, COLUMNS, _rows(_matching(cleaned(LogForm(request)), request.user)))


def _matching(chosen: dict[str, Any], person: User, most_comments: int | None = None) -> QuerySet[Decision]:
    wanted = {name: chosen[name] for name in ("by", "action", "status", "site") if chosen[name]}
    decisions = visible(Decision.objects.filter(**wanted), person, comment="comment")
    if chosen["since"]:
        decisions = decisions.filter(pk__gte=_first_line_of(chosen["since"]))
    if chosen["until"] and chosen["until"] < timezone.localdate():
        decisions = decisions.filter(pk__lt=_first_line_of(chosen["until"] + timedelta(days=1)))
    if chosen["q"]:
        comments = visible(Comment.objects.filter(**({"site": chosen["site"]} if chosen["site"] else {})), person)
        found = search.matching(comments, chosen["q"]).order_by(search.NEWEST_FIRST)
        decisions = decisions.filter(comment__in=found.values("pk")[:most_comments])
    return decisions.select_related("by", "comment", "site")


def _first_line_of(day: date) -> int:
    """The log is in time order, so a binary search on its ids does the work of an index on time."""
    low, high = 0, log_position() + 1
    while low < high:
        middle = (low + high) // 2
        written = Decision.objects.filter(pk__gte=middle).values_list("created_at", flat=True).first()
        if written and written < midnight(day):
            low = middle + 1
        else:
            high = middle
    return low


def _rows(decisions: QuerySet[Decision]) -> Iterator[tuple[Any, ...]]:
    """From values, since model objects would take most of a long export's time."""
    zone, who = timezone.get_current_timezone(), cache(who_acted)
    fields = (
        *("created_at", "by__username", "key", "platform", "model", "score", "edition", "comment__edition"),
        *("comment__text", "site__name", "comment__external_id", "action", "status", "reason", "detail"),
    )
    lines = decisions.order_by("pk").values_list(*fields).iterator(EXPORT_STEP)
    for time, name, key, platform, model, score, edition, latest, text, *what in lines:
        when = time.astimezone(zone).isoformat(timespec="seconds")
        yield (when, *what, who(name, key, platform), model, score, edition, text if edition == latest else "")
