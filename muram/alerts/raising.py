"""Deciding what is news to a person, so that a flood makes one alert."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from common.accounts.models import User
from common.accounts.people import can_be_mailed
from common.mail.sending import LEASE, attempt
from common.ui.errors import Refused
from muram.alerts.findings import Finding, find, topics_for
from muram.alerts.models import TEST, Alert, Subscription, Topic
from muram.connectors.encryption import encrypt

# No topic alerts a person twice within this. What is new meanwhile is told after it.
QUIET = timedelta(minutes=10)
# For this long, more urgent comments join those that were told of and still wait.
ONE_BURST = timedelta(hours=1)
KEPT_FOR = timedelta(days=30)
TESTS_A_MINUTE = 6


def subscribe(*, person: User, topics: Sequence[str], by_mail: bool, backlog_hours: int, chat_url: str | None) -> None:
    """A `chat_url` of None keeps the stored one."""
    values: dict[str, Any] = {"topics": list(topics), "by_mail": by_mail, "backlog_hours": backlog_hours}
    if chat_url is not None:
        values["encrypted_chat_url"] = encrypt({"url": chat_url}) if chat_url else ""
    with transaction.atomic():
        subscription, _new = Subscription.objects.update_or_create(person=person, defaults=values)
        subscription.alerts.filter(sent_at=None).exclude(by_chat__in=_channels(subscription)).delete()


def raise_alerts(seconds_missing: Mapping[str, float] | None = None) -> None:
    """Writes nothing unless something has changed. `seconds_missing` is by worker."""
    for subscription in Subscription.objects.filter(person__is_active=True).select_related("person"):
        wanted = topics_for(subscription.person) if _channels(subscription) else []
        for topic in (one.value for one in wanted if one in subscription.topics):
            finding = find(topic, subscription, seconds_missing or {})
            if _next_state(subscription, topic, finding):
                _record(subscription.pk, topic, finding)


def send_test(*, person: User) -> list[str]:
    """Sends at once, and returns what went wrong."""
    subscription = Subscription.objects.filter(person=person).first()
    if not (subscription and _channels(subscription)):
        raise Refused(_("Choose mail or a chat webhook first."))
    lately = subscription.alerts.filter(topic=TEST, created_at__gt=timezone.now() - timedelta(minutes=1))
    if lately.count() >= TESTS_A_MINUTE:
        raise Refused(_("That is enough tests for now. Try again in a minute."))
    problems = []
    for alert in _queue(subscription, TEST, Finding([], 1, "/alerts/"), due_at=timezone.now() + LEASE):
        if error := attempt(alert, retry=False):
            problems.append(str(error))
        else:
            subscription.alerts.filter(topic=TEST, by_chat=alert.by_chat).update(problem="")
    return problems


def tidy_alerts() -> None:
    old = Alert.objects.filter(created_at__lt=timezone.now() - KEPT_FOR)
    if old.exists():
        old.delete()


def _next_state(subscription: Subscription, topic: str, finding: Finding) -> dict[str, Any] | None:
    """None if it stays. A new `at` means that they are to be told."""
    state, now = subscription.told.get(topic, {"keys": [], "at": 0}), timezone.now().timestamp()
    known, found, since = set(state["keys"]), set(finding.keys), timedelta(seconds=now - state["at"])
    joins = topic == Topic.URGENT and bool(known & found) and since < ONE_BURST
    if found <= known or joins:
        return None if found == known else {**state, "keys": sorted(found)}
    if since < QUIET:
        return None
    return {"keys": sorted(found), "at": now}


@transaction.atomic
def _record(pk: int, topic: str, finding: Finding) -> None:
    """Decides again under a lock, since several processes watch."""
    subscription = Subscription.objects.select_for_update(no_key=True).get(pk=pk)
    if state := _next_state(subscription, topic, finding):
        if state["at"] != subscription.told.get(topic, {}).get("at", 0):
            # One that could not be sent yet is out of date now.
            subscription.alerts.filter(topic=topic, sent_at=None).update(due_at=None)
            _queue(subscription, topic, finding)
        subscription.told[topic] = state
        subscription.save(update_fields=["told"])


def _queue(subscription: Subscription, topic: str, finding: Finding, **timing: Any) -> list[Alert]:
    said = {"topic": topic, "count": finding.number, "names": finding.names, "path": finding.path}
    return [subscription.alerts.create(by_chat=by_chat, **said, **timing) for by_chat in _channels(subscription)]


def _channels(subscription: Subscription) -> list[bool]:
    """Each as its `by_chat`."""
    chosen = {False: subscription.by_mail and can_be_mailed(subscription.person), True: subscription.encrypted_chat_url}
    return [by_chat for by_chat, usable in chosen.items() if usable]
