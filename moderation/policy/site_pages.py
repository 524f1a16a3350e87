"""What the tabs of a site's settings share, whichever package they come from."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from classifiers.ml.languages import LANGUAGES
from common.accounts.roles import PersonRequest
from common.ui.languages import LANGUAGE_TITLES
from moderation.models import Site

LANGUAGE_CHOICES = {code: LANGUAGE_TITLES[code] for code in LANGUAGES}
TABS: dict[str, tuple[Any, ...]] = {
    "settings": (_("Settings"), "site"),
    "connections": (_("Connections"), "site-connections"),
    "thresholds": (_("Thresholds"), "site-thresholds", next(iter(LANGUAGES))),
    "categories": (_("Categories"), "site-categories"),
    "words": (_("Word lists"), "site-words"),
    "authors": (_("Authors"), "site-authors"),
    "complaints": (_("Complaints"), "site-complaints"),
    "keys": (_("API keys"), "site-keys"),
    "webhook": (_("Webhook"), "site-webhook"),
}


def find_site(pk: int) -> Site:
    return get_object_or_404(Site, pk=pk, is_sample=False)


def render_site_page(request: PersonRequest, name: str, site: Site, template: str = "", **context: Any) -> HttpResponse:
    tabs = [(title, reverse(view, args=[site.pk, *arguments])) for title, view, *arguments in TABS.values()]
    shared = {"site": site, "languages": LANGUAGE_CHOICES, "tabs": tabs, "tab": TABS[name][0]}
    return render(request, template or f"sites/{name}.html", {**shared, **context})
