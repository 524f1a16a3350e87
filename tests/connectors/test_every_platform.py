"""What every connection does alike: against a real WordPress, and stand-ins for the others."""

import pytest

from classifiers.models import Example
from common.accounts.people import change_person
from common.imports.files import MAX_COMMENT_LENGTH
from moderation.intake.incoming import Incoming
from moderation.intake.receiving import prepare, receive_comments
from moderation.models import Comment, Decision
from moderation.privacy.erasure import erase_comments
from moderation.review.undoing import undo
from moderation.review.views.cards import render_cards
from moderation.store.transitions import Actor
from muram.alerts.raising import raise_alerts, subscribe
from muram.connectors.connections import disconnect, set_acting, try_again
from muram.connectors.health import connections_down, troubles, why_not_shown
from muram.connectors.platforms.base import HISTORY
from muram.connectors.problems import PlatformError, Problem
from muram.connectors.reading import note_changes
from tests.connectors.stand_ins.server import TITLE
from tests.corpus import ABUSIVE, HARMLESS
from tests.doing import assert_counts_match_comments, fresh, rule_on, signed_in
from tests.mailing import text_of

WORDPRESS = pytest.param("wordpress", marks=pytest.mark.slow)
STAND_INS = ("youtube", "coral", "facebook", "instagram")


def on(*platforms):
    return pytest.mark.parametrize("there", platforms, indirect=True)


everywhere = on(WORDPRESS, *STAND_INS)
where_muram_can_hold = on(WORDPRESS, "youtube", "facebook", "instagram")
where_the_platform_holds = on(WORDPRESS, "youtube", "coral")


@everywhere
def test_a_comment_brings_its_story_parent_and_author(there, connected):
    here = connected()
    top = there.post(HARMLESS)
    reply = there.post(f"{HARMLESS} படம்", parent=top)
    assert not here.sync().problem
    comment, story = here[reply], here.site.stories.get()
    assert (comment.text, comment.parent, comment.author_name) == (f"{HARMLESS} படம்", top, "Kumar")
    assert comment.author == here[top].author and comment.author not in ("", "Kumar")
    assert (story.thread, story.title) == (comment.thread, TITLE)
    assert story.url.startswith("http") and comment.url.startswith("http")
    assert (comment.queue, here[top].parent) == ("approved", "")


@everywhere
def test_past_comments_are_history_and_are_left_as_they_are(there, connected):
    top = there.post(ABUSIVE, days_ago=9)
    past = [top, *(there.post(f"{ABUSIVE} {n}", parent=top if n % 2 else "", days_ago=3) for n in range(14))]
    here = connected()
    connection = here.sync()
    assert sorted(here.site.comments.filter(queue="history").values_list("external_id", flat=True)) == sorted(past)
    assert (connection.history_done, connection.history_count) == (True, 15)
    assert there.shows(top)


@everywhere
def test_many_new_comments_come_once_each_and_reading_again_changes_nothing(there, connected):
    here = connected()
    assert not here.sync().problem
    keys = [there.post(f"{HARMLESS} {n}") for n in range(8)]
    here.sync()
    here.restart()
    here.sync()
    assert sorted(Decision.objects.values_list("comment__external_id", flat=True)) == sorted(keys)


@everywhere
def test_a_new_connection_only_watches_until_the_admin_says_so(there, connected, admin, moderator):
    here, client = connected(acts=False), signed_in(admin)
    key = there.post(ABUSIVE)
    page = here.sync().get_absolute_url()
    rule_on(here[key], "offensive", moderator)
    here.sync()
    assert there.shows(key) and "only watches" in why_not_shown(here[key])
    assert "would have held 1 comment" in client.get(page).text and ABUSIVE in client.get(page).text
    client.post(f"{page}mode/", {"mode": "act"})
    here.send()
    assert not there.shows(key) and not why_not_shown(here[key])


@everywhere
def test_abuse_is_held_then_approved_and_undo_hides_it_again(there, connected, moderator):
    here = connected()
    # Coral's moderation phase has held it by now.
    key = there.post(ABUSIVE, state=there.HELD if there.name == "coral" else None)
    here.sync()
    assert (here[key].queue, there.shows(key)) == ("pending", False)
    batch = rule_on(here[key], "approve", moderator).batch
    assert "waiting to be sent" in render_cards([here[key]], moderator)
    here.send()
    assert there.shows(key)
    undo(batch=batch, actor=Actor(moderator))
    here.sync()
    assert (here[key].queue, there.shows(key), why_not_shown(here[key])) == ("pending", False, "")
    here.sync()
    assert list(here[key].decisions.order_by("pk").values_list("action", flat=True)) == ["arrived", "decided", "undone"]
    assert_counts_match_comments()


@everywhere
def test_undoing_a_rejection_publishes_the_comment_again(there, connected, moderator):
    here = connected()
    key = there.post(HARMLESS)
    here.sync()
    batch = rule_on(here[key], "spam", moderator).batch
    here.sync()
    assert not there.shows(key)
    undo(batch=batch, actor=Actor(moderator))
    here.sync()
    assert there.shows(key) and here[key].queue == "approved"


@on(*STAND_INS)
def test_only_the_latest_status_is_sent(there, connected, moderator):
    here = connected()
    key = there.post(HARMLESS)
    here.sync()
    for verdict in ("offensive", "approve"):
        rule_on(here[key], verdict, moderator)
    here.sync()
    assert there.writes == []


@where_muram_can_hold
def test_an_edit_is_judged_again_even_back_to_an_earlier_text(there, connected):
    here = connected()
    key = there.post(ABUSIVE)
    here.sync()
    for text, status in ((HARMLESS, "approved"), (ABUSIVE, "pending")):
        there.edit(key, text)
        here.sync()
        assert (here[key].text, here[key].status, there.shows(key)) == (text, status, status == "approved")


@on(WORDPRESS, "coral", "facebook", "instagram")
def test_an_approval_does_not_publish_a_text_that_nobody_saw(there, connected, moderator):
    here = connected()
    key = there.post(ABUSIVE, state=getattr(there, "HELD", None))
    here.sync()
    rule_on(here[key], "approve", moderator)
    there.edit(key, f"{ABUSIVE} naaye")
    here.send()
    assert (here[key].status, there.shows(key)) == ("pending", False)


@everywhere
def test_an_approval_made_there_comes_back_and_stands(there, connected):
    here = connected()
    key = there.post(ABUSIVE)
    here.sync()
    there.approve(key)
    here.sync()
    here.sync()
    assert (here[key].verdict, there.shows(key)) == ("approve", True)
    assert here[key].decisions.latest("pk").platform.lower() == there.name


@on(WORDPRESS, "coral", "facebook", "instagram")
def test_a_removal_made_there_comes_back_gives_no_label_and_no_edit_lifts_it(there, connected):
    here = connected()
    key = there.post(HARMLESS)
    here.sync()
    there.remove(key)
    here.sync()
    assert (here[key].status, here[key].verdict) == ("rejected", "other")
    assert not Example.objects.exclude(label="").exists()
    for text in (f"{HARMLESS} anna", f"{HARMLESS} akka"):
        there.edit(key, text)
        here.sync()
    assert (here[key].queue, there.shows(key)) == ("pending", False)


@on(WORDPRESS, "facebook")
def test_an_automatic_status_that_waited_does_not_overwrite_a_decision_made_there(there, connected):
    here = connected(acts=False)
    key = there.post(ABUSIVE)
    here.sync()
    there.remove(key)
    set_acting(connection=here.connection, acts=True)
    here.send()
    assert here[key].status == "rejected" and here[key].platform_link.written_at is None


@where_the_platform_holds
@pytest.mark.parametrize("publishes", [False, True])
def test_what_the_platform_holds_waits_for_a_person_unless_the_admin_says(there, connected, publishes):
    old = there.post(f"{HARMLESS} anna", days_ago=3, state=there.HELD)
    here = connected(publishes=publishes)
    key = there.post(HARMLESS, state=there.HELD)
    here.sync()
    assert (there.shows(key), here[key].queue) == (publishes, "approved" if publishes else "pending")
    assert (there.shows(old), here[old].queue) == (False, "pending")


@where_the_platform_holds
def test_nor_does_an_edit_get_a_comment_out_of_the_platforms_hold(there, connected):
    here = connected()
    key = there.post(ABUSIVE, state=there.HELD)
    here.sync()
    there.edit(key, HARMLESS)
    here.sync()
    assert (here[key].text, here[key].queue, there.shows(key)) == (HARMLESS, "pending", False)


@everywhere
def test_a_comment_deleted_there_leaves_the_queue_and_is_erased_where_the_terms_say(there, connected):
    here = connected()
    key, other = there.post(ABUSIVE), there.post(HARMLESS)
    here.sync()
    there.delete(key)
    here.sync()
    assert (here[key].queue, here[key].text) == ("deleted", ABUSIVE)
    assert "was deleted" in why_not_shown(here[key])
    here.sync(61)
    assert here[key].erased == (there.name not in ("wordpress", "coral"))
    assert here[other].queue == "approved"
    assert_counts_match_comments()


@everywhere
def test_an_erased_comment_does_not_come_back(there, connected, admin):
    here = connected()
    key = there.post(HARMLESS)
    here.sync()
    erase_comments(comments=here.site.comments.all(), actor=Actor(admin))
    there.edit(key, f"{HARMLESS} anna")
    here.sync()
    assert (here[key].text, here[key].author_name, there.shows(key)) == ("", "", True)


@where_muram_can_hold
def test_a_comment_too_long_to_read_whole_is_held(there, connected):
    here = connected()
    key = there.post(f"{HARMLESS} " * 600 + ABUSIVE)
    here.sync()
    assert (len(here[key].text), here[key].queue, there.shows(key)) == (MAX_COMMENT_LENGTH, "pending", False)


@on(*STAND_INS)
def test_an_empty_or_broken_comment_stops_no_other(there, connected):
    here = connected()
    there.post("")
    key = there.post(f"{HARMLESS} \0\ud83d")
    assert not here.sync().problem
    assert (here.site.comments.count(), here[key].text) == (1, f"{HARMLESS} \ufffd\ufffd")


@on(*STAND_INS)
@pytest.mark.parametrize("undone", [False, True])
def test_a_write_whose_answer_is_lost_is_neither_repeated_nor_taken_for_a_decision(there, connected, moderator, undone):
    here = connected()
    key = there.post(HARMLESS)
    here.sync()
    there.drop_after = 1
    batch = rule_on(here[key], "offensive", moderator).batch
    here.send()
    assert fresh(here.connection).problem == "broken_off"
    if undone:
        undo(batch=batch, actor=Actor(moderator))
    here.send(10)
    assert not here.sync().problem
    assert (there.shows(key), len(there.writes)) == (undone, 1 + undone)
    assert not Decision.objects.exclude(platform="").exists()


@on(*STAND_INS)
def test_a_dead_token_is_named_everywhere_and_nothing_is_lost(there, connected, moderator, admin):
    here = connected()
    key = there.post(HARMLESS)
    here.sync()
    there.token_is_dead = True
    rule_on(here[key], "offensive", moderator)
    here.sync()
    assert "has expired" in troubles()[0].message and not connections_down()
    later = there.post(f"{HARMLESS} anna")
    page = signed_in(admin).get(here.sync().get_absolute_url()).text
    assert "has expired" in why_not_shown(here[key]) and "has expired" in page and connections_down()
    there.token_is_dead = False
    try_again(connection=here.connection)
    here.sync()
    assert (there.shows(key), here[later].queue, troubles()) == (False, "approved", [])


@on(*STAND_INS)
def test_throttling_stops_every_call_for_as_long_as_was_asked(there, connected, moderator):
    here = connected()
    key = there.post(HARMLESS)
    here.sync()
    rule_on(here[key], "offensive", moderator)
    there.forced = there.THROTTLED
    here.send()
    there.forced, calls = None, len(there.calls)
    here.read(0.4)
    here.send(0.4)
    assert len(there.calls) == calls and "slow down" in why_not_shown(here[key])
    here.sync()
    assert not there.shows(key)


@on(*STAND_INS)
@pytest.mark.parametrize(
    "answer", [(200, None), (200, []), (200, {"items": [{}], "data": {}}), (503, None), (301, None)]
)
def test_a_strange_answer_is_a_named_problem_and_deletes_nothing(there, connected, answer):
    here = connected()
    key = there.post(HARMLESS)
    here.sync()
    there.forced = answer
    failing = here.sync().longest_failing_read or here.sync()
    assert failing.problem in ("not_understood", "server_error", "redirected")
    assert failing.problem_text in troubles()[0].message
    assert here[key].queue == "approved"


@on(*STAND_INS)
@pytest.mark.parametrize("error", [PlatformError(Problem.SERVER_ERROR), RuntimeError()])
def test_a_history_page_that_always_fails_holds_up_nothing_else(there, connected, moderator, monkeypatch, error):
    def fail(cursor):
        tries.append(cursor)
        raise error

    past, here, tries = there.post(HARMLESS, days_ago=3), connected(), []
    feeds = here.reader.feeds()
    with monkeypatch.context() as patch:
        patch.setattr(here.reader, "feeds", lambda: feeds | {HISTORY: feeds[HISTORY]._replace(read=fail)})
        for _ in range(10):
            here.read(1)
        assert len(tries) < 10 and "cannot read some comments" in connections_down()[0].message
        key = there.post(f"{HARMLESS} anna")
        here.read(15)
        rule_on(here[key], "offensive", moderator)
        here.send(0.6)
        assert (there.shows(key), fresh(here.connection).failures) == (False, 0)
    here.restart()
    assert (here.sync().history_done, here[past].queue, troubles()) == (True, "history", [])


@on("coral")
def test_a_notice_that_always_fails_leaves_new_comments_to_be_found(there, connected, monkeypatch):
    def look_up(ids):
        if "broken" in ids:
            raise PlatformError(Problem.SERVER_ERROR)
        return real(ids)

    here = connected()
    real, key = here.reader.look_up, there.post(HARMLESS)
    monkeypatch.setattr(here.reader, "look_up", look_up)
    note_changes(connection=here.connection, ids=["broken"])
    assert (here.sync().failures, here[key].queue) == (0, "approved")


@on("coral")
def test_a_connection_that_stays_down_alerts_an_admin_once(there, connected, admin, mailbox):
    change_person(person=admin, email="ed@news.example")
    subscribe(person=admin, topics=["outage"], by_mail=True, backlog_hours=6, chat_url=None)
    here, there.token_is_dead, told = connected(), True, []
    for minute in range(0, 30, 2):
        here.read(2)
        raise_alerts()
        told += [(minute, text_of(mail)) for mail in mailbox.collect()]
    ((minute, text),) = told
    assert minute == 6
    assert all(words in text for words in ("1 connection or worker is down", here.site.name, "/status/"))


@on("coral", "facebook")
def test_a_comment_that_cannot_be_read_is_not_deleted_and_stops_no_other(there, connected):
    here = connected()
    key, deleted = there.post(HARMLESS), there.post(f"{HARMLESS} anna")
    here.sync()
    there.unreadable.add(key)
    there.delete(deleted)
    new = there.post(f"{HARMLESS} akka")
    assert not here.sync().problem
    assert [here[one].queue for one in (key, deleted, new)] == ["approved", "deleted", "approved"]


@on("youtube", "facebook")
def test_an_undo_after_a_lost_answer_arrives_while_reads_still_lag(there, connected, moderator):
    here = connected()
    key = there.post(ABUSIVE)
    here.read(60)
    Comment.objects.update(urgent=True)
    here.send(0)
    there.drop_after = 2
    batch = rule_on(here[key], "approve", moderator).batch
    here.send(0)
    assert there.shows(key)
    undo(batch=batch, actor=Actor(moderator))
    here.send(0.1)
    here.sync()
    assert (here[key].queue, there.shows(key)) == ("pending", False)


@on(WORDPRESS, "youtube", "coral")
@pytest.mark.parametrize("exported_as", ["pending", "rejected"])
def test_an_approval_made_there_since_an_export_stands(there, connected, site, exported_as):
    key = there.post(ABUSIVE, days_ago=3, state=there.HELD)
    receive_comments(site=site, comments=[Incoming(key, ABUSIVE, status=exported_as)], history=True)
    there.approve(key)
    here = connected()
    here.sync()
    assert (here[key].status, there.shows(key)) == ("approved", True)


@on(WORDPRESS, "coral", "facebook")
def test_decisions_made_there_while_disconnected_stand(there, connected, moderator):
    here = connected()
    removed, restored = there.post(HARMLESS), there.post(f"{HARMLESS} anna")
    here.sync()
    rule_on(here[removed], "approve", moderator)
    there.remove(restored)
    disconnect(connection=here.sync())
    there.remove(removed)
    there.approve(restored)
    connected().sync()
    assert [(here[key].status, there.shows(key)) for key in (removed, restored)] == [
        ("rejected", False),
        ("approved", True),
    ]


@on("coral")
def test_an_edit_that_is_being_scored_does_not_outlive_an_erasure(there, connected, admin, monkeypatch):
    def prepare_then_erase(**batch):
        erase_comments(comments=Comment.objects.all(), actor=Actor(admin))
        return prepare(**batch)

    here = connected()
    key = there.post(HARMLESS)
    here.sync()
    there.edit(key, f"{HARMLESS} anna")
    monkeypatch.setattr("muram.connectors.storing.prepare", prepare_then_erase)
    here.sync()
    assert (here[key].erased, here[key].text, here[key].author_name) == (True, "", "")
