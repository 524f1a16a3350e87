"""Tables of hashed weights, and what each finds in a comment."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.kernels import chain, helper, kernel
from classifiers.ml.ngram.reading import UNREAD, Reading
from classifiers.ml.ngram.sums import word_sums, words_in
from classifiers.ml.text.strings import Codes, Floats, Indices

# What a table finds in a comment: the score of its worst passage, its length and its worst words. Beyond one
# passage, also how far it overflows (the worst of many looks bad by chance), and what the rest does to the score.
PASSAGE, LENGTH, WORST_WORDS, OVERFLOW, REST = range(5)
FINDINGS = 5
# Longer comments are judged by their worst passage, so that padding dilutes abuse only so far.
PASSAGE_WORDS = 16
# Added to a passage's mass (1 for an average word), so that a word or two are not read with full confidence.
BASE_MASS = 2.0
# Length counts up to this mass, as few labelled comments are longer.
MOST_MASS = 100.0
# Overflow and the rest count only so far, so that no amount of padding hides abuse.
MOST_PASSAGES, MOST_REST = 5.0, 1.0
# What a table makes of a word. The excess is how far the word scores above the table's floor when it stands alone.
WEIGHT, MASS, EXCESS = range(3)


class Tables(NamedTuple):
    """For each bucket and table a weight and a mass. A passage scores `weights / sqrt(masses + BASE_MASS)`."""

    values: NDArray[np.int8]  # A byte each loses nothing measurable. A bucket's bytes are one read from memory.
    units: Floats  # What one step of each column is worth.
    floors: Floats

    @classmethod
    def rounded(cls, columns: NDArray[np.float32], floor: float = 0.0) -> Self:
        """One table."""
        units = np.array([max(np.abs(column).max(), 1e-9) / 127 for column in columns.T], np.float64)
        return cls(np.rint(columns / units.astype(np.float32)).astype(np.int8), units, np.array([floor], np.float64))

    def beside(self, others: "Tables") -> "Tables":
        return Tables(
            np.hstack([self.values, others.values]),
            np.append(self.units, others.units),
            np.append(self.floors, others.floors),
        )


@chain
def weigh_words(tables: Tables, reading: Reading, comments: Indices) -> Floats:
    """For each table and each distinct word of these comments, its WEIGHT, MASS and EXCESS."""
    words = words_in(reading.word_ids, reading.comment_bounds, comments, len(reading.concepts))
    return _in_units(word_sums(tables.values, reading.ngrams, words), words, tables.units, tables.floors)


@chain
def findings_of(tables: Tables, reading: Reading, comments: Indices) -> Floats:
    """For each comment and each table, the FINDINGS."""
    return _pool(weigh_words(tables, reading, comments), reading.word_ids, reading.comment_bounds, comments)


@kernel
def _in_units(sums: Codes, words: Indices, units: Floats, floors: Floats) -> Floats:
    weighed = np.empty((len(floors), len(sums), 3))
    for table in range(len(floors)):
        for word in words:
            weight, mass = sums[word, 2 * table] * units[2 * table], sums[word, 2 * table + 1] * units[2 * table + 1]
            weighed[table, word, WEIGHT], weighed[table, word, MASS] = weight, mass
            weighed[table, word, EXCESS] = max(0.0, weight / np.sqrt(mass + BASE_MASS) - floors[table])
    return weighed


@kernel
def _pool(weighed: Floats, word_ids: Indices, comment_bounds: Indices, comments: Indices) -> Floats:
    findings = np.empty((len(comments), len(weighed), FINDINGS))
    passage = np.empty(PASSAGE_WORDS, np.int64)
    for row in range(len(comments)):
        start, end = comment_bounds[comments[row]], comment_bounds[comments[row] + 1]
        for table in range(len(weighed)):
            _pool_comment(weighed[table], word_ids, start, end, passage, findings[row, table])
    return findings


@helper
def _pool_comment(words: Floats, word_ids: Indices, start: int, end: int, passage: Indices, found: Floats) -> None:
    weight, mass, excess = 0.0, BASE_MASS, 0.0
    score, total_weight, total_mass = -np.inf, 0.0, BASE_MASS
    count = 0
    for place in range(start, end):
        word = word_ids[place]
        if word == UNREAD:
            continue
        slot = count % PASSAGE_WORDS
        if count >= PASSAGE_WORDS:
            score = max(score, weight / np.sqrt(mass))
            weight -= words[passage[slot], WEIGHT]
            mass -= words[passage[slot], MASS]
        passage[slot] = word
        weight += words[word, WEIGHT]
        mass += words[word, MASS]
        total_weight += words[word, WEIGHT]
        total_mass += words[word, MASS]
        # A fourth power lets the worst word lead, and keeps many mild ones from adding up.
        square = words[word, EXCESS] * words[word, EXCESS]
        excess += square * square
        count += 1
    score = max(score, weight / np.sqrt(mass))
    found[PASSAGE], found[LENGTH] = score, np.log(min(total_mass, MOST_MASS))
    found[WORST_WORDS] = np.sqrt(np.sqrt(excess))
    found[OVERFLOW] = found[REST] = 0
    if count > PASSAGE_WORDS:
        found[OVERFLOW] = np.log(min(count / PASSAGE_WORDS, MOST_PASSAGES))
        found[REST] = max(-MOST_REST, min(total_weight / np.sqrt(total_mass) - score, MOST_REST))
