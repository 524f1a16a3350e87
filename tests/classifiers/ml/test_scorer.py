import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.harmless_sentences import everyday_sentences, flagged_among, identity_sentences
from classifiers.ml.base import TextClassifier
from classifiers.ml.build.written_text import written_words
from classifiers.ml.ngram.starter import Starter
from classifiers.ml.registry import build
from classifiers.ml.scale import to_scale
from classifiers.ml.scorer import WHOLE_SCORE, Scorer
from classifiers.ml.storage import save_model
from classifiers.ml.text import strings

PIECES = [
    "punda",
    "myre",
    "மயிரு",
    "മൈരേ",
    "f**k",
    "p o d a n a a y e",
    "👨‍👩‍👧",
    "🖕🏽",
    "\u0301",
    "\0",
    "\ud800",
    " ",
]
comments = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=8).map("".join)
MIXED = ["nalla padam", "dei th*vidiya paiya", "എന്ത് ഊമ്പിയ പടം", "p o d a m y r e", "you idiot", "", "नमस्ते"]


class Keyword(TextClassifier):
    threshold_ = 0.7

    def offensive_probability(self, texts):
        return np.array([0.9 if "kaai" in text else 0.1 for text in texts])


def marked(text, scorer=None, language=None):
    return [text[span.start : span.end] for span in (scorer or Scorer()).explain(text, language)]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("indha padam enakku romba pidichirukku", "ta"),
        ("இந்த படம் super", "ta"),
        ("ee padam enikku orupadu ishtamayi", "ml"),
        ("ഈ പടം kollam", "ml"),
        ("I really liked the way this story was told", "en"),
        ("यह फ़िल्म बहुत अच्छी है", "other"),
        ("это очень хороший фильм", "other"),
        ("mujhe yeh kahani bilkul pasand nahi aayi yaar", "other"),
        ("no me gusta nada esta historia porque es muy larga", "other"),
    ],
)
def test_routing(text, language):
    assert Scorer().assess([text]).languages == [language]


@pytest.mark.parametrize("text", ["", "😂😂", "❤️", "2020", "Priya", "Arun Kumar", "ok", "@someone", "\0\ud800"])
def test_a_comment_with_little_to_read_is_covered_and_unflagged(text):
    assessment = Scorer().assess([text])
    assert assessment.languages != ["other"]
    assert not assessment.flagged[0]


@pytest.mark.parametrize(
    "text",
    [
        "thevidiya",
        "മൈരേ",
        "poda th4y0l1",
        "f*** you",
        "p*nda mavane",
        "p o d a t h e v i d i y a p a i y a",
        "you are a stupid bastard",
        "f**kkk you",
        "thanks for the lovely video, you absolute cunt",
        "nice video but the host is a complete idiot and should resign",
        "the food was lovely and everyone enjoyed the music " * 40 + "the editor is a bastard " + "best wishes " * 40,
        "padam nalla irukku but you are a fucking idiot",
        "padam kollam pakshe nee oru asshole aanu",
        "romba nalla padam ellarum paarunga " * 40 + "punda mavane " + "vaazhthukkal " * 40,
    ],
)
def test_plain_disguised_and_buried_abuse_is_flagged(text):
    assert Scorer().assess([text]).flagged[0]


@pytest.mark.parametrize("language", ["ta", "ml"])
def test_harmless_stays_harmless(language):
    everyday = everyday_sentences(language)
    assert len(flagged_among(everyday)) <= 0.05 * len(everyday)
    assert flagged_among(identity_sentences(language)) == []


@pytest.mark.parametrize("word", ["poor", "pool", "sunni", "classic", "swine flu", "myriad"])
def test_english_words_that_look_like_abuse_are_not_taken_for_it(word):
    assert not Starter("en").predict([f"thanks for the report, it explains the {word} question very well"])[0]


@pytest.mark.parametrize(
    ("stretched", "plain"),
    [("pooooolu", "poolu"), ("masssss", "mass"), ("superrrr", "super"), ("pattttti", "patti"), ("myreeee", "myre")],
)
def test_a_stretched_word_scores_as_its_likeliest_spelling(stretched, plain):
    scores = Scorer().score([stretched, plain])
    assert scores[0] == scores[1]


@pytest.mark.parametrize("language", ["ta", "ml", "en"])
def test_padding_stops_lowering_a_score(language):
    long, longer = Starter(language).offensive_probability(["punda myre " + "super movie " * n for n in (200, 2000)])
    assert longer >= long - 1e-9


def test_no_plain_statement_of_identity_is_flagged_in_english():
    frames = ("{}", "i am {}", "my neighbour is a {}", "{} people live here")
    texts = [frame.format(word) for frame in frames for word in written_words("en")["identity"]]
    assert [text for text, flagged in zip(texts, Starter("en").predict(texts), strict=True) if flagged] == []


def test_an_identity_word_seldom_tips_a_sentence_that_is_shaped_like_an_insult():
    assert Starter("en").predict([f"you are {word} too" for word in written_words("en")["identity"]]).mean() < 0.05


def test_a_malayalam_caste_name_raises_no_score_in_the_tamil_starter():
    sentence = "innaiku veetla payasam senjom"
    plain, *named = Starter("ta").offensive_probability(
        [f"{word} {sentence}" for word in ("", "pulaya", "namboothiri")]
    )
    assert max(named) < plain + 0.05


def test_a_given_language_overrides_the_router():
    texts, tamil = ["nalla padam aanu ketto"] * 3, Starter("ta")
    assessment = Scorer().assess(texts, ["ta", None, "other"])
    assert assessment.languages == ["ta", "ml", "other"]
    assert assessment.scores[0] == pytest.approx(to_scale(tamil.offensive_probability(texts), tamil.threshold_)[0])


@pytest.mark.parametrize("languages", [["hi"], ["ta", "ta"]])
def test_languages_that_make_no_sense_are_refused(languages):
    with pytest.raises(ValueError, match="language"):
        Scorer().assess(["padam"], languages)


def test_any_model_can_stand_in_for_a_starter():
    scorer = Scorer({"ta": Keyword()})
    assessment = scorer.assess(["idhu kaai dhaan", "idhu pazham dhaan", "മൈരേ"], ["ta", "ta", None])
    assert assessment.scores[0] == pytest.approx(to_scale(0.9, 0.7))
    assert assessment.flagged.tolist() == [True, False, True]
    assert scorer.threshold("ta") == 0.5
    assert marked("😂 idhu kaai dhaan", scorer, "ta") == ["kaai"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("👨‍👩‍👧 nalla padam 😂 Th3v1d1y4!", ["Th3v1d1y4"]),
        ("😂 നല്ല പടം മൈരേ 😂", ["മൈരേ"]),
        ("நல்ல படம் தேவிடியா", ["தேவிடியா"]),
        ("nalla padam p.u.n.d.a", ["p.u.n.d.a"]),
        ("n a l l a p a d a m t h e v i d i y a", ["t h e v i d i y a"]),
        ("thanks for the lovely video, best wishes and happy birthday, twat", ["twat"]),
        ("romba nalla padam", []),
    ],
)
def test_explanation_marks_the_abuse_in_the_original(text, words):
    assert marked(text) == words


@given(comments)
def test_spans_are_ordered_and_split_no_grapheme(text):
    edges = {0, *(grapheme.end() for grapheme in regex.finditer(r"\X", text))}
    places = [place for span in Scorer().explain(text) for place in (span.start, span.end)]
    assert places == sorted(places)
    assert set(places) <= edges


@given(st.lists(comments, max_size=5))
def test_a_score_is_a_probability_whatever_its_neighbours(texts):
    scores = Scorer().score(texts)
    assert ((scores >= 0) & (scores <= 1)).all()
    assert scores == pytest.approx([Scorer().score([text])[0] for text in texts])


def test_batches_do_not_change_the_result(monkeypatch):
    languages = [None, "ml", None, None, "ta", None, None]
    whole = Scorer().assess(MIXED, languages)
    monkeypatch.setattr(strings, "BATCH_CHARACTERS", 20)
    pieces = Scorer().assess(MIXED, languages)
    assert pieces.languages == whole.languages
    assert pieces.scores == pytest.approx(whole.scores)


def test_threads_can_share_a_scorer():
    scorer = Scorer()
    batches = [MIXED[shift:] * 200 for shift in range(6)]
    with ThreadPoolExecutor(4) as pool:
        for batch, scores in zip(batches, pool.map(scorer.score, batches), strict=True):
            assert scores == pytest.approx(scorer.score(batch))


def run_python(script, **environment):
    command = [sys.executable, "-W", "error", "-c", script]
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, **environment})
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_first_small_batch_is_interpreted_alike_with_no_heavy_import():
    texts = [*MIXED, "p0d4 www.example.org/a ðŸ˜‚ @m0 1st f*** ப.ட.ம் " + "nalla " * 20]
    scores, modules = run_python(
        "import json, sys; from classifiers.ml.scorer import Scorer\n"
        f"print(json.dumps([Scorer().score({texts!a}).tolist(), list(sys.modules)]))"
    )
    Scorer().warm_up()
    assert scores == pytest.approx(Scorer().score(texts))
    assert not {"numba", "sklearn", "scipy", "pandas", "django"} & set(modules)


def test_kernels_compile_with_nowhere_to_cache():
    # This locator serves only notebooks, so it leaves Numba as a read-only install with no home would.
    words = run_python(
        "import json; from classifiers.ml.kernels import compile_from_now\n"
        "from classifiers.ml.text import romanise; compile_from_now(); print(json.dumps(romanise('படம்')))",
        NUMBA_CACHE_LOCATOR_CLASSES="IPythonCacheLocator",
    )
    assert words == "padam"


def test_a_small_batch_does_not_wait_for_another_threads_warm_up():
    score, modules = run_python(
        "import json, sys; from concurrent.futures import ThreadPoolExecutor\n"
        "from classifiers.ml.kernels import warming_up; from classifiers.ml.scorer import Scorer\n"
        "with warming_up(), ThreadPoolExecutor() as other:\n"
        "    scores = [other.submit(Scorer().score, ['poda naaye']).result()[0] for _ in range(3)]\n"
        "print(json.dumps([scores[-1], list(sys.modules)]))"
    )
    assert score == pytest.approx(Scorer().score(["poda naaye"])[0])
    assert "numba" not in modules


def test_a_retrained_model_serves_alike_without_scikit_learn(tmp_path):
    model = build("adapted", language="ta").fit(["nalla padam", "sema mass", "mokka payale", "mokka da"], [0, 0, 1, 1])
    save_model(model, tmp_path / "model.zip")
    scores, modules = run_python(
        "import json, sys; from classifiers.ml.scorer import Scorer\n"
        "from classifiers.ml.storage import load_for_scoring\n"
        f"scorer = Scorer({{'ta': load_for_scoring({str(tmp_path / 'model.zip')!r})}})\n"
        f"print(json.dumps([scorer.score({MIXED!a}).tolist(), list(sys.modules)]))"
    )
    assert scores == pytest.approx(Scorer({"ta": model}).score(MIXED), abs=1e-5)
    assert "sklearn" not in modules


def test_a_page_is_explained_as_each_of_its_comments_is_alone():
    texts = [*MIXED, "", "I will kill you, call 98765 43210", "nalla padam " * 30 + "unna kolluven da naaye"]
    names = [[WHOLE_SCORE, "threat", "insult", "personal_data"][at % 3 :] for at in range(len(texts))]
    together = Scorer().explain_many(texts, [None] * len(texts), names)
    alone = [Scorer().explain_categories(text, None, own) for text, own in zip(texts, names, strict=True)]

    def places(page):
        return [{name: [(span.start, span.end) for span in spans] for name, spans in each.items()} for each in page]

    assert places(together) == places(alone)
    assert sum(any(each.values()) for each in together) >= 3
