import json

import pytest
from django.apps import apps

from muram.alerts.models import Subscription
from muram.alerts.raising import subscribe
from muram.connectors.connections import connect
from muram.connectors.encryption import encrypt_secrets_again
from muram.connectors.health import troubles
from muram.connectors.platforms import PLATFORMS
from muram.connectors.problems import PlatformError
from tests.connectors.stand_ins.coral import Coral
from tests.corpus import HARMLESS
from tests.doing import fresh, signed_in
from tests.install import Install

PLATFORM = "coral"


@pytest.mark.parametrize("there", ["youtube", "coral", "facebook", "instagram"], indirect=True)
def test_no_secret_is_in_any_table_page_or_log(there, connected, admin, caplog):
    here, client = connected(), signed_in(admin)
    there.post(HARMLESS)
    page = here.sync().get_absolute_url()
    there.forced = (200, [])
    here.sync()
    pages = [client.get(one).text for one in (page, f"{page}connect/", f"/sites/{here.site.pk}/connections/")]
    pages.append(client.post(f"{page}connect/", there.values).text)
    tables = [list(model.objects.values()) for model in apps.get_models() if model._meta.managed]
    assert all(secret.startswith("secret-") for secret in here.connection.secrets.values())
    assert PLATFORMS[there.name].title in pages[0] and "secret-" not in f"{pages} {tables} {caplog.text}"


def test_an_empty_secret_keeps_the_stored_one_but_never_for_a_new_address(there, connected, site):
    connected()
    blank = {"url": there.url, "token": "", "publishes": True}
    assert connect(site=site, platform="coral", values=blank).secrets["webhook_secret"] == "secret-w"
    with Coral() as elsewhere, pytest.raises(PlatformError, match="Enter the password"):
        connect(site=site, platform="coral", values=blank | {"url": elsewhere.url})
    assert elsewhere.calls == []


def test_a_lost_key_is_named_and_destroys_nothing(there, connected, settings):
    here, key = connected(), settings.SECRET_KEY
    settings.SECRET_KEY = "another"
    here.restart()
    here.sync()
    encrypt_secrets_again()
    assert "secret key has changed" in troubles()[0].message
    settings.SECRET_KEY = key
    assert fresh(here.connection).secrets["token"] == "secret-token"


def test_an_alerts_chat_address_moves_to_the_new_key_too(admin, settings, monkeypatch):
    settings.SECRET_KEY = "the backup's"
    monkeypatch.setenv("MURAM_SECRET_KEY", "the backup's")
    subscribe(person=admin, topics=[], by_mail=False, backlog_hours=6, chat_url="https://chat.example/hook")
    monkeypatch.setenv("MURAM_SECRET_KEY", "the operator's")
    encrypt_secrets_again()
    settings.SECRET_KEY = "the operator's"
    assert Subscription.objects.get().chat_url == "https://chat.example/hook"


@pytest.mark.slow
def test_secrets_survive_backups_and_restores_under_any_key(tmp_path):
    for name in "abc":
        (tmp_path / name).mkdir()
    first, last = Install(tmp_path / "a"), Install(tmp_path / "c")
    keyed = Install(tmp_path / "b", MURAM_SECRET_KEY="the operator's own " * 3)
    first.run("addsite", "News")
    secret = first.python(
        "from moderation.models import Site; from muram.connectors.webhooks import set_webhook\n"
        "print(set_webhook(site=Site.objects.get(), url='https://news.example/'))"
    )
    for source, target in ((first, keyed), (keyed, last)):
        source.run("backup", source.folder / "backup.zip")
        target.run("restore", source.folder / "backup.zip")
    read = "import json; from muram.connectors.models import Webhook; print(json.dumps(Webhook.objects.get().secrets))"
    assert json.loads(last.python(read))["current"] == secret
