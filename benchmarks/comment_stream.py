"""As many comments as a benchmark needs, made from the real ones."""

import csv
import random
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from benchmarks.support import load

SOURCES = ("dravidiancodemix/ta_train", "dravidiancodemix/ml_train", "hasoc2020/ta_train", "hasoc2020/ml_train")
COMMENTS_AN_AUTHOR, COMMENTS_A_THREAD = 20, 200


def real_comments(data_folder: Path) -> list[tuple[str, int]]:
    return [pair for name in SOURCES for pair in zip(*load(data_folder, name), strict=True)]


def stream(data_folder: Path, name: str = "c") -> Iterator[dict[str, str]]:
    """Each is a real comment with two words of others, so that nearly all are distinct."""
    chance = random.Random(name)
    real = real_comments(data_folder)
    words = [word for text, _ in real for word in text.split()]
    for number in range(10**9):
        text, offensive = chance.choice(real)
        yield {
            "id": f"{name}{chance.getrandbits(64):x}",
            "text": " ".join([text, *chance.choices(words, k=2)]),
            "author": f"reader{chance.randrange(number // COMMENTS_AN_AUTHOR + 1)}",
            "thread": f"story{number // COMMENTS_A_THREAD}",
            "label": "offensive" if offensive else "not_offensive",
        }


def write_stream(data_folder: Path, path: Path, count: int, *, labelled: bool = False) -> Path:
    columns = ["text", "label"] if labelled else ["id", "text", "author", "thread"]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(islice(stream(data_folder, path.stem), count))
    return path
