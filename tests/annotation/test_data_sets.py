import io
import json
from collections import Counter
from zipfile import ZipFile

import pytest

from annotation.agreement import measure_agreement
from annotation.cards import lease_cards
from annotation.examples import NewText, ensure_examples
from annotation.exporting import vote_rows
from annotation.labels import answer_card, correct_label
from annotation.models import Annotation, Card, LabellingSettings
from annotation.queueing import queue_texts
from annotation.withdrawing import withdraw_import
from classifiers.labels import Category
from classifiers.measuring import remeasure
from classifiers.ml.categories import CATEGORIES, OFFENSIVE
from classifiers.models import Example
from classifiers.versions import promote
from common.imports.files.categories import OFFENCES, SPELLINGS
from tests.corpus import ABUSIVE, HARMLESS, UNCOVERED, distinct_abuse, labelled_comments
from tests.doing import add_labels, arrive, fresh, import_file, rule_on, signed_in, train

AWKWARD = ["=1+1 படம்", "'quoted", "NA", "007", " leading space", 'two\nlines, "quoted"', "😂 ഇത് കൊള്ളാം", "-2"]


def stored():
    return sorted(Example.objects.exclude(label="").values_list("text", "label", "language", "split"))


def counts(job):
    return job.added, job.present, job.refused


def test_splits_are_about_70_15_15(db):
    add_labels(labelled_comments(2000))
    shares = {split: count / 2000 for split, count in Counter(Example.objects.values_list("split", flat=True)).items()}
    assert shares == pytest.approx({"train": 0.7, "validation": 0.15, "test": 0.15}, abs=0.03)


def test_copies_and_respellings_inherit_a_split(db):
    ensure_examples([NewText("padam semma", "ta", "test")], "import")
    copies = ["PADAM semmaaaa!!", "படம் செம்ம", "patam sema"]
    assert {one.split for one in ensure_examples([NewText(text, "ta", "train") for text in copies], "useful")} == {
        "test"
    }


def test_the_same_file_twice_adds_nothing_and_a_contradiction_is_refused(db):
    content = f"text,label\n{HARMLESS},NOT\n{HARMLESS},not\n{ABUSIVE},OFF\n{ABUSIVE},NOT\n{UNCOVERED},NOT\n"
    job = import_file("labels", content)
    assert counts(job) == (2, 1, 2)
    assert list(job.refused_rows.order_by("line").values_list("line", flat=True)) == [5, 6]
    assert (counts(import_file("labels", content)), Annotation.objects.count()) == ((0, 3, 2), 4)


def test_a_files_language_replaces_the_guess_under_which_a_text_was_queued(db):
    import_file("texts", f"text\n{HARMLESS}\n")
    import_file("labels", f"text,label\n{HARMLESS},NOT\n", language="ml")
    assert {row.language for row in (Example.objects.get(), *Card.objects.all())} == {"ml"}


def test_withdrawing_an_import_leaves_what_others_said(annotator):
    texts = [text for text, _ in labelled_comments(3)]
    wrong = import_file("labels", "text,label\n" + "".join(f"{text},OFF\n" for text in texts))
    import_file("labels", f"text,label\n{texts[0]},OFF\n")
    correct_label(example=Example.objects.get(text=texts[1]), label="not_offensive", note="", by=annotator)
    withdraw_import(job=wrong)
    assert list(Example.objects.order_by("pk").values_list("text", "label")) == [
        (texts[0], "offensive"),
        (texts[1], "not_offensive"),
        ("", ""),
    ]


@pytest.mark.parametrize("extension", ["csv", "xlsx", "jsonl"])
def test_an_export_imports_into_an_empty_install_as_it_was(annotator, extension):
    add_labels(labelled_comments(30))
    add_labels([(text, "offensive") for text in AWKWARD], language="ml", split="validation")
    before = stored()
    content = b"".join(signed_in(annotator).get(f"/data/export.{extension}").streaming_content)
    Example.objects.all().delete()
    assert counts(import_file("labels", content)) == (38, 0, 0)
    assert stored() == before


def test_browsing_counts_filters_and_finds_either_script(annotator):
    add_labels([("நல்ல படம்", "not_offensive"), (ABUSIVE, "offensive")], split="train")
    add_labels([("ee paattu kollam", "not_offensive")], language="ml", split="test")
    client = signed_in(annotator)
    assert client.get("/data/").context["facets"]["Language"] == [("Tamil", 2), ("Malayalam", 1)]
    assert [one.text for one in client.get("/data/", {"q": "padam"}).context["examples"]] == ["நல்ல படம்"]
    assert client.get("/data/", {"label": "not_offensive", "split": "test"}).context["total"] == 1


def test_pasted_and_uploaded_text_joins_the_useful_queue_once(annotator):
    client = signed_in(annotator)
    assert "comment 2 is unclear" in client.post("/label/add/", {"texts": f"{HARMLESS}\n{UNCOVERED}"}).text
    client.post("/label/add/", {"texts": f"{HARMLESS}\r\n\r\n{HARMLESS}"})
    assert counts(import_file("texts", f"text\n{HARMLESS}\n{ABUSIVE}\n")) == (1, 1, 0)
    assert Card.objects.filter(queue="useful", done=False).count() == 2


def marks():
    """For each text, a letter for offence and for each category: y, n, or - for unsaid."""
    return {
        one.text: "".join("ny-"[n] for n in one.judgement.numbers()) for one in Example.objects.exclude(digest=None)
    }


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            'text,categories\na1,"threat, hate"\na2,spam\na3,none\n',
            {"a1": "yyy--n--", "a2": "-----y--", "a3": "nnnnnn--"},
        ),
        (
            "text,label,categories\na1,OFF,Self-harm|insult\na2,OFF,\na3,NOT,\n",
            {"a1": "y---y--y", "a2": "y------n", "a3": "nnnnn--n"},
        ),
        ("text,Threat,spam\na1,1.00E+00,\na2,no,TRUE\n", {"a1": "yy------", "a2": "-n---y--"}),
        ("text,label\na1,spam\na2,not_spam\n", {"a1": "-----y--", "a2": "-----n--"}),
        (
            "a1 x\tOffensive_Targeted_Insult_Group\na2 x\tOffensive_Untargetede\na3 x\tnot-Tamil\n",
            {"a1 x": "y---y---", "a2 x": "y-------", "a3 x": "nnnnn---"},
        ),
        (
            "text,category\na1,Misogyny\na2,Counter-speech\na3,None-of-the-above\na4,Transphobic\n",
            {"a1": "y-y-----", "a2": "nnnnn---", "a3": "nnnnn---", "a4": "y-y-----"},
        ),
        ("text,label,categories\na1,OFF,Politics\na2,NOT,Cinema\n", {"a1": "y-------", "a2": "nnnnn---"}),
    ],
)
def test_a_file_gives_categories_in_one_column_or_in_a_column_each(db, content, expected):
    job = import_file("labels", content, language="ta")
    assert (job.message, job.refused, marks()) == ("", 0, expected)


def test_a_category_column_that_cannot_be_read_is_named(db):
    job = import_file("labels", "text,label,threat\na1,OFF,0.93\na2,NOT,0.02\n", language="ta")
    assert "'threat' is not read as a category" in job.message and marks()["a1"] == "y-------"


def test_the_reader_knows_the_same_categories_as_the_models():
    assert (tuple(SPELLINGS), tuple(OFFENCES), tuple(Category.values)) == (CATEGORIES, OFFENSIVE, CATEGORIES)


def test_a_row_whose_categories_cannot_be_is_refused(db):
    job = import_file(
        "labels", "text,label,threat\na1,NOT,1\na2,OFF,perhaps\na3,,\na4,OFF,1\na5,NOT,0\n", language="ta"
    )
    reasons = job.refused_rows.order_by("line").values_list("reason", flat=True)
    for reason, words in zip(reasons, ["cannot be labelled not offensive", "neither 1 nor 0", "no label"], strict=True):
        assert words in reason


def test_the_api_takes_and_lists_categories(api):
    sent = [
        {"text": "a1", "categories": ["threat"]},
        {"text": "a2", "categories": {"spam": True}},
        {"text": "a3", "label": "offensive"},
    ]
    assert api.post("labels/", {"labels": [one | {"language": "ta"} for one in sent]}).json()["added"] == 3
    assert marks() == {"a1": "yynnn---", "a2": "-----y--", "a3": "y-------"}
    listed = api.get("labels/").json()["labels"]
    assert [(one["label"], one["categories"]) for one in listed[1:]] == [(None, {"spam": True}), ("offensive", {})]
    for wrong in ({}, {"categories": ["rude"]}, {"label": "not_offensive", "categories": ["hate"]}):
        assert api.post("labels/", {"labels": [{"text": "a4", "language": "ta", **wrong}]}).status_code == 400


@pytest.mark.parametrize("withdrawn", [False, True])
def test_a_corrected_language_or_split_applies(db, withdrawn):
    first = import_file("labels", f"text,label,language,split\n{HARMLESS},NOT,ta,train\n{ABUSIVE},OFF,ta,train\n")
    if withdrawn:
        withdraw_import(job=first)
    job = import_file("labels", f"text,label,language,split\n{HARMLESS},NOT,ml,train\n{ABUSIVE},OFF,ta,test\n")
    assert (job.added, job.edited) == ((2, 0) if withdrawn else (0, 2))
    assert stored() == [(HARMLESS, "not_offensive", "ml", "train"), (ABUSIVE, "offensive", "ta", "test")]


@pytest.mark.parametrize("withdrawn", [False, True])
def test_a_version_is_never_measured_on_rows_that_it_learned_and_that_became_test_rows(admin, withdrawn):
    def import_as(split, rows):
        content = "text,label,split\n" + "".join(f"{text},{label},{split}\n" for text, label in rows)
        return import_file("labels", content, language="ta")

    rows = labelled_comments(90)
    first, version = import_as("train", rows[:60]), train("ngram").version
    promote(version=version, by=admin)
    if withdrawn:
        withdraw_import(job=first)
    import_as("test", rows)
    remeasure()
    assert fresh(version).test_figures["rows"] == 30


@pytest.fixture
def votes(site, annotator, admin, person):
    """Agreements, disputes, a ruling, a moderator's spam and an import."""
    LabellingSettings(pk=1, second_opinion_share=1).save()
    other = person("+other", "annotator")
    queue_texts([NewText(text, "ta") for text in distinct_abuse(15)], source="added")
    for pair in [("threat", "threat"), ("threat", "insult"), ("hate", "spam"), ("", ""), ("", "insult")] * 3:
        for who, queue, name in zip((annotator, other), ("useful", "second"), pair, strict=True):
            (card,) = lease_cards(queue=queue, person=who, count=1)
            answer_card(
                card_id=card.pk, label="" if name else "not_offensive", categories=name.split(), note="", by=who
            )
    correct_label(example=Card.objects.filter(queue="disputed").last().example, label="offensive", note="", by=admin)
    rule_on(arrive(site, "call me on 98400 12345 @ravi_k", language="en"), "spam", admin)
    rule_on(arrive(site, "she lives behind the post office", language="en"), "personal_data", admin)
    add_labels([(HARMLESS, "offensive"), (AWKWARD[0], "offensive")])
    add_labels([(HARMLESS, "not_offensive")])


def downloaded(person, address):
    return b"".join(signed_in(person).get(address).streaming_content)


@pytest.mark.parametrize("extension", ["csv", "xlsx", "jsonl"])
def test_categories_and_votes_come_back_the_same_through_an_empty_install(votes, admin, extension):
    def everything():
        cast = [row[:4] + row[5:] for row in vote_rows(Example.objects.all(), pseudonyms=False)]
        return stored(), marks(), cast, measure_agreement(), Card.objects.filter(queue="disputed", done=False).count()

    before = everything()
    assert before[3].offence.alpha and before[4] == 8
    labels, cast = (downloaded(admin, f"/data/{name}.{extension}") for name in ("export", "votes"))
    Example.objects.all().delete()
    assert import_file("labels", cast).refused == 0
    assert everything() == before
    Example.objects.all().delete()
    assert import_file("labels", labels).refused == 0
    assert (stored(), marks()) == (before[0], {text: said for text, said in before[1].items() if set(said) != {"-"}})


def test_a_file_of_votes_ranks_as_an_import(annotator):
    add_labels([(HARMLESS, "offensive")])
    correct_label(example=Example.objects.get(), label="not_offensive", note="", by=annotator)
    import_file("labels", f"text,label,annotator,vote_kind\n{HARMLESS},OFF,annotator,correction\n")
    assert Example.objects.get().label == "not_offensive"


def test_pseudonyms_are_stable_and_hide_every_name(votes, admin):
    def names(query):
        return [json.loads(line)["annotator"] for line in downloaded(admin, f"/data/votes.jsonl?{query}").splitlines()]

    pairs = set(zip(names(""), names("pseudonyms=on"), strict=True))
    assert len(pairs) == len(dict(pairs)) == len(set(dict(pairs).values())) == 4
    assert all(name != pseudonym for name, pseudonym in pairs if name)
    assert set(names("pseudonyms=on&language=en")) == {dict(pairs)["admin"]}


def test_a_bundle_has_splits_votes_and_a_data_sheet_and_masks_personal_data(votes, admin):
    def files(query=""):
        with ZipFile(io.BytesIO(downloaded(admin, f"/data/data-set.zip?{query}"))) as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    masked, unmasked = files(), files("unmasked=on")
    assert list(masked) == ["train.csv", "validation.csv", "test.csv", "votes.csv", "DATASHEET.md"]
    for secret in ("98400", "ravi_k", "post office"):
        assert secret not in repr(masked) and secret in repr(unmasked)
    assert "admin" not in repr(unmasked)
    rows = [masked[f"{split}.csv"].count("\n") - 1 for split in ("train", "validation", "test")]
    sheet = masked["DATASHEET.md"]
    assert f"| all | {rows[0]} | {rows[1]} | {rows[2]} | 18 |" in sheet and "left out: 1 in all" in sheet
    assert "| threat | 3 | 0 | 0 | 3 |" in sheet
    assert f"| offensive | 15 | 12 | {measure_agreement().offence.alpha:.3f} |" in sheet
