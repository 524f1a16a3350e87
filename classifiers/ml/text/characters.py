"""What each character is, and the plain character that it stands for.

The table ships ready-made, so that text is read alike under every Python's Unicode database.
"""

import functools
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

TABLE_FILE = Path(__file__).with_name("characters.npz")
TABLE_SIZE = 0x20000

# Kinds. Those from SYMBOL to FOREIGN can be part of a word.
BLANK, INVISIBLE, PUNCTUATION, EMOJI, LINK, DOMAIN = range(6)
SYMBOL, DIGIT, LATIN, LOOKALIKE, NATIVE, SIGN, FOREIGN = range(6, 13)

# An entry packs the kind, the plain character and a second one: the other half of a ligature or chillu,
# or what a look-alike is in its own script.
KIND_BITS, CODE_BITS = 8, 24
KIND_MASK, CODE_MASK = (1 << KIND_BITS) - 1, (1 << CODE_BITS) - 1


@functools.cache
def character_table() -> NDArray[np.int64]:
    with np.load(TABLE_FILE) as stored:
        kind, shift, second = (stored[name].astype(np.int64) for name in ("kind", "shift", "second"))
    plain = np.arange(TABLE_SIZE) + shift
    return kind | plain << KIND_BITS | second << (KIND_BITS + CODE_BITS)
