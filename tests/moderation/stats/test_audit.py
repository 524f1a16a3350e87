import random

import pytest

from annotation.cards import lease_cards
from annotation.labels import answer_card, correct_label
from classifiers.models import Example
from classifiers.versions import promote
from moderation.models import AuditDraw, Comment
from moderation.stats.audit import Audited, audited, estimate_missed_abuse
from moderation.stats.consequences import consequences
from muram.learning.labelling import queue_audit_draws
from tests.corpus import HARMLESS, distinct_abuse, labelled_comments
from tests.doing import (
    arrive,
    assert_counts_match_comments,
    deliver_events,
    fresh,
    label_next,
    rule_on,
    signed_in,
    train,
)


@pytest.fixture
def audited_site(site):
    site.audit_share = 1.0
    site.save()
    return site


def test_the_set_share_is_drawn_flagged_or_not(site):
    random.seed(1)
    site.audit_share = 0.25
    arrive(site, *distinct_abuse(400), *(text for text, _ in labelled_comments(400)))
    assert 75 < AuditDraw.objects.filter(passed=True).count() < 125
    assert 75 < AuditDraw.objects.filter(passed=False).count() < 125


def test_a_moderators_label_is_no_audit_label(audited_site, moderator):
    rule_on(arrive(audited_site, HARMLESS), "approve", moderator)
    queue_audit_draws()
    assert audited("ta") == []


def test_abuse_found_in_the_audit_sends_its_copies_back_to_moderators(audited_site, annotator):
    comments = arrive(audited_site, HARMLESS, HARMLESS.upper())
    queue_audit_draws()
    label_next(annotator, "audit", "offensive")
    deliver_events()
    assert {(fresh(one).status, one.reason) for one in comments} == {("pending", "recalled")}
    assert_counts_match_comments()


def test_a_copy_that_lacks_the_offensive_emoji_is_not_sent_back(site, moderator, annotator):
    plain, rude, longer = arrive(site, HARMLESS, f"{HARMLESS} 🍌", f"{HARMLESS} 🍌 2")
    Comment.objects.update(status="approved", queue="approved")
    rule_on(rude, "approve", moderator)
    correct_label(example=Example.objects.get(), label="offensive", note="", by=annotator)
    deliver_events()
    assert [fresh(one).queue for one in (plain, rude, longer)] == ["approved", "reported", "pending"]


def test_a_persons_approval_stands_while_the_comment_is_reopened(site, moderator, annotator):
    comment = arrive(site, HARMLESS)
    rule_on(comment, "approve", moderator)
    correct_label(example=Example.objects.get(), label="offensive", note="", by=annotator)
    deliver_events()
    assert (fresh(comment).status, comment.queue, comment.reason) == ("approved", "reported", "recalled")


def test_the_interval_is_wilsons_and_sites_are_weighted_by_their_share():
    sample = [Audited("", offensive=n < 20, passed=n >= 15, weight=50) for n in range(100)]
    assert estimate_missed_abuse(sample).abuse_missed == pytest.approx((0.25, 0.1119, 0.4687), abs=1e-4)
    heavy = [one._replace(weight=150) if one.passed else one for one in sample]
    assert estimate_missed_abuse(heavy).abuse_missed.value == pytest.approx(0.5)
    assert estimate_missed_abuse(sample[:40]).abuse_missed is None


def test_the_threshold_chart_and_dashboard_rest_on_audit_labels(audited_site, annotator, admin):
    truth = dict(labelled_comments(45)) | dict.fromkeys(distinct_abuse(15), "offensive")
    arrive(audited_site, *truth)
    queue_audit_draws()
    client, page = signed_in(admin), f"/sites/{audited_site.pk}/thresholds/ta/"
    assert "Too few labels to tell" in client.get(page).text
    for card in lease_cards(queue="audit", person=annotator, count=100):
        answer_card(card_id=card.pk, label=truth[card.example.text], note="", by=annotator)

    curves = consequences(audited_site, "ta")["curves"]
    held = {one.text: one.score >= 0.6 or "threat" in one.flag_names for one in Comment.objects.all()}
    caught = [held[text] for text, label in truth.items() if label == "offensive"]
    assert 1 - curves["missed"][60].value == pytest.approx(sum(caught) / len(caught), abs=1e-3)
    assert (curves["held"][0], curves["daily"]) == (1, 60)
    assert "What each threshold would do" in client.get(page).text
    passed = Comment.objects.filter(status="approved").values_list("text", flat=True)
    missed = sum(truth[text] == "offensive" for text in passed)
    assert client.get("/dashboard/").context["audits"]["Tamil"].abuse_missed.value == pytest.approx(missed / 30)

    assert "Too thin" not in client.get(page).text
    heavy = AuditDraw.objects.filter(example__label="offensive").first()
    AuditDraw.objects.filter(pk=heavy.pk).update(share=0.02)
    assert "Too thin to rely on" in client.get(page).text
    _, low, high = consequences(audited_site, "ta")["curves"]["missed"][60]
    assert high - low > 0.5

    promote(version=train().version, by=admin)
    found = consequences(audited_site, "ta")
    assert "curves" not in found and found["learned"] == Example.objects.exclude(split="test").count()
