from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from muram.connectors.attempts import usable_connections
from muram.connectors.connections import connect, set_acting, sign_in
from muram.connectors.platforms import meta, platform_of, youtube
from muram.connectors.reading import is_reading_due, read_due
from muram.connectors.sending import is_sending_due, send_due
from tests.connectors import real_wordpress
from tests.connectors.stand_ins.coral import Coral
from tests.connectors.stand_ins.meta import Facebook, Instagram
from tests.connectors.stand_ins.youtube import YouTube
from tests.doing import deliver_events, fresh
from tests.mailing import mailbox as mailbox

STAND_INS = {one.name: one for one in (YouTube, Coral, Facebook, Instagram)}


def point_platforms_at(monkeypatch, url):
    monkeypatch.setattr(meta, "GRAPH", url)
    for name, path in (("API", "/youtube/v3"), ("OAUTH", ""), ("SIGN_IN", "/sign-in")):
        monkeypatch.setattr(youtube, name, url + path)


@pytest.fixture(autouse=True)
def no_live_service(monkeypatch):
    """An address that is refused before any look-up, until a test gives its stand-in's."""
    point_platforms_at(monkeypatch, "http://stand-in.invalid")


@pytest.fixture
def clock():
    with time_machine.travel(timezone.now()) as traveller:
        yield traveller


@pytest.fixture(scope="session")
def running_wordpress():
    if not real_wordpress.is_installed():
        pytest.skip("WordPress is not installed: run tests/connectors/install-wordpress")
    with real_wordpress.RealWordPress() as wordpress:
        yield wordpress


@pytest.fixture
def wordpress(running_wordpress):
    running_wordpress.reset()
    return running_wordpress


@pytest.fixture
def there(request, settings, monkeypatch):
    """The platform that the test's parameter, or its module's PLATFORM, names."""
    settings.PRIVATE_HOSTS = ["127.0.0.1"]
    name = getattr(request, "param", None) or request.module.PLATFORM
    if name == "wordpress":
        yield request.getfixturevalue("wordpress")
        return
    with STAND_INS[name]() as stand_in:
        point_platforms_at(monkeypatch, stand_in.url)
        yield stand_in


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

    def _until_done(self, is_due, step, platform):
        platform.connection.refresh_from_db(fields=["acts"])
        for _ in range(200):
            if not (usable_connections().filter(pk=self.connection.pk).exists() and is_due(platform)):
                return
            step(platform)
        pytest.fail(f"{step.__name__} never ran out of work")

    def __getitem__(self, key):
        return self.site.comments.get(external_id=key)


@pytest.fixture
def connected(site, there, clock):
    return lambda acts=True, **options: Connected(site, there, clock, acts, options)
