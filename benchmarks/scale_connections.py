"""The connectors' part of `benchmarks.scale`. It runs inside a stocked install, and plays its worker.

Each platform in turn holds all of the site's comments. WordPress is real, and the others are the tests' stand-ins.
"""

import json
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from typing import Any

import pytest
import time_machine
from django.conf import settings
from django.db import connection as database
from django.utils import timezone

from benchmarks.timing import seconds
from common.accounts.models import User
from common.jobs.models import OutboxEvent
from moderation.models import Site
from muram.connectors.chores import tidy_connectors
from muram.connectors.connections import disconnect
from muram.connectors.reading import note_changes
from muram.connectors.webhooks import send_webhooks, set_webhook, webhooks_with_work
from muram.processes.due_times import next_due_time
from tests.connectors.connected import STAND_INS, Connected, deliver_the_log, point_platforms_at
from tests.connectors.real_wordpress import RealWordPress
from tests.connectors.stand_ins.server import Server
from tests.corpus import HARMLESS
from tests.doing import arrive, deliver_events, rule_on, signed_in

REPEATS = 7

# Each job is timed before the next is made.
Steps = Iterator[tuple[str, Callable[[], object]]]


def page(person: User, path: str) -> Callable[[], object]:
    client = signed_in(person)

    def show() -> None:
        assert client.get(path, HTTP_HOST="localhost").status_code == 200

    return show


def settle() -> None:
    if database.vendor == "postgresql":
        # As autovacuum would within a minute.
        database.cursor().execute("ANALYZE connectors_link, connectors_delivery")


def webhook_steps(site: Site, person: User, receiver: Server) -> Steps:
    set_webhook(site=site, url=receiver.url)
    deliver_the_log(site.webhook)
    settle()

    def send() -> None:
        deliver_events()
        send_webhooks(webhooks_with_work().get().pk)

    for turn in range(REPEATS):
        rule_on(arrive(site, f"{HARMLESS} {turn}"), "spam", person)
        yield "send a decision", send
        assert len(receiver.calls) == turn + 1
        yield "its page", page(person, f"/sites/{site.pk}/webhook/")
        yield "Status", page(person, "/status/")
        yield "look for due work", partial(next_due_time, after=timezone.now())
        yield "hourly tidying", tidy_connectors
    site.webhook.delete()


def platform_steps(here: Connected, person: User, there: Any) -> Steps:
    first = there.post(HARMLESS)
    here.sync()
    here.link_the_rest(like=first)
    settle()
    for turn in range(REPEATS):
        key = there.post(f"{HARMLESS} {there.name} {turn}")
        note_changes(connection=here.connection, ids=[key])
        yield "take a comment in", here.read
        rule_on(here[key], "spam", person)
        yield "send a decision", here.send
        assert not there.shows(key)
        yield "read the feeds", partial(here.read, minutes=15)
        yield "its page", page(person, here.connection.get_absolute_url())
        yield "Status", page(person, "/status/")
        yield "look for due work", partial(next_due_time, after=timezone.now())
        yield "hourly tidying", tidy_connectors
    yield "disconnect", partial(disconnect, connection=here.connection)


def medians(title: str, steps: Steps) -> dict[str, float]:
    taken: dict[str, list[float]] = {}
    for name, job in steps:
        taken.setdefault(name, []).append(seconds(job))
    return {f"{title}: {name}": statistics.median(each) for name, each in taken.items()}


def main() -> None:
    settings.PRIVATE_HOSTS, settings.PRIVATE_WEBHOOKS = ["127.0.0.1"], True
    site, person = Site.objects.get(name="News"), User.objects.get(username="chief")
    while OutboxEvent.objects.exists():
        deliver_events()
    with Server() as receiver:
        taken = medians("webhook", webhook_steps(site, person, receiver))
    # YouTube comes last, since disconnecting it erases the comments.
    platforms = [RealWordPress, *(STAND_INS[name] for name in ("coral", "facebook", "instagram", "youtube"))]
    with time_machine.travel(timezone.now()) as clock, pytest.MonkeyPatch.context() as patch:
        for place, platform in enumerate(platforms):
            with platform() as there:
                # So that no two platforms give the same id.
                there.numbers = count(1000 * place)
                point_platforms_at(patch, there.url)
                taken |= medians(there.name, platform_steps(Connected(site, there, clock, True, {}), person, there))
    print(json.dumps(taken))
