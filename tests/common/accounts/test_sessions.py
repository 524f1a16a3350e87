from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from common.models import User
from tests.doing import signed_in


def test_an_expired_session_admits_nobody(moderator):
    client = signed_in(moderator)
    assert client.get("/counts/").status_code == 200
    Session.objects.update(expire_date=timezone.now())
    assert client.get("/counts/").status_code == 302


def test_a_session_does_not_admit_an_inactive_person(moderator):
    client = signed_in(moderator)
    User.objects.update(is_active=False)
    assert client.get("/counts/").status_code == 302


def test_a_session_from_before_the_upgrade_goes_on(moderator):
    client = Client()
    client.force_login(moderator, "django.contrib.auth.backends.ModelBackend")
    assert client.get("/counts/").status_code == 200
