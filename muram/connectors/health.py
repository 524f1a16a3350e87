"""What is wrong with connections and webhooks: for a comment's card, the Status page and alerts."""

from datetime import datetime, timedelta
from typing import NamedTuple

from django.db.models import Count, Min
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from moderation.models import Comment, Site
from muram.connectors.models import Connection, Delivery, Link, Webhook
from muram.connectors.platforms import PLATFORMS, platform_of
from muram.connectors.platforms.base import GONE
from muram.connectors.problems import PlatformError, Problem
from muram.connectors.sending import state_to_send

# A blip is on the Status page at once, but wakes nobody.
DOWN_AFTER = timedelta(minutes=5)
STUCK_AFTER_FAILURES = 3


class Trouble(NamedTuple):
    # The same for as long as it lasts, so that it makes one alert.
    key: str
    site: Site
    message: str
    path: str
    lasting: bool


def why_not_shown(comment: Comment) -> str:
    """Why the comment's platform does not show its status. Empty if it does, or if it has no platform."""
    link = getattr(comment, "platform_link", None)
    if link is None:
        return ""
    connection = link.connection
    platform = platform_of(connection)
    names = {"platform": platform.title}
    if link.state == GONE:
        return _("It was deleted on %(platform)s.") % names
    try:
        if not state_to_send(platform, link):
            return ""
    except PlatformError as error:
        return _("%(platform)s does not show this status. %(cause)s") % (names | {"cause": error})
    if not connection.acts:
        return _("%(platform)s does not show this status, because the connection only watches.") % names
    cause = connection.problem_text or link.problem_text or _("It is waiting to be sent.")
    return _("%(platform)s does not show this status yet. %(cause)s") % (names | {"cause": cause})


def troubles() -> list[Trouble]:
    return [*_connection_troubles(), *_webhook_troubles()]


def connections_down() -> list[Trouble]:
    return [trouble for trouble in troubles() if trouble.lasting]


def backlogs() -> dict[str, tuple[int, datetime | None]]:
    """How many calls wait, and since when."""
    webhooks = Delivery.objects.filter(due_at__isnull=False, webhook__disabled_at=None).exclude(webhook__url="")
    calls = webhooks.aggregate(count=Count("pk"), first=Min("pk"))
    since = webhooks.filter(pk=calls["first"]).values_list("decision__created_at", flat=True).first()
    links = Link.objects.filter(due_at__isnull=False, connection__acts=True)
    statuses = links.aggregate(count=Count("pk"), since=Min("due_at"))
    return {
        "webhooks": (calls["count"], since),
        "platform statuses": (statuses["count"], statuses["since"] and min(statuses["since"], timezone.now())),
    }


def _connection_troubles() -> list[Trouble]:
    found = []
    for connection in Connection.objects.select_related("site"):
        names = {"platform": PLATFORMS[connection.platform].title, "site": connection.site}
        stuck = connection.outbox.filter(failures__gte=STUCK_AFTER_FAILURES)
        if connection.failing_since and (connection.problem != Problem.THROTTLED or connection.failures > 1):
            lasting = connection.failing_since < timezone.now() - DOWN_AFTER
            message = _("The %(platform)s connection of %(site)s is failing. %(cause)s")
            message %= names | {"cause": connection.problem_text}
        elif connection.acts and (first := stuck.first()):
            lasting, count = True, stuck.count()
            message = ngettext(
                "%(platform)s has not taken %(count)s status from %(site)s. %(cause)s",
                "%(platform)s has not taken %(count)s statuses from %(site)s. %(cause)s",
                count,
            ) % (names | {"count": count, "cause": first.problem_text})
        elif read := connection.longest_failing_read:
            lasting = read.since < (timezone.now() - DOWN_AFTER).timestamp()
            message = _("Muram cannot read some comments of %(site)s on %(platform)s. %(cause)s")
            message %= names | {"cause": read.problem_text}
        else:
            continue
        key, path = f"connection {connection.pk}", connection.get_absolute_url()
        found.append(Trouble(key, connection.site, message, path, lasting))
    return found


def _webhook_troubles() -> list[Trouble]:
    found = []
    for webhook in Webhook.objects.exclude(url="").select_related("site"):
        failing = webhook.deliveries.filter(due_at__isnull=False, attempts__gt=0).order_by("-attempts").first()
        if webhook.disabled_at:
            message = _("Webhooks to %(site)s are turned off, because its receiver is gone or kept failing.")
            message %= {"site": webhook.site}
        elif failing:
            message = _("Webhooks to %(site)s are failing. %(cause)s")
            message %= {"site": webhook.site, "cause": failing.result_text}
        else:
            continue
        lasting = not failing or bool(webhook.disabled_at) or failing.attempts > STUCK_AFTER_FAILURES
        path = reverse("site-webhook", args=[webhook.site_id])
        found.append(Trouble(f"webhook {webhook.pk}", webhook.site, message, path, lasting))
    return found
