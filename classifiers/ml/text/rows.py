"""Copies one comment into three working rows, which each pass then edits in place.

The rows are its plain `chars`, their `kinds`, and their `places` in the original.
"""

import numpy as np

from classifiers.ml.kernels import helper
from classifiers.ml.text.characters import (
    BLANK,
    CODE_BITS,
    CODE_MASK,
    FOREIGN,
    INVISIBLE,
    KIND_BITS,
    KIND_MASK,
    LATIN,
    LOOKALIKE,
    NATIVE,
    SIGN,
    TABLE_SIZE,
)
from classifiers.ml.text.strings import SPACE, Codes, Indices

DOT, COLON, SLASH, HYPHEN, UNDERSCORE, COMMA, AT, STAR, BANG, PLUS, BAR = map(ord, ".:/-_,@*!+|")
FIRST_TAG_CHARACTER = 0xE0000

WINDOWS_1252 = np.array([ord(bytes([byte]).decode("cp1252", "ignore") or chr(byte)) for byte in range(128, 192)])


@helper
def look_up(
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
        present |= 1 << kind
        chars[size], kinds[size], places[size] = entry >> KIND_BITS & CODE_MASK, kind, place
        size += 1
        second = entry >> (KIND_BITS + CODE_BITS)
        if second and kind != LOOKALIKE:
            chars[size], kinds[size], places[size] = second, SIGN if kind == NATIVE else kind, place
            size += 1
    close(chars, kinds, size)
    return size, present


@helper
def close(chars: Codes, kinds: Codes, size: int) -> None:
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
def is_roman(kind: int) -> bool:
    return kind in (LATIN, LOOKALIKE)
