"""Compiles the written word classes into the patterns that `text.concepts` matches."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from pathlib import Path

import numpy as np

from classifiers.ml.build.lexicon import ABUSIVE_SECTIONS, word_counts
from classifiers.ml.build.public_data import Row
from classifiers.ml.build.written_text import written_concepts, written_groups, written_words
from classifiers.ml.languages import LANGUAGES
from classifiers.ml.text import fold, romanise, strict
from classifiers.ml.text.concepts import (
    BIT,
    EDGE,
    ENDING_SEED,
    ENGLISH,
    FOLDED_SEED,
    PLAIN_ENGLISH,
    ROW_BITS,
    SIEVE_BITS,
    TYPED_SEED,
    Patterns,
    follow,
    sieve_bit,
    slot_of,
)

# Shorter ones, moved to Roman letters or folded by sound, are too often other words.
SHORTEST_ROMANISED, SHORTEST_FOLDED = 5, 6
COMMON_USES = 5
# A word that is this much commoner among the English comments is English wherever it stands.
ENGLISH_EXCESS = 2.0
LOAD = 0.5

Pattern = tuple[int, str]


def build_patterns(public: Mapping[str, Sequence[Row]], path: Path) -> None:
    meanings: dict[Pattern, list[int]] = defaultdict(lambda: [0] * len(LANGUAGES))
    for place, language in enumerate(LANGUAGES):
        for concept, entries in _entries(language).items():
            for entry in entries:
                for pattern in _patterns(entry, respelled=language != "en"):
                    meanings[pattern][place] |= BIT[concept]
    for word in _plain_english(public):
        meanings[TYPED_SEED, f"{word}{chr(EDGE)}"][ENGLISH] |= PLAIN_ENGLISH

    rows = {(0,) * len(LANGUAGES): 0}
    slots, sieve = np.zeros(1 << int(len(meanings) / LOAD).bit_length(), np.int64), np.zeros(1 << SIEVE_BITS, bool)
    for (seed, letters), meaning in sorted(meanings.items()):
        state = reduce(follow, map(ord, letters), seed)
        slots[slot_of(slots, state)] = state << ROW_BITS | rows.setdefault(tuple(meaning), len(rows))
        sieve[sieve_bit(state)] = True
    patterns = Patterns(slots, np.packbits(sieve, bitorder="little"), np.array(list(rows), np.int64))
    np.savez_compressed(path, **patterns._asdict())


def _entries(language: str) -> dict[str, list[str]]:
    entries = written_concepts(language) | {name: written_words(language)[name] for name in ABUSIVE_SECTIONS}
    names = [form for groups in written_groups(language).values() for group in groups for form in group.values()]
    return entries | {"group": entries["group"] + [name for name in names if " " not in name]}


def _patterns(entry: str, *, respelled: bool) -> Iterator[Pattern]:
    letters = strict(entry.strip("-"))
    if not letters or " " in letters:
        return
    if entry.startswith("-"):
        yield ENDING_SEED, letters[::-1]
        return
    after = "" if entry.endswith("-") else chr(EDGE)
    yield TYPED_SEED, letters + after
    if not respelled:
        return
    roman, folded = romanise(letters), fold(letters)
    if not after and roman != letters and roman.endswith("a") and letters[-1].isalpha():
        # A stem's last consonant takes any vowel.
        roman, folded = roman[:-1], folded[:-1]
    if len(roman) >= SHORTEST_ROMANISED:
        yield TYPED_SEED, roman + after
    if len(folded) >= SHORTEST_FOLDED:
        yield FOLDED_SEED, folded + after


def _plain_english(public: Mapping[str, Sequence[Row]]) -> list[str]:
    counts = {language: word_counts([row.text for row in rows]) for language, rows in public.items()}
    english, totals = counts.pop("en"), {language: uses.total() for language, uses in counts.items()}
    total = english.total()
    return [
        word
        for word, uses in english.items()
        if uses >= COMMON_USES
        and word.isascii()
        and all(uses / total > ENGLISH_EXCESS * counts[other][word] / totals[other] for other in counts)
    ]
