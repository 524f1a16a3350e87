import pytest
from django.test import Client

from moderation.policy.sites import add_site
from muram.connectors.connections import connect
from muram.connectors.health import why_not_shown
from muram.connectors.models import Connection, Notice
from muram.connectors.problems import PlatformError
from tests.connectors.stand_ins.server import TITLE, signed_call
from tests.corpus import ABUSIVE, HARMLESS
from tests.doing import fresh, rule_on

pytestmark = pytest.mark.parametrize("there", ["facebook", "instagram"], indirect=True)


def notify(connection, payload, secret="secret-of-app"):
    return signed_call(connection, payload, "X-Hub-Signature-256", secret).status_code


def test_connecting_subscribes_and_names_what_is_wrong(there, site):
    def problem(**changes):
        with pytest.raises(PlatformError) as raised:
            connect(site=site, platform=there.name, values=there.values | changes)
        return raised.value.problem

    assert (problem(token="old"), problem(app_secret="wrong")) == ("dead_token", "wrong_client")
    there.may_read = False
    assert problem() == "no_permission"
    there.may_read, there.is_page = True, False
    assert problem() == "no_account"
    there.is_page = True
    assert connect(site=site, platform=there.name, values=there.values).account == there.account and there.subscribed


def test_the_handshake_echoes_the_challenge_as_text_for_the_right_token(there, connected):
    key = connected().connection.key

    def shake(token):
        query = {"hub.mode": "subscribe", "hub.verify_token": token, "hub.challenge": "<b>7"}
        return Client().get(f"/connections/calls/{key}/", query)

    assert (shake(key).content, shake(key)["Content-Type"], shake("தவறு").status_code) == (b"<b>7", "text/plain", 403)


def test_notices_in_any_order_leave_the_comment_as_it_is_now(there, connected):
    here = connected()
    here.read()
    key = there.post(HARMLESS)
    there.edit(key, ABUSIVE)
    assert notify(here.connection, there.notice(key), "wrong") == 401 and not Notice.objects.exists()
    for verb in ("edited", "remove", "add", "hide", "add"):
        assert notify(here.connection, there.notice(key, verb)) == 200
        here.read()
        here.send()
    assert (here[key].text, here[key].queue, here[key].decisions.count()) == (ABUSIVE, "pending", 1)
    assert (there.writes, here.site.stories.get(thread=here[key].thread).title) == ([([key], "hidden")], TITLE)


def test_one_apps_address_serves_each_of_its_accounts_and_no_other(there, connected):
    here = connected()
    other = Connection.objects.create(
        site=add_site(name="Sister")[0],
        platform=there.name,
        account="77",
        encrypted_secrets=here.connection.encrypted_secrets,
    )
    assert notify(other, there.notice("5")) == 200
    for odd in (there.notice("me/feed?x="), {"entry": [None, {"id": there.account, "changes": [7, {}]}]}, {}):
        assert notify(here.connection, odd) == 200
    assert list(Notice.objects.values_list("connection", "external_id")) == [(here.connection.pk, "5")]


def test_a_lost_permission_is_not_taken_for_deletion(there, connected):
    here = connected()
    key = there.post(HARMLESS)
    here.sync()
    there.may_read = False
    notify(here.connection, there.notice(key))
    here.read()
    assert (fresh(here.connection).problem, here[key].queue) == ("no_permission", "approved")


def test_history_waits_while_the_allowance_is_short_and_new_comments_do_not(there, connected):
    there.post(HARMLESS, days_ago=3)
    here, there.used_percent = connected(), 90
    key = there.post(ABUSIVE)
    notify(here.connection, there.notice(key))
    assert not here.sync().history_done
    assert (here.site.comments.get().external_id, there.shows(key)) == (key, False)


@pytest.mark.parametrize(("code", "problem"), [(2, "server_error"), (368, "throttled")])
def test_a_passing_fault_skips_no_past_comment(there, connected, code, problem):
    key = there.post(HARMLESS, days_ago=3)
    here, there.listing_fails = connected(), code
    connection = here.sync()
    assert ((connection.longest_failing_read or connection).problem, connection.history_done) == (problem, False)
    there.listing_fails = None
    assert here.sync().history_done and here[key].queue == "history"


def test_the_accounts_own_comment_cannot_be_hidden_and_that_is_no_approval(there, connected, moderator):
    here, there.writer = connected(), there.account
    key = there.post(HARMLESS)
    here.sync()
    rule_on(here[key], "offensive", moderator)
    here.sync()
    here.sync()
    assert (here[key].verdict, there.writes) == ("offensive", []) and "own comments" in why_not_shown(here[key])
