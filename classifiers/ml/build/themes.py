"""Learns one weight for each written theme of words, so that a word seen seldom or never borrows from its kin."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import diags_array
from scipy.sparse.linalg import lsqr

from classifiers.ml.build.lexicon import ABUSIVE_SECTIONS, spelled_words, word_counts
from classifiers.ml.build.public_data import Row
from classifiers.ml.build.written_text import written_themes, written_words
from classifiers.ml.ngram.calibration import Prior, fit_logistic
from classifiers.ml.ngram.matrices import comments_by_words, words_by_buckets
from classifiers.ml.ngram.ngrams import BUCKETS
from classifiers.ml.ngram.reading import read
from classifiers.ml.ngram.tables import BASE_MASS
from classifiers.ml.text.strings import Floats

# With an ending, a shorter word is too often another word.
SHORTEST_INFLECTED = 4
DAMPING, ITERATIONS = 0.5, 200


def theme_weights(language: str, rows: Sequence[Row]) -> Floats:
    """A weight for each bucket. A word's buckets add up to its theme's weight, or to nothing if it has none."""
    words = written_words(language)
    themes = {name: words[name] for name in ("rude", *ABUSIVE_SECTIONS)} | written_themes(language)
    theme_of = {
        form: place
        for place, entries in enumerate(themes.values())
        for word in spelled_words(entries)
        for form in (word, *(word + ending for ending in words["endings"] if len(word) >= SHORTEST_INFLECTED))
    }
    learned = _weigh_themes(rows, theme_of, len(themes))
    plain = [*word_counts([row.text for row in rows]), *spelled_words(words["harmless"] + words["identity"])]
    return _spread(dict.fromkeys(plain, 0.0) | {word: learned[place] for word, place in theme_of.items()})


def _weigh_themes(rows: Sequence[Row], theme_of: dict[str, int], themes: int) -> Floats:
    inputs = np.zeros((len(rows), themes + 1))
    inputs[:, themes] = 1
    for row, form in zip(inputs, spelled_words([row.text for row in rows]), strict=True):
        words = form.split()
        for word in words:
            if word in theme_of:
                row[theme_of[word]] += 1 / np.sqrt(len(words) + BASE_MASS)
    labels = np.array([row.offensive for row in rows], np.int64)
    return fit_logistic(inputs, labels, np.ones(len(rows)), Prior(np.zeros(themes + 1), np.ones(themes + 1)))


def _spread(targets: dict[str, float]) -> Floats:
    """Least squares that leans on each word's rarest n-grams, which spares the words that are not here."""
    words = sorted(targets)
    reading = read(words)
    matrix = comments_by_words(reading) @ words_by_buckets(reading)
    used, uses = np.unique(matrix.indices, return_counts=True)
    scales = 1 / np.sqrt(uses)
    wanted = np.array([targets[word] for word in words])
    weights = np.zeros(BUCKETS)
    weights[used] = scales * lsqr(matrix[:, used] @ diags_array(scales), wanted, damp=DAMPING, iter_lim=ITERATIONS)[0]
    return weights
