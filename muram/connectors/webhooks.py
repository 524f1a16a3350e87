"""Telling a site what became of its comments, signed as Standard Webhooks says, until it answers."""

import base64
import json
import random
import secrets
from datetime import datetime, timedelta
from typing import Any
from urllib.parse import urlsplit

import standardwebhooks
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from common.accounts.changes import Subject, log_change
from common.accounts.models import User
from common.database.bulk import insert_columns
from common.database.hashing import long_hash
from common.database.turns import delete_in_turns
from common.jobs.incidents import note_incident
from moderation.events import CommentsErased, CommentsEvent, ReportAnswered
from moderation.models import Decision, Site
from muram.connectors.encryption import encrypt, fingerprint
from muram.connectors.models import Delivery, EventType, Webhook
from muram.connectors.outgoing import Answer, Unreachable, call
from muram.connectors.problems import Problem

# About 75 hours in all.
RETRY_SECONDS = (5, 30, 120, 600, 1800, 7200, 18000, 36000, 50400, 72000, 86400)
JITTER = 0.1
OVERLOADED = (429, 502, 504)
GONE = 410
SLOW_DOWN = timedelta(seconds=30)
LEASE = timedelta(seconds=30)
OLD_SECRET_LASTS = timedelta(days=1)
KEEP = timedelta(days=30)


@transaction.atomic
def set_webhook(*, site: Site, url: str, new_secret: bool = False, by: User | None = None) -> str:
    """Returns the signing secret if it is new, which is the only time that it is given out."""
    webhook = Webhook.objects.select_for_update().get_or_create(site=site)[0]
    current, secret = webhook.secrets.get("current"), ""
    before = _logged(webhook)
    if url and (new_secret or not current):
        secret = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
        webhook.encrypted_secrets, webhook.rotated_at = encrypt({"current": secret, "old": current}), timezone.now()
    webhook.url, webhook.disabled_at, webhook.paused_until = url, None, timezone.now()
    webhook.save()
    log_change(
        subject=Subject.CONNECTION, name="Webhook", before=before, after=_logged(webhook), by=by, site_id=site.pk
    )
    return secret


@transaction.atomic
def replay(*, webhook: Webhook, only: int | None = None) -> int:
    """One delivery, or all that were never delivered. It turns a disabled webhook on again."""
    Webhook.objects.filter(pk=webhook.pk).update(disabled_at=None, paused_until=timezone.now())
    deliveries = webhook.deliveries.filter(pk=only) if only else webhook.deliveries.filter(delivered_at=None)
    return deliveries.update(due_at=timezone.now(), attempts=0, delivered_at=None, result="")


def describe_change(decision: Decision) -> dict[str, Any]:
    """As webhooks and the feed of changes both give it."""
    return {
        "id": decision.comment.external_id,
        "status": decision.status,
        "previous_status": decision.previous_status or None,
        "reason": decision.reason,
        "revision": decision.revision,
        "changed_at": decision.created_at.isoformat(),
        "categories": decision.comment.categories,
        "flags": decision.comment.flag_names,
        "answered": decision.answered or None,
    }


def queue_webhooks(event: CommentsEvent) -> None:
    webhook = Webhook.objects.filter(site=event.site_id).exclude(url="").first()
    if webhook and (rows := list(event.decisions().values_list("pk", "answered"))):
        insert_columns(
            Delivery,
            webhook_id=webhook.pk,
            decision_id=[pk for pk, _answered in rows],
            type=[_type_of(event, answered).value for _pk, answered in rows],
            due_at=timezone.now(),
        )


def webhooks_with_work() -> QuerySet[Webhook]:
    return _ready().filter(Exists(Delivery.objects.filter(webhook=OuterRef("pk"), due_at__lte=timezone.now())))


def send_webhooks(webhook_id: int) -> None:
    """Stops at the first failure, so a receiver that is down gets one call each sweep, not the whole backlog."""
    while True:
        due = Delivery.objects.filter(webhook__in=_ready().filter(pk=webhook_id), due_at__lte=timezone.now())
        delivery = due.select_related("webhook__site", "decision__comment").order_by("due_at", "pk").first()
        if delivery is None:
            return
        leased = due.filter(pk=delivery.pk, due_at=delivery.due_at).update(due_at=timezone.now() + LEASE)
        if leased and not _attempt(delivery):
            return


def tidy_deliveries() -> None:
    long_ago = timezone.now() - KEEP
    delete_in_turns(Delivery.objects.filter(delivered_at__lt=long_ago))
    delete_in_turns(Delivery.objects.filter(webhook__disabled_at__lt=long_ago, decision__created_at__lt=long_ago))


def _logged(webhook: Webhook) -> dict[str, str]:
    """Without the address's path, which may be a secret of the receiver's."""
    return {"host": urlsplit(webhook.url).netloc, "secrets": fingerprint({"url": webhook.url, **webhook.secrets})}


def _type_of(event: CommentsEvent, answered: str) -> EventType:
    if isinstance(event, ReportAnswered):
        return EventType.APPEAL_ANSWERED if answered == "appeal" else EventType.REPORT_ANSWERED
    return EventType.ERASED if isinstance(event, CommentsErased) else EventType.STATUS_CHANGED


def _ready() -> QuerySet[Webhook]:
    return Webhook.objects.exclude(url="").filter(disabled_at=None, paused_until__lte=timezone.now())


@transaction.atomic
def _record(delivery: Delivery, answer: Answer | None) -> None:
    now, webhook = timezone.now(), delivery.webhook
    delivered, status = bool(answer and answer.ok), answer.status if answer else 0
    waits = () if delivered else RETRY_SECONDS[delivery.attempts :]
    delivery.due_at = now + timedelta(seconds=waits[0] * random.uniform(1 - JITTER, 1 + JITTER)) if waits else None
    delivery.delivered_at = now if delivered else None
    delivery.attempts += 1
    delivery.save(update_fields=["due_at", "delivered_at", "attempts", "result"])
    if delivered:
        return
    # By its address, so that the old receiver's last answer cannot stop a new one.
    same = Webhook.objects.filter(pk=webhook.pk, url=webhook.url)
    if answer and (pause := answer.retry_after() or (status in OVERLOADED and SLOW_DOWN)):
        same.update(paused_until=now + pause)
    if status == GONE or not (waits or webhook.deliveries.filter(delivered_at__gt=delivery.decision.created_at)[:1]):
        same.update(disabled_at=now)
    if not waits:
        message = _("A webhook to %(site)s was given up. Replay it from the site's webhook page.")
        note_incident(f"webhook {webhook.site_id}", message % {"site": webhook.site})


def _attempt(delivery: Delivery) -> bool:
    try:
        answer = _post(delivery)
        delivery.result = f"HTTP {answer.status}"
        if 300 <= answer.status < 400:
            delivery.result = Problem.REDIRECTED
    except Unreachable as error:
        answer, delivery.result = None, error.problem
    _record(delivery, answer)
    return delivery.delivered_at is not None


def _post(delivery: Delivery) -> Answer:
    now, decision = timezone.now(), delivery.decision
    change = describe_change(decision)
    body = json.dumps({"type": delivery.type, "timestamp": change["changed_at"], "data": change})
    # One decision can make several events.
    kind = "" if delivery.type == EventType.STATUS_CHANGED else f" {delivery.type}"
    message_id = "msg_" + long_hash(f"{decision.pk} {decision.created_at}{kind}")
    signers = map(standardwebhooks.Webhook, _signing_secrets(delivery.webhook, now))
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "Muram",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(signer.sign(message_id, now, body) for signer in signers),
    }
    url, anywhere = delivery.webhook.url, settings.PRIVATE_WEBHOOKS
    return call("POST", url, body=body.encode(), headers=headers, any_address=anywhere, read_body=False)


def _signing_secrets(webhook: Webhook, now: datetime) -> list[str]:
    if not (known := webhook.secrets):
        raise Unreachable(Problem.UNREADABLE_SECRET)
    rotating = known.get("old") and webhook.rotated_at and now < webhook.rotated_at + OLD_SECRET_LASTS
    return [known["current"], known["old"]] if rotating else [known["current"]]
