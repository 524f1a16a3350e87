"""The CC BY and CC0 comments that the starters and the router may train on."""

import csv
from pathlib import Path
from typing import NamedTuple

from classifiers.ml.errors import ModelError
from classifiers.ml.text import fold_many

TRAINING_FILES = {
    "ta": ("dravidiancodemix/ta_train.csv", "dravidiancodemix/ta_dev.csv", "uli/ta_train.csv"),
    "ml": ("dravidiancodemix/ml_train.csv", "dravidiancodemix/ml_dev.csv"),
    "en": ("uli/en_train.csv",),
}
TEST_FILES = (
    "dravidiancodemix/ta_test.csv",
    "dravidiancodemix/ml_test.csv",
    "uli/ta_test.csv",
    "uli/en_test.csv",
    "edos/en_test.csv",
    "dravidiancodemix/kn_dev.csv",
)
ENGLISH_FILES = ("edos/en_train.csv", "edos/en_dev.csv", "convabuse/en.csv")
SPAM_FILE = "youtube-spam/en.csv"


class Row(NamedTuple):
    text: str
    offensive: bool
    # The annotators found it to be in another language, and so never judged its tone.
    foreign: bool = False
    # The source's finer class.
    kind: str = ""


def read_rows(path: Path) -> list[Row]:
    kinds = ((row, row.get("original_label", "")) for row in _records(path))
    return [Row(row["text"], row["label"] == "offensive", kind.startswith("not-"), kind) for row, kind in kinds]


def spam_rows(data_folder: Path) -> list[tuple[str, bool, str]]:
    """Each comment, whether it is spam, and its video."""
    return [(row["text"], row["label"] == "spam", row["video"]) for row in _records(data_folder / SPAM_FILE)]


def training_rows(data_folder: Path) -> dict[str, list[Row]]:
    return {language: unseen_rows(data_folder, *names) for language, names in TRAINING_FILES.items()}


def unseen_rows(data_folder: Path, *names: str) -> list[Row]:
    """These files' rows, less respellings of one another and of any text in the test files."""
    barred = {"", *fold_many([row.text for name in TEST_FILES for row in read_rows(data_folder / name)])}
    rows = [row for name in names for row in read_rows(data_folder / name)]
    distinct = dict(zip(fold_many([row.text for row in rows]), rows, strict=True))
    return [row for form, row in distinct.items() if form not in barred]


def _records(path: Path) -> list[dict[str, str]]:
    try:
        with path.open(encoding="utf-8", newline="") as file:
            return [{**row, "text": row["text"], "label": row["label"]} for row in csv.DictReader(file)]
    except (OSError, KeyError, UnicodeDecodeError) as error:
        raise ModelError(f"Cannot read {path} as a UTF-8 CSV with text and label columns ({error}).") from error
