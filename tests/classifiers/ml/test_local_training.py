import numpy as np
import pytest
from scipy.special import logit

from benchmarks.picking_order import most_useful
from benchmarks.support import load
from classifiers.ml.errors import ModelError
from classifiers.ml.ngram.adapted import Adapted
from classifiers.ml.ngram.calibration import grouped_folds, with_padded_copies
from classifiers.ml.ngram.estimator import Ngram
from classifiers.ml.ngram.ngrams import BUCKETS
from classifiers.ml.ngram.reading import read
from classifiers.ml.ngram.starter import Starter
from classifiers.ml.scale import to_scale
from classifiers.ml.scorer import Scorer

FILLERS = ["indha", "padam", "paatu", "kadhai", "romba", "konjam", "nethu", "paathen", "ketten", "ooru", "sir"]


def site_comments(rows, offensive_share, seed=0):
    """A site whose own insult, `vengayam`, no starter knows."""
    generator = np.random.default_rng(seed)
    labels = (np.arange(rows) < rows * offensive_share).astype(int)
    texts = [" ".join([*generator.choice(FILLERS, 5), "vengayam" if label else "nandri"]) for label in labels]
    return texts, labels


@pytest.mark.parametrize("model", [Ngram, Adapted])
@pytest.mark.parametrize(("rows", "share"), [(60, 0.5), (1000, 0.04)])
def test_learns_a_local_insult_in_both_scripts(model, rows, share):
    fitted = model("ta").fit(*site_comments(rows, share))
    texts, labels = site_comments(100, 0.3, seed=1)
    assert fitted.predict(texts).tolist() == labels.tolist()
    native, harmless = fitted.offensive_probability(["இந்த படம் வெங்காயம்", "இந்த படம் நன்றி"])
    assert native > 0.5 > harmless


def test_unlabelled_comments_do_not_unteach_an_insult_that_the_starter_misses():
    stream, _ = site_comments(3000, 0.1, seed=2)
    adapted = Adapted("ta").fit(*site_comments(60, 0.2), unlabelled=stream)
    texts, labels = site_comments(100, 0.3, seed=1)
    assert adapted.predict(texts).tolist() == labels.tolist()


def test_unlabelled_comments_teach_a_word_from_the_company_that_it_keeps():
    texts, labels = site_comments(200, 0.3, seed=2)
    stream = [f"{text} {'zorbakku' if label else 'sirappu'}" for text, label in zip(texts, labels, strict=True)]
    gaps = []
    for unlabelled in ((), stream):
        adapted = Adapted("ta").fit(*site_comments(60, 0.5), unlabelled=unlabelled)
        gaps.append(np.subtract(*logit(adapted.offensive_probability(["padam zorbakku", "padam sirappu"]))))
    assert gaps[1] > gaps[0] + 1


def test_labels_from_near_the_threshold_leave_it_fit_for_a_calm_site(shared_data):
    """On those labels alone it falls to its least, and moderators get a flood of harmless comments."""
    rows = load(shared_data, "hasoc2020/ta_train")
    calm = rows.take(np.flatnonzero((rows.labels == 0) | (np.arange(len(rows.texts)) % 10 == 0)))
    picks = most_useful(Scorer(), "ta", calm.texts, 100)
    rest = calm.take(np.setdiff1d(np.arange(len(calm.texts)), picks))
    adapted = Adapted("ta").fit(*calm.take(picks), unlabelled=rest.texts[::2])
    assert adapted.threshold_ > 0.25
    assert rest.labels[adapted.predict(rest.texts) == 1].mean() > 0.7


@pytest.mark.parametrize("share", [0.05, 0.5])
def test_twenty_labels_do_not_undo_the_starter(share):
    adapted = Adapted("ta").fit(*site_comments(20, share))
    assert adapted.predict(["poda thevidiya paiya", "romba nalla padam"]).tolist() == [1, 0]


@pytest.mark.parametrize("model", [Ngram, Adapted])
@pytest.mark.parametrize("texts", [["nandri", "vengayam"], ["padam", "படம்"], ["", "vengayam"]])
def test_the_smallest_data_still_gives_probabilities(model, texts):
    scores = model("ta").fit(texts, [0, 1]).offensive_probability(["nandri", ""])
    assert ((scores > 0) & (scores < 1)).all()


@pytest.mark.parametrize(
    ("texts", "labels", "message"),
    [
        ([], [], "both"),
        (["a", "b"], [1, 1], "both"),
        (["a", "b"], [0], "one label for each"),
        (["a", "b"], ["offensive", "not_offensive"], "must be 1"),
        (["", "@someone ..."], [0, 1], "no words"),
    ],
)
def test_unusable_data_is_refused_with_advice(texts, labels, message):
    with pytest.raises(ModelError, match=message):
        Ngram("ta").fit(texts, labels)


@pytest.mark.parametrize("strength", [0, -1, float("nan")])
def test_strength_must_be_positive(strength):
    with pytest.raises(ModelError, match="strength"):
        Ngram("ta", strength=strength).fit(*site_comments(20, 0.5))


def test_a_language_with_no_starter_is_refused():
    with pytest.raises(ModelError, match="no starter"):
        Adapted("kn").fit(*site_comments(20, 0.5))


def test_progress_rises_to_the_end():
    reports = []
    Adapted("ta").fit(*site_comments(40, 0.5), progress=reports.append)
    fractions = [report.fraction for report in reports]
    assert len(fractions) > 2
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_a_saved_model_scores_alike_through_the_scorer(tmp_path):
    texts, labels = site_comments(60, 0.5)
    trained, loaded = Adapted("ta").fit(texts, labels), Adapted("ta")
    trained.write_state(tmp_path)
    loaded.read_state(tmp_path)
    assessment = Scorer({"ta": loaded}).assess(texts, ["ta"] * len(texts))
    assert assessment.scores == pytest.approx(
        to_scale(trained.offensive_probability(texts), trained.threshold_), abs=1e-6
    )
    assert assessment.flagged.tolist() == trained.predict(texts).tolist()


def test_a_retrained_english_model_still_flags_an_insult_among_kind_words(tmp_path):
    texts = [f"{verb} the {noun}" for verb in ("loved", "saw", "heard", "shared") for noun in ("video", "song", "talk")]
    trained, loaded = Adapted("en"), Adapted("en")
    trained.fit([*texts, *(f"{text} you filthy liar" for text in texts)], [0] * 12 + [1] * 12).write_state(tmp_path)
    loaded.read_state(tmp_path)
    kind = "thanks for the lovely video, best wishes and happy birthday"
    plain, insulting = loaded.offensive_probability([kind, f"{kind} cunt"])
    assert insulting == pytest.approx(trained.offensive_probability([f"{kind} cunt"])[0])
    assert logit(insulting) > logit(plain) + 2


def test_weights_in_format_1_score_as_they_did(tmp_path):
    values = np.ones((1, 2, BUCKETS), np.int8)
    stored = {"units": [[0.01, 0.0]], "floors": [0.0], "coefficients": [[2.0, 1.0, 0.0]], "bias": -3, "threshold": 0.4}
    np.savez(tmp_path / "weights.npz", values=values, **stored)
    model = Ngram("ta")
    model.read_state(tmp_path)
    # A word of one character has three n-grams in each of its two forms, and a passage has 16 words.
    expected = 2 * 16 * 0.06 / np.sqrt(2) + np.log(2) - 3
    assert logit(model.offensive_probability(["7 " * 40])[0]) == pytest.approx(expected)


def test_weights_of_the_wrong_shape_are_refused(tmp_path):
    Starter("en").write_state(tmp_path)
    (path,) = tmp_path.iterdir()
    arrays = dict(np.load(path))
    np.savez(path, **{**arrays, "values": arrays["values"][:, :, :100]})
    with pytest.raises(ValueError, match="shape"):
        Ngram("en").read_state(tmp_path)


def test_respellings_share_a_fold_and_rare_positives_spread_out():
    texts = ["padam", "படம்", "PAADAM", *FILLERS[2:]]
    labels = np.array([0] * (len(texts) - 5) + [1] * 5)
    folds = grouped_folds(texts, labels, folds=5, seed=0)
    assert len(set(folds[:3])) == 1
    assert len(set(folds[-5:])) == 5


def test_padding_adds_only_harmless_comments():
    padded = with_padded_copies(read(["bad one", "good", "unused"]), np.array([0, 1]), np.array([1, 0, 0]), 0)
    bad, good, padded_bad, padded_good = (
        ids.tolist() for ids in np.split(padded.word_ids, padded.comment_bounds[1:-1])
    )
    assert (bad, good) == ([0, 1], [2])
    assert padded_bad[:2] == bad
    assert set(padded_bad[2:]) == set(padded_good) == {2}
