"""The list of stories, and one story with its hold."""

from datetime import timedelta
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from common.accounts.roles import PersonRequest, Role, role_required
from common.database.paging import PAGE_SIZE
from common.ui.charts import Axis, line_chart
from common.ui.forms import cleaned
from moderation.models import Story
from moderation.models.sites import ID_LENGTH
from moderation.models.stories import StoryCount
from moderation.policy.story_holds import hold_story
from moderation.stats.harm import Totals, harm_by_kind, harm_rows, midnight, totals_by
from moderation.stats.stories import describe, stories_to_watch, story_counts, story_totals
from moderation.stats.views.filters import PeriodForm
from moderation.store.counts import hour_of
from moderation.visibility import visible, visible_sites

HOLD_HOURS, USUAL_HOURS, MOST_HOURS = (1, 3, 6, 12, 24, 48, 168), 6, 168
HOURS_CHARTED = 48
MOST_WATCHED = 20


class StoriesForm(PeriodForm):
    q = forms.CharField(label=_("Title or id"), required=False, max_length=200)
    order = forms.ChoiceField(
        label=_("Order"),
        choices={"": _("Most comments"), "held": _("Most held"), "harmful": _("Most flagged")},
        required=False,
    )
    field_order = ["q"]


class PageForm(forms.Form):
    page = forms.IntegerField(min_value=1, max_value=10**6, required=False)


class ThreadForm(forms.Form):
    thread = forms.CharField(max_length=ID_LENGTH, strip=False)


class HoldForm(forms.Form):
    hours = forms.IntegerField(min_value=0, max_value=MOST_HOURS)


@role_required(Role.MODERATOR, Role.ADMIN)
def stories(request: PersonRequest) -> HttpResponse:
    form, page = StoriesForm(request), cleaned(PageForm(request.GET))["page"] or 1
    chosen = cleaned(form)
    counts = story_counts(request.user).filter(hour__range=(midnight(form.first_day), timezone.now()), **form.narrowing)
    start = (page - 1) * PAGE_SIZE
    rows = story_totals(_called(counts, chosen["q"]), chosen["order"] or "received")[start : start + PAGE_SIZE + 1]
    keys = [row[:2] for row in rows]
    context = {
        "form": form,
        "watched": [] if chosen["q"] or page > 1 else stories_to_watch(request.user, MOST_WATCHED),
        "stories": describe(keys[:PAGE_SIZE], counts, request.user),
        "next_page": page + 1 if len(keys) > PAGE_SIZE else None,
    }
    return render(request, "stats/stories.html", context)


@role_required(Role.MODERATOR, Role.ADMIN)
def story(request: PersonRequest, pk: int) -> HttpResponse:
    site, thread = get_object_or_404(visible_sites(request.user), pk=pk), cleaned(ThreadForm(request.GET))["thread"]
    counts = story_counts(request.user).filter(site=site, thread=thread)
    (figures,) = describe([(site.pk, thread)], counts, request.user)
    if not (figures.hold or counts.exists() or visible(site.comments.filter(thread=thread), request.user).exists()):
        raise Http404
    if request.method == "POST":
        hours = cleaned(HoldForm(request.POST))["hours"]
        hold_story(site=site, thread=thread, hours=hours, by=request.user)
        ended = gettext("The hold has ended. What it held still waits for a decision.")
        messages.success(request, gettext("New comments on this story now wait for a decision.") if hours else ended)
        return redirect(figures.href)
    context = {
        "story": figures,
        "harm": harm_rows(harm_by_kind(counts)),
        "chart": _hourly_chart(counts),
        "hours": {count: _in_hours(count) for count in HOLD_HOURS},
        "usual_hours": USUAL_HOURS,
    }
    return render(request, "stats/story.html", context)


def _called(counts: QuerySet[StoryCount], query: str) -> QuerySet[StoryCount]:
    titled = Story.objects.filter(site=OuterRef("site"), thread=OuterRef("thread"), title__icontains=query)
    return counts.filter(Q(thread__icontains=query) | Exists(titled)) if query else counts


def _in_hours(count: int) -> str:
    return ngettext("%(count)s hour", "%(count)s hours", count) % {"count": count}


def _hourly_chart(counts: QuerySet[StoryCount]) -> dict[str, Any] | None:
    hours = [hour_of(timezone.now() - timedelta(hours=back)) for back in range(HOURS_CHARTED, -1, -1)]
    rows = totals_by(counts.filter(category="", hour__gte=hours[0]), "hour")
    by_hour = {hour: Totals(*map(int, sums)) for hour, *sums in rows}
    if not by_hour:
        return None
    totals = [by_hour.get(hour, Totals()) for hour in hours]
    lines = {
        gettext("Received"): list(enumerate(one.received for one in totals)),
        gettext("Flagged"): list(enumerate(one.harmful for one in totals)),
    }
    ticks = [(at, date_format(hours[at], "D H:i")) for at in range(6, HOURS_CHARTED, 12)]
    x = Axis(gettext("Hour"), 0, HOURS_CHARTED, ticks)
    y = Axis.up_to(gettext("Comments"), max(one.received for one in totals))
    return line_chart(gettext("Comments an hour, over the last two days"), x, y, lines)
