"""Splits comments into words and undoes their disguises: the strict form.

One comment at a time is copied into three working rows (`chars`, their `kinds`, and their `places` in the
original), which each pass then edits in place. The passes share this file because Numba's cache notices
changes only in the file of the kernel that calls them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.kernels import helper, kernel
from classifiers.ml.text.characters import (
    BLANK,
    CODE_BITS,
    CODE_MASK,
    DIGIT,
    DOMAIN,
    EMOJI,
    FOREIGN,
    INVISIBLE,
    KIND_BITS,
    KIND_MASK,
    LATIN,
    LINK,
    LOOKALIKE,
    NATIVE,
    PUNCTUATION,
    SIGN,
    SYMBOL,
    TABLE_SIZE,
    character_table,
)
from classifiers.ml.text.strings import ERASED, SPACE, Codes, Indices, Strings

DOT, COLON, SLASH, HYPHEN, UNDERSCORE, COMMA, AT, STAR, BANG, PLUS, BAR = map(ord, ".:/-_,@*!+|")
APOSTROPHE, CURLY_APOSTROPHE, LETTER_A, LETTER_L, ZERO, ONE, NINE = map(ord, "'’al019")
MALAYALAM_VIRAMA = 0x0D4D
FIRST_TAG_CHARACTER = 0xE0000
# Set, beside the bits of the kinds present, where punctuation runs straight into a word or a slash.
MAY_HOLD_LINK = 1 << LINK

# A word's state. A BLURRED one has stars or stretched letters. One GLUED from spaced letters may really be several.
LINK_OR_HANDLE, WHOLE, BLURRED, GLUED = range(4)


def _keys(words: str) -> Indices:
    """Short lower-case words as sorted numbers, five bits a letter."""
    digits = ([ord(letter) & 31 for letter in reversed(word)] for word in words.split())
    return np.sort([sum(digit << 5 * place for place, digit in enumerate(word)) for word in digits])


TOP_LEVEL_DOMAINS = _keys(
    "com org net in co io ly me be gl gg tv info biz xyz app dev site online shop store club top live link "
    "click vip win bet ru cn uk us lk sg my ae edu gov example test invalid"
)
WWW = int(_keys("www")[0])
# Words that people write against a number, as in 4k, 1st, 5star and part1.
COUNTED_WORDS = _keys(
    "st nd rd th s k m b d g x l cr am pm kg km gb mb ft hr hrs min mins sec secs day days hour hours week "
    "weeks month months year years yr yrs star stars lakh lakhs crore crores million times time likes views "
    "rs no part top season episode ep class level round number mp covid iphone kgf v "
    "jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july august "
    "september october november december"
)
# What exports leave in place of names and punctuation.
PLACEHOLDERS = np.array([ord(letter) for letter in "<handle replaced>\0#tag\0&amp;\0&quot;\0&gt;\0&lt;\0"])
PLACEHOLDER_OPENERS = tuple(b"<#&")
LETTER_FOR = np.zeros(128, np.int32)
LETTER_FOR[[ord(stand_in) for stand_in in "01345789@$!|+"]] = [ord(letter) for letter in "oieastbgasilt"]
EURO, LETTER_E = ord("€"), ord("e")
VOWELS = np.array([chr(code) in "aeiou034@" for code in range(128)])
WINDOWS_1252 = np.array([ord(bytes([byte]).decode("cp1252", "ignore") or chr(byte)) for byte in range(128, 192)])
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
    damaged: int  # How many words are BLURRED or GLUED.

    @property
    def readable(self) -> NDArray[np.bool_]:
        return self.states != LINK_OR_HANDLE


def find_words(comments: Strings) -> Words:
    codes, bounds, comment_bounds, spans, states, damaged = _find_words(*comments, character_table())
    return Words(Strings(codes, bounds), comment_bounds, spans, states, damaged)


@kernel
def _find_words(
    codes: Codes, bounds: Indices, table: Indices
) -> tuple[Codes, Indices, Indices, Spans, NDArray[np.uint8], int]:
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
    states = np.empty(len(codes), np.uint8)
    comment_bounds = np.zeros(comments + 1, np.int64)
    word_bounds[0] = words = damaged = 0

    for comment in range(comments):
        first = bounds[comment]
        size, present = _look_up(codes, first, bounds[comment + 1], table, chars, kinds, places)
        if present & MAY_HOLD_LINK:
            _mark_links(chars, kinds, size)
        size = _join_spaced_letters(chars, kinds, places, size)
        if present & (1 << DIGIT | 1 << SYMBOL):
            _read_digits_and_symbols(chars, kinds, size)
        start = 0
        while start < size:
            if kinds[start] <= PUNCTUATION:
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
            state = LINK_OR_HANDLE if kinds[start] == LINK else WHOLE
            if _is_roman(kinds[start]):
                second_place = first + places[start] + 1
                if places[end - 1] > places[start] and codes[second_place] == SPACE:
                    state = GLUED
                elif starred or stretched:
                    state = BLURRED
            states[words] = state
            damaged += int(state >= BLURRED)
            words += 1
            start = end
        comment_bounds[comment + 1] = words
    return (
        out[: word_bounds[words]],
        word_bounds[: words + 1],
        comment_bounds,
        spans[:words],
        states[:words],
        damaged,
    )


@helper
def _look_up(
    codes: Codes, first: int, last: int, table: Indices, chars: Codes, kinds: Codes, places: Codes
) -> tuple[int, int]:
    """Fill the working rows with plain, visible characters. Returns their number and a bit for each kind."""
    size = present = 0
    index = first
    while index < last:
        code, place = int(codes[index]), index - first
        index += 1
        if code == 0xF0 and index < last and codes[index] == 0x178:
            code, index = _ungarble_emoji(codes, index + 1, last)
        if code < TABLE_SIZE:
            entry = int(table[code])
        else:
            entry = (INVISIBLE if code >= FIRST_TAG_CHARACTER else FOREIGN) | code << KIND_BITS
        kind = entry & KIND_MASK
        if kind == INVISIBLE:
            continue
        if size and kinds[size - 1] == PUNCTUATION and (kind >= DIGIT or code == SLASH):
            present |= MAY_HOLD_LINK
        present |= 1 << kind
        chars[size], kinds[size], places[size] = entry >> KIND_BITS & CODE_MASK, kind, place
        size += 1
        second = entry >> (KIND_BITS + CODE_BITS)
        if second and kind != LOOKALIKE:
            chars[size], kinds[size], places[size] = second, SIGN if kind == NATIVE else kind, place
            size += 1
    _close(chars, kinds, size)
    return size, present


@helper
def _close(chars: Codes, kinds: Codes, size: int) -> None:
    for index in range(size, size + 4):
        chars[index], kinds[index] = 0, BLANK


@helper
def _ungarble_emoji(codes: Codes, index: int, last: int) -> tuple[int, int]:
    """Spreadsheets turn 😂 into ðŸ˜‚, and often lose a piece. Returns the emoji or a space, and its end."""
    code = 0x1F
    for _ in range(2):
        piece = 0
        while piece < 64 and (index == last or WINDOWS_1252[piece] != codes[index]):
            piece += 1
        if piece == 64:
            return SPACE, index
        code = code << 6 | piece
        index += 1
    return code, index


@helper
def _is_roman(kind: int) -> bool:
    return kind in (LATIN, LOOKALIKE)


@helper
def _key(chars: Codes, start: int, end: int) -> int:
    if end - start > 12:
        return 0
    key = 0
    for index in range(start, end):
        if not LETTER_A <= chars[index] < LETTER_A + 26:
            return 0
        key = key << 5 | int(chars[index]) & 31
    return key


@helper
def _is_among(keys: Indices, key: int) -> bool:
    index = 0
    while index < len(keys) - 1 and keys[index] < key:
        index += 1
    return keys[index] == key


@helper
def _mark_links(chars: Codes, kinds: Codes, size: int) -> None:
    start = 0
    while start < size:
        end = start + 1
        if chars[start] in PLACEHOLDER_OPENERS:
            for index in range(start, _placeholder_end(chars, kinds, start)):
                kinds[index] = BLANK
        elif DIGIT <= kinds[start] <= LOOKALIKE:
            end, kind = _link_end(chars, kinds, start, size)
            if kind != BLANK:
                for index in range(start, end):
                    kinds[index] = kind
        start = end


@helper
def _placeholder_end(chars: Codes, kinds: Codes, start: int) -> int:
    end, matching = start, True
    for expected in PLACEHOLDERS:
        if expected == 0:
            if matching and not (_is_roman(kinds[end - 1]) and kinds[end] >= DIGIT):
                return end
            end, matching = start, True
        elif matching and chars[end] == expected:
            end += 1
        else:
            matching = False
    return start


@helper
def _link_end(chars: Codes, kinds: Codes, start: int, size: int) -> tuple[int, int]:
    """Where the would-be host name at `start` ends, and whether it is a LINK, a bare DOMAIN or neither."""
    end = last_label = start
    first_label_end = 0
    while True:
        while DIGIT <= kinds[end] <= LOOKALIKE:
            end += 1
        joins = chars[end] == DOT or chars[end] == HYPHEN or chars[end] == AT or chars[end] == UNDERSCORE
        if not (joins and DIGIT <= kinds[end + 1] <= LOOKALIKE):
            break
        if chars[end] == DOT:
            first_label_end = first_label_end or end
            last_label = end + 1
        end += 1
    if not (chars[end] == COLON and chars[end + 1] == SLASH and chars[end + 2] == SLASH):
        if last_label == start:
            return end, BLANK
        if _key(chars, start, first_label_end) != WWW:
            if not _is_among(TOP_LEVEL_DOMAINS, _key(chars, last_label, end)):
                return end, BLANK
            if chars[end] != SLASH:
                return end, DOMAIN
    while end < size and kinds[end] != BLANK and chars[end] < 128:
        end += 1
    while kinds[end - 1] < DIGIT:
        end -= 1
    return end, LINK


@helper
def _single_letter_end(chars: Codes, kinds: Codes, start: int) -> int:
    """The end of the letter at `start`, with its signs, if it stands alone; otherwise `start`."""
    if kinds[start] < SYMBOL or kinds[start] == FOREIGN or chars[start] == STAR:
        return start
    end = start + 1
    while kinds[end] == SIGN or (kinds[end] == NATIVE and chars[end - 1] == MALAYALAM_VIRAMA):
        end += 1
    return end if kinds[end] < DIGIT else start


@helper
def _spaced_run(chars: Codes, kinds: Codes, start: int) -> tuple[int, int, int]:
    """Single letters with the same gap between each: where the last starts, the gap's width, their count."""
    gap = _single_letter_end(chars, kinds, start)
    if gap == start:
        return start, 0, 0
    width = 0
    while width < 3 and (kinds[gap + width] <= EMOJI or chars[gap + width] == STAR):
        width += 1
    last, end, count = start, gap, 1
    letters = int(kinds[start] >= LATIN)
    while width:
        same = 0
        while same < width and chars[end + same] == chars[gap + same]:
            same += 1
        following = _single_letter_end(chars, kinds, end + width) if same == width else end + width
        if following == end + width:
            break
        last, end, count = end + width, following, count + 1
        letters += int(kinds[last] >= LATIN)
    return last, width, count if 2 * letters >= count else 0


@helper
def _join_spaced_letters(chars: Codes, kinds: Codes, places: Codes, size: int) -> int:
    """Close up p.o.d.a and p o d a. Two letters are initials, unless longer words have the same gap."""
    proven_gap = -1
    for joining in range(2):
        found = False
        start = 0
        while start < size:
            if kinds[start] < SYMBOL or chars[start] == STAR:
                start += 1
                continue
            last, width, count = _spaced_run(chars, kinds, start)
            if count >= 2:
                gap = _single_letter_end(chars, kinds, start)
                spaces = kinds[gap + width - 1] == BLANK
                if count >= 4:
                    proven_gap = int(chars[gap])
                if chars[gap] == proven_gap or count >= (4 if spaces else 3):
                    found = True
                    while joining and start < last:
                        gap = _single_letter_end(chars, kinds, start)
                        start = gap + width
                        for index in range(gap, start):
                            kinds[index] = INVISIBLE
            if last > start:
                start = last
            else:
                while kinds[start] >= SYMBOL:
                    start += 1
        if not found:
            return size
    kept = 0
    for index in range(size):
        if kinds[index] != INVISIBLE:
            chars[kept], kinds[kept], places[kept] = chars[index], kinds[index], places[index]
            kept += 1
    _close(chars, kinds, kept)
    return kept


@helper
def _letter_for(code: int) -> int:
    return LETTER_FOR[code] if code < 128 else LETTER_E if code == EURO else 0


@helper
def _read_digits_and_symbols(chars: Codes, kinds: Codes, size: int) -> None:
    """Turn stand-ins into letters, mark handles, and leave the other symbols as punctuation.

    A stand-in between letters (p0da) proves a disguise. At the edge of a word (pod4, 0ru) it is believed
    more readily in a comment with such proof.
    """
    proven = 0  # A bit for each stand-in found inside a word.
    for at_edges in range(2):
        start = 0
        while start < size:
            if not SYMBOL <= kinds[start] <= DIGIT:
                start += 1
                continue
            end = start
            while SYMBOL <= kinds[end] <= DIGIT:
                end += 1
            if at_edges:
                end = _read_word_edge(chars, kinds, start, end, proven)
            elif start > 0 and _is_inside_word(chars, kinds, start, end):
                for index in range(start, end):
                    proven |= 0 if chars[index] == STAR else 1 << min(int(chars[index]) - 32, 62)
                _write_letters(chars, kinds, start, end)
            start = end


@helper
def _is_inside_word(chars: Codes, kinds: Codes, start: int, end: int) -> bool:
    if kinds[start - 1] < LATIN or kinds[end] < LATIN:
        return False
    roman = _is_roman(kinds[start - 1]) and _is_roman(kinds[end])
    marks = digits = 0
    for index in range(start, end):
        code = chars[index]
        if code != STAR and not (roman and _letter_for(code)):
            return False
        marks += int(code in (BANG, PLUS, BAR))
        digits += int(kinds[index] == DIGIT)
    # "wow!!super", "ajith+vijay" and "in1980he" are words run together.
    if marks == end - start and (marks > 1 or chars[start] == PLUS):
        return False
    return digits <= 3 or not (chars[start] == ONE and chars[start + 1] == NINE)


@helper
def _read_word_edge(chars: Codes, kinds: Codes, start: int, end: int, proven: int) -> int:
    follows_word = start > 0 and _is_roman(kinds[start - 1])
    if chars[start] == AT and not follows_word and not proven >> (AT - 32) & 1:
        handle_end = _handle_end(chars, kinds, start)
        if handle_end > start:
            for index in range(start, handle_end):
                kinds[index] = LINK
            return handle_end
    first = last = start if follows_word else end
    while follows_word and first > 0 and _is_roman(kinds[first - 1]):
        first -= 1
    while not follows_word and _is_roman(kinds[last]):
        last += 1

    hides_ending = follows_word and chars[start] == STAR and chars[start + 1] == STAR
    if hides_ending and not (first > 0 and chars[first - 1] == STAR):  # f***, but not **bold**
        while chars[start] == STAR:
            kinds[start] = LATIN
            start += 1
        return start

    # Only the stand-ins that touch the word count: the 4 of "pod4!!", but not its exclamation marks.
    low, high = start, end
    while low < high and _is_mere_mark(chars[low], proven) and not follows_word:
        low += 1
    while low < high and _is_mere_mark(chars[high - 1], proven) and follows_word:
        high -= 1
    readable = last > first and high > low
    for index in range(low, high):
        readable = readable and _letter_for(chars[index]) != 0
    if readable and not _is_number(chars, kinds, (first, last), (low, high), proven != 0):
        _write_letters(chars, kinds, low, high)
    for index in range(start, end):
        if kinds[index] == SYMBOL:
            kinds[index] = PUNCTUATION
    return end


@helper
def _is_number(chars: Codes, kinds: Codes, word: tuple[int, int], run: tuple[int, int], proven: bool) -> bool:
    """Whether a run of stand-ins against a word's letters is better read as it stands."""
    (first, last), (low, high) = word, run
    if low > 1 and kinds[low - 1] == PUNCTUATION and kinds[low - 2] == DIGIT:
        return True
    leads, counted = low < first, _is_among(COUNTED_WORDS, _key(chars, first, last))
    if proven:
        # Here "d4" and "4m" are likelier words than measures, but "1st" and "100k" are not.
        is_round = high - low > 1 and chars[high - 1] == ZERO
        return counted and leads and kinds[last] != DIGIT and (last - first > 1 or is_round)
    if counted or (leads and kinds[low] == DIGIT and chars[low] != ZERO):
        return True
    return high - low > 2 or chars[low] != chars[high - 1] or last - first + high - low < 4


@helper
def _has_star(chars: Codes, start: int, end: int) -> bool:
    while start < end and chars[start] != STAR:
        start += 1
    return start < end


@helper
def _is_mere_mark(code: int, proven: int) -> bool:
    return code in (STAR, PLUS, BAR) or (code == BANG and not proven >> BANG - 32 & 1)


@helper
def _handle_end(chars: Codes, kinds: Codes, start: int) -> int:
    """The end of the handle at `start`, or `start` if the @ stands alone or for a letter, as in @mm@."""
    end = start + 1
    while kinds[end] >= DIGIT or (chars[end] == UNDERSCORE and kinds[end] == PUNCTUATION):
        end += 1
    return start if end == start + 1 or (chars[end] == AT and kinds[end + 1] < DIGIT) else end


@helper
def _write_letters(chars: Codes, kinds: Codes, start: int, end: int) -> None:
    for index in range(start, end):
        if chars[index] != STAR:
            before, after = min(chars[index - 1], 127) if index else 0, min(chars[index + 1], 127)
            is_l = chars[index] == ONE and VOWELS[before] and VOWELS[after]
            chars[index] = LETTER_L if is_l else _letter_for(chars[index])
        kinds[index] = LATIN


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
        run = run + 1 if code == previous else 1
        previous = code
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
