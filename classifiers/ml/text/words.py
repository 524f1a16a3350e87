"""Splits comments into words and undoes their disguises: the strict form."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.kernels import helper, kernel
from classifiers.ml.text.characters import (
    CODE_BITS,
    DIGIT,
    DOMAIN,
    EMOJI,
    FOREIGN,
    KIND_BITS,
    LATIN,
    LINK,
    LOOKALIKE,
    PUNCTUATION,
    SIGN,
    SYMBOL,
    character_table,
)
from classifiers.ml.text.links import mark_links
from classifiers.ml.text.rows import (
    AT,
    BANG,
    COLON,
    COMMA,
    DOT,
    HYPHEN,
    SLASH,
    STAR,
    is_roman,
    look_up,
)
from classifiers.ml.text.spacing import join_spaced_letters
from classifiers.ml.text.stand_ins import read_digits_and_symbols
from classifiers.ml.text.strings import ERASED, SPACE, Codes, Indices, Strings

APOSTROPHE, CURLY_APOSTROPHE = map(ord, "'’")

# A word's state. Those from WHOLE on are read. A BLURRED one has stars or stretched letters, and one GLUED from spaced
# letters may really be several.
HANDLE, WHOLE_LINK, BARE_DOMAIN, IN_LINK, WHOLE, BLURRED, GLUED = range(7)
# A word's marks: it stands within quotes, or before a full stop or a question mark.
QUOTED, LAST_WORD, QUESTIONED = 1, 2, 4
QUOTES, QUESTION_MARK = tuple(map(ord, "\"'‘’“”")), ord("?")

# Vowel signs that Unicode allows in two pieces: first, second, whole.
TWO_PART_SIGNS = np.array(
    [
        [0x0BC6, 0x0BBE, 0x0BCA],
        [0x0BC7, 0x0BBE, 0x0BCB],
        [0x0BC6, 0x0BD7, 0x0BCC],
        [0x0B92, 0x0BD7, 0x0B94],
        [0x0D46, 0x0D3E, 0x0D4A],
        [0x0D47, 0x0D3E, 0x0D4B],
        [0x0D46, 0x0D57, 0x0D4C],
    ]
)

SECOND_PARTS = tuple(np.unique(TWO_PART_SIGNS[:, 1]).tolist())

Spans = NDArray[np.int32]


class Words(NamedTuple):
    """The strict words of many comments. Comment `i` has words `comment_bounds[i]:comment_bounds[i + 1]`."""

    strings: Strings
    comment_bounds: Indices
    spans: Spans  # Start and end of each word in its comment's original text.
    states: NDArray[np.uint8]
    marks: NDArray[np.uint8]
    damaged: int  # How many words are BLURRED or GLUED.
    links: int  # How many are links, domains or handles.

    @property
    def readable(self) -> NDArray[np.bool_]:
        return self.states >= WHOLE


def find_words(comments: Strings) -> Words:
    return split_words(comments, character_table())


@kernel
def split_words(texts: Strings, table: Indices) -> Words:
    codes, bounds = texts
    comments = len(bounds) - 1
    longest = 0
    for comment in range(comments):
        longest = max(longest, bounds[comment + 1] - bounds[comment])
    # A character becomes two at most, and blanks at the end let the passes look ahead.
    chars = np.empty(2 * longest + 4, np.int32)
    kinds, places = np.empty_like(chars), np.empty_like(chars)
    out = np.empty(2 * len(codes), np.int32)
    word_bounds = np.empty(len(codes) + 1, np.int64)
    spans = np.empty((len(codes), 2), np.int32)
    states, marks = np.empty(len(codes), np.uint8), np.empty(len(codes), np.uint8)
    comment_bounds = np.zeros(comments + 1, np.int64)
    word_bounds[0] = words = damaged = links = 0

    for comment in range(comments):
        first = bounds[comment]
        size, present = look_up(codes, first, bounds[comment + 1], table, chars, kinds, places)
        mark_links(chars, kinds, size)
        size = join_spaced_letters(chars, kinds, places, size)
        if present & (1 << DIGIT | 1 << SYMBOL):
            read_digits_and_symbols(chars, kinds, size)
        start = quoted = 0
        while start < size:
            if kinds[start] <= PUNCTUATION:
                if kinds[start] == PUNCTUATION:
                    if chars[start] in QUOTES:
                        quoted = QUOTED * int(kinds[start + 1] >= DIGIT and not quoted)
                    elif words > comment_bounds[comment]:
                        marks[words - 1] |= _closing_marks(chars[start])
                start += 1
                continue
            end = _word_end(chars, kinds, start)
            if present & (1 << LOOKALIKE) and _is_foreign_word(kinds, start, end, present):
                for index in range(start, end):
                    if kinds[index] == LOOKALIKE:
                        chars[index] = table[codes[first + places[index]]] >> (KIND_BITS + CODE_BITS)
            starred = present & (1 << SYMBOL) != 0 and _has_star(chars, start, end)
            written, stretched = _write_unstretched(chars, kinds, (start, end), starred, out, word_bounds[words])
            word_bounds[words + 1] = written
            spans[words, 0], spans[words, 1] = places[start], places[end - 1] + 1
            state = BARE_DOMAIN if kinds[start] == DOMAIN else WHOLE
            if kinds[start] == LINK:
                state = HANDLE if chars[start] == AT else WHOLE_LINK
            if is_roman(kinds[start]):
                second_place = first + places[start] + 1
                if places[end - 1] > places[start] and codes[second_place] == SPACE:
                    state = GLUED
                elif starred or stretched:
                    state = BLURRED
            states[words], marks[words] = state, quoted
            links += int(state < WHOLE)
            damaged += int(state >= BLURRED)
            words += 1
            start = end
        comment_bounds[comment + 1] = words
    strings = Strings(out[: word_bounds[words]], word_bounds[: words + 1])
    return Words(strings, comment_bounds, spans[:words], states[:words], marks[:words], damaged, links)


@helper
def _closing_marks(code: int) -> int:
    return LAST_WORD | QUESTIONED if code == QUESTION_MARK else LAST_WORD if code in (DOT, BANG) else 0


@helper
def _has_star(chars: Codes, start: int, end: int) -> bool:
    while start < end and chars[start] != STAR:
        start += 1
    return start < end


@helper
def _word_end(chars: Codes, kinds: Codes, start: int) -> int:
    kind, end = kinds[start], start + 1
    if kind == EMOJI:
        while chars[end] == chars[start]:
            end += 1
    elif kind < SYMBOL:
        while kinds[end] == kind:
            end += 1
    else:
        while kinds[end] >= DIGIT or (kinds[end] == PUNCTUATION and _is_inner_mark(chars, kinds, end)):
            end += 1
    return end


@helper
def _is_inner_mark(chars: Codes, kinds: Codes, index: int) -> bool:
    """The marks of 12.05.2020, 1:39 and don't."""
    code = chars[index]
    if code in (APOSTROPHE, CURLY_APOSTROPHE):
        chars[index] = APOSTROPHE
        return kinds[index - 1] == LATIN and kinds[index + 1] == LATIN
    in_number = code in (DOT, COLON, SLASH, HYPHEN, COMMA)
    return in_number and kinds[index - 1] == DIGIT and kinds[index + 1] == DIGIT


@helper
def _is_foreign_word(kinds: Codes, start: int, end: int, present: int) -> bool:
    """Real Russian or Greek has letters with no Latin twin, and no Latin ones."""
    foreign = present & (1 << FOREIGN | 1 << LATIN) == 1 << FOREIGN
    for index in range(start, end):
        if kinds[index] == LATIN:
            return False
        foreign = foreign or kinds[index] == FOREIGN
    return foreign


@helper
def _write_unstretched(
    chars: Codes, kinds: Codes, word: tuple[int, int], starred: bool, out: Codes, size: int
) -> tuple[int, bool]:
    """Copy a word to `out`. Three or more of a letter are one; so are two of a sign or an emoji.

    A stretched Roman letter may have been a double one, so an ERASED place is left after it for `repair`.
    A starred word gets none, since its length tells which word it hides.
    """
    start, end = word
    previous, run, stretched = -1, 0, False
    for index in range(start, end):
        code, kind = chars[index], kinds[index]
        run = run * int(code == previous) + 1
        previous = code
        if (run > 2) | (kind == SIGN) | (kind == EMOJI):
            if run > 1 and kind in (SIGN, EMOJI):
                continue
            if run > 2 and kind >= LATIN and code != STAR:
                if run == 3 and code < 128 and not starred:
                    out[size - 1], stretched = ERASED, True
                elif run == 3:
                    size -= 1
                continue
            if kind == SIGN and index > start and code in SECOND_PARTS:
                whole = _whole_sign(out[size - 1], code)
                if whole:
                    out[size - 1] = whole
                    continue
        out[size] = code
        size += 1
    return size, stretched


@helper
def _whole_sign(first: int, second: int) -> int:
    for row in range(len(TWO_PART_SIGNS)):
        if TWO_PART_SIGNS[row, 0] == first and TWO_PART_SIGNS[row, 1] == second:
            return TWO_PART_SIGNS[row, 2]
    return 0
