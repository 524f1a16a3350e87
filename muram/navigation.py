"""Where each role starts, the sections at the top of every page, and the pages of each."""

from functools import cache
from typing import Any, NamedTuple

from django.db.models import Count, QuerySet
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from common.accounts.limits import CompiledForPerson
from common.accounts.roles import PersonRequest, Role, role_required
from common.database.compiled import totals
from common.models import User
from moderation.complaints.resolving import complaints_for
from moderation.review.counts import waiting_counts
from moderation.review.queues import QUEUE_TITLES, URGENT
from muram.labelling.visibility import cards_waiting_for

MODERATOR, ANNOTATOR, ADMIN = (Role.MODERATOR,), (Role.ANNOTATOR,), (Role.ADMIN,)


class Page(NamedTuple):
    title: Any
    view: str
    roles: tuple[str, ...]
    arguments: tuple[str, ...] = ()
    counter: str = ""
    # It begins a new group in the list.
    apart: bool = False


class Section(NamedTuple):
    title: Any
    pages: tuple[Page, ...]
    counter: str = ""
    # Paths that belong to it, though they lie under none of its pages.
    also: tuple[str, ...] = ()


class Entry(NamedTuple):
    title: Any
    href: str
    current: bool
    counter: str
    apart: bool = False


def _queue(name: str, *, counted: bool = False, apart: bool = False) -> Page:
    return Page(QUEUE_TITLES[name], "queue", MODERATOR, (name,), name if counted else "", apart)


SECTIONS = (
    Section(
        pgettext_lazy("section", "Review"),
        (
            *(_queue(name, counted=True) for name in (URGENT, "pending", "reported", "asked")),
            _queue("approved", apart=True),
            _queue("rejected"),
            _queue("all"),
            Page(_("Stories"), "stories", MODERATOR + ADMIN, apart=True),
            Page(_("Authors"), "authors", MODERATOR + ADMIN),
            Page(_("Complaints"), "complaints", MODERATOR + ADMIN, counter="complaints"),
            Page(_("Upload"), "import-comments:upload", MODERATOR + ADMIN),
        ),
        counter="waiting",
        also=("/queue/", "/comments/", "/batches/"),
    ),
    Section(
        pgettext_lazy("section", "Label"),
        (
            Page(_("Queues"), "labelling", ANNOTATOR, counter="cards"),
            Page(_("Data"), "data", ANNOTATOR + ADMIN),
            Page(_("Agreement"), "agreement", ANNOTATOR + ADMIN),
            Page(_("Guidelines"), "guidelines", ADMIN),
        ),
        counter="cards",
    ),
    Section(
        _("Dashboard"),
        (
            Page(_("Dashboard"), "dashboard", MODERATOR + ADMIN),
            Page(_("Reports"), "reports", MODERATOR + ADMIN),
            Page(_("Log"), "log", MODERATOR + ADMIN),
        ),
    ),
    Section(_("Models"), (Page(_("Models"), "models", ADMIN),)),
    Section(
        _("Settings"),
        (
            Page(_("Sites"), "sites", ADMIN),
            Page(_("People"), "people", ADMIN),
            Page(_("Privacy"), "privacy", ADMIN),
            Page(_("Retention"), "retention", ADMIN),
            Page(_("Legal holds"), "holds", ADMIN),
            Page(_("Changes"), "changes", ADMIN),
            Page(_("Status"), "status", ADMIN),
            Page(_("Your account"), "account", MODERATOR + ANNOTATOR + ADMIN, apart=True),
            Page(_("Your alerts"), "alerts", MODERATOR + ADMIN),
        ),
    ),
)


def navigation(request: HttpRequest) -> dict[str, Any]:
    """A context processor."""
    person = getattr(request, "user", None)
    if not isinstance(person, User):
        return {}
    numbers, sections = _counts(person), _sections(person)
    under = [page for section in sections for page in section.pages if request.path.startswith(_href(page))]
    here = max(under, key=lambda page: len(_href(page)), default=None)
    top, side = [], []
    for section in sections:
        current = here in section.pages or request.path.startswith(section.also)
        counter = section.counter if section.counter in numbers else ""
        top.append(Entry(section.title, _href(_first(section, numbers)), current, counter))
        if current:
            side = [Entry(one.title, _href(one), one is here, one.counter, one.apart) for one in section.pages]
    return {"menu_sections": top, "section_pages": side, "live_counts": numbers}


@role_required()
def home(request: PersonRequest) -> HttpResponse:
    person = request.user
    if Role.MODERATOR in person.roles:
        return redirect(_href(_first(SECTIONS[0], waiting_counts(person))))
    return redirect("labelling" if Role.ANNOTATOR in person.roles else "dashboard" if person.is_admin else "account")


@role_required()
def counts(request: PersonRequest) -> HttpResponse:
    return JsonResponse(_counts(request.user))


def _sections(person: User) -> list[Section]:
    roles = set(person.roles)
    theirs = [
        section._replace(pages=tuple(page for page in section.pages if roles.intersection(page.roles)))
        for section in SECTIONS
    ]
    return [section for section in theirs if section.pages]


def _first(section: Section, numbers: dict[str, Any]) -> Page:
    """Urgent comes first only while it holds something."""
    return next(page for page in section.pages if page.counter != URGENT or numbers[URGENT])


def _href(page: Page) -> str:
    return _reversed(page.view, page.arguments)


@cache
def _reversed(view: str, arguments: tuple[str, ...]) -> str:
    return reverse(view, args=arguments)


def _counts(person: User) -> dict[str, Any]:
    numbers: dict[str, Any] = waiting_counts(person) if Role.MODERATOR in person.roles else {}
    if Role.MODERATOR in person.roles or person.is_admin:
        numbers["complaints"] = _open_complaints(person)[0][0]
    if Role.ANNOTATOR in person.roles:
        numbers["cards"] = cards_waiting_for(person)
    return numbers


@CompiledForPerson
def _open_complaints(person: User) -> QuerySet[Any, Any]:
    return totals(complaints_for(person).filter(resolved_at=None), Count("pk"))
