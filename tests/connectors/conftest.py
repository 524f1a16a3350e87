import pytest
import time_machine
from django.utils import timezone

from tests.connectors import real_wordpress
from tests.connectors.connected import STAND_INS, Connected, point_platforms_at
from tests.mailing import mailbox as mailbox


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


@pytest.fixture
def connected(site, there, clock):
    return lambda acts=True, **options: Connected(site, there, clock, acts, options)
