"""Filters and tags that every template can use."""

from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import get_language, ngettext
from django.utils.translation import gettext as _

from common.jobs.workers import present_workers
from common.models import Job
from common.ui.languages import LANGUAGE_TITLES

register = template.Library()

MINUTE, HOUR, DAY = 60, 3600, 86400


@register.filter
def figure(value: Any) -> str:
    return f"{value:.3f}" if isinstance(value, int | float) else "–"


@register.filter
def percent(share: Any) -> str:
    if not isinstance(share, int | float):
        return "–"
    return f"{share:.1%}" if 0 < share < 0.1 else f"{share:.0%}"


@register.filter
def likelihood(score: float) -> str:
    """No model is certain, so rounding must not say that it is."""
    return f"{min(max(score, 0.01), 0.99):.0%}"


@register.filter
def in_ten(share: float) -> str:
    tenths = round(share * 10)
    part, whole = (round(share * 100), 100) if tenths in (0, 10) else (tenths, 10)
    return _("%(part)s in %(whole)s") % {"part": part, "whole": whole}


@register.filter
def duration(span: Any) -> str:
    if not isinstance(span, timedelta | int | float):
        return "–"
    seconds = span.total_seconds() if isinstance(span, timedelta) else span
    unit = next((unit for unit in (DAY, HOUR, MINUTE) if seconds >= 1.5 * unit), 1)
    return _in_units(round(seconds / unit), unit, get_language())


@register.filter
def days(count: int) -> str:
    return _in_units(count, DAY, get_language())


@lru_cache(1024)
def _in_units(count: int, unit: int, language: str) -> str:
    if unit == DAY:
        words = ngettext("%(count)s day", "%(count)s days", count)
    elif unit == HOUR:
        words = ngettext("%(count)s hour", "%(count)s hours", count)
    elif unit == MINUTE:
        words = ngettext("%(count)s minute", "%(count)s minutes", count)
    else:
        words = ngettext("%(count)s second", "%(count)s seconds", count)
    return words % {"count": count}


@register.filter
def age(moment: datetime | None) -> str:
    return duration(max(timezone.now() - moment, timedelta())) if moment else "–"


@register.filter
def excerpt(text: str, length: int) -> str:
    """Unlike `truncatechars` it reads no further than it keeps, and it ends between words."""
    return text if len(text) <= length else text[:length].rsplit(" ", 1)[0] + "…"


@register.filter
def lang(language: str) -> str:
    return language if len(language) <= 3 else "und"


@register.filter
def language_title(language: str) -> str:
    return str(LANGUAGE_TITLES.get(language, language))


@register.simple_tag(takes_context=True)
def count(context: template.Context, name: str) -> str:
    """One of the counts that static/page.js keeps up to date."""
    number = context["live_counts"][name]
    shown = f"{number:,}" if isinstance(number, int) else number
    return format_html('<span class="count{}" data-count="{}">{}</span>', " none" * (shown == "0"), name, shown)


@register.filter
def is_web_link(url: str) -> bool:
    """Anything else, such as javascript:, must never become a link."""
    return url.lower().startswith(("http://", "https://"))


@register.filter
def is_list(value: Any) -> bool:
    return isinstance(value, list)


@register.inclusion_tag("job_progress.html", takes_context=True)
def job_progress(context: template.Context, job: Job, cancel_url: str) -> dict[str, Any]:
    return {
        "job": job,
        "cancel_url": cancel_url,
        "worker_missing": job.queue not in (present_workers() or ()),
        "csrf_token": context.get("csrf_token"),
    }
