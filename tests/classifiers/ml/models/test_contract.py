"""What every model in the registry must do."""

import functools
import json
import os
import subprocess
import sys

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

from classifiers.ml import registry
from classifiers.ml.errors import ModelError
from classifiers.ml.storage import save_model

pytestmark = pytest.mark.parametrize("name", registry.MODELS)

AWKWARD = [
    "",
    "  \n",
    "😡",
    "!!!",
    "\x00\u200d",
    "poda முட்டாள் മണ്ടൻ " * 2000,
    "a" * 20_000,
    "unseen words only",
]
LOAD_AND_SCORE = """
import json, pathlib, sys
from classifiers.ml.storage import load_model
texts = json.load(sys.stdin)
for path in pathlib.Path(sys.argv[1]).glob("*.zip"):
    model = load_model(path)
    answer = [model.offensive_probability(texts).tolist(), model.predict(texts).tolist()]
    path.with_suffix(".json").write_text(json.dumps(answer))
"""


@pytest.fixture(scope="module")
def fitted(quick_model, rows):
    """Gives a model, fitted once for the whole module, and the progress that it reported."""

    @functools.cache
    def fit(name):
        steps, model = [], quick_model(name)
        assert model.fit(*rows, progress=steps.append) is model
        return model, steps

    return fit


@pytest.fixture(scope="module")
def reloaded(fitted, rows, tmp_path_factory):
    """A folder of each model's answers after loading in one new process, which is kept off the hub."""
    folder = tmp_path_factory.mktemp("models")
    for name in registry.MODELS:
        try:
            save_model(fitted(name)[0], folder / f"{name}.zip")
        except pytest.skip.Exception:
            continue
    subprocess.run(
        [sys.executable, "-c", LOAD_AND_SCORE, folder],
        input=json.dumps(rows.texts + AWKWARD),
        env={**os.environ, "HF_HUB_OFFLINE": "1", "HF_HOME": str(folder / "empty-cache")},
        text=True,
        check=True,
    )
    return folder


def test_learns_to_rank_insults_first(name, fitted, rows):
    scores = fitted(name)[0].offensive_probability(rows.texts)
    assert roc_auc_score(rows.labels, scores) > (0.7 if name == "starter" else 0.9)


def test_gives_probabilities_for_any_text(name, fitted, rows):
    model, texts = fitted(name)[0], rows.texts + AWKWARD
    probabilities = model.predict_proba(texts)
    assert probabilities.shape == (len(texts), 2)
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    np.testing.assert_array_equal(model.predict(texts), probabilities[:, 1] >= model.threshold_)
    assert model.predict_proba([]).shape == (0, 2)


def test_a_score_does_not_depend_on_the_other_comments(name, fitted, rows):
    model, texts = fitted(name)[0], [rows.texts[0], "", rows.texts[-1], "poda " * 100]
    alone = [model.offensive_probability([text])[0] for text in texts]
    np.testing.assert_allclose(model.offensive_probability(texts), alone, atol=1e-5)


def test_the_same_seed_gives_the_same_model(name, fitted, rows):
    model = fitted(name)[0]
    again = clone(model).fit(*rows)
    np.testing.assert_allclose(
        again.offensive_probability(rows.texts), model.offensive_probability(rows.texts), atol=1e-6
    )


def test_scores_the_same_when_loaded_in_a_new_process(name, fitted, reloaded, rows):
    model, texts = fitted(name)[0], rows.texts + AWKWARD
    scores, predictions = json.loads((reloaded / f"{name}.json").read_text())
    np.testing.assert_allclose(scores, model.offensive_probability(texts), atol=1e-6)
    np.testing.assert_array_equal(predictions, model.predict(texts))


def test_reports_progress_and_its_device(name, fitted):
    model, steps = fitted(name)
    fractions = [step.fraction for step in steps]
    assert fractions == sorted(fractions)
    assert 0 <= fractions[0] <= fractions[-1] <= 1
    assert model.device_.startswith(("CPU", "GPU"))
    if registry.is_neural(name, model.get_params()) and name != "meaning":
        assert {tuple(step.figures) for step in steps} == {(), ("epoch", "loss", "f1")}


def test_a_listener_cancels_by_raising(name, quick_model, rows):
    def cancel(step):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        quick_model(name).fit(*rows, progress=cancel)


def test_labels_of_one_class_are_refused_unless_a_starter_fills_in(name, quick_model, rows):
    model = quick_model(name)
    try:
        model.fit(rows.texts, np.zeros(len(rows.texts), dtype=int))
    except ModelError as error:
        assert "offensive" in str(error)
    else:
        assert name in ("starter", "adapted")


def test_the_registry_offers_the_constructors_defaults(name):
    model = registry.build(name, language="ta")
    assert registry.clean_settings(name, {}).items() <= model.get_params().items()
    assert registry.name_of(model) == name
