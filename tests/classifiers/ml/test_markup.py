import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.disguising import MARKUP
from classifiers.ml.scorer import Scorer
from classifiers.ml.text import fold, other_strict_forms, romanise, strict
from classifiers.ml.text.markup import as_seen, origins, render

PIECES = ["<b>", "</b>", "<x y>", "<!--", "-->", "<", ">", "&#97;", "&amp;", "&", "**", "_", "`", "[", "](", ")", " "]
PIECES += ["\u202e", "\u202c", "🇮", "🇳", "poda", "a", "கொ", "@", "\n"]
marked_up = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
plain_words = st.lists(st.from_regex(r"([bcdfhkmnprv][aeiou]){2,4}[kmn]", fullmatch=True), min_size=3, max_size=6)


@pytest.mark.parametrize("name", [name for name in MARKUP if name != "inside a tag"])
@given(words=plain_words, seed=st.integers(0, 9))
def test_a_marked_up_copy_folds_as_the_plain_text(name, words, seed):
    text = " ".join(words)
    assert fold(MARKUP[name](text, random.Random(seed))) == fold(text)


@pytest.mark.parametrize(
    "text",
    [
        "nice <thevidiya paiya>",
        '<a title="thevidiya paiya">nice</a>',
        "nice<!-- thevidiya paiya -->film",
        "[nice](thevidiya-paiya)",
        "you<b>idiot<b>go",
        "nice article @thevidiya_paiya",
        "\u202eyou fucking idiot",
        "\u202e" + "போடா தேவிடியா பையா"[::-1],
        "\u202eயாபை யாடிவிதே டாபோ",
        "po__da__ thev~~idi~~ya pa`iy`a",
    ],
)
def test_no_markup_hides_abuse_from_the_model(text):
    assert Scorer().assess([text]).flagged[0]


@pytest.mark.parametrize(
    "text",
    [
        "@rajesh_kumar1987 thanks for the link",
        "@anitha @karthik @meena please read this",
        "the full report is at https://www.thehindu.example/news/cities/chennai/metro-phase-two/article671.ece",
        "https://youtu.be/dQw4w9WgXcQ",
        "🇮🇳🇱🇰 what a match",
        "if a < b and b > c then a is smallest",
        "<p>romba <b>nalla</b> padam</p><br />",
        "Tom &amp; Jerry &lt;3",
    ],
)
def test_ordinary_markup_handles_and_flags_stay_harmless(text):
    found = Scorer().assess([text])
    assert found.languages != ["other"]
    assert found.categories.max() < 0.5


def test_a_tag_keeps_its_words_in_the_strict_form():
    assert strict('nalla <a title="loosu">padam</a>') == "nalla padam title loosu"


def test_word_lists_can_see_the_typed_words_and_those_of_a_handle():
    assert "you b idiot" in other_strict_forms("you<b>idiot")
    assert other_strict_forms("hi @loosu_fan") == ["hi loosu fan"]


@given(marked_up)
def test_every_character_that_is_seen_has_a_place_in_the_original(text):
    places = origins(text)
    assert len(places) == len(render(text))
    assert all(0 <= start < end <= len(text) for start, end in places)


@given(marked_up)
def test_the_quick_look_misses_no_markup(text):
    text = f"{text} end"
    assert as_seen([text])[0].text(0) == render(text)


@pytest.mark.parametrize(
    ("text", "words"),
    [("nalla padam thev<i>idi</i>ya", ["thev<i>idi</i>ya"]), ("&#112;und&#97; padam", ["&#112;und&#97;"])],
)
def test_an_explanation_marks_the_typed_text(text, words):
    assert [text[span.start : span.end] for span in Scorer().explain(text)] == words


def test_romanising_leaves_a_long_run_of_marks_alone():
    marks = "\u0344" * 10 + "\u0316" * 10
    assert romanise(f"க{marks}") == f"ka{marks}"


def test_a_flag_letter_beside_abuse_does_not_hide_it():
    assert Scorer().score(["you idiot🇽🇶🇿"])[0] >= Scorer().score(["you idiot"])[0] - 0.05


def test_only_the_markup_itself_calls_for_a_second_reading():
    assert as_seen(["Tom &amp; Jerry_fan", "you<b>idiot", "plain"])[1] == {0: False, 1: True}
