"""A site's connections: making one, seeing how it does, and ending it."""

import secrets
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_GET, require_POST

from common.accounts.models import User
from common.accounts.roles import PersonRequest, Role, role_required
from common.jobs.workers import present_workers
from common.ui.errors import Refused
from moderation.models import Comment, Site
from moderation.models.states import Status
from moderation.policy.site_pages import find_site, render_site_page
from moderation.visibility import visible
from muram.connectors import connections as services
from muram.connectors.models import Connection
from muram.connectors.platforms import PLATFORMS, platform_of
from muram.connectors.platforms.base import Platform
from muram.connectors.platforms.fields import SecretField
from muram.connectors.platforms.wordpress import WordPress
from muram.connectors.platforms.youtube import YouTube
from muram.connectors.problems import PlatformError
from muram.connectors.quota import units_used

SHOWN_COMMENTS = 10
SIGN_IN = "google sign-in"


@role_required(Role.ADMIN)
def connections(request: PersonRequest, pk: int) -> HttpResponse:
    site = find_site(pk)
    made = {connection.platform: connection for connection in site.connections.all()}
    return _render(
        request, "list", site, platforms=[(one.name, one.title, made.get(one.name)) for one in PLATFORMS.values()]
    )


@role_required(Role.ADMIN)
@sensitive_post_parameters()
def connect(request: PersonRequest, pk: int, platform: str) -> HttpResponse:
    site, kind = find_site(pk), _kind(platform)
    existing = site.connections.filter(platform=platform).first()
    form = kind.form(request.POST if request.method == "POST" else None, initial=existing.options if existing else None)
    for name, field in form.fields.items():
        if existing and isinstance(field, SecretField) and name in existing.secrets:
            field.required, field.help_text = False, _("Leave it empty to keep the one that is stored.")
    if form.is_valid():
        try:
            connection = services.connect(site=site, platform=platform, values=form.cleaned_data, by=request.user)
        except PlatformError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, _("Saved.") if connection.problem else _("The connection works."))
            return redirect(connection)
    back_to = services.sign_in_return_address()
    return _render(request, "connect", site, form=form, kind=platform, platform=kind.title, back_to=back_to)


@role_required(Role.ADMIN)
def connection(request: PersonRequest, pk: int, platform: str) -> HttpResponse:
    site, kind = find_site(pk), _kind(platform)
    if not (found := site.connections.filter(platform=platform).first()):
        return redirect("connect", pk, platform)
    return _render(request, "connection", site, **_state(found, kind, request.user))


@role_required(Role.ADMIN)
@require_POST
def set_mode(request: PersonRequest, pk: int, platform: str) -> HttpResponse:
    found, acts = _find(pk, platform), request.POST.get("mode") == "act"
    services.set_acting(connection=found, acts=acts, by=request.user)
    messages.success(request, _("Decisions now take effect there.") if acts else _("The connection now only watches."))
    return redirect(found)


@role_required(Role.ADMIN)
@require_POST
def try_again(request: PersonRequest, pk: int, platform: str) -> HttpResponse:
    found = _find(pk, platform)
    try:
        services.try_again(connection=found, by=request.user)
        messages.success(request, _("The connection works."))
    except PlatformError as error:
        messages.error(request, str(error))
    return redirect(found)


@role_required(Role.ADMIN)
@require_POST
def disconnect(request: PersonRequest, pk: int, platform: str) -> HttpResponse:
    if found := find_site(pk).connections.filter(platform=platform).first():
        services.disconnect(connection=found, by=request.user)
        messages.success(request, _("Disconnected."))
    return redirect("site-connections", pk)


@role_required(Role.ADMIN)
@require_POST
@never_cache
def plugin(request: PersonRequest, pk: int) -> HttpResponse:
    content = services.issue_plugin(connection=_find(pk, WordPress.name))
    headers = {"Content-Disposition": 'attachment; filename="muram.zip"'}
    return HttpResponse(content, content_type="application/zip", headers=headers)


@role_required(Role.ADMIN)
@require_GET
def google_sign_in(request: PersonRequest, pk: int) -> HttpResponse:
    """A link and not a form, since the content policy lets no form lead to another site."""
    state = secrets.token_urlsafe()
    address = YouTube(_find(pk, YouTube.name)).sign_in_address(services.sign_in_return_address(), state)
    request.session[SIGN_IN] = [pk, state]
    return redirect(address)


@role_required(Role.ADMIN)
@require_GET
def google_return(request: PersonRequest) -> HttpResponse:
    pk, state = request.session.get(SIGN_IN, (0, ""))
    if not state or not constant_time_compare(state, request.GET.get("state", "")):
        raise Refused(
            _("This sign-in was used already, or was not begun here. Start again from the connection's page.")
        )
    del request.session[SIGN_IN]
    found = _find(pk, YouTube.name)
    if not (code := request.GET.get("code")):
        messages.error(request, _("Google did not grant access."))
        return redirect(found)
    try:
        services.sign_in(connection=found, code=code, by=request.user)
        messages.success(request, _("The connection works."))
    except PlatformError as error:
        messages.error(request, str(error))
    return redirect(found)


def _kind(platform: str) -> type[Platform]:
    if platform not in PLATFORMS:
        raise Http404
    return PLATFORMS[platform]


def _find(pk: int, platform: str) -> Connection:
    return get_object_or_404(find_site(pk).connections, platform=platform)


def _state(connection: Connection, kind: type[Platform], person: User) -> dict[str, Any]:
    would_hide = visible(_would_hide(connection), person)
    return {
        "connection": connection,
        "platform": kind.title,
        "backlog": connection.outbox.count(),
        "stuck": connection.outbox.exclude(problem="").first(),
        "would_hide": would_hide.order_by("-pk")[:SHOWN_COMMENTS],
        "would_hide_count": would_hide.count(),
        "units": sum(units_used(connection)),
        "erases": kind.keeps_for is not None,
        "callback": services.callback_address(connection),
        "worker_missing": "quick" not in (present_workers() or ()),
    }


def _would_hide(connection: Connection) -> QuerySet[Comment]:
    published = [name for name, state in platform_of(connection).states.items() if state.status == Status.APPROVED]
    links = connection.outbox.filter(state__in=published)
    return Comment.objects.filter(pk__in=links.values("comment")).exclude(status=Status.APPROVED).exclude(text="")


def _render(request: PersonRequest, page: str, site: Site, **context: Any) -> HttpResponse:
    return render_site_page(request, "connections", site, template=f"connectors/{page}.html", **context)
