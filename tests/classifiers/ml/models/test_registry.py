import subprocess
import sys

import pytest

from classifiers.ml import registry
from classifiers.ml.errors import ModelError


def test_strings_from_a_form_get_their_types_and_blanks_their_defaults():
    given = {"epochs": " 2 ", "learning_rate": "3e-5", "romanise": "on", "batch_size": "", "checkpoint": "/m"}
    assert registry.clean_settings("bert", given) == {
        "checkpoint": "/m",
        "romanise": True,
        "max_words": 30,
        "epochs": 2,
        "batch_size": 32,
        "learning_rate": 3e-5,
    }


@pytest.mark.parametrize("members", ["ngram, cnn", ["ngram", "cnn"], "ngram,cnn,ngram,"])
def test_members_are_a_list_or_separated_by_commas(members):
    assert registry.clean_settings("vote", {"members": members})["members"] == ["ngram", "cnn"]


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("gpt", {}, "no model called 'gpt'"),
        ("cnn", {"depth": "3"}, "no setting called 'depth'"),
        ("cnn", {"epochs": "many"}, "epochs must be a whole number"),
        ("cnn", {"epochs": "1.5"}, "epochs must be a whole number"),
        ("cnn", {"epochs": "0"}, "epochs must be at least 1"),
        ("cnn", {"learning_rate": "nan"}, "learning_rate must be a number"),
        ("cnn", {"learning_rate": "7"}, "learning_rate must be at most 1"),
        ("bert", {"romanise": "perhaps"}, "romanise must be yes or no"),
        ("char-lr", {"analyzer": "byte"}, "analyzer must be one of char_wb, char, word"),
        ("vote", {"members": "ngram,vote"}, "members must be one of"),
        ("vote", {"members": []}, "at least one name"),
    ],
)
def test_bad_settings_are_named(name, given, message):
    with pytest.raises(ModelError, match=message):
        registry.clean_settings(name, given)


def test_build_refuses_a_setting_that_the_model_lacks():
    with pytest.raises(ModelError, match="no setting called 'epochs'"):
        registry.build("char-lr", language="ta", epochs=3)


def test_a_vote_is_neural_if_a_member_is():
    assert registry.is_neural("vote", {"members": ["ngram", "cnn"]})
    assert registry.is_neural("vote", {})
    assert not registry.is_neural("vote", {"members": ["ngram", "char-lr"]})
    assert not registry.is_neural(registry.DEFAULT_MODEL, {})


WITHOUT_THE_NEURAL_EXTRA = """
import sys
from classifiers.ml import registry
registry.is_neural("vote", registry.clean_settings("vote", {}))
assert not {"sklearn", "numpy", "tensorflow"} & set(sys.modules)

for library in ("tensorflow", "keras", "keras_hub", "gensim", "tokenizers", "huggingface_hub", "safetensors"):
    sys.modules[library] = None  # Makes its import fail.
from classifiers.ml.errors import ModelError
for name in ("char-lr", "word-nb", "char-dnn", "attention-bilstm-cnn", "bert", "max-ensemble", "bilstm"):
    try:
        registry.build(name, language="ta").fit(["semma padam", "poda loosu"] * 3, [0, 1] * 3)
        print(name, "trained")
    except ModelError as error:
        print(name, error)
"""


def test_listing_imports_no_library_and_a_missing_extra_stops_only_neural_models():
    run = subprocess.run([sys.executable, "-c", WITHOUT_THE_NEURAL_EXTRA], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    lines = run.stdout.splitlines()
    assert lines[:2] == ["char-lr trained", "word-nb trained"]
    assert ["pip install '.[neural]'" in line for line in lines[2:]] == [True] * 5
