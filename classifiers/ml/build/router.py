"""Trains the router: naive Bayes on n-grams. Rows marked as in another language teach it `other`."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from indic_transliteration import sanscript

from classifiers.ml.build.lexicon import ABUSIVE_SECTIONS
from classifiers.ml.build.public_data import ENGLISH_FILES, Row, unseen_rows
from classifiers.ml.build.written_text import (
    written_comments,
    written_concepts,
    written_harm,
    written_names,
    written_words,
)
from classifiers.ml.languages import LANGUAGES, OTHER
from classifiers.ml.ngram.matrices import comments_by_words, words_by_buckets
from classifiers.ml.ngram.reading import read
from classifiers.ml.ngram.router import ROUTES, UNCOVERED, Router

# Rows and columns follow ROUTES. Tamil and Malayalam share many words, and every language borrows from English.
MIXES = np.array(
    [
        [0.40, 0.045, 0.55, 0.01],
        [0.09, 0.355, 0.55, 0.01],
        [0.00005, 0.00005, 0.98, 0.02],
        [0.03, 0.03, 0.50, 0.44],
    ]
)
PRIORS = np.array([0.0, 0.25, 0.1, 0.95])
SHARPNESS = 0.5
SMOOTHING = 4e-8
STEP = 0.5
# How much each language counts in `other`. They add up to less than 1, or every unknown word would seem foreign.
POOL = {OTHER: 0.084, "kannada": 0.55, "hindi": 0.096, "telugu": 0.17}
WRITTEN_COPIES = 3
# Replies begin with names, which must not seem foreign.
NAME_SHARE = 0.08
# One abusive word should be enough to take a comment to the model that knows it best.
ABUSE_COPIES = 25
NEIGHBOUR_FILES = {
    "kannada": ("dravidiancodemix/kn_train.csv", sanscript.KANNADA),
    "hindi": ("uli/hi_train.csv", sanscript.DEVANAGARI),
}


def build_router(public: Mapping[str, list[Row]], neighbours: Mapping[str, list[str]]) -> Router:
    texts, routes = zip(*_labelled_texts(public, neighbours), strict=True)
    sources = list(dict.fromkeys([*ROUTES, *neighbours]))
    reading = read(texts)
    uses = comments_by_words(reading).T @ np.eye(len(sources))[[sources.index(route) for route in routes]]
    # Comments in other languages name the same films and stars, and borrow the same English.
    uses[:, UNCOVERED:] *= uses[:, UNCOVERED:] > uses[:, :UNCOVERED].sum(axis=1, keepdims=True)

    # The root keeps a film's name, said ten thousand times, from outweighing the language itself.
    counts = words_by_buckets(reading).T @ (uses / np.sqrt(uses.sum(axis=1, keepdims=True).clip(1)))
    shares = counts / counts.sum(axis=0).clip(1)
    pooled = shares[:, UNCOVERED:] @ [POOL[name] for name in sources[UNCOVERED:]]
    names = words_by_buckets(read(written_names())).sum(axis=0)
    covered = shares[:, :UNCOVERED] + NAME_SHARE * (names / names.sum())[:, None]
    evidence = np.log(np.column_stack([covered, pooled]) + SMOOTHING)
    steps = np.rint((evidence - evidence.max(axis=1, keepdims=True)) / STEP)
    return Router(np.ascontiguousarray(steps, np.int8), STEP * SHARPNESS, MIXES, PRIORS)


def neighbouring_languages(data_folder: Path) -> dict[str, list[str]]:
    """More English, and comments in Roman letters in the languages that are most easily taken for covered ones."""
    texts: dict[str, list[str]] = {name: [] for name in POOL}
    texts["en"] = [row.text for row in unseen_rows(data_folder, *ENGLISH_FILES)]
    for name, lines in written_comments(OTHER).items():
        texts[name if name in POOL else OTHER] += lines * WRITTEN_COPIES
    for name, (file, script) in NEIGHBOUR_FILES.items():
        texts[name] += [_as_typed(row.text, script) for row in unseen_rows(data_folder, file) if not row.foreign]
    return texts


def _as_typed(text: str, script: str) -> str:
    def typed(word: re.Match[str]) -> str:
        letters = sanscript.transliterate(word[0], script, sanscript.OPTITRANS).replace("M", "n").lower()
        # Hindi does not sound a word's last a.
        return (
            re.sub(r"(?<=..)a$", "", letters) if script == sanscript.DEVANAGARI and word[0][-1].isalpha() else letters
        )

    return re.sub("[\u0900-\u097f\u0c80-\u0cff]+", lambda word: re.sub("[^a-z]", "", typed(word)), text)


def _labelled_texts(public: Mapping[str, list[Row]], neighbours: Mapping[str, list[str]]) -> Iterator[tuple[str, str]]:
    yield from ((text, name) for name, texts in neighbours.items() for text in texts)
    for language, rows in public.items():
        yield from ((row.text, OTHER if row.foreign else language) for row in rows)
    for language in LANGUAGES:
        for lines in written_comments(language).values():
            yield from ((line, language) for line in lines * WRITTEN_COPIES)
        yield from ((re.sub(r"\{.*?\}", "", line), language) for _, line in written_harm(language))
        yield from ((word, language) for words in written_concepts(language).values() for word in words)
        yield from ((name, language) for name in written_names())
        for section, words in written_words(language).items():
            copies = ABUSE_COPIES if section in ABUSIVE_SECTIONS and language != "en" else 1
            yield from ((word, language) for word in words * copies if section != "endings")
