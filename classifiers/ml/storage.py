"""A fitted model as one zip file: `manifest.json`, and under `state/` what the model wrote. No pickle."""

from __future__ import annotations

import contextlib
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from classifiers.ml import registry
from classifiers.ml.errors import ModelError
from classifiers.ml.ngram.weights import WEIGHTS_FILE, Weights
from classifiers.ml.text import NORMALISER_VERSION

if TYPE_CHECKING:
    from classifiers.ml.base import TextClassifier
    from classifiers.ml.scorer import Scorable

Source = Path | str | IO[bytes]

FORMAT = 3
MANIFEST = "manifest.json"
STATE = "state"
LIBRARIES = ("muram", "numpy", "scipy", "scikit-learn", "skops", "keras", "keras-hub", "tensorflow", "gensim")
# Network weights hardly compress, and trying costs half a minute for a transformer.
UNCOMPRESSED = {".keras", ".npz"}
# What zipfile, json, numpy, skops and Keras raise on bytes that they did not write.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, LookupError, ValueError, TypeError, RuntimeError)


def save_model(model: TextClassifier, path: Path, *, fingerprint: str = "") -> None:
    """A reader sees the old file or the whole new one, even after a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".saving-") as scratch:
        state, unfinished = Path(scratch, STATE), Path(scratch, "model.zip")
        state.mkdir()
        model.write_state(state)
        with unfinished.open("wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
                archive.writestr(MANIFEST, json.dumps(_manifest(model, fingerprint), indent=2))
                for part in sorted(state.rglob("*")):
                    method = zipfile.ZIP_STORED if part.suffix in UNCOMPRESSED else None
                    archive.write(part, part.relative_to(scratch), method)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)


def load_model(source: Source) -> TextClassifier:
    with _unpacked(source) as (manifest, state):
        return _built(manifest, state)


def load_for_scoring(source: Source) -> Scorable:
    """Of an n-gram model only its weights, which spares a server the memory of scikit-learn."""
    with _unpacked(source) as (manifest, state):
        if registry.find_entry(manifest["name"]).estimator.startswith("ngram."):
            return Weights.load(state / WEIGHTS_FILE)._replace(threshold=float(manifest["threshold"]))
        return _built(manifest, state)


def _built(manifest: dict[str, Any], state: Path) -> TextClassifier:
    model = registry.build(
        manifest["name"], language=manifest["language"], seed=manifest["seed"], **manifest["settings"]
    )
    model.read_state(state)
    model.threshold_ = float(manifest["threshold"])
    return model


@contextlib.contextmanager
def _unpacked(source: Source) -> Iterator[tuple[dict[str, Any], Path]]:
    try:
        with zipfile.ZipFile(source) as archive, tempfile.TemporaryDirectory() as scratch:
            manifest = json.loads(archive.read(MANIFEST))
            _check_versions(manifest)
            archive.extractall(scratch)
            yield manifest, Path(scratch, STATE)
    except FileNotFoundError as error:
        raise ModelError("The model file, or a part of it, is missing. Restore it or train again.") from error
    except DAMAGE as error:
        raise ModelError(
            f"The model file is damaged or cannot be read ({error}). Restore it or train again."
        ) from error


def _manifest(model: TextClassifier, fingerprint: str) -> dict[str, Any]:
    settings = model.get_params(deep=False)
    return {
        "format": FORMAT,
        "name": registry.name_of(model),
        "language": settings.pop("language", None),
        "seed": settings.pop("seed", 0),
        "settings": settings,
        "threshold": float(model.threshold_),
        "libraries": _library_versions(),
        "normaliser": NORMALISER_VERSION,
        "fingerprint": fingerprint,
    }


def _library_versions() -> dict[str, str]:
    versions = {}
    for library in LIBRARIES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[library] = metadata.version(library)
    return versions


def _check_versions(manifest: dict[str, Any]) -> None:
    if manifest["format"] > FORMAT or manifest["normaliser"] > NORMALISER_VERSION:
        raise ModelError("This model was saved by a newer Muram. Upgrade Muram or train again.")
