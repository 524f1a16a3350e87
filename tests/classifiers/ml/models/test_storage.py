import io
import json
import zipfile
from fractions import Fraction

import numpy as np
import pytest
import skops.io

from classifiers.ml.errors import ModelError
from classifiers.ml.storage import FORMAT, load_model, save_model
from classifiers.ml.text import NORMALISER_VERSION


@pytest.fixture
def model(quick_model, rows):
    return quick_model("char-lr", seed=7, max_features=200).fit(*rows)


@pytest.fixture
def saved(model, tmp_path):
    model.threshold_ = 0.4
    save_model(model, tmp_path / "model.zip", fingerprint="abc")
    return tmp_path / "model.zip"


def manifest_of(path):
    with zipfile.ZipFile(path) as archive:
        return json.loads(archive.read("manifest.json"))


def with_part(path, name, content):
    """A copy of the file with one part replaced, or with None left out."""
    copy = io.BytesIO()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
        for part, data in ({part: source.read(part) for part in source.namelist()} | {name: content}).items():
            if data is not None:
                target.writestr(part, data)
    return copy


def test_the_manifest_says_how_the_model_was_made(saved):
    manifest = manifest_of(saved)
    assert manifest.pop("libraries")["numpy"] == np.__version__
    assert manifest == {
        "format": FORMAT,
        "name": "char-lr",
        "language": "ta",
        "seed": 7,
        "settings": {"analyzer": "char_wb", "longest_ngram": 6, "max_features": 200},
        "threshold": 0.4,
        "normaliser": NORMALISER_VERSION,
        "fingerprint": "abc",
    }


def test_loads_from_an_open_file(model, saved, rows):
    with saved.open("rb") as file:
        loaded = load_model(file)
    assert (loaded.get_params(), loaded.threshold_) == (model.get_params(), 0.4)
    np.testing.assert_array_equal(loaded.predict_proba(rows.texts), model.predict_proba(rows.texts))


def test_a_failed_save_leaves_the_old_file_and_nothing_else(model, saved, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        save_model(model, saved, fingerprint="other")
    assert list(saved.parent.iterdir()) == [saved]
    assert saved.read_bytes() == before


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data[:900] + bytes(200) + data[1100:],
    ],
    ids=["empty", "truncated", "overwritten"],
)
def test_a_damaged_file_is_refused(saved, damage):
    with pytest.raises(ModelError, match="damaged"):
        load_model(io.BytesIO(damage(saved.read_bytes())))


@pytest.mark.parametrize("part", ["manifest.json", "state/idf.npy", "state/classifier.skops"])
@pytest.mark.parametrize("content", [None, b"[]", b"rubbish"])
def test_a_missing_or_garbled_part_is_refused(saved, part, content):
    with pytest.raises(ModelError, match="train again"):
        load_model(with_part(saved, part, content))


def test_a_missing_file_is_named_as_missing(tmp_path):
    with pytest.raises(ModelError, match="missing"):
        load_model(tmp_path / "gone.zip")


@pytest.mark.parametrize("field", ["format", "normaliser"])
def test_a_file_from_a_newer_muram_is_refused(saved, field):
    manifest = manifest_of(saved)
    manifest[field] += 1
    with pytest.raises(ModelError, match="newer Muram"):
        load_model(with_part(saved, "manifest.json", json.dumps(manifest)))


def test_a_type_outside_the_trusted_list_is_refused(saved):
    with pytest.raises(ModelError, match="Untrusted"):
        load_model(with_part(saved, "state/classifier.skops", skops.io.dumps(Fraction(1, 2))))


def test_a_pickled_array_is_refused(saved):
    pickled = io.BytesIO()
    np.save(pickled, np.array([{}], dtype=object))
    with pytest.raises(ModelError, match="pickle"):
        load_model(with_part(saved, "state/idf.npy", pickled.getvalue()))
