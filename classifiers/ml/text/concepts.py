"""Finds what each word stands for, such as a group, a violent act or a negation, from its stem or ending.

One lesson about two concepts then serves every verb and every group, in all three languages.
"""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.kernels import helper, kernel
from classifiers.ml.languages import LANGUAGES
from classifiers.ml.text.strings import Indices, Strings

CONCEPTS_FILE = Path(__file__).parent.with_name("starters") / "concepts.npz"

LISTED = """
    group slur identity you self we they person family thing kill hurt rape die weapon body menace home will future
    should forbid wish deserve past negation question all loathe vile vermin criminal exclude allow good love rights
    say condemn news swear sexual_body sexual_act proposition promiscuous money earn lure contact promote suicide life
    despair help laugh bad insult obscene
"""
# The rest come from a word's shape and punctuation.
CONCEPTS = (*LISTED.split(), "number", "long_number", "link", "quoted")
BIT = {name: 1 << place for place, name in enumerate(CONCEPTS)}
# Marks a common English word, which takes no meaning from the Tamil or Malayalam ending that it seems to have.
PLAIN_ENGLISH = 1 << len(CONCEPTS)
# What makes a word of a link or handle more than a name: abuse, selling, or the mark of a source.
TELLING = sum(BIT[name] for name in ("insult", "obscene", "slur", "promote", "contact", "earn", "lure", "news"))
NUMBER, LONG_NUMBER, LONG_NUMBER_DIGITS = BIT["number"], BIT["long_number"], 6
LANGUAGE_COUNT, ENGLISH = len(LANGUAGES), list(LANGUAGES).index("en")
EDGE, TYPED_SEED, FOLDED_SEED, ENDING_SEED = 1, 0x2545F4914F, 0x3C6EF372FE, 0x5BE0CD1913
# A state times the factor keeps to 63 bits, so that interpreted and compiled arithmetic agree.
STATE_BITS, STATE_FACTOR, ROW_BITS, SIEVE_BITS = 40, 0x6A09E7, 16, 21
ZERO, NINE = map(ord, "09")


class Patterns(NamedTuple):
    """Stems, words and reversed endings, each known by the state that `follow` reaches along its letters."""

    slots: Indices  # An open hash table of states, each above its row of `meanings`.
    sieve: NDArray[np.uint8]  # A bit for each of the states' first bits. It fits in the processor's cache.
    meanings: Indices  # For each language, a bit for each concept.


@functools.cache
def shipped_patterns() -> Patterns:
    with np.load(CONCEPTS_FILE) as stored:
        return Patterns(*(stored[name] for name in Patterns._fields))


@helper
def follow(state: int, code: int) -> int:
    return (state ^ state >> 20 ^ int(code)) * STATE_FACTOR & (1 << STATE_BITS) - 1


@helper
def slot_of(slots: Indices, state: int) -> int:
    slot = state >> 20 & len(slots) - 1
    while slots[slot] and slots[slot] >> ROW_BITS != state:
        slot = slot + 1 & len(slots) - 1
    return slot


@helper
def sieve_bit(state: int) -> int:
    return state >> STATE_BITS - SIEVE_BITS


@kernel
def concepts_of(patterns: Patterns, typed: Strings, folded: Strings) -> Indices:
    """For each word and each language that its comment may be in, a bit for each concept."""
    (slots, sieve, meanings), (codes, bounds), (sounds, sound_bounds) = patterns, typed, folded
    found = np.zeros((len(bounds) - 1, LANGUAGE_COUNT), np.int64)
    # Gathering first, and looking up afterwards, leaves the processor few branches to guess.
    sifted, count = np.empty((2 * len(codes) + len(sounds) + 2 * len(found) + 1, 2), np.int64), 0
    for word in range(len(found)):
        start, end = bounds[word], bounds[word + 1]
        stem, ending, sound, digits = TYPED_SEED, ENDING_SEED, FOLDED_SEED, 0
        for offset in range(end - start):
            code = codes[start + offset]
            stem, ending = follow(stem, code), follow(ending, codes[end - 1 - offset])
            count = _sift(sieve, ending, word, sifted, _sift(sieve, stem, word, sifted, count))
            digits += int(code >= ZERO) & int(code <= NINE)
        for index in range(sound_bounds[word], sound_bounds[word + 1]):
            sound = follow(sound, sounds[index])
            count = _sift(sieve, sound, word, sifted, count)
        # A whole word ends in an EDGE.
        count = _sift(sieve, follow(stem, EDGE), word, sifted, _sift(sieve, follow(sound, EDGE), word, sifted, count))
        found[word, ENGLISH] = LONG_NUMBER if digits >= LONG_NUMBER_DIGITS else NUMBER if digits else 0
    for place in range(count):
        row = slots[slot_of(slots, sifted[place, 0])] & (1 << ROW_BITS) - 1
        for language in range(LANGUAGE_COUNT):
            found[sifted[place, 1], language] |= meanings[row, language]
    for word in range(len(found)):
        english = found[word, ENGLISH]
        for language in range(LANGUAGE_COUNT):
            own = 0 if english & PLAIN_ENGLISH else found[word, language]
            found[word, language] = (own | english) & PLAIN_ENGLISH - 1
    return found


@helper
def _sift(sieve: NDArray[np.uint8], state: int, word: int, sifted: Indices, count: int) -> int:
    """Keep the state if it may be a pattern's, and return how many are kept."""
    sifted[count, 0], sifted[count, 1] = state, word
    bit = sieve_bit(state)
    return count + (int(sieve[bit >> 3]) >> (bit & 7) & 1)
