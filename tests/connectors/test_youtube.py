from datetime import UTC, datetime, timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest
from django.utils import timezone

from moderation.complaints.holds import place_hold
from moderation.models import Comment, Erasure
from moderation.privacy.erasure import finish_erasures
from moderation.review.undoing import undo
from moderation.store.transitions import Actor
from muram.connectors.connections import disconnect, erase_expired
from muram.connectors.health import why_not_shown
from muram.connectors.models import Connection
from muram.connectors.quota import count_units, units_used
from tests.corpus import ABUSIVE, HARMLESS
from tests.doing import fresh, rule_on, signed_in

PLATFORM = "youtube"


@pytest.fixture(autouse=True)
def just_after_pacific_midnight(clock):
    clock.move_to(datetime(2027, 1, 10, 8, 5, tzinfo=UTC))


@pytest.fixture
def signing_in(there, site, admin):
    client, page = signed_in(admin), f"/sites/{site.pk}/connections/youtube/"

    def signing_in(values=None, **answer):
        client.post(f"{page}connect/", there.values | (values or {}))
        asked = dict(parse_qsl(urlsplit(client.get(f"{page}sign-in/").url).query))
        assert (asked["access_type"], asked["client_id"]) == ("offline", "client")
        return client.get(asked["redirect_uri"], {"state": asked["state"], "code": "code"} | answer, follow=True)

    return signing_in


def test_signing_in_with_google(there, signing_in):
    assert signing_in(state="forged").status_code == 400
    assert "did not grant" in signing_in(code="").text
    assert "id or secret is wrong" in signing_in({"client_secret": "wrong"}).text
    there.granted, granted = "openid", there.granted
    assert "lacks a permission" in signing_in().text
    there.granted, there.channel = granted, None
    assert "has no channel" in signing_in().text
    assert Connection.objects.get().account == ""
    there.channel = "UCdaily"
    assert "The Daily" in signing_in().text
    there.channel = "UCother"
    assert "another account" in signing_in().text
    assert Connection.objects.get().account == "UCdaily"


def test_a_new_reply_to_an_old_thread_is_found_and_judged(there, connected):
    old = there.post(HARMLESS, days_ago=30)
    for number in range(9):
        there.post(f"{HARMLESS} {number}", days_ago=2)
        there.post(f"{HARMLESS} {number}", parent=old, days_ago=2)
    here = connected()
    here.sync()
    key = there.post(ABUSIVE, parent=old)
    here.sync()
    assert (here[key].queue, here[key].thread, there.shows(key)) == ("pending", here[old].thread, False)


def test_held_replies_that_a_thread_does_not_list_are_not_taken_for_deleted(there, connected):
    here = connected()
    top = there.post(HARMLESS)
    keys = [there.post(f"{ABUSIVE} {number}", parent=top) for number in range(8)]
    for _ in range(4):
        here.sync()
    assert {here[key].queue for key in keys} == {"pending"} and here[top].queue == "approved"


def test_a_read_that_lags_behind_a_write_is_no_decision(there, connected):
    here = connected()
    key = there.post(ABUSIVE)
    here.sync()
    there.approve(key)
    here.read(3)
    assert here[key].status == "pending"


@pytest.mark.parametrize("rejects", [False, True])
def test_a_rejection_only_holds_unless_the_admin_chose_otherwise(there, connected, moderator, rejects):
    here = connected(rejects=rejects)
    key = there.post(HARMLESS)
    here.sync()
    batch = rule_on(here[key], "offensive", moderator).batch
    here.sync()
    assert there.comments[key].state == ("rejected" if rejects else "heldForReview")
    undo(batch=batch, actor=Actor(moderator))
    here.sync()
    assert (there.shows(key), "cannot undo" in why_not_shown(here[key])) == (not rejects, rejects)


def test_statuses_go_fifty_a_call_and_units_are_counted(there, connected):
    here = connected()
    spent = there.units
    for number in range(60):
        there.post(f"{ABUSIVE} {number}")
    here.sync()
    assert [len(keys) for keys, _ in there.writes] == [50, 10]
    assert sum(units_used(here.connection)) == there.units - spent


def test_when_quota_is_short_the_urgent_go_at_once_and_the_rest_later(there, connected, moderator):
    here = connected()
    ordinary, urgent, last = (there.post(f"{HARMLESS} {number}") for number in range(3))
    here.sync()
    count_units(connection=here.connection, read=0, written=2500)
    rule_on(here[ordinary], "offensive", moderator)
    here.send()
    assert there.shows(ordinary) and "quota lasts" in why_not_shown(here[ordinary])
    Comment.objects.filter(external_id=urgent).update(urgent=True)
    rule_on(here[urgent], "offensive", moderator)
    here.send(0)
    assert there.writes == [([urgent, ordinary], "heldForReview")]
    rule_on(here[last], "offensive", moderator)
    here.send()
    assert there.shows(last)
    here.send(8 * 60)
    assert not there.shows(last)


def test_a_spent_quota_pauses_until_pacific_midnight(there, connected):
    here = connected()
    there.quota, key = 0, there.post(ABUSIVE)
    connection = here.sync()
    assert connection.problem == "quota_spent"
    assert f"{connection.paused_until:%d %H:%M}" in ("11 08:00", "11 07:59")
    there.quota = 10_000
    here.sync(24 * 60)
    assert not there.shows(key)


def test_a_day_of_polling_a_large_channel_leaves_the_quota_for_decisions(there, connected):
    for number in range(300):
        there.post(f"{HARMLESS} {number}", days_ago=2)
    here = connected(daily_quota=1000)
    for _ in range(22):
        here.read(60)
    assert fresh(here.connection).history_done and there.units < 400


def test_stored_data_is_refreshed_or_erased_within_30_days(there, connected):
    key = there.post(HARMLESS, days_ago=400)
    here = connected()
    for token_is_dead in (False, True):
        there.token_is_dead = token_is_dead
        for _ in range(6):
            here.sync(5 * 24 * 60 - 5)
            erase_expired()
        assert (here[key].erased, here.site.stories.exists()) == (token_is_dead, not token_is_dead)


def test_disconnecting_erases_everything_and_revokes_the_token(there, connected, admin):
    here = connected()
    key = there.post(HARMLESS)
    disconnect(connection=here.sync(), by=admin)
    assert here[key].erased and there.token_is_dead and not here.site.stories.exists()


def test_a_large_channels_erasure_goes_on_after_the_disconnection(there, connected, admin, monkeypatch):
    monkeypatch.setattr("moderation.privacy.erasure.COMMENTS_PER_STEP", 1)
    monkeypatch.setattr("muram.connectors.connections.SECONDS_IN_REQUEST", 0)
    monkeypatch.setattr("common.database.turns.ROWS_PER_STEP", 2)
    here = connected()
    keys = [there.post(f"{HARMLESS} {number}") for number in range(3)]
    disconnect(connection=here.sync(), by=admin)
    assert (sum(here[key].erased for key in keys), here.site.connections.count()) == (1, 0)
    finish_erasures()
    assert all(here[key].erased for key in keys)


def test_a_held_comment_that_is_removed_in_studio_leaves_the_queue(there, connected):
    here = connected()
    key = there.post(ABUSIVE, state=there.HELD)
    for _ in range(3):
        here.sync()
    here.reader.look_up([key])
    there.remove(key)
    here.sync(61)
    assert here[key].queue == "deleted"


def test_a_legal_hold_keeps_a_deleted_comment_and_its_erasure_is_asked_for_once(there, connected, admin):
    here = connected()
    key = there.post(HARMLESS)
    here.sync()
    place_hold(comment=here[key], until=timezone.now() + timedelta(days=40), reason="Order", by=admin)
    there.delete(key)
    for minutes in (61, 61, 61, 30 * 24 * 60, 61):
        here.sync(minutes)
        erase_expired()
    assert (here[key].text, Erasure.objects.count()) == (HARMLESS, 1)
    here.clock.shift(timedelta(days=11))
    finish_erasures()
    assert here[key].erased
