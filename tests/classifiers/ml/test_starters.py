import csv

import numpy as np
import pytest

from benchmarks.disguising import disguised, disguises
from benchmarks.harmless_sentences import everyday_sentences
from benchmarks.support import load, weighted_f1
from classifiers.ml.build.public_data import ENGLISH_FILES, SPAM_FILE, TEST_FILES, TRAINING_FILES
from classifiers.ml.build.router import NEIGHBOUR_FILES
from classifiers.ml.build.starters import build_starters
from classifiers.ml.build.written_text import written_comments
from classifiers.ml.errors import ModelError
from classifiers.ml.ngram.adapted import Adapted
from classifiers.ml.ngram.estimator import Ngram
from classifiers.ml.ngram.reading import read
from classifiers.ml.ngram.starter import Starter, seen_by_starter
from classifiers.ml.ngram.weights import Weights
from classifiers.ml.scorer import Scorer
from classifiers.ml.shipped import STARTERS, digests
from tests.install import Install


def test_the_starters_are_small():
    assert sum(path.stat().st_size for path in STARTERS.rglob("*")) < 25_000_000


def test_the_starters_know_what_they_trained_on():
    trained_on = written_comments("ml")["offensive"][0]
    assert seen_by_starter([trained_on, f"@someone {trained_on.upper()}!!", ""]).tolist() == [True, True, False]


@pytest.mark.parametrize("language", ["ta", "ml"])
def test_the_evaluation_sentences_are_not_training_text(language):
    sentences = [text for text in everyday_sentences(language) if " " in text]
    assert not seen_by_starter(sentences).any()


@pytest.mark.slow
def test_a_rebuild_needs_only_the_public_files_skips_their_test_texts_and_is_repeatable(tmp_path):
    rows = [("nalla kadhai", "not_offensive", "one"), ("mosamana aalu", "offensive", "two")]
    rows = [(f"{text} {number}", *rest) for number in range(8) for text, *rest in rows]
    files = [*TEST_FILES, SPAM_FILE, *ENGLISH_FILES, *(name for names in TRAINING_FILES.values() for name in names)]
    for name in (*files, *(name for name, _ in NEIGHBOUR_FILES.values())):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        with (tmp_path / name).open("w", newline="") as file:
            given = rows[:1] if name in TEST_FILES else rows[1:] if name == SPAM_FILE else rows
            csv.writer(file).writerows([("text", "label", "video"), *given])

    # The order of a set of strings changes with the hash seed.
    for seed in "12":
        Install(tmp_path, PYTHONHASHSEED=seed).run("build_starters", tmp_path, "--out", tmp_path / seed)

    built, again = ({path.name: path.read_bytes() for path in (tmp_path / seed).iterdir()} for seed in "12")
    assert built.keys() == {path.name for path in STARTERS.glob("*.npz")} - {"meaning.npz"}
    assert [name for name in built if built[name] != again[name]] == []
    seen = np.load(tmp_path / "1/seen.npz")["digests"]
    assert np.isin(digests([rows[0][0], rows[1][0]]), seen).tolist() == [False, True]
    scores = Weights.load(tmp_path / "1/ta.npz").probability(read(["nalla kadhai", "thevidiya"]), np.arange(2))
    assert scores[0] < 0.5 < scores[1]


def test_a_rebuild_names_the_missing_file(tmp_path):
    with pytest.raises(ModelError, match=r"ta_test\.csv"):
        build_starters(tmp_path, tmp_path / "out")


@pytest.mark.parametrize(
    ("name", "floor"),
    [
        ("hasoc2020/ta_test", 0.885),
        ("hasoc2020/ml_test", 0.77),
        ("dravidiancodemix/ta_test", 0.80),
        ("dravidiancodemix/ml_test", 0.93),
        ("uli/en_test", 0.70),
    ],
)
def test_starter_accuracy(shared_data, name, floor):
    test = load(shared_data, name)
    assert weighted_f1(test.labels, Starter(name.split("/")[1][:2]).predict(test.texts)) >= floor


@pytest.mark.parametrize(("task", "floor"), [("ta", 0.915), ("ml", 0.78), ("ml_mixed", 0.95)])
def test_ngram_beats_the_shared_task_winners(shared_data, task, floor):
    training, test = (load(shared_data, f"hasoc2020/{task}_{part}") for part in ("train", "test"))
    assert weighted_f1(test.labels, Ngram(task[:2]).fit(*training).predict(test.texts)) >= floor


@pytest.mark.parametrize(("language", "floor"), [("ta", 0.86), ("ml", 0.70)])
def test_adapted_with_a_hundred_labels(shared_data, language, floor):
    training, test = (load(shared_data, f"hasoc2020/{language}_{part}") for part in ("train", "test"))
    local = training.take(np.random.default_rng(0).permutation(len(training.texts))[:100])
    assert weighted_f1(test.labels, Adapted(language).fit(*local).predict(test.texts)) >= floor


@pytest.mark.parametrize("language", ["ta", "ml"])
def test_disguises_cost_little_and_routing_holds(shared_data, language):
    test = load(shared_data, f"hasoc2020/{language}_test")
    clean = weighted_f1(test.labels, Scorer().assess(test.texts).flagged)
    for name, disguise in disguises(language, harmless=[]).items():
        if "buried" not in name:
            assessment = Scorer().assess(disguised(test.texts, disguise))
            assert weighted_f1(test.labels, assessment.flagged) >= clean - 0.05, name
            assert assessment.languages.count(language) >= 0.95 * len(test.texts), name
