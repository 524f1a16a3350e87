"""Adds up a table's rows over the n-grams of each word. Most of scoring's reads from memory happen here."""

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.kernels import ROW_WIDTHS, borrowed, kernel, sum_rows
from classifiers.ml.ngram.ngrams import BUCKETS, Ngrams
from classifiers.ml.ngram.reading import UNREAD
from classifiers.ml.text.strings import Codes, Indices

WIDEST_ROW = max(ROW_WIDTHS)
WORDS_AHEAD = 3


@kernel
def words_in(word_ids: Indices, comment_bounds: Indices, comments: Indices, distinct: int) -> Indices:
    """The distinct words that these comments hold, in order."""
    words = np.zeros(distinct + 1, np.int64)
    for comment in comments:
        for place in range(comment_bounds[comment], comment_bounds[comment + 1]):
            words[distinct if word_ids[place] == UNREAD else word_ids[place]] = 1
    count = 0
    for word in range(distinct):
        held, words[count] = words[word], word
        count += held
    return words[:count]


@kernel
def word_sums(table: NDArray[np.int8], ngrams: Ngrams, words: Indices) -> Codes:
    """A row for each distinct word, filled only for `words`. In a short table, neighbouring buckets share a row."""
    buckets, bounds = borrowed(ngrams)
    sums, shift = np.empty((len(bounds) - 1, WIDEST_ROW), np.int32), 0
    while BUCKETS >> shift > len(table):
        shift += 1
    ahead = 0
    for place, word in enumerate(words):
        start, end = bounds[word], bounds[word + 1]
        # It runs on through the buckets, and leaps over those of words that are not wanted.
        ahead = min(max(ahead, bounds[words[min(place + WORDS_AHEAD, len(words) - 1)]]), len(buckets) - (end - start))
        sum_rows(table, buckets[start:end], buckets[ahead:], shift, sums[word])
        ahead += end - start
    return sums
