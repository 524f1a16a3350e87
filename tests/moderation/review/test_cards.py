"""What a card holds, who is given it, and who is kept from it."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from moderation.complaints.holds import place_hold
from moderation.models import Comment, Site
from moderation.review.counts import waiting_counts
from moderation.review.queues import Selection
from moderation.review.views.cards import COMPLAINTS_SHOWN
from moderation.store.transitions import changing
from tests.corpus import ABUSIVE, ABUSIVE_MALAYALAM, HARMLESS, distinct_abuse
from tests.doing import arrive, fresh, rule_on, signed_in
from tests.install import cards_in


def flag(comment, flags, urgent=False):
    with changing([fresh(comment)], ["flags", "urgent"]):
        comment.flags, comment.urgent = flags, urgent
    return comment


def given(client, queue="pending", **fields):
    return [int(pk) for pk, _ in cards_in(client.post(f"/queue/{queue}/next/", fields).json()["cards"])]


@pytest.fixture
def client(moderator):
    return signed_in(moderator)


@pytest.fixture
def colleague(person):
    return signed_in(person("colleague", "moderator"))


def test_urgent_holds_likely_harm_and_complaints_near_their_deadline(api, site, client):
    assert client.get("/").url == "/queue/pending/"
    threat, insult = arrive(site, *distinct_abuse(2))
    flag(threat, "threat", urgent=True), flag(insult, "insult")
    near, far = arrive(site, HARMLESS, f"{HARMLESS} nanbare")
    for comment in (near, far):
        api.post("reports/", {"comment": comment.external_id})
    Comment.objects.filter(pk=near.pk).update(due_at=timezone.now() + timedelta(hours=1))
    assert (given(client, "urgent"), client.get("/").url) == ([threat.pk, near.pk], "/queue/urgent/")
    assert "<title>(2) " in client.get("/account/").text


def test_a_cards_dates_are_in_the_language_of_the_page(api, site, client):
    comment = arrive(site, HARMLESS)
    api.post("reports/", {"comment": comment.external_id})
    Comment.objects.update(due_at="2099-01-04T12:00Z")
    assert "4 ஜனவரி 2099" in client.post("/queue/reported/next/", headers={"Accept-Language": "ta"}).json()["cards"]


def test_a_self_harm_card_offers_the_sites_helpline(site, client):
    comment = flag(arrive(site, ABUSIVE), "self_harm", urgent=True)
    assert "14416" in client.get(comment.get_absolute_url()).text
    Site.objects.update(helpline="Call our desk on 104")
    assert "Call our desk on 104" in client.get(comment.get_absolute_url()).text


def test_the_context_has_the_conversation_and_the_authors_other_comments(site, client):
    arrive(site, "vera kathai", author="ravi", thread="other")
    arrive(site, "romba pazhaiya karuthu", "mundhaiya karuthu", "kadaisi karuthu", thread="t", thread_title="Bus fares")
    comment = arrive(site, ABUSIVE, author="ravi", thread="t")
    arrive(site, "adutha karuthu", "innoru karuthu", thread="t")
    arrive(site, "idhu oru bathil", thread="t", parent=comment.external_id)
    page = client.get(comment.get_absolute_url()).text
    shown = ("Bus fares", "mundhaiya", "kadaisi", "This comment", "adutha", "oru bathil", "vera kathai")
    places = [page.index(words) for words in shown]
    assert places == sorted(places) and "pazhaiya" not in page and "innoru" not in page


def test_a_question_goes_to_the_others_and_ends_with_the_decision(api, site, moderator, client, colleague):
    comment = arrive(site, ABUSIVE)
    assert given(client) == [comment.pk]
    client.post(f"/comments/{comment.pk}/ask/", {"note": "is this a film line?"})
    assert (given(client), fresh(comment).status, waiting_counts()["asked"]) == ([], "pending", 1)
    assert "is this a film line?" in colleague.post("/queue/asked/next/").json()["cards"]
    assert comment.notes.count() == 1
    rule_on(comment, "approve", moderator)
    api.post("reports/", {"comment": comment.external_id})
    assert (waiting_counts()["asked"], waiting_counts()["reported"]) == (0, 1)


def test_two_tabs_of_one_person_get_different_cards_and_a_reload_the_same(site, client):
    arrive(site, *distinct_abuse(8))
    first, second = given(client, tab=1), given(client, tab=2)
    client.post("/release/", {"holding": first, "tab": 2})
    assert (len({*first, *second}), given(client, tab=3), given(client, tab=1)) == (8, [], first)


def test_a_card_stays_yours_through_a_correction_and_an_undone_skip(site, client, colleague):
    comment = arrive(site, ABUSIVE)
    given(client)
    assert client.post(f"/comments/{comment.pk}/language/", {"language": "ml", "revision": 1}).status_code == 200
    assert given(colleague) == []
    given(client, skipped=comment.pk)
    assert client.post(f"/comments/{comment.pk}/resume/").status_code == 200
    assert given(colleague) == []
    given(client, skipped=comment.pk)
    assert given(colleague) == [comment.pk]
    assert client.post(f"/comments/{comment.pk}/resume/").status_code == 409


@pytest.mark.parametrize(
    ("path", "fields"),
    [("queue/pending/decide/{}/", {"action": "spam"}), ("comments/{}/language/", {"language": "ml"})],
)
@pytest.mark.parametrize(("revision", "status"), [(1, 200), (7, 409)])
def test_a_typed_note_is_saved_whatever_follows(site, client, path, fields, revision, status):
    comment = arrive(site, ABUSIVE)
    sent = {**fields, "revision": revision, "note": "a known troll"}
    assert client.post("/" + path.format(comment.pk), sent).status_code == status
    assert comment.notes.get().text == "a known troll"


def test_a_second_report_refuses_a_decision_that_saw_only_the_first(api, site, client):
    comment = arrive(site, HARMLESS)
    api.post("reports/", {"comment": comment.external_id, "reporter": "anu", "message": "rude"})
    seen = fresh(comment).revision
    api.post("reports/", {"comment": comment.external_id, "reporter": "meena", "message": "names my child"})
    refusal = client.post(f"/queue/reported/decide/{comment.pk}/", {"action": "approve", "revision": seen})
    assert (refusal.status_code, refusal.json()["stays"], fresh(comment).queue) == (409, True, "reported")
    assert "names my child" in refusal.json()["cards"]


@pytest.mark.parametrize("kept_by", ["site", "language", "legal hold"])
def test_limits_and_holds_reach_queues_counts_context_and_floods(site, moderator, admin, kept_by):
    elsewhere = Site.objects.create(name="Other") if kept_by == "site" else site
    kept = flag(arrive(elsewhere, f"{ABUSIVE} 987654", author="ravi", thread="t"), "threat", urgent=True)
    ours = flag(arrive(site, ABUSIVE, author="ravi", thread="t", parent=kept.external_id), "insult")
    flag(arrive(site, ABUSIVE_MALAYALAM), "insult")
    if kept_by == "site":
        moderator.site_ids = [site.pk]
    elif kept_by == "language":
        with changing([kept], ["language"]):
            kept.language = "en"
        moderator.readable_languages = ["ta", "ml"]
    else:
        place_hold(comment=kept, until=timezone.now() + timedelta(days=1), reason="Police", by=admin)
    moderator.save()
    client, counts = signed_in(moderator), waiting_counts(moderator)
    assert (counts["pending"], counts["urgent"], given(client, "urgent")) == (2, 0, [])
    assert ours in Selection("pending", person=moderator).in_order()
    for path in ("/queue/pending/list/", "/queue/all/list/?q=punda", ours.get_absolute_url(), "/queue/pending/next/"):
        assert "987654" not in (client.post if "next" in path else client.get)(path).text
    assert client.post(f"/comments/{kept.pk}/note/", {"note": "x"}).status_code == 404
    client.post(f"/queue/pending/decide/{ours.pk}/", {"action": "reject", "revision": 1, "as_of": 10**9})
    client.post("/queue/pending/bulk/", {"verdict": "spam", "selected": kept.pk, "as_of": 10**9})
    assert (fresh(ours).status, fresh(kept).status) == ("rejected", "pending")


def test_a_search_can_be_worked_one_at_a_time_and_as_a_list(site, client):
    wanted, _other = arrive(site, f"{ABUSIVE} thalaivar", ABUSIVE_MALAYALAM)
    for page in (
        client.post("/queue/pending/next/?q=thalaivar").json()["cards"],
        client.get("/queue/pending/list/?q=thalaivar").text,
    ):
        assert [int(pk) for pk, _ in cards_in(page)] == [wanted.pk]


def test_undoing_a_standing_leaves_one_that_a_colleague_set_since(site, client, colleague):
    comment = arrive(site, ABUSIVE, author="ravi")
    path, undo = f"/comments/{comment.pk}/author/", {"standing": "", "instead_of": "trusted"}
    client.post(path, {"standing": "trusted"})
    client.post(path, undo)
    assert not site.author_rules.exists()
    client.post(path, {"standing": "trusted"})
    colleague.post(path, {"standing": "banned"})
    assert client.post(path, undo).status_code == 409
    assert site.author_rules.get().standing == "banned"


@pytest.mark.parametrize("language", ["en", "ta", "ml"])
def test_whatever_people_wrote_stays_text_on_a_card(api, site, client, language):
    def markup(field):
        return f'"><x-{field}>'

    told = {field: markup(field) for field in ("author", "author_name", "thread", "thread_title")}
    parent = arrive(site, f"{HARMLESS} {markup('parent')}", **told)
    url = f"https://news.example/{markup('url')}"
    comment = arrive(site, f"{ABUSIVE} {markup('text')}", parent=parent.external_id, url=url, **told)
    for _ in range(COMPLAINTS_SHOWN + 1):
        api.post("reports/", {"comment": comment.external_id, "message": markup("message")})
    Site.objects.update(name=markup("site"), helpline=markup("helpline"))
    Comment.objects.filter(pk=comment.pk).update(due_at="2020-01-04T12:00Z", detail=markup("detail"))
    flag(comment, "self_harm")
    client.post(f"{comment.get_absolute_url()}note/", {"note": markup("note")})
    client.post(f"{comment.get_absolute_url()}author/", {"standing": "banned", "days": 7, "reason": markup("reason")})

    card = client.post("/queue/reported/next/", headers={"Accept-Language": language}).json()["cards"]
    assert "<x-" not in card
    shown = set(re.findall(r"&lt;x-(\w+)&gt;", re.sub("</?mark>", "", card)))
    others = {"parent", "url", "text", "message", "site", "helpline", "detail", "note", "reason"}
    assert shown == {"author_name", "thread_title", *others}
    assert ("Overdue since 4 Jan" in card, "6 complaints in all." in card) == (language == "en",) * 2
