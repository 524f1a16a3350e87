import csv
from pathlib import Path

import numpy as np
import pytest

from benchmarks import harm
from classifiers.ml.categories import CATEGORIES, OFFENSIVE
from classifiers.ml.errors import ModelError
from classifiers.ml.ngram.adapted import Adapted
from classifiers.ml.scale import from_scale, to_scale
from classifiers.ml.scorer import Scorer
from classifiers.ml.storage import load_model, save_model
from tests.corpus import labelled_comments

with Path(__file__).with_name("failing.csv").open(encoding="utf-8", newline="") as file:
    ONCE_WRONG = [(row["text"], row["want"]) for row in csv.DictReader(file)]
THREAT = "I will find you and break your legs"
PADDING = "the bus was on time today and the driver was kind to everyone. " * 30


def flags(text, scorer=None):
    row = (scorer or Scorer()).categories([text]).iloc[0]
    return set(row.index[row >= 0.5])


@pytest.mark.parametrize(("text", "wanted"), ONCE_WRONG)
def test_each_kind_is_held_or_approved(text, wanted):
    assert flags(text) == set() if wanted == "approved" else wanted in flags(text)
    assert Scorer().assess([text]).languages != ["other"]


def test_there_is_a_column_for_each_category_and_the_score_is_of_the_offensive_ones():
    texts = [text for text, _ in ONCE_WRONG]
    table, scores = Scorer().categories(texts), Scorer().score(texts)
    assert tuple(table.columns) == CATEGORIES
    worst = table[list(OFFENSIVE)].max(axis=1)
    assert (scores >= worst).all()
    assert ((scores >= 0.5) == (worst >= 0.5)).all()
    assert Scorer().categories([]).shape == (0, len(CATEGORIES))


def test_a_threat_is_found_and_marked_in_a_long_harmless_comment():
    text = f"{PADDING}{THREAT}. {PADDING}"
    assert "threat" in flags(text)
    spans = Scorer().explain_categories(text, None, ["threat"])["threat"]
    assert "break" in [text[span.start : span.end] for span in spans]
    assert Scorer().explain(text)


def test_personal_data_is_marked_where_it_stands():
    text = "avan number <b>98765</b> 43210 dhaan"
    (span,) = Scorer().explain_categories(text, None, ["personal_data"])["personal_data"]
    assert text[span.start : span.end] == "98765</b> 43210"


def test_the_scale_puts_any_threshold_at_a_half():
    assert to_scale([0.2, 1 / 3], 0.2) == pytest.approx([0.5, 0.8])
    assert from_scale(to_scale(0.03, 0.48), 0.48) == pytest.approx(0.03)


def test_close_calls_go_to_the_languages_that_a_site_expects():
    assert [Scorer().assess(["padam super"], expected=[each]).languages[0] for each in ("ta", "ml")] == ["ta", "ml"]
    assert Scorer().assess(["ഈ പടം കൊള്ളാം"], expected=["ta"]).languages == ["ml"]


@pytest.mark.parametrize(
    "text",
    ["ninge bere kelsa ilva hogo sumne", "tum log kabhi nahi sudhroge bewakoof", "neeku vere pani leda ra vedhava"],
)
def test_neighbouring_languages_in_roman_letters_are_not_taken_for_covered_ones(text):
    assert Scorer().assess([text]).languages == ["other"]


@pytest.mark.parametrize("category", ["threat", "spam"])
def test_labels_teach_a_category_and_leave_the_others(category, tmp_path):
    things = [
        "road",
        "school",
        "temple",
        "market",
        "bridge",
        "station",
        "river",
        "garden",
        "library",
        "hospital",
        "stadium",
        "office",
    ]
    taught = [f"{opening} zorblat at the {thing}" for thing in things for opening in ("time for", "some")]
    harmless = [f"{opening} tea at the {thing}" for thing in things for opening in ("time for", "some", "no")]
    texts = [*taught, *harmless, "you idiot", "stupid fool"]
    labels = [1 if category in OFFENSIVE else -1] * len(taught) + [0] * len(harmless) + [1, 1]
    said = np.full((len(texts), len(CATEGORIES)), -1)
    said[:-2, CATEGORIES.index(category)] = [1] * len(taught) + [0] * len(harmless)
    save_model(Adapted("en").fit(texts, labels, categories=said), tmp_path / "model.zip")
    scorer = Scorer({"en": load_model(tmp_path / "model.zip")})

    assert flags("there is zorblat near the park") == set()
    assert category in flags("there is zorblat near the park", scorer)
    assert flags("there is tea near the park", scorer) == set()
    assert "threat" in flags(THREAT, scorer)


def test_categories_of_the_wrong_shape_are_refused():
    with pytest.raises(ModelError, match="a column for each category"):
        Adapted("en").fit(["you idiot", "thanks"], [1, 0], categories=[[1], [0]])


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("hatecheck_ta: threats held", 0.65),
        ("hatecheck_ta: hate held", 0.55),
        ("hatecheck_ta: harmless approved", 0.70),
        ("hatecheck_ta: statements of identity approved", 0.95),
        ("hatecheck_en: threats held", 0.65),
        ("hatecheck_en: hate held", 0.55),
        ("hatecheck_en: harmless approved", 0.70),
        ("hatecheck_en: statements of identity approved", 0.95),
        ("harm/women2025_ml: weighted F1", 0.66),
        ("abusive romanised Kannada held", 0.88),
        *((name, 0.9) for name in harm.MARKUP),
    ],
)
def test_floors_on_public_comments(figures, name, floor):
    assert figures[name] >= floor


@pytest.fixture(scope="module")
def figures(shared_data):
    tables = (harm.real_comments, harm.markup, harm.other_languages)
    return {name: value for table in tables for name, _, value, _ in table(shared_data)}


def test_courtesy_is_seldom_taken_for_a_veiled_threat():
    praise = [text for text, label in labelled_comments(900) if label == "not_offensive"]
    assert (Scorer().assess(praise).categories >= 0.5).any(axis=1).mean() < 0.03
