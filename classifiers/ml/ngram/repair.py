"""Guesses starred letters (p*nda), whether a stretched one is double (pooooolu), and lost gaps (p o d a n a a y e).

A guess may be wrong, so only the models read it: the strict and folded forms are never repaired.
The repairs are one beam search under a model of which letter follows which.
"""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.kernels import chain, helper, kernel
from classifiers.ml.text.rows import STAR
from classifiers.ml.text.strings import ERASED, Codes, Indices, Strings
from classifiers.ml.text.words import BLURRED, GLUED, Words

LETTERS_FILE = Path(__file__).parent.with_name("starters") / "letters.npz"

# A run of up to ORDER symbols is a number, five bits a symbol: a to z, a word's edge, or anything else.
ORDER = 6
EDGE, UNKNOWN = 27, 28
BEFORE_A = ord("a") - 1
CONTEXT_MASK = (1 << 5 * (ORDER - 1)) - 1
# A slot holds eight check bits, and the cost of the run's last symbol in eighths of a nat.
SLOT_BITS = 19
COST_STEPS = 8
BACK_OFF_COST, DROPPED_STAR_COST, UNSEEN_COST = 10, 24, 80
BEAM, NO_BAR = 12, 1 << 62
FEWEST_MASKING_STARS = 2
COST, CONTEXT, PARENT, CODE, OPENS_WORD = range(5)


class LetterModel(NamedTuple):
    costs: NDArray[np.uint16]
    obscenities: Codes  # Commonest first, as rows padded with zeros.


@functools.cache
def letter_model() -> LetterModel:
    with np.load(LETTERS_FILE) as stored:
        return LetterModel(stored["costs"], stored["obscenities"])


@chain
def repair(words: Words, model: LetterModel) -> Words:
    """The words' letters are mended in place."""
    if not words.damaged:
        return words
    return _cut(words, _mend(words.strings.codes, words.strings.bounds, words.states, model.costs, model.obscenities))


@kernel
def _cut(words: Words, cuts: Indices) -> Words:
    if not len(cuts):
        return words
    (codes, bounds), count = words.strings, len(words.states) + len(cuts)
    out_bounds, comment_bounds = np.zeros(count + 1, np.int64), np.zeros(len(words.comment_bounds), np.int64)
    spans, states, marks = np.empty((count, 2), np.int32), np.empty(count, np.uint8), np.empty(count, np.uint8)
    done = 0
    for comment in range(len(comment_bounds) - 1):
        for word in range(words.comment_bounds[comment], words.comment_bounds[comment + 1]):
            first, last, start, end = bounds[word], bounds[word + 1], words.spans[word, 0], words.spans[word, 1]
            spans[word + done, 0] = start
            while done < len(cuts) and cuts[done] < last:
                # Spaced letters lie evenly in the original.
                place, piece = start + round((cuts[done] - first) / (last - first) * (end - start + 1)), word + done
                out_bounds[piece + 1], states[piece], marks[piece] = cuts[done], GLUED, 0
                spans[piece, 1], spans[piece + 1, 0] = place - 1, place
                done += 1
            out_bounds[word + done + 1], spans[word + done, 1] = last, end
            states[word + done], marks[word + done] = words.states[word], words.marks[word]
        comment_bounds[comment + 1] = words.comment_bounds[comment + 1] + done
    return Words(Strings(codes, out_bounds), comment_bounds, spans, states, marks, words.damaged, words.links)


@helper
def slot_and_check(run: int) -> tuple[int, int]:
    mixed = (run ^ run >> 13) * 0x9E3779B1 & 0xFFFFFFFF
    return mixed >> (32 - SLOT_BITS), (mixed >> 4 & 255) | 1


@helper
def _cost(costs: NDArray[np.uint16], context: int, symbol: int) -> int:
    run, penalty = context << 5 | symbol, 0
    for order in range(ORDER, 0, -1):
        if run >> 5 * (order - 1):
            run &= (1 << 5 * order) - 1
            slot, check = slot_and_check(run)
            if costs[slot] >> 8 == check:
                return penalty + (int(costs[slot]) & 255)
            penalty += BACK_OFF_COST
    return penalty + UNSEEN_COST


@kernel
def _mend(
    codes: Codes, bounds: Indices, states: NDArray[np.uint8], costs: NDArray[np.uint16], obscenities: Codes
) -> Indices:
    """Overwrite the stars and erased places, and return the places in `codes` where a glued word should be cut."""
    damaged = np.flatnonzero(states >= BLURRED)
    longest = total = count = 0
    for word in damaged:
        longest, total = max(longest, bounds[word + 1] - bounds[word]), total + bounds[word + 1] - bounds[word]
    cuts, trail = np.empty(total, np.int64), np.empty((longest + 1, BEAM, 5), np.int64)
    for word in damaged:
        start, length = bounds[word], bounds[word + 1] - bounds[word]
        letters = codes[start : start + length]
        known = _masked_obscenity(letters, obscenities)
        _search(letters if known < 0 else obscenities[known, :length], states[word] == GLUED, costs, trail)
        for offset in range(length):
            letters[offset] = trail[offset + 1, 0, CODE]
            if trail[offset + 1, 0, OPENS_WORD]:
                cuts[count] = start + offset
                count += 1
    return cuts[:count]


@helper
def _masked_obscenity(word: Codes, obscenities: Codes) -> int:
    """The first row that fits, or -1. Nobody writes f*** for "fans", however common that word is."""
    stars = 0
    for code in word:
        stars += int(code == STAR)
    if stars >= FEWEST_MASKING_STARS and len(word) < obscenities.shape[1]:
        for row in range(len(obscenities)):
            same = 0
            while same < len(word) and obscenities[row, same]:
                if word[same] != STAR and word[same] != obscenities[row, same]:
                    break
                same += 1
            if same == len(word) and not obscenities[row, same]:
                return row
    return -1


@helper
def _search(word: Codes, glued: bool, costs: NDArray[np.uint16], trail: Indices) -> None:
    """Leave the cheapest reading in `trail[1:, 0]`. Each step of `trail` holds the guesses still alive."""
    trail[0, 0, COST], trail[0, 0, CONTEXT] = 0, EDGE
    alive = 1
    for offset in range(len(word)):
        code, kept, bar = int(word[offset]), 0, NO_BAR
        low = high = int(word[offset - 1]) if code == ERASED else code
        if code == STAR:
            low, high = BEFORE_A + 1, BEFORE_A + 26
        # A cost that every reading pays decides nothing.
        decides = alive > 1 or glued or code in (STAR, ERASED)
        for parent in range(alive):
            cost, context = int(trail[offset, parent, COST]), int(trail[offset, parent, CONTEXT])
            if code in (STAR, ERASED):
                dropped = cost + (DROPPED_STAR_COST if code == STAR else 0)
                kept, bar = _keep(trail[offset + 1], kept, (dropped, context, parent, ERASED, 0))
            for opens_word in range(2 if glued and offset else 1):
                if opens_word:
                    cost, context = cost + _cost(costs, context, EDGE), EDGE
                for letter in range(low, high + 1):
                    symbol = letter - BEFORE_A if BEFORE_A < letter <= BEFORE_A + 26 else UNKNOWN
                    total = cost + _cost(costs, context, symbol) if decides else cost
                    if total < bar:
                        guess = (total, (context << 5 | symbol) & CONTEXT_MASK, parent, letter, opens_word)
                        kept, bar = _keep(trail[offset + 1], kept, guess)
        alive = kept

    best, lowest = 0, -1
    for last in range(alive):
        total = trail[len(word), last, COST] + _cost(costs, int(trail[len(word), last, CONTEXT]), EDGE)
        if lowest < 0 or total < lowest:
            best, lowest = last, total
    for step in range(len(word), 0, -1):
        trail[step, 0, CODE], trail[step, 0, OPENS_WORD] = trail[step, best, CODE], trail[step, best, OPENS_WORD]
        best = trail[step, best, PARENT]


@helper
def _keep(beam: Indices, kept: int, guess: tuple[int, int, int, int, int]) -> tuple[int, int]:
    """Keep a guess if it beats its twin in context, or else the dearest of a full beam.

    Returns the count, and a cost that no later guess need reach.
    """
    dearest, twin = 0, -1
    for index in range(kept):
        twin = index if beam[index, CONTEXT] == guess[CONTEXT] else twin
        dearest = index if beam[index, COST] > beam[dearest, COST] else dearest
    bar = beam[dearest, COST] if kept == BEAM else NO_BAR
    rival = twin if twin >= 0 else dearest if kept == BEAM else kept
    if rival == kept or guess[COST] < beam[rival, COST]:
        for field in range(len(guess)):
            beam[rival, field] = guess[field]
    return max(kept, rival + 1), bar
