"""Writes Tamil and Malayalam script in Roman letters as people type them, and folds spellings by sound."""

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.kernels import helper, kernel
from classifiers.ml.text.strings import ERASED, Strings

FIRST, LAST = 0x0B80, 0x0D7F
CONSONANTS = (
    "கk ஙng சs ஜj ஞnj டd ணn தth நn னn பp மm யy ரr றr லl ளl ழzh வv ஶsh ஷsh ஸs ஹh "
    "കk ഖkh ഗg ഘgh ങng ചch ഛch ജj ഝjh ഞnj ടd ഠt ഡd ഢdh ണn തth ഥth ദd ധdh നn ഩn പp ഫf ബb ഭbh മm യy രr റr "
    "ലl ളl ഴzh വv ശsh ഷsh സs ഹh ഺt"
)
VOWEL_SIGNS = "ாaa ிi ீee ுu ூoo ெe ேe ைai ொo ோo ௌau ௗau ് ാaa ിi ീee ുu ൂoo ൃri ൄri െe േe ൈai ൊo ോo ൌau ൗau ்"
OTHER_LETTERS = (
    "அa ஆaa இi ஈee உu ஊoo எe ஏe ஐai ஒo ஓo ஔau ஂm ௐom ஃ അa ആaa ഇi ഈee ഉu ഊoo ഋri എe ഏe ഐai ഒo ഓo ഔau "
    "ംm ഃh ൺn ൻn ർr ൽl ൾl ൿk"
)
# Two consonants with a virama between them that are not typed as the sum of their parts.
CLUSTERS = "ஙகng ஞசnj சசch டடtt டசtch ததth நதnth றறtr னறndr மபmb ങങng ങകnk ഞഞnj ഞചnch ചചch ടടtt തതth നറnt ററtt മപmb"
VIRAMAS = (0x0BCD, 0x0D4D)

UNKNOWN, CONSONANT, VOWEL_SIGN, OTHER_LETTER = range(4)
LETTER_A, SPACE, STAR, APOSTROPHE, ZERO, NINE = map(ord, "a *'09")


def _pack(letters: str) -> int:
    return int.from_bytes(letters.encode(), "little")


ROLE, TYPED = np.zeros((2, LAST - FIRST + 1), np.int64)
for _role, _entries in ((CONSONANT, CONSONANTS), (VOWEL_SIGN, VOWEL_SIGNS), (OTHER_LETTER, OTHER_LETTERS)):
    for _entry in _entries.split():
        ROLE[ord(_entry[0]) - FIRST], TYPED[ord(_entry[0]) - FIRST] = _role, _pack(_entry[1:])
# For each two consonants, their place in TYPED_CLUSTERS, or 0.
CLUSTER_OF = np.zeros((len(ROLE), len(ROLE)), np.int8)
for _place, _entry in enumerate(CLUSTERS.split(), 1):
    CLUSTER_OF[ord(_entry[0]) - FIRST, ord(_entry[1]) - FIRST] = _place
TYPED_CLUSTERS = np.array([0, *(_pack(entry[2:]) for entry in CLUSTERS.split())])

ASCII = 128
SOUND = np.array([code if chr(code).isalnum() else SPACE for code in range(ASCII)], np.int8)
SOUND[list(b"gdbjwfzcyqx")] = list(b"ktpsvplkiks")
SOUND[[STAR, APOSTROPHE]] = 0


def _changes(*rules: tuple[str, str, str]) -> NDArray[np.int8]:
    """For each letter and neighbour, the bits of its SOUND that change."""
    changes = np.zeros((ASCII, ASCII), np.int8)
    for letter, neighbours, sound in rules:
        changes[ord(letter), list(neighbours.encode())] = SOUND[ord(letter)] ^ ord(sound)
    return changes


LONG_VOWELS = ("e", "e", "i"), ("o", "o", "u")
CHANGE_AFTER = _changes(*LONG_VOWELS, ("h", "kgcjtdpbszh", "\0"))
CHANGE_BEFORE = _changes(*LONG_VOWELS, ("c", "cehiy", "s"))


@helper
def _role_of(code: int) -> int:
    return ROLE[code - FIRST] if FIRST <= code <= LAST else UNKNOWN


@kernel
def spell(words: Strings) -> Strings:
    """Everything that is not Tamil or Malayalam script passes through."""
    codes, bounds = words
    out = np.empty(3 * len(codes), np.int32)
    out_bounds = np.zeros(len(bounds), np.int64)
    size = 0
    for word in range(len(bounds) - 1):
        index, end = bounds[word], bounds[word + 1]
        while index < end:
            code = codes[index]
            index += 1
            role = _role_of(code)
            if role == UNKNOWN:
                out[size] = code
                size += int(code != ERASED)
                continue
            typed = TYPED[code - FIRST]
            if index + 1 < end and codes[index] in VIRAMAS and _role_of(codes[index + 1]) == CONSONANT:
                cluster = CLUSTER_OF[code - FIRST, codes[index + 1] - FIRST]
                if cluster:
                    typed, index = TYPED_CLUSTERS[cluster], index + 2
            while typed:
                out[size] = typed & 255
                size += 1
                typed >>= 8
            if role == CONSONANT and (index == end or _role_of(codes[index]) != VOWEL_SIGN):
                out[size] = LETTER_A
                size += 1
        out_bounds[word + 1] = size
    return Strings(out[:size], out_bounds)


@kernel
def fold_sounds(spelled: Strings) -> Strings:
    codes, bounds = spelled
    out = np.empty(len(codes) + 1, np.int32)
    out_bounds = np.zeros(len(bounds), np.int64)
    size = 0
    for word in range(len(bounds) - 1):
        start, end = bounds[word], bounds[word + 1]
        written, before = SPACE, 0
        for index in range(start, end):
            code, after = codes[index], codes[index + 1] if index + 1 < end else 0
            sound = _sound_of(before, code, after)
            out[size] = sound
            size += int((sound != 0) & ((sound != written) | (sound >= ZERO) & (sound <= NINE)))
            written, before = sound or written, code
        if written == SPACE and size > out_bounds[word]:
            size -= 1
        out_bounds[word + 1] = size
    return Strings(out[:size], out_bounds)


@helper
def _sound_of(before: int, code: int, after: int) -> int:
    """0 for a silent letter. A Roman one is looked up with each neighbour, which leaves no branch to guess."""
    if code >= ASCII:
        return 0 if FIRST <= code <= 0x0BFF or 0x0D00 <= code <= LAST else code  # Archaic letters and stray signs.
    return SOUND[code] ^ (CHANGE_AFTER[code, min(before, ASCII - 1)] | CHANGE_BEFORE[code, min(after, ASCII - 1)])
