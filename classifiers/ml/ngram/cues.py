"""What the harm network sees of a passage: its concepts, which of them stand together, and its n-gram scores."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.kernels import chain, helper, kernel, lowest_bit
from classifiers.ml.ngram.ngrams import BUCKET_BITS
from classifiers.ml.ngram.reading import UNREAD, Reading
from classifiers.ml.ngram.sums import word_sums, words_in
from classifiers.ml.text.concepts import BIT, CONCEPTS
from classifiers.ml.text.strings import Codes, Indices
from classifiers.ml.text.words import BARE_DOMAIN, LAST_WORD, QUESTIONED, QUOTED, WHOLE_LINK

Singles = NDArray[np.float32]

# A longer comment is judged by the worst of its overlapping passages, and of the short sentences that they could drown.
PASSAGE_WORDS, STRIDE, SHORTEST_SENTENCE = 32, 16, 4
CONCEPT_COUNT = len(CONCEPTS)
# A cue is a concept and one that it follows: in the same word (or itself), closely, or anywhere before.
SAME_WORD, CLOSE, EARLIER = range(3)
RELATIONS, CLOSE_WORDS = 3, 3
CUE_COUNT = RELATIONS * CONCEPT_COUNT**2
LINK_BIT, QUOTED_BIT, QUESTION_BIT = BIT["link"], BIT["quoted"], BIT["question"]
# A word's row holds a weight for each score, and last its mass. Eight bytes are one read from memory.
SCORES = 7
BUCKET_SHIFT = 2
TABLE_SHAPE = (1 << BUCKET_BITS - BUCKET_SHIFT, SCORES + 1)
BASE_MASS = 2.0


class ScoreTable(NamedTuple):
    values: NDArray[np.int8]
    units: Singles

    @classmethod
    def rounded(cls, columns: Singles) -> "ScoreTable":
        units = (np.maximum(np.abs(columns).max(axis=0), 1e-9) / 127).astype(np.float32)
        return cls(np.ascontiguousarray(np.rint(columns / units), np.int8), units)


NO_TABLE = ScoreTable(np.zeros((0, SCORES + 1), np.int8), np.zeros(SCORES + 1, np.float32))


class Passages(NamedTuple):
    """Passage `i` has the words from `places[i, 0]` to `places[i, 1]`, and `cues[bounds[i]:bounds[i + 1]]`."""

    owners: Indices  # Each passage's place among the comments asked for.
    places: Indices
    cues: Codes
    bounds: Indices
    words: Indices  # The distinct words of them all.


def narrowed(reading: Reading) -> Reading:
    """With the buckets of a ScoreTable, for training one."""
    buckets = reading.ngrams.buckets >> np.uint32(BUCKET_SHIFT)
    return reading._replace(ngrams=reading.ngrams._replace(buckets=buckets))


@chain
def passages_of(reading: Reading, comments: Indices, language: int) -> Passages:
    word_ids, bounds, concepts = reading.word_ids, reading.comment_bounds, reading.concepts
    owners, places, cues, cue_bounds = _passages(
        concepts, language, word_ids, reading.states, reading.marks, bounds, comments
    )
    return Passages(owners, places, cues, cue_bounds, words_in(word_ids, bounds, comments, len(concepts)))


@kernel
def _passages(
    concepts: Indices,
    language: int,
    word_ids: Indices,
    states: NDArray[np.uint8],
    marks: NDArray[np.uint8],
    comment_bounds: Indices,
    comments: Indices,
) -> tuple[Indices, Indices, Codes, Indices]:
    most = 2 * len(comments)
    for comment in comments:
        most += (comment_bounds[comment + 1] - comment_bounds[comment]) // 2
    owners, places, count = np.empty(most, np.int64), np.empty((most, 2), np.int64), 0
    for owner in range(len(comments)):
        first = count
        count = _cut(marks, comment_bounds[comments[owner]], comment_bounds[comments[owner] + 1], places, count)
        for passage in range(first, count):
            owners[passage] = owner

    cues, bounds = np.empty(CUE_COUNT + 64 * count, np.int32), np.zeros(count + 1, np.int64)
    follows, words = np.zeros((CONCEPT_COUNT, RELATIONS), np.int64), np.empty(PASSAGE_WORDS, np.int64)
    passage = 0
    while passage < count:
        # Growing `cues` inside the inner loop would have Numba count references at every passage.
        while passage < count and bounds[passage] + CUE_COUNT <= len(cues):
            start, end = places[passage, 0], places[passage, 1]
            for place in range(start, end):
                found = 0 if word_ids[place] == UNREAD else int(concepts[word_ids[place], language])
                words[place - start] = _with_punctuation(found, states[place], marks[place])
            present = _relate(words, marks, start, end, follows)
            bounds[passage + 1] = _write_cues(follows, present, cues, bounds[passage])
            passage += 1
        if passage < count:
            cues = np.concatenate((cues, cues))
    return owners[:count], places[:count], cues[: bounds[count]], bounds


@helper
def _cut(marks: NDArray[np.uint8], first: int, last: int, places: Indices, count: int) -> int:
    """Add a comment's passages to `places`, and return their new number."""
    for start in range(first, last - PASSAGE_WORDS, STRIDE):
        places[count, 0], places[count, 1] = start, start + PASSAGE_WORDS
        count += 1
    places[count, 0], places[count, 1] = max(first, last - PASSAGE_WORDS), last
    count += 1
    start = first
    for end in range(first + 1, last + 1 if last - first > PASSAGE_WORDS else 0):
        if end == last or marks[end - 1] & LAST_WORD:
            if SHORTEST_SENTENCE <= end - start <= STRIDE:
                places[count, 0], places[count, 1] = start, end
                count += 1
            start = end
    return count


@helper
def _with_punctuation(found: int, state: int, marks: int) -> int:
    if found and marks & QUOTED:
        found |= QUOTED_BIT
    if marks & QUESTIONED:
        found |= QUESTION_BIT
    return found | LINK_BIT if state in (WHOLE_LINK, BARE_DOMAIN) else found


@helper
def _relate(words: Indices, marks: NDArray[np.uint8], start: int, end: int, follows: Indices) -> int:
    """Note what each concept follows, and return those that are present."""
    earlier = sentence = 0
    for place in range(end - start):
        close, rest = 0, words[place]
        for before in range(max(sentence, place - CLOSE_WORDS), place):
            close |= words[before]
        while rest:
            concept = lowest_bit(rest)
            follows[concept, SAME_WORD] |= rest
            follows[concept, CLOSE] |= close
            follows[concept, EARLIER] |= earlier
            rest &= rest - 1
        earlier |= words[place]
        if marks[start + place] & LAST_WORD:
            sentence = place + 1
    return earlier


@helper
def _write_cues(follows: Indices, present: int, cues: Codes, size: int) -> int:
    """Leaves `follows` empty."""
    while present:
        concept = lowest_bit(present)
        for relation in range(RELATIONS):
            others, follows[concept, relation] = follows[concept, relation], 0
            while others:
                cues[size] = (relation * CONCEPT_COUNT + concept) * CONCEPT_COUNT + lowest_bit(others)
                size += 1
                others &= others - 1
        present &= present - 1
    return size


@chain
def scores_of(table: ScoreTable, reading: Reading, passages: Passages) -> Singles:
    return _scores(
        word_sums(table.values, reading.ngrams, passages.words), table.units, reading.word_ids, passages.places
    )


@kernel
def _scores(sums: Codes, units: Singles, word_ids: Indices, places: Indices) -> Singles:
    scores, total = np.empty((len(places), SCORES), np.float32), np.empty(SCORES + 1, np.int32)
    for passage in range(len(places)):
        for column in range(SCORES + 1):
            total[column] = 0
        for place in range(places[passage, 0], places[passage, 1]):
            word = word_ids[place]
            if word != UNREAD:
                for column in range(SCORES + 1):
                    total[column] += sums[word, column]
        scale = 1 / np.sqrt(total[SCORES] * units[SCORES] + BASE_MASS)
        for column in range(SCORES):
            scores[passage, column] = total[column] * units[column] * scale
    return scores
