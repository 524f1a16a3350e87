"""Hashes each word's character n-grams, as it is spelled and as it sounds, into buckets."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.kernels import helper, kernel
from classifiers.ml.text.strings import Codes, Indices, Strings

BUCKET_BITS = 20
BUCKETS = 1 << BUCKET_BITS
LONGEST_NGRAM = 6
WORD_EDGE = 1
# Hashes keep to 31 bits, so that interpreted and compiled arithmetic agree.
HASH_BITS, HASH_MASK, HASH_FACTOR = 31, 0x7FFFFFFF, 0x9E3779B1
SPELLED_SEED, FOLDED_SEED = 0x1234567, 0x7654321

Buckets = NDArray[np.uint32]


class Ngrams(NamedTuple):
    """Distinct word `i` has `buckets[bounds[i]:bounds[i + 1]]`."""

    buckets: Buckets
    bounds: Indices


@helper
def mix(state: int, code: int) -> int:
    return (state ^ state >> 15 ^ int(code)) * HASH_FACTOR & HASH_MASK


@kernel
def hash_ngrams(spelled: Strings, folded: Strings) -> Ngrams:
    words = len(spelled.bounds) - 1
    out = np.empty(LONGEST_NGRAM * (len(spelled.codes) + len(folded.codes) + 2 * words + 1), np.uint32)
    out_bounds = np.empty(words + 1, np.int64)
    out_bounds[0] = size = 0
    for word in range(words):
        size = _write_ngrams(spelled.codes, spelled.bounds[word], spelled.bounds[word + 1], SPELLED_SEED, out, size)
        size = _write_ngrams(folded.codes, folded.bounds[word], folded.bounds[word + 1], FOLDED_SEED, out, size)
        out_bounds[word + 1] = size
    return Ngrams(out[:size], out_bounds)


@helper
def _write_ngrams(codes: Codes, start: int, end: int, seed: int, out: Buckets, size: int) -> int:
    """The word's 2- to 6-grams, with a mark at each edge, and the whole word if it is longer.

    Each letter ends one n-gram of each length. Those that would begin before the word are later overwritten.
    """
    whole = seed + 1
    one = two = three = four = five = mix(seed, WORD_EDGE)
    for index in range(start, end + 1):
        code = codes[index] if index < end else WORD_EDGE
        whole = mix(whole, code) if index < end else whole
        six, five, four = mix(five, code), mix(four, code), mix(three, code)
        three, two, one = mix(two, code), mix(one, code), mix(seed, code)
        _put(out, size, two)
        _put(out, size + 1, three)
        _put(out, size + 2, four)
        _put(out, size + 3, five)
        _put(out, size + 4, six)
        size += min(index - start + 1, LONGEST_NGRAM - 1)
    _put(out, size, whole)
    return size + int(end - start + 2 > LONGEST_NGRAM)


@helper
def _put(out: Buckets, place: int, state: int) -> None:
    out[place] = state >> (HASH_BITS - BUCKET_BITS)
