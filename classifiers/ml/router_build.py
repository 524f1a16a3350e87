"""Trains the router.

The data names each comment's language, and loosely: Tamil files hold English and Malayalam comments, and
`not-Tamil` may be anything. So each word's language is inferred, by expectation-maximisation.
"""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from classifiers.ml.languages import LANGUAGES, OTHER
from classifiers.ml.public_data import Row
from classifiers.ml.reading import BUCKETS, UNREAD, read
from classifiers.ml.router import ROUTES, UNCOVERED, Router
from classifiers.ml.weights import Floats
from classifiers.ml.written import written_comments, written_words

# Rows and columns follow ROUTES.
MIXES = np.array(
    [
        [0.70, 0.02, 0.27, 0.01],
        [0.02, 0.70, 0.27, 0.01],
        [0.01, 0.01, 0.96, 0.02],
        [0.03, 0.03, 0.20, 0.74],
    ]
)
PRIORS = np.array([0.0, 0.0, 0.3, -2.0])
SHARPNESS = 1.0
SMOOTHING = 2e-7
STEP = 0.25
ROUNDS = 3
WRITTEN_COPIES = 3


def build_router(public: Mapping[str, list[Row]]) -> Router:
    texts, labelled = _labelled_texts(public)
    reading = read(texts)
    words = len(reading.vocabulary.bounds) - 1
    ngrams = csr_array((np.ones(len(reading.ngrams.codes)), *reading.ngrams), (words, BUCKETS))
    is_read = reading.word_ids != UNREAD
    word_ids = reading.word_ids[is_read]
    comment_ids = np.repeat(np.arange(len(texts)), np.diff(reading.comment_bounds))[is_read]
    is_foreign = labelled == UNCOVERED

    def fit(shares: Floats) -> Router:
        uses = np.column_stack([np.bincount(word_ids, column, words) for column in shares.T])
        # The root keeps a film's name, said ten thousand times, from outweighing the language itself.
        counts = ngrams.T @ (uses / np.sqrt(uses.sum(axis=1, keepdims=True) + 1e-9))
        evidence = np.log(counts / counts.sum(axis=0) + SMOOTHING)
        steps = np.rint((evidence - evidence.max(axis=1, keepdims=True)) / STEP).clip(-127)
        return Router(np.ascontiguousarray(steps, np.int8), STEP * SHARPNESS, MIXES, PRIORS)

    router = fit(np.eye(len(ROUTES))[labelled[comment_ids]])
    for _ in range(ROUNDS):
        routes = np.where(is_foreign, router.route(reading)[0], labelled)
        shares = MIXES[routes[comment_ids]] * router.word_languages(reading)[word_ids]
        router = fit(shares / shares.sum(axis=1, keepdims=True))
    return router


def _labelled_texts(public: Mapping[str, list[Row]]) -> tuple[list[str], np.ndarray]:
    pairs = [
        (row.text, OTHER if row.foreign else language) for language in public for row in public[language]
    ]
    for route in ROUTES:
        for lines in written_comments(route).values():
            pairs += [(line, route) for line in lines] * WRITTEN_COPIES
    for language in LANGUAGES:
        for section, words in written_words(language).items():
            pairs += [(word, language) for word in words if section != "endings"]
    return [text for text, _ in pairs], np.array([ROUTES.index(route) for _, route in pairs])
