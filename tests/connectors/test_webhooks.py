import json
import socket
import threading
from datetime import timedelta

import pytest
import standardwebhooks
from django.db import OperationalError, transaction
from django.utils import timezone

from moderation.models import Site
from muram.connectors.chores import start_connector_work
from muram.connectors.health import connections_down, troubles
from muram.connectors.models import Delivery, Webhook
from muram.connectors.webhooks import JITTER, RETRY_SECONDS, send_webhooks, set_webhook
from tests.connectors.stand_ins.server import Server
from tests.corpus import ABUSIVE, HARMLESS
from tests.doing import arrive, deliver_events, fresh, rule_on, signed_in
from tests.install import wait_for


@pytest.fixture
def receiver(site, settings):
    settings.PRIVATE_WEBHOOKS = True
    with Server() as server:
        server.secret = set_webhook(site=site, url=f"{server.url}/hook?a=1")
        yield server


@pytest.fixture
def send(site):
    def send():
        deliver_events()
        send_webhooks(site.webhook.pk)

    return send


@pytest.fixture
def delivery(site, receiver, moderator):
    rule_on(arrive(site, ABUSIVE), "offensive", moderator)
    deliver_events()
    return Delivery.objects.get()


def verified(call, secret):
    return standardwebhooks.Webhook(secret).verify(call.body, call.headers)


def test_a_status_change_arrives_signed_and_without_the_text(receiver, delivery, send):
    send()
    (call,) = receiver.calls
    event = verified(call, receiver.secret)
    assert (call.path, call.query, event["type"]) == ("/hook", {"a": "1"}, "comment.status_changed")
    assert [event["data"][name] for name in ("id", "previous_status", "status")] == ["c0", "pending", "rejected"]
    assert "insult" in event["data"]["flags"] and b"punda" not in call.body
    assert fresh(delivery).delivered_at and delivery.due_at is None


def test_a_change_that_is_rolled_back_leaves_no_delivery(site, receiver, moderator, send):
    comment = arrive(site, ABUSIVE)
    with transaction.atomic():
        rule_on(comment, "offensive", moderator)
        transaction.set_rollback(True)
    send()
    assert receiver.calls == []


@pytest.mark.parametrize(
    ("text", "kind", "verdicts", "types"),
    [
        (ABUSIVE, "appeal", ["offensive", "offensive"], ["status_changed", "appeal_answered"]),
        (ABUSIVE, "appeal", ["offensive", "approve"], ["status_changed", "status_changed", "appeal_answered"]),
        (HARMLESS, "report", ["approve", "approve"], ["report_answered"]),
    ],
)
def test_an_answered_complaint_is_an_event_whatever_the_status(api, receiver, send, text, kind, verdicts, types):
    api.send("c", text)
    api.post("decisions/", {"comment": "c", "verdict": verdicts[0]})
    api.post("reports/", {"comment": "c", "kind": kind})
    api.post("decisions/", {"comment": "c", "verdict": verdicts[1]})
    send()
    events = [json.loads(call.body) for call in receiver.calls]
    assert [event["type"].removeprefix("comment.") for event in events] == types
    assert len({call.headers["webhook-id"] for call in receiver.calls}) == len(types)
    assert events[-1]["data"]["answered"] == api.get("changes/").json()["changes"][-1]["answered"] == kind


def test_an_erasure_is_an_event(api, receiver, send):
    api.send("c", HARMLESS)
    api.delete("comments/c/")
    send()
    (event,) = [verified(call, receiver.secret) for call in receiver.calls]
    assert (event["type"], event["data"]["id"]) == ("comment.erased", "c")


def test_failures_back_off_over_days_then_disable_and_can_be_replayed(site, receiver, delivery, admin, send, clock):
    receiver.forced, shares = (500, None), set()
    for seconds in RETRY_SECONDS:
        send()
        send()
        wait = fresh(delivery).due_at - timezone.now()
        shares.add(round(wait.total_seconds() / seconds, 3))
        assert seconds * (1 - JITTER) - 3 < wait.total_seconds() <= seconds * (1 + JITTER)
        clock.shift(wait + timedelta(seconds=1))
    send()
    assert sum(RETRY_SECONDS) > 72 * 3600 and len(shares) > 3
    assert (fresh(delivery).due_at, delivery.result, len(receiver.calls)) == (None, "HTTP 500", len(RETRY_SECONDS) + 1)
    assert "turned off" in connections_down()[0].message
    receiver.forced, client = None, signed_in(admin)
    assert "Given up" in client.get(f"/sites/{site.pk}/webhook/").text
    client.post(f"/sites/{site.pk}/webhook/replay/", {"delivery": delivery.pk})
    send()
    assert fresh(delivery).delivered_at and not troubles()
    assert len({call.headers["webhook-id"] for call in receiver.calls}) == 1


def test_410_disables_the_webhook_and_loses_nothing(site, receiver, delivery, moderator, send, clock):
    receiver.forced = (410, None)
    send()
    rule_on(delivery.decision.comment, "approve", moderator)
    clock.shift(timedelta(days=1))
    send()
    assert len(receiver.calls) == 1 and connections_down()
    receiver.forced = None
    set_webhook(site=site, url=receiver.url)
    send()
    assert Delivery.objects.exclude(delivered_at=None).count() == 2


@pytest.mark.parametrize(
    ("answer", "seconds"),
    [((429, None), 30), ((502, None), 30), ((504, None), 30), ((503, None, {"Retry-After": "900"}), 900)],
)
def test_an_overloaded_receiver_gets_no_call_for_a_while(receiver, delivery, moderator, send, clock, answer, seconds):
    receiver.forced = answer
    send()
    rule_on(delivery.decision.comment, "approve", moderator)
    receiver.forced = None
    for shift, calls in ((seconds - 15, 1), (16, 3)):
        clock.shift(shift)
        send()
        assert len(receiver.calls) == calls


def test_a_replaced_secret_signs_beside_the_new_one_for_a_day(site, receiver, delivery, moderator, send, clock):
    new = set_webhook(site=site, url=receiver.url, new_secret=True)
    send()
    assert verified(receiver.calls[0], new) == verified(receiver.calls[0], receiver.secret)
    clock.shift(timedelta(hours=25))
    rule_on(delivery.decision.comment, "approve", moderator)
    send()
    assert verified(receiver.calls[1], new)
    with pytest.raises(standardwebhooks.WebhookVerificationError):
        verified(receiver.calls[1], receiver.secret)


def test_the_secret_is_shown_once_and_a_reload_makes_no_other(site, admin):
    client, page = signed_in(admin), f"/sites/{site.pk}/webhook/"
    form = {**client.get(page).context["form"].initial, "url": "https://news.example/hook", "new_secret": "on"}
    secret = client.post(page, form).context["secret"]
    assert secret not in client.post(page, form, follow=True).text
    assert Webhook.objects.get().secrets["current"] == secret
    assert secret not in str(Webhook.objects.values().get())


def test_a_redirect_is_not_followed(receiver, delivery, send):
    receiver.forced = (307, None, {"Location": "/elsewhere"})
    send()
    assert (len(receiver.calls), fresh(delivery).delivered_at) == (1, None)


def test_a_private_address_needs_the_setting(receiver, delivery, settings, send):
    settings.PRIVATE_WEBHOOKS = False
    send()
    assert receiver.calls == []
    assert "MURAM_PRIVATE_WEBHOOKS" in fresh(delivery).result_text and "failing" in troubles()[0].message


@pytest.mark.django_db(transaction=True)
def test_a_receiver_that_hangs_delays_no_other_site(site, receiver, moderator):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        dead = Site.objects.create(name="Dead", pk=0)
        set_webhook(site=dead, url=f"http://127.0.0.1:{silent.getsockname()[1]}/")
        for each in (dead, site):
            rule_on(arrive(each, ABUSIVE), "offensive", moderator)
        deliver_events()
        start_connector_work()
        wait_for(lambda: receiver.calls)
        assert Delivery.objects.get(webhook__site=dead).attempts == 0
    join_webhook_threads()


def join_webhook_threads():
    for thread in threading.enumerate():
        if thread.name.startswith("webhook"):
            thread.join()


@pytest.mark.django_db(transaction=True)
def test_a_thread_that_loses_the_database_goes_on_without_another_sweep(site, receiver, moderator, monkeypatch):
    def fail_once(pk):
        if not failed:
            failed.append(pk)
            raise OperationalError
        send_webhooks(pk)

    failed = []
    monkeypatch.setattr("muram.connectors.chores.send_webhooks", fail_once)
    rule_on(arrive(site, ABUSIVE), "offensive", moderator)
    deliver_events()
    start_connector_work()
    join_webhook_threads()
    assert failed and len(receiver.calls) == 1
