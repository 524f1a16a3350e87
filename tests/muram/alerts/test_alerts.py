import json
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core.cache import caches

from common.accounts.people import change_person
from common.jobs.workers import EVERY_WORKER
from common.mail.sending import sending_troubles
from moderation.policy.sites import add_site
from muram.alerts.models import Subscription
from muram.alerts.raising import raise_alerts, subscribe
from muram.alerts.watch import Watch
from tests.corpus import ABUSIVE
from tests.doing import arrive, rule_on, signed_in
from tests.mailing import text_of

THREAT = "I will find you and kill you and your family"
MINUTE, HOUR = timedelta(minutes=1), timedelta(hours=1)


@pytest.fixture
def chat(settings):
    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            server.said.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.said, server.status, server.url = [], 200, f"http://127.0.0.1:{server.server_port}/hooks/s3cret"
        settings.PRIVATE_HOSTS = ["127.0.0.1"]
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def news(mailbox, clock):
    def look():
        raise_alerts()
        return [mail["Subject"].removeprefix("Muram: ") for mail in mailbox.collect()]

    return look


def listen(person, *topics, chat_url=None, **limits):
    change_person(person=person, email=f"{person.username}@news.example", **limits)
    subscribe(person=person, topics=topics, by_mail=True, backlog_hours=6, chat_url=chat_url)


def test_a_flood_of_threats_makes_one_alert_with_a_link_and_no_text(site, moderator, mailbox, chat, clock):
    listen(moderator, "urgent", chat_url=chat.url)
    for wave in range(4):
        assert all(one.urgent for one in arrive(site, *(f"{THREAT} {wave} {at}" for at in range(250))))
        raise_alerts()
        clock.shift(12 * MINUTE)
    (mail,), (said,) = mailbox.collect(), chat.said
    for text in (text_of(mail), said["text"]):
        assert text.split("\n")[0].strip() == "Muram: 250 urgent comments are waiting."
        assert "http://127.0.0.1:8000/queue/urgent/" in text and "kill" not in text


def test_a_threat_after_the_queue_was_cleared_is_news_again(site, moderator, news, clock):
    listen(moderator, "urgent")
    first = arrive(site, THREAT)
    assert news() == ["1 urgent comment is waiting."]
    rule_on(first, "offensive", moderator)
    arrive(site, f"{THREAT} tonight")
    assert news() == []
    clock.shift(10 * MINUTE)
    assert (news(), news()) == (["1 urgent comment is waiting."], [])


def test_each_deadline_is_told_when_near_and_when_passed(site, moderator, news, clock):
    listen(moderator, "deadline")
    entry = {"site": site.pk, "kind": "unlawful", "complainant": "A", "message": "B"}
    signed_in(moderator).post("/complaints/new/", entry)
    told = []
    for hour in range(40):
        told += [hour] * len(news())
        clock.shift(HOUR)
    assert told == [21, 24, 33, 36]


def test_an_old_backlog_and_a_flooded_story_are_each_told_once(site, moderator, news, clock):
    listen(moderator, "backlog", "flood")
    arrive(site, *(f"{ABUSIVE} {at}" for at in range(30)), thread="budget")
    assert (news(), news()) == (["1 story is being flooded."], [])
    clock.shift(6 * HOUR + MINUTE)
    assert (news(), news()) == (["A comment has waited for more than 6 hours."], [])


@pytest.mark.parametrize("limit", ["site", "language", "deactivated", "role"])
def test_nobody_hears_of_what_they_may_not_see(site, api, moderator, news, clock, limit):
    changes = {
        "site": {"site_ids": [add_site(name="Rival")[0].pk]},
        "language": {"readable_languages": ["ml"]},
        "deactivated": {"active": False},
        "role": {"roles": ["annotator"]},
    }
    listen(moderator, "urgent", "deadline", "backlog", "flood", **changes[limit])
    arrive(site, *(f"{THREAT} {at}" for at in range(30)), thread="budget")
    api.post("complaints/", {"kind": "order", "comments": ["c0"]})
    assert news() == []
    clock.shift(7 * HOUR)
    assert news() == []
    change_person(person=moderator, site_ids=[], readable_languages=[], active=True, roles=["moderator"])
    assert len(news()) == 3


def test_a_worker_that_stays_down_is_told_and_one_that_restarts_is_not(admin, mailbox, clock):
    listen(admin, "outage")
    watch = Watch()
    for missing in ("training", "quick", "quick", "quick"):
        caches["presence"].clear()
        caches["presence"].set_many({f"worker:{name}": True for name in EVERY_WORKER if name != missing}, 8)
        watch.turn()
        clock.shift(MINUTE)
    caches["presence"].clear()
    assert text_of(*mailbox.collect()).split() == [
        *["Muram:", "1", "connection", "or", "worker", "is", "down.", "quick"],
        "http://127.0.0.1:8000/status/",
    ]


def test_two_processes_that_noticed_at_different_times_tell_of_a_worker_once(admin, mailbox, clock):
    listen(admin, "outage")
    web, scheduler = Watch(), Watch()
    for watch in (web, web, scheduler):
        watch.turn()
        clock.shift(MINUTE)
    clock.shift(10 * MINUTE)
    web.turn()
    assert len(mailbox.collect()) == 1


def test_the_test_button_sends_at_once_and_a_failure_shows_on_status(admin, mailbox, chat):
    client, chat.status = signed_in(admin), 404
    form = {"by_mail": "on", "email": "ed@news.example", "chat_url": chat.url, "backlog_hours": 6, "test": ""}
    page = client.post("/alerts/", form, follow=True).text
    assert "answered with error 404" in page and len(mailbox.received) == 1
    assert "s3cret" not in page + str(Subscription.objects.values().get())
    assert "answered with error 404" in client.get("/status/").text
    chat.status = 200
    assert "sent a test" in client.post("/alerts/", form | {"chat_url": ""}, follow=True).text
    assert not sending_troubles()


def test_a_chat_webhook_at_a_private_address_is_not_called(moderator, chat, settings):
    settings.PRIVATE_HOSTS = []
    page = signed_in(moderator).post("/alerts/", {"chat_url": chat.url, "backlog_hours": 6, "test": ""}, follow=True)
    assert "private address" in page.text and not chat.said


def test_a_sites_name_stays_text_in_chat(db, moderator, chat, news, clock):
    listen(moderator, "backlog", chat_url=chat.url)
    arrive(add_site(name="<!channel> & co")[0], ABUSIVE)
    clock.shift(7 * HOUR)
    assert news() and "&lt;!channel&gt; &amp; co" in chat.said[0]["text"]
