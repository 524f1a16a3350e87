"""Closes up letters that were spaced apart."""

from classifiers.ml.kernels import helper
from classifiers.ml.text.characters import (
    BLANK,
    DIGIT,
    EMOJI,
    FOREIGN,
    INVISIBLE,
    LATIN,
    NATIVE,
    SIGN,
    SYMBOL,
)
from classifiers.ml.text.rows import STAR, close
from classifiers.ml.text.strings import Codes

MALAYALAM_VIRAMA = 0x0D4D
SHORTEST_RUN = 3


@helper
def join_spaced_letters(chars: Codes, kinds: Codes, places: Codes, size: int) -> int:
    """Close up p.o.d.a and p o d a. Two letters are initials, unless longer words have the same gap."""
    if _lone_letters_at_most(chars, kinds, size) < SHORTEST_RUN:
        return size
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
                if chars[gap] == proven_gap or count >= (4 if spaces else SHORTEST_RUN):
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
    close(chars, kinds, kept)
    return kept


@helper
def _lone_letters_at_most(chars: Codes, kinds: Codes, size: int) -> int:
    """With no branch, so that the processor takes many letters at once."""
    count = 1
    for index in range(size):
        gap, letter, second, third = kinds[index], kinds[index + 1], kinds[index + 2], kinds[index + 3]
        signed = (second == SIGN) & ((third < DIGIT) | (third == SIGN) | (chars[index + 2] == MALAYALAM_VIRAMA))
        count += int((gap < DIGIT) & (letter >= SYMBOL) & ((second < DIGIT) | signed))
    return count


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
