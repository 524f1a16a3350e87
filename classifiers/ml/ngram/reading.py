"""Turns comments into words, concepts and hashed n-grams, for training, routing, scoring and explaining alike.

N-grams never cross a word's edge, so each distinct word of a batch is hashed and weighed only once.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.kernels import chain, helper, kernel
from classifiers.ml.ngram.ngrams import HASH_BITS, SPELLED_SEED, Ngrams, hash_ngrams, mix
from classifiers.ml.ngram.repair import LetterModel, letter_model, repair
from classifiers.ml.text.characters import character_table
from classifiers.ml.text.concepts import TELLING, Patterns, concepts_of, shipped_patterns
from classifiers.ml.text.linked_words import open_links
from classifiers.ml.text.markup import as_seen
from classifiers.ml.text.sounds import fold_sounds, spell
from classifiers.ml.text.strings import ERASED, Codes, Indices, Strings
from classifiers.ml.text.words import IN_LINK, Spans, split_words

UNREAD = -1


class Reader(NamedTuple):
    """The shipped tables that reading needs."""

    characters: Indices
    letters: LetterModel
    patterns: Patterns


class Reading(NamedTuple):
    """Comment `i` has the words `word_ids[comment_bounds[i]:comment_bounds[i + 1]]`."""

    comment_bounds: Indices
    word_ids: Indices  # Into `vocabulary`, `ngrams` and `concepts`; UNREAD for a link or handle.
    spans: Spans  # Within the text as it is seen.
    states: NDArray[np.uint8]
    marks: NDArray[np.uint8]
    vocabulary: Strings
    ngrams: Ngrams
    concepts: Indices

    def of_places(self, places: Indices, comment_bounds: Indices) -> "Reading":
        """Other comments, made of these words."""
        taken = {name: getattr(self, name)[places] for name in ("word_ids", "spans", "states", "marks")}
        return self._replace(comment_bounds=comment_bounds, **taken)


def runs(starts: Indices, sizes: Indices) -> Indices:
    """The places from each start on, as many as its size, one run after another."""
    return np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)


def shipped_reader() -> Reader:
    return Reader(character_table(), letter_model(), shipped_patterns())


def read(texts: Sequence[str]) -> Reading:
    """The comments as a reader sees them."""
    return read_strings(as_seen(texts)[0], shipped_reader())


@chain
def read_strings(comments: Strings, reader: Reader) -> Reading:
    words = open_links(repair(split_words(comments, reader.characters), reader.letters))
    word_ids, vocabulary = _distinct_words(words.strings, words.states)
    spelled = spell(vocabulary)
    folded = fold_sounds(spelled)
    ngrams, concepts = hash_ngrams(spelled, folded), concepts_of(reader.patterns, vocabulary, folded)
    _pass_over_names(word_ids, words.states, concepts)
    return Reading(words.comment_bounds, word_ids, words.spans, words.states, words.marks, vocabulary, ngrams, concepts)


@kernel
def _pass_over_names(word_ids: Indices, states: NDArray[np.uint8], concepts: Indices) -> None:
    """A word or two in a link or handle are a name, which says nothing unless it is TELLING."""
    for place in range(len(word_ids)):
        if states[place] == IN_LINK:
            found = 0
            for language in range(concepts.shape[1]):
                found |= concepts[word_ids[place], language]
            if not found & TELLING:
                word_ids[place] = UNREAD


@kernel
def _distinct_words(strings: Strings, states: NDArray[np.uint8]) -> tuple[Indices, Strings]:
    (codes, bounds), words = strings, len(states)
    bits = 2
    while 1 << bits < 2 * words:
        bits += 1
    slots = np.full(1 << bits, UNREAD, np.int32)
    word_ids = np.full(words, UNREAD, np.int64)
    out, out_bounds = np.empty(len(codes), np.int32), np.empty(words + 1, np.int64)
    out_bounds[0] = distinct = 0
    for word in range(words):
        if states[word] < IN_LINK:
            continue
        size, length, state = out_bounds[distinct], 0, SPELLED_SEED
        for index in range(bounds[word], bounds[word + 1]):
            if codes[index] != ERASED:
                out[size + length] = codes[index]
                length += 1
                state = mix(state, codes[index])
        slot = state >> (HASH_BITS - bits)
        while slots[slot] != UNREAD and not _equals(out, out_bounds, slots[slot], size, length):
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot] == UNREAD:
            slots[slot] = distinct
            distinct += 1
            out_bounds[distinct] = size + length
        word_ids[word] = slots[slot]
    return word_ids, Strings(out[: out_bounds[distinct]], out_bounds[: distinct + 1])


@helper
def _equals(codes: Codes, bounds: Indices, word: int, start: int, length: int) -> bool:
    if bounds[word + 1] - bounds[word] != length:
        return False
    same = 0
    while same < length and codes[bounds[word] + same] == codes[start + same]:
        same += 1
    return same == length
