"""Marks links and domains, and blanks what exports leave in place of names."""

import numpy as np

from classifiers.ml.kernels import helper
from classifiers.ml.text.characters import (
    BLANK,
    DIGIT,
    DOMAIN,
    LINK,
    LOOKALIKE,
)
from classifiers.ml.text.rows import AT, COLON, DOT, HYPHEN, SLASH, UNDERSCORE, is_roman
from classifiers.ml.text.strings import Codes
from classifiers.ml.text.word_keys import is_among, key_of, keys_of

TOP_LEVEL_DOMAINS = keys_of(
    "com org net in co io ly me be gl gg tv info biz xyz app dev site online shop store club top live link "
    "click vip win bet ru cn uk us lk sg my ae edu gov example test invalid"
)
WWW = int(keys_of("www")[0])
# What exports leave in place of names.
PLACEHOLDERS = np.array([ord(letter) for letter in "<handle replaced>\0#tag\0"])
LESS, HASH = b"<#"


@helper
def mark_links(chars: Codes, kinds: Codes, size: int) -> None:
    start = 0 if _may_hold_link(chars, kinds, size) else size
    while start < size:
        end = start + 1
        if chars[start] in (LESS, HASH):
            for index in range(start, _placeholder_end(chars, kinds, start)):
                kinds[index] = BLANK
        elif DIGIT <= kinds[start] <= LOOKALIKE:
            end, kind = _link_end(chars, kinds, start, size)
            if kind != BLANK:
                for index in range(start, end):
                    kinds[index] = kind
        start = end


@helper
def _may_hold_link(chars: Codes, kinds: Codes, size: int) -> bool:
    """With no branch, so that the processor takes many characters at once."""
    found = False
    for index in range(size):
        code = chars[index]
        found |= ((code == DOT) | (code == LESS) | (code == HASH)) & (kinds[index + 1] >= DIGIT)
        found |= (code == COLON) & (chars[index + 1] == SLASH)
    return found


@helper
def _placeholder_end(chars: Codes, kinds: Codes, start: int) -> int:
    end, matching = start, True
    for expected in PLACEHOLDERS:
        if expected == 0:
            if matching and not (is_roman(kinds[end - 1]) and kinds[end] >= DIGIT):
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
        if key_of(chars, start, first_label_end) != WWW:
            if not is_among(TOP_LEVEL_DOMAINS, key_of(chars, last_label, end)):
                return end, BLANK
            if chars[end] != SLASH:
                return end, DOMAIN
    while end < size and kinds[end] != BLANK and chars[end] < 128:
        end += 1
    while kinds[end - 1] < DIGIT:
        end -= 1
    return end, LINK
