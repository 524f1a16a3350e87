from functools import reduce

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifiers.ml.kernels import ROW_WIDTHS, compile_from_now
from classifiers.ml.ngram.ngrams import BUCKETS, FOLDED_SEED, SPELLED_SEED, Ngrams, hash_ngrams, mix
from classifiers.ml.ngram.sums import word_sums
from classifiers.ml.text.strings import encode


def plainly_hashed(word, seed):
    marked = [1, *map(ord, word), 1]
    pieces = [marked[at : at + size] for size in range(2, 7) for at in range(len(marked) - size + 1)]
    states = [reduce(mix, piece, seed) for piece in pieces]
    states += [reduce(mix, marked[1:-1], seed + 1)] * (len(marked) > 6)
    return [state >> 11 for state in states]


@given(st.lists(st.tuples(st.text(max_size=12), st.text(max_size=12)), max_size=4))
def test_a_words_buckets_are_those_that_stored_models_were_trained_on(words):
    compile_from_now()
    buckets, bounds = hash_ngrams(*(encode([word[form] for word in words]) for form in (0, 1)))
    for at, (spelled, folded) in enumerate(words):
        expected = plainly_hashed(spelled, SPELLED_SEED) + plainly_hashed(folded, FOLDED_SEED)
        assert sorted(buckets[bounds[at] : bounds[at + 1]].tolist()) == sorted(expected)


@pytest.mark.parametrize("width", ROW_WIDTHS)
@pytest.mark.parametrize("shift", [0, 2])
def test_compiled_sums_are_numpys(width, shift):
    compile_from_now()
    chance = np.random.default_rng(0)
    table = chance.integers(-127, 128, (BUCKETS >> shift, width), np.int8)
    buckets = np.append(chance.integers(BUCKETS, size=2000), BUCKETS - 1).astype(np.uint32)
    bounds = np.array([0, 0, 1, 40, len(buckets)])
    sums = word_sums(table, Ngrams(buckets, bounds), np.arange(4))
    expected = [table[part >> shift].sum(axis=0) for part in np.split(buckets, bounds[1:-1])]
    assert (sums[:, :width] == expected).all()
