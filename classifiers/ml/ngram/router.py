"""Tells the covered languages apart, in either script, and from every other language.

Script decides where it can. Otherwise each word is weighed by naive Bayes on its n-grams, and a comment is
taken as a mix of words: a Tamil comment may be half English, but an English one holds little Tamil.
"""

import math
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.kernels import chain, helper, kernel
from classifiers.ml.languages import LANGUAGES, OTHER
from classifiers.ml.ngram.reading import UNREAD, Reading
from classifiers.ml.ngram.sums import word_sums, words_in
from classifiers.ml.text.characters import FOREIGN, KIND_MASK, LATIN, LOOKALIKE, TABLE_SIZE
from classifiers.ml.text.strings import Codes, Floats, Indices, Strings

ROUTES = (*LANGUAGES, OTHER)
ROUTE_COUNT = len(ROUTES)
ENGLISH, UNCOVERED = ROUTES.index("en"), ROUTES.index(OTHER)
UNDECIDED = -1
SCRIPT_BLOCKS = {"ta": 0x0B80, "ml": 0x0D00}
ROUTE_OF_BLOCK = np.full(TABLE_SIZE >> 7, UNCOVERED)
ROUTE_OF_BLOCK[[start >> 7 for start in SCRIPT_BLOCKS.values()]] = list(map(ROUTES.index, SCRIPT_BLOCKS))

# The share of a comment's letters from which their script decides.
COVERED_SCRIPT_SHARE, FOREIGN_SCRIPT_SHARE = 0.15, 0.34
# Shorter comments in Roman letters are mostly names and exclamations, which a covered model can read.
FEWEST_FOREIGN_WORDS = 2
# The log-odds that a language gains where a site expects it.
EXPECTED_LEAD = 2.0
TINY = 1e-60


class Router(NamedTuple):
    evidence: NDArray[np.int8]  # For each bucket, its log-likelihood under each route, in `unit`s.
    unit: float
    mixes: Floats  # For each route, the share of its comments' words that come from each language.
    priors: Floats

    def save(self, path: Path) -> None:
        np.savez_compressed(path, evidence=self.evidence, unit=self.unit, mixes=self.mixes, priors=self.priors)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            return cls(stored["evidence"], float(stored["unit"]), stored["mixes"], stored["priors"])


@chain
def route(router: Router, reading: Reading, characters: Indices, given: Indices, expected: int) -> Indices:
    """A row for each comment: its place in ROUTES, and that of the nearest covered language.

    `given` overrides the first comments' places where it is not UNDECIDED. `expected` has a bit for each place.
    """
    word_ids, bounds = reading.word_ids, reading.comment_bounds
    letters = _letters_by_script(reading.vocabulary, characters)
    routes, undecided = _by_script(letters, word_ids, bounds, given)
    if len(undecided):
        words = words_in(word_ids, bounds, undecided, len(letters))
        steps = word_sums(router.evidence, reading.ngrams, words)
        fits = _fits(steps, router.unit, router.mixes, reading.ngrams.bounds, letters, words)
        _by_words(fits, letters, router.priors, expected, word_ids, bounds, undecided, routes)
    return routes


@kernel
def _letters_by_script(vocabulary: Strings, characters: Indices) -> Codes:
    """Roman letters are counted under ENGLISH, and those of every uncovered script under UNCOVERED."""
    codes, bounds = vocabulary
    letters = np.zeros((len(bounds) - 1, ROUTE_COUNT), np.int32)
    for word in range(len(letters)):
        roman = 0
        for index in range(bounds[word], bounds[word + 1]):
            code = codes[index]
            kind = characters[code] & KIND_MASK if code < TABLE_SIZE else FOREIGN
            roman += int(kind == LATIN)
            if kind >= LOOKALIKE:
                letters[word, ROUTE_OF_BLOCK[code >> 7] if code < TABLE_SIZE else UNCOVERED] += 1
        letters[word, ENGLISH] = roman
    return letters


@kernel
def _by_script(letters: Codes, word_ids: Indices, comment_bounds: Indices, given: Indices) -> tuple[Indices, Indices]:
    """The routes as far as they are given or shown by script, and the comments that are left UNDECIDED."""
    routes, written = np.empty((len(comment_bounds) - 1, 2), np.int64), np.empty(ROUTE_COUNT, np.int64)
    undecided, count = np.empty(len(routes), np.int64), 0
    for comment in range(len(routes)):
        for script in range(ROUTE_COUNT):
            written[script] = 0
        for place in range(comment_bounds[comment], comment_bounds[comment + 1]):
            if word_ids[place] != UNREAD:
                for script in range(ROUTE_COUNT):
                    written[script] += letters[word_ids[place], script]
        shown, nearest = _shown_by(written)
        if comment < len(given) and given[comment] != UNDECIDED:
            shown, nearest = given[comment], nearest if given[comment] == UNCOVERED else given[comment]
        routes[comment, 0], routes[comment, 1], undecided[count] = shown, nearest, comment
        count += int(nearest == UNDECIDED)
    return routes, undecided[:count]


@helper
def _shown_by(written: Indices) -> tuple[int, int]:
    script, letters = 0, _total(written)
    for other in range(UNCOVERED):
        if other != ENGLISH and written[other] > written[script]:
            script = other
    if not letters:
        return ENGLISH, ENGLISH
    nearest = script if written[script] > COVERED_SCRIPT_SHARE * letters else UNDECIDED
    return UNCOVERED if written[UNCOVERED] > FOREIGN_SCRIPT_SHARE * letters else nearest, nearest


@helper
def _total(letters: Codes | Indices) -> int:
    total = 0
    for script in range(ROUTE_COUNT):
        total += letters[script]
    return total


@kernel
def _fits(steps: Codes, unit: float, mixes: Floats, ngram_bounds: Indices, letters: Codes, words: Indices) -> Floats:
    """Each word's likelihood in a comment of each route, relative to that under its likeliest language."""
    fits = np.empty((len(steps), ROUTE_COUNT))
    for word in words:
        # A word's n-grams overlap, so their evidence grows more slowly than their number.
        scale = min(_total(letters[word]), 1) * unit / math.sqrt(ngram_bounds[word + 1] - ngram_bounds[word] + 1)
        best = steps[word, 0]
        for language in range(ROUTE_COUNT):
            best, fits[word, language] = max(best, steps[word, language]), 0
        for language in range(ROUTE_COUNT):
            likelihood = math.exp(np.float32((steps[word, language] - best) * scale))
            for place in range(ROUTE_COUNT):
                fits[word, place] += mixes[place, language] * likelihood if scale else 1 / ROUTE_COUNT
    return fits


@kernel
def _by_words(
    fits: Floats,
    letters: Codes,
    priors: Floats,
    expected: int,
    word_ids: Indices,
    comment_bounds: Indices,
    comments: Indices,
    routes: Indices,
) -> None:
    odds, fit = np.empty(ROUTE_COUNT), np.empty(ROUTE_COUNT)
    for place in range(ROUTE_COUNT):
        odds[place] = math.exp(priors[place] + EXPECTED_LEAD * (expected >> place & 1))
    for comment in comments:
        for place in range(ROUTE_COUNT):
            fit[place] = odds[place]
        roman_words = _multiply(fit, fits, letters, word_ids[comment_bounds[comment] : comment_bounds[comment + 1]])
        nearest = 0
        for place in range(UNCOVERED):
            nearest = place if fit[place] > fit[nearest] else nearest
        if routes[comment, 0] == UNDECIDED:
            foreign = roman_words >= FEWEST_FOREIGN_WORDS and fit[UNCOVERED] > fit[nearest]
            routes[comment, 0] = UNCOVERED if foreign else nearest
        routes[comment, 1] = nearest


@helper
def _multiply(fit: Floats, fits: Floats, letters: Codes, words: Indices) -> int:
    """Multiply `fit` by each word's, and count the Roman words."""
    roman_words = 0
    for word in words:
        if word != UNREAD:
            roman_words += int(letters[word, ENGLISH] > 1)
            best = 0.0
            for place in range(ROUTE_COUNT):
                fit[place] *= fits[word, place]
                best = max(best, fit[place])
            if best < TINY:  # Or a long comment's product would end at 0.
                for place in range(ROUTE_COUNT):
                    fit[place] = max(fit[place] / best, TINY * TINY)
    return roman_words
