import csv
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from annotation.examples import NewText, ensure_examples, erase_examples
from classifiers.comparison import Predictions, compare
from classifiers.datasets import Dataset, labelled
from classifiers.labels import Judgement
from classifiers.ml.errors import ModelError
from classifiers.ml.ngram.adapted import Adapted
from classifiers.ml.registry import MODELS
from classifiers.ml.text import fold
from classifiers.models import Example, ModelVersion, RetrainingPlan, TrainingRun
from classifiers.plans import start_due_runs
from classifiers.runs import request_run
from classifiers.validation import judge
from classifiers.versions import active_version, promote
from common.jobs.running import MAX_ATTEMPTS, cancel, recover_jobs
from common.ui.errors import Conflict, Refused
from moderation.intake.samples import load_samples
from moderation.privacy.erasure import erase_comments
from moderation.store.transitions import Actor
from muram.learning import training
from tests.corpus import labelled_comments
from tests.doing import add_labels, arrive, fresh, rule_on, signed_in, train

pytestmark = pytest.mark.django_db


def flipped(rows):
    return [(text, "not_offensive" if label == "offensive" else "offensive") for text, label in rows]


def test_too_few_labels_or_one_class_is_refused_at_once():
    add_labels(labelled_comments(10))
    with pytest.raises(Refused, match="has 10 labels"):
        train()
    add_labels([(text, "offensive") for text, _ in labelled_comments(60)], language="ml")
    add_labels([(f"{text} aanu", "offensive") for text, _ in labelled_comments(60)], language="ml")
    with pytest.raises(Refused, match="both classes"):
        train(language="ml")
    assert not TrainingRun.objects.exists()


def test_no_copy_of_a_held_out_text_reaches_training(monkeypatch):
    rows = labelled_comments(600)
    add_labels(rows)
    add_labels([(f"{text.upper().replace('D', 'T')}!!", label) for text, label in rows], split="train")
    # As a new normaliser might, put copies of test texts in the training split.
    Example.objects.filter(split="test", text__endswith="!!").update(split="train")
    seen, fit = [], Adapted.fit
    monkeypatch.setattr(Adapted, "fit", lambda self, texts, *a, **k: seen.extend(texts) or fit(self, texts, *a, **k))
    assert not train().report["cross_validated"]
    held_out = set(map(fold, Example.objects.exclude(split="train").values_list("text", flat=True)))
    assert len(seen) > 700 and len(held_out) > 150
    assert not held_out & set(map(fold, seen))


def test_training_reads_only_unlabelled_comments_that_can_never_judge_it(monkeypatch, site, admin):
    site.audit_share = 0
    load_samples()
    rows = labelled_comments(400)
    texts = [text for text, _ in rows]
    comments = arrive(site, *texts, *(f"{text.upper()}!!" for text in texts))
    add_labels(rows[:60])
    ensure_examples([NewText(text, "ta", "test") for text in texts[60:100]], "import")
    erase_examples(examples=Example.objects.filter(text__in=texts[:10]))
    erase_comments(
        comments=site.comments.filter(pk__in=[one.pk for one in comments[100:130] + comments[500:530]]),
        actor=Actor(admin),
    )
    read, fit = set(), Adapted.fit
    monkeypatch.setattr(Adapted, "fit", lambda *a, **k: read.add(tuple(k["unlabelled"])) or fit(*a, **k))

    report = train().report

    (unlabelled,) = read
    later = ensure_examples([NewText(text, "ta") for text in texts[130:]], "audit")
    assert sorted(map(fold, unlabelled)) == sorted(one.folded for one in later if one.split == "train")
    assert report["unlabelled_rows"] == len(unlabelled) > 150
    assert train("ngram").report["unlabelled_rows"] == 0


def test_few_labels_are_cross_validated_and_none_is_spent_on_validation(admin):
    add_labels(labelled_comments(120))
    report = train(automatic=True).report
    outside_test = Example.objects.exclude(split="test").count()
    assert report["cross_validated"]
    assert report["training_rows"] == report["validation"]["candidate"]["rows"] == outside_test
    assert (report["verdict"]["outcome"], active_version("ta").number) == ("undecided", 0)


def test_the_active_model_is_never_judged_on_rows_that_it_learned(admin):
    chance = np.random.default_rng(0)
    words = ["".join(chance.choice(list("aeioukmnprst"), 9)) for _ in range(600)]
    noise = [(" ".join(words[n::120]), ["offensive", "not_offensive"][n % 2]) for n in range(120)]
    add_labels(noise)
    promote(version=train("char-rf").version, by=admin)
    assert train("char-nb").report["validation"]["active"]["accuracy"] < 0.75

    learned = Example.objects.filter(split="validation").count()
    add_labels(labelled_comments(600))
    compared = train().report["validation"]
    assert compared["active"]["rows"] == Example.objects.filter(split="validation").count() - learned


def test_texts_that_the_starter_trained_on_count_in_no_figure(shared_data):
    with (shared_data / "dravidiancodemix" / "ta_train.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["original_label"] != "not-Tamil"][:300]
    add_labels([(row["text"], row["label"]) for row in rows])
    unseen = Dataset.of(labelled("ta")).unseen_by_starter().sum()
    assert unseen < 15
    add_labels(labelled_comments(60))
    report = train().report
    assert report["validation"]["candidate"]["rows"] + report["test_rows"] == 60 + unseen


def test_an_automatic_run_promotes_a_better_model_and_refuses_a_bad_one():
    rows = labelled_comments(700)
    add_labels(rows)
    good = train(automatic=True)
    assert (good.report["verdict"]["outcome"], active_version("ta")) == ("passed", good.version)
    assert good.report["validation"]["mended"]["count"] > good.report["validation"]["broke"]["count"]
    in_training = set(Example.objects.filter(split="train").values_list("text", flat=True))
    add_labels(flipped([row for row in rows if row[0] in in_training]))
    bad = train(automatic=True)
    assert (bad.report["verdict"]["outcome"], active_version("ta")) == ("failed", good.version)


@pytest.mark.parametrize(
    ("caught", "false_alarms", "outcome", "words"),
    [
        (0, 0, "failed", "flags nothing"),
        (10, 0, "failed", "less abuse"),
        (19, 5, "passed", "no worse"),
        (20, 99, "failed", "lower"),
    ],
)
def test_the_gate(caught, false_alarms, outcome, words):
    verdict = judge(twenty_threats(), flagging(caught, false_alarms), flagging(20, 60), held_out=True)
    assert verdict["outcome"] == outcome and words in verdict["reason"]


def twenty_threats():
    said = np.array([Judgement.naming("", ["threat"]).numbers()] * 20 + [Judgement("not_offensive").numbers()] * 480)
    ids = np.arange(500)
    return Dataset(ids, ids.astype(str), ids, ids, ids, said[:, 0], said[:, 1:])


def flagging(caught, false_alarms, threats=0, false_threats=0):
    predictions = Predictions.blank(500)
    predictions.scores[:caught] = predictions.scores[20 : 20 + false_alarms] = 1
    predictions.categories[:threats, 0] = predictions.categories[20 : 20 + false_threats, 0] = 1
    return predictions


@pytest.mark.parametrize(("threats", "outcome"), [(17, "passed"), (14, "failed")])
def test_a_candidate_that_catches_clearly_fewer_threats_fails_however_good_its_f1(threats, outcome):
    assert judge(twenty_threats(), flagging(20, 0, threats), flagging(20, 60, 18), held_out=True)["outcome"] == outcome


def test_each_category_has_its_precision_recall_sample_size_and_changes():
    compared = compare(twenty_threats(), flagging(20, 5, 15, 5), flagging(20, 5, 8))["categories"]
    threat = compared["threat"]
    assert (threat["rows"], threat["holding"], compared["spam"]["rows"]) == (500, 20, 0)
    assert threat["candidate"] == {"flagged": 20, "caught": 15, "precision": 0.75, "recall": 0.75}
    assert threat["active"] == {"flagged": 8, "caught": 8, "precision": None, "recall": 0.4}
    assert (threat["mended"]["examples"], threat["broke"]["examples"]) == (list(range(8, 15)), list(range(20, 25)))


def test_one_test_row_gives_no_figure_anywhere(admin):
    rows = labelled_comments(61)
    add_labels(rows[:60], split="train")
    add_labels(rows[60:], split="test")
    run, client = train(), signed_in(admin)
    assert (run.version.test_figures, run.report["test"]) == (None, None)
    assert "1.000" not in client.get("/models/ta/").text
    assert "The test split has too few labels" in client.get(run.get_absolute_url()).text


@pytest.mark.parametrize("learns_categories", [True, False])
def test_a_spam_decision_teaches_spam_and_nothing_of_offence(monkeypatch, site, moderator, learns_categories):
    add_labels(labelled_comments(60), split="train")
    spam = arrive(site, "panam sambathikka inge click pannunga", language="ta")
    rule_on(spam, "spam", moderator)
    Example.objects.update(split="train")
    taught = []

    def fit(self, texts, labels, categories=None, **options):
        if spam.text in texts:
            taught.append((labels[texts.index(spam.text)], categories[texts.index(spam.text)].tolist()))
        raise ModelError("Enough.")

    monkeypatch.setattr(Adapted, "fit", fit)
    monkeypatch.setattr(Adapted, "learns_categories", learns_categories)
    assert train().message == "Enough."
    assert taught == [(-1, [-1, -1, -1, -1, 1, -1, -1])] * learns_categories


def test_a_model_that_needs_no_labels_is_ready_without_any(admin):
    run = train("starter")
    assert (run.status, run.report["training_rows"], run.report["verdict"]["outcome"]) == ("done", 0, "undecided")
    again = signed_in(admin).get(train("starter").get_absolute_url()).text
    assert f"/models/versions/{run.version.pk}/promote/" in again


def test_a_run_is_skipped_when_nothing_has_changed():
    rows = labelled_comments(60)
    add_labels(rows)
    assert [train().status, train().status, train(seed=1).status] == ["done", "skipped", "done"]
    add_labels(flipped(rows[:1]))
    assert train().status == "done"


def test_only_one_run_a_language_goes_at_a_time():
    add_labels(labelled_comments(60))
    request_run(language="ta")
    with pytest.raises(Conflict):
        request_run(language="ta")


def test_a_run_that_is_cancelled_midway_stores_nothing():
    add_labels(labelled_comments(60))
    run = request_run(language="ta")
    training.train(run.pk, lambda fraction, _: fraction > 0.1 and cancel(run))
    assert fresh(run).status == "cancelled"
    assert not ModelVersion.objects.filter(number__gt=0).exists()


def test_a_model_that_cannot_be_had_fails_the_run_with_advice(tmp_path):
    add_labels(labelled_comments(60))
    run = train("bert", settings={"checkpoint": str(tmp_path)})
    assert run.status == "failed"
    assert "unexpected" not in run.message and len(run.message) > 30
    assert active_version("ta").number == 0


def test_a_run_whose_worker_keeps_dying_fails_in_the_end():
    add_labels(labelled_comments(60))
    run, statuses = request_run(language="ta"), []
    for attempt in range(1, MAX_ATTEMPTS + 1):
        TrainingRun.objects.update(status="running", attempts=attempt, lease_until=timezone.now())
        recover_jobs(TrainingRun)
        statuses.append(fresh(run).status)
    assert statuses == ["queued", "queued", "failed"]


def test_a_plan_starts_a_run_after_enough_new_labels_or_days():
    rows = labelled_comments(100)
    add_labels(rows[:60])
    train()
    RetrainingPlan.objects.create(language="ta", after_labels=20, every_days=7)

    def started():
        start_due_runs()
        return TrainingRun.objects.filter(status="queued", automatic=True).update(status="cancelled")

    add_labels(rows[60:79])
    assert not started()
    add_labels(rows[79:80])
    assert (started(), started()) == (1, 0)
    TrainingRun.objects.update(created_at=timezone.now() - timedelta(days=8))
    Example.objects.update(label_changed_at=timezone.now() - timedelta(days=9))
    assert (started(), started()) == (1, 0)


def test_the_models_page_states_the_second_readers_cost_and_asks_for_it_with_no_labels(admin):
    client = signed_in(admin)
    assert MODELS["meaning"].summary in client.get("/models/").text
    run = client.post("/models/ml/train/", {"model": "meaning"}, follow=True).context["run"]
    assert (run.model_name, run.status) == ("meaning", "queued")
