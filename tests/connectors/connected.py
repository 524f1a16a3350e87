"""A connection inside this process, for the tests and the benchmark."""

from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from common.database.bulk import insert_columns
from moderation.models import Decision
from muram.connectors.attempts import usable_connections
from muram.connectors.connections import connect, set_acting, sign_in
from muram.connectors.models import Delivery, EventType, Link
from muram.connectors.platforms import meta, platform_of, youtube
from muram.connectors.reading import is_reading_due, read_due
from muram.connectors.sending import is_sending_due, send_due
from tests.connectors.stand_ins.coral import Coral
from tests.connectors.stand_ins.meta import Facebook, Instagram
from tests.connectors.stand_ins.youtube import YouTube
from tests.doing import deliver_events, fresh

STAND_INS = {one.name: one for one in (YouTube, Coral, Facebook, Instagram)}


def point_platforms_at(monkeypatch, url):
    monkeypatch.setattr(meta, "GRAPH", url)
    for name, path in (("API", "/youtube/v3"), ("OAUTH", ""), ("SIGN_IN", "/sign-in")):
        monkeypatch.setattr(youtube, name, url + path)


@transaction.atomic
def deliver_the_log(webhook):
    """As if the webhook had been told of every line."""
    ids = list(Decision.objects.filter(site=webhook.site).values_list("pk", flat=True))
    done = {"type": EventType.STATUS_CHANGED.value, "attempts": 1, "delivered_at": timezone.now()}
    insert_columns(Delivery, webhook_id=webhook.pk, decision_id=ids, **done)


class Connected:
    """A connection, with the worker's part played by `sync`."""

    def __init__(self, site, there, clock, acts, options):
        self.site, self.clock = site, clock
        self.connection = connect(site=site, platform=there.name, values=there.values | options)
        if there.name == "youtube":
            sign_in(connection=self.connection, code="code")
        set_acting(connection=self.connection, acts=acts)
        self.restart()

    def restart(self):
        self.reader, self.writer = (platform_of(self.site.connections.get(pk=self.connection.pk)) for _ in range(2))

    def send(self, minutes=1):
        deliver_events()
        self.clock.shift(timedelta(minutes=minutes))
        self._until_done(is_sending_due, send_due, self.writer)

    def read(self, minutes=0):
        self.clock.shift(timedelta(minutes=minutes))
        self._until_done(is_reading_due, read_due, self.reader)

    def sync(self, minutes=60):
        deliver_events()
        self.read(minutes)
        self.send()
        return fresh(self.connection)

    def link_the_rest(self, like):
        """As history that has just been read. The platform does not have it, so none is due for another look."""
        now = timezone.now()
        known = {"state": self[like].platform_link.state, "seen_at": now, "check_at": now + timedelta(days=9)}
        ids = list(self.site.comments.filter(platform_link=None).values_list("pk", flat=True))
        with transaction.atomic():
            insert_columns(Link, comment_id=ids, connection_id=self.connection.pk, **known)

    def _until_done(self, is_due, step, platform):
        platform.connection.refresh_from_db(fields=["acts"])
        for _ in range(200):
            if not (usable_connections().filter(pk=self.connection.pk).exists() and is_due(platform)):
                return
            step(platform)
        pytest.fail(f"{step.__name__} never ran out of work")

    def __getitem__(self, key):
        return self.site.comments.get(external_id=key)
