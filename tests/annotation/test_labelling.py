import re
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone
from scipy.special import expit

from annotation.agreement import measure_agreement
from annotation.cards import lease_cards, open_cards
from annotation.examples import NewText
from annotation.labels import answer_card, correct_label, retract
from annotation.mislabelled import rank_mislabelled
from annotation.models import Card, LabellingSettings, Queue
from annotation.picking import HARM_SHARE, pick_useful
from annotation.queueing import queue_texts
from annotation.resolution import Opinion, resolve
from annotation.withdrawing import withdraw_import
from classifiers.labels import Judgement
from classifiers.models import Example
from classifiers.serving import serving
from common.ui.errors import Conflict
from moderation.intake.samples import load_samples
from muram.learning.labelling import queue_useful_comments
from tests.corpus import ABUSIVE, HARMLESS, distinct_abuse, labelled_comments
from tests.doing import add_labels, arrive, import_file, label_next, rule_on, signed_in

YES, NO = "offensive", "not_offensive"


@pytest.fixture
def second(person):
    LabellingSettings(pk=1, second_opinion_share=1).save()
    return person("second", "annotator")


def add_texts(*texts, language="ta"):
    queue_texts([NewText(text, language) for text in texts], source="added")


def next_card(person, queue):
    return signed_in(person).post(f"/label/queues/{queue}/next/").json()["cards"]


def answer(person, queue, action, **fields):
    card = re.search(r'data-id="(\d+)"', next_card(person, queue))[1]
    return signed_in(person).post(f"/label/cards/{card}/", {"action": action, **fields}, HTTP_ACCEPT="application/json")


def dispute(annotator, second, first=YES, other=NO):
    add_texts(HARMLESS)
    answer(annotator, "useful", first)
    answer(second, "second", other)
    return Example.objects.get()


def label():
    return Example.objects.get().label


@pytest.mark.parametrize(
    ("opinions", "result"),
    [
        ([("moderator", 1, YES), ("moderator", 2, NO)], (NO, False)),
        ([("imported", None, YES), ("moderator", 1, NO)], (YES, False)),
        ([("blind", 1, NO), ("imported", None, YES)], (NO, False)),
        ([("moderator", 1, YES), ("blind", 2, "")], (YES, False)),
        ([("blind", 1, YES), ("blind", 2, NO)], ("", True)),
        ([("blind", 1, YES), ("blind", 2, NO), ("vote", 2, YES)], (YES, False)),
        ([("blind", 1, YES), ("blind", 2, YES), ("correction", 3, NO)], (NO, False)),
    ],
)
def test_resolving_a_label(opinions, result):
    judgement, disputed = resolve([Opinion(kind, by, Judgement(label)) for kind, by, label in opinions])
    assert (judgement.label, disputed) == result


def test_two_annotators_never_hold_one_card_and_a_lost_lease_is_a_conflict(annotator, second):
    add_texts(HARMLESS)
    (card,) = lease_cards(queue="useful", person=annotator, count=5)
    assert lease_cards(queue="useful", person=second, count=5) == []
    Card.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    label_next(second, "useful", NO)
    with pytest.raises(Conflict):
        answer_card(card_id=card.pk, label=YES, note="", by=annotator)
    assert label() == NO


def test_unsure_gives_no_label_and_passes_the_card_on(annotator, second):
    add_texts(HARMLESS)
    assert label_next(annotator, "useful", "", note="slang?").note == "slang?"
    assert (label(), open_cards("useful", annotator).count(), open_cards("useful", second).count()) == ("", 0, 1)


def test_undo_takes_back_the_label_and_what_followed_from_it(annotator, second):
    add_texts(HARMLESS)
    retract(annotation=label_next(annotator, "useful", YES), by=annotator)
    assert (label(), open_cards("useful", annotator).count(), open_cards("second", second).count()) == ("", 1, 0)


def test_an_annotator_gets_only_their_languages(annotator):
    add_texts(HARMLESS)
    add_texts("ee padam kollam", language="ml")
    signed_in(annotator).post("/label/", {"languages": ["ml"]})
    annotator.refresh_from_db()
    assert [card.language for card in lease_cards(queue="useful", person=annotator, count=5)] == ["ml"]


@pytest.mark.parametrize("role", ["annotator", "admin"])
def test_a_disagreement_waits_for_a_third_annotator_or_an_admin(annotator, second, person, role):
    add_texts(HARMLESS)
    label_next(annotator, "useful", YES)
    assert not open_cards("second", annotator).exists()
    label_next(second, "second", NO)
    assert label() == ""
    assert not open_cards("disputed", annotator).exists()
    correct_label(example=Example.objects.get(), label=YES, note="", by=annotator)
    assert label() == ""
    label_next(person("third", role), "disputed", NO)
    assert (label(), Card.objects.filter(done=False).count()) == (NO, 0)


def test_agreement_on_offence_and_on_each_category(annotator, second):
    add_texts(*distinct_abuse(12))
    answers = [("threat", "threat"), ("threat", "insult"), (NO, NO), ("insult", NO)]
    for turn, (first, other) in enumerate(answers * 3, 1):
        answer(annotator, "useful", first)
        answer(second, "second", other)
        assert (measure_agreement().offence.alpha is None) == (turn < 10)
    agreement = measure_agreement()
    # 1 - observed / expected disagreement, with 15 of the 24 labels offensive, and 9 of them threats.
    alpha = pytest.approx(1 - (6 / 24) / (2 * 15 * 9 / (24 * 23)))
    assert agreement.offence == (12, 9, alpha)
    assert (dict(agreement.categories)["threat"], dict(agreement.categories)["spam"]) == ((12, 6, alpha), (12, 0, None))
    assert agreement.people == [("annotator", 12, 0.75), ("second", 12, 0.75)]


def test_picks_are_varied_with_no_copies():
    texts = ["a b c d", "a b c d", "a b c e", "x y z", "p q"]
    picks = [texts[at] for at in pick_useful(texts, np.array([0.5, 0.5, 1e-2, 1e-5, 1e-9]), np.zeros((5, 7)), 5)]
    assert picks == ["a b c d", "x y z", "p q", "a b c e"]


def test_picks_lie_around_the_threshold_and_not_only_at_it():
    log_odds = np.linspace(-24, 24, 3000)
    picked = log_odds[pick_useful([f"text{n}" for n in range(3000)], expit(log_odds), np.zeros((3000, 7)), 100)]
    assert len(picked) == 100 and abs(picked.mean()) < 0.5
    assert 1 < np.abs(picked).max() < 12


def test_rare_harm_is_picked_however_sure_the_model_is_but_never_fills_the_queue():
    scores, categories = np.full(1000, 0.5), np.zeros((1000, 7))
    scores[:600] = 1
    # Threats, of which the first are the likeliest, and then insults.
    categories[:300, 0], categories[300:600, 3] = np.linspace(1, 0.6, 300), 1
    picks = pick_useful([f"text{n}" for n in range(1000)], scores, categories, 100)
    assert [at for at in picks if at < 600] == list(range(int(100 * HARM_SHARE)))


def test_the_useful_queue_brings_up_a_threat_among_many_comments(site, annotator):
    threat = "I will find you and break your legs"
    arrive(site, *(f"story {n} of {n * 7} is so stupid" for n in range(200)), threat, language="en")
    queue_useful_comments()
    assert threat in next_card(annotator, "useful")


def test_the_useful_queue_draws_on_the_stream_and_trains_on_what_it_picks(site, annotator):
    load_samples()
    site.audit_share = 0
    texts = [text for text, _ in labelled_comments(300)]
    arrive(site, *texts, *(text.upper() for text in texts))
    add_labels([(texts[0], YES)])
    queue_useful_comments()
    picked = [card.example for card in lease_cards(queue="useful", person=annotator, count=1000)]
    assert len({example.text.lower() for example in picked}) == len(picked) >= 100
    assert {example.text.lower() for example in picked} <= set(texts[1:])
    assert {example.split for example in picked} == {"train"}
    scorer = serving().scorer
    distance = dict(zip(texts, np.abs(scorer.score(texts) - scorer.threshold("ta")), strict=True))
    assert np.mean([distance[example.text.lower()] for example in picked[:50]]) < np.mean(list(distance.values()))


def test_flipped_labels_head_the_probably_mislabelled_queue(annotator):
    rows = labelled_comments(300)
    flipped = [(text, NO if given == YES else YES) for text, given in rows[:10]]
    add_labels(flipped + rows[10:], split="train")
    add_labels([(ABUSIVE, NO)], split="test")
    rank_mislabelled("ta")
    cards = lease_cards(queue=Queue.MISLABELLED, person=annotator, count=10)
    assert {card.example.text for card in cards} == set(dict(flipped))
    answer_card(card_id=cards[0].pk, label=cards[0].example.label, note="", by=annotator)
    rank_mislabelled("ta")
    assert not open_cards(Queue.MISLABELLED, annotator).filter(example=cards[0].example).exists()


@pytest.mark.parametrize(
    ("action", "ticked", "numbers"),
    [
        ("threat", [], [1, 1, 0, 0, 0, 0, 0, 0]),
        ("spam", [], [0, 0, 0, 0, 0, 1, 0, 0]),
        ("several", ["hate", "personal_data"], [1, 0, 1, 0, 0, 0, 1, 0]),
        (YES, ["hate"], [1, -1, -1, -1, -1, 0, 0, 0]),
        (NO, ["threat"], [0] * 8),
        ("unsure", ["threat"], [-1] * 8),
    ],
)
def test_what_each_answer_to_a_card_says(annotator, action, ticked, numbers):
    add_texts(HARMLESS)
    assert answer(annotator, "useful", action, categories=ticked).status_code == 200
    assert Example.objects.get().judgement.numbers() == numbers


def test_a_label_follows_the_latest_decision_that_speaks_to_it(site, moderator):
    comment, found = arrive(site, HARMLESS), []
    for verdict, named in [("spam", []), ("offensive", ["threat"]), ("offensive", []), ("approve", []), ("spam", [])]:
        rule_on(comment, verdict, moderator, categories=named)
        found.append(str(Example.objects.get().judgement))
    assert found == [
        "Spam or scam",
        *["Offensive · Threat · Spam or scam"] * 2,
        "Not offensive",
        "Not offensive · Spam or scam",
    ]


def test_a_tie_on_a_category_is_a_dispute_that_leaves_the_label(annotator, second, admin):
    assert dispute(annotator, second, "threat", "insult").judgement.numbers() == [1, -1, 0, 0, -1, 0, 0, 0]
    assert "Offensive · Insult</strong> · second" in next_card(admin, "disputed")
    answer(admin, "disputed", "threat")
    assert (Example.objects.get().judgement.present, Card.objects.filter(done=False).count()) == (["threat"], 0)


def test_one_vote_against_a_ruling_only_opens_the_dispute_again(annotator, second, admin, person):
    example = dispute(annotator, second)
    for dissenter in (second, person("third", "annotator")):
        answer(admin, "disputed", YES)
        page = signed_in(dissenter).post(example.get_absolute_url(), {"label": NO}, follow=True)
        assert (label(), "others voted otherwise" in page.text) == ("", True)


def test_a_dispute_that_was_settled_meanwhile_refuses_a_card_and_a_stale_page(annotator, second, admin, person):
    example, third = dispute(annotator, second), person("third", "annotator")
    (card,) = lease_cards(queue="disputed", person=third, count=1)
    correct_label(example=example, label=YES, note="", by=admin)
    with pytest.raises(Conflict, match=r"settled or changed after you saw it\. It is now: Offensive"):
        answer_card(card_id=card.pk, label=NO, note="", by=third)
    assert (
        signed_in(third).post(example.get_absolute_url(), {"label": NO, "seen": example.label_stamp}).status_code == 409
    )
    assert label() == YES


def test_a_party_to_a_dispute_finds_it(annotator, second):
    example, client = dispute(annotator, second), signed_in(annotator)
    assert "label=disputed" in client.get("/label/agreement/").text
    assert list(client.get("/data/", {"label": "disputed", "mine": "on"}).context["examples"]) == [example]


def test_doubted_labels_leave_the_queue_when_their_import_is_withdrawn(annotator):
    rows = labelled_comments(200)
    add_labels(rows[10:], split="train")
    add_texts(*dict(rows[:5]))
    flipped = "".join(f"{text},{NO if given == YES else YES},train\n" for text, given in rows[:10])
    job = import_file("labels", f"text,label,split\n{flipped}", language="ta")
    rank_mislabelled("ta")
    doubted = open_cards(Queue.MISLABELLED, annotator).filter(example__annotations__upload=job)
    assert doubted.count() == 10
    withdraw_import(job=job)
    assert doubted.count() == 0


def test_pasted_lines_come_next_in_their_order_and_are_listed(site, annotator):
    arrive(site, *dict(labelled_comments(300)))
    add_texts("munnaadi sertha vari")
    client, lines = signed_in(annotator), ["mudhal vari idhu", "rendaavadhu vari idhu", "moonaavadhu vari idhu"]
    page = client.post("/label/add/", {"texts": "\n".join(lines), "language": "ta"}, follow=True)
    queue_useful_comments()
    assert re.findall(r'class="text said"[^>]*>([^<]*)', next_card(annotator, page.context["queue"])) == lines
    assert client.get("/data/", {"label": "none", "source": "added"}).context["total"] == 4


def test_a_card_shows_the_story_and_the_parent(site, annotator):
    parent = arrive(site, "idhu thaan mudhal karuthu", language="other")
    arrive(site, HARMLESS, thread="7", thread_title="Budget <today>", parent=parent.external_id, author="ravi")
    queue_useful_comments()
    card = next_card(annotator, "useful")
    assert "Budget &lt;today&gt;" in card and parent.text in card and "ravi" not in card


def test_of_two_equally_doubtful_texts_the_one_nearer_to_harm_is_picked_more_often():
    categories = np.full((1000, 7), 1e-6)
    categories[:500, 1] = 0.02
    picks = pick_useful([f"text{n}" for n in range(1000)], np.full(1000, 0.5), categories, 100)
    assert sum(at < 500 for at in picks) > 90


def test_self_harm_is_sought_though_it_offends_nobody():
    scores, categories = np.full(1000, 0.5), np.zeros((1000, 7))
    scores[7], categories[7, 6] = 1e-4, 0.9
    assert 7 in pick_useful([f"text{n}" for n in range(1000)], scores, categories, 10)
