"""Which unlabelled texts would teach the model most: those that it is unsure of, and those that may hold rare harm."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.categories import CATEGORIES

# A text's chance of being picked follows its promise of harm, and its uncertainty to this power.
# Labels from only the very edge teach less.
SHARPNESS = 2.0
# How much each rare category is sought. Insults and spam are common enough to turn up by themselves.
RARE = {"threat": 2.0, "hate": 1.0, "sexual": 1.0, "self_harm": 0.5}
# This share of the picks goes to the likeliest rare harm, for as long as any is this likely.
HARM_SHARE, LEAST_HARM = 0.5, 0.1
NEAR_ZERO = 1e-9
SHORTLIST_PER_PICK = 5
# Two texts are alike if this share of all their words is common to both.
ALIKE = 0.5


def uncertainty(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """1 at the threshold, falling to 0 at either end."""
    return 4 * scores * (1 - scores)


def promise_of_harm(scores: NDArray[np.float64], categories: NDArray[np.float64]) -> NDArray[np.float64]:
    """From 0 to 1. Real harm is often a little like several categories, so the roots of their odds add up."""
    sought = np.array([RARE.get(name, 0) for name in CATEGORIES])
    odds = (np.sqrt(categories / (1 - categories + NEAR_ZERO)) @ sought) ** 2
    held = np.maximum(scores, categories[:, sought > 0].max(axis=1))
    return odds / (1 + odds) * np.sqrt(held) + NEAR_ZERO


def pick_useful(
    folded: Sequence[str], scores: NDArray[np.float64], categories: NDArray[np.float64], count: int
) -> list[int]:
    """Positions of `count` texts, the two kinds in turn. Never a copy, and last those alike to an earlier pick."""
    distinct = np.fromiter({text: at for at, text in enumerate(folded)}.values(), np.int64)
    # Seeded, so that the same texts give the same picks.
    luck = np.random.default_rng(len(distinct)).exponential(size=len(distinct))
    harm = promise_of_harm(scores[distinct], categories[distinct])
    unsure = distinct[np.argsort(-(uncertainty(scores[distinct]) ** SHARPNESS) * harm / luck)]
    harmful = distinct[np.argsort(-harm, kind="stable")][: (harm >= LEAST_HARM).sum()]
    varied: dict[int, set[str]] = {}
    alike = []
    for at in islice(_in_turn(harmful.tolist(), unsure.tolist()), count * SHORTLIST_PER_PICK):
        words = set(folded[at].split())
        if any(len(words & earlier) > ALIKE * len(words | earlier) for earlier in varied.values()):
            alike.append(at)
        else:
            varied[at] = words
        if len(varied) == count:
            break
    return [*varied, *alike][:count]


def _in_turn(harmful: list[int], unsure: list[int]) -> Iterator[int]:
    """Each position once. `unsure` holds them all."""
    given: set[int] = set()
    for_harm = 0
    next_harmful, next_unsure = ((at for at in listed if at not in given) for listed in (harmful, unsure))
    while len(given) < len(unsure):
        at = next(next_harmful, None) if for_harm + 1 <= HARM_SHARE * (len(given) + 1) else None
        for_harm += at is not None
        at = next(next_unsure) if at is None else at
        given.add(at)
        yield at
