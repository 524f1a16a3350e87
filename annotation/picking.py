"""Which unlabelled texts would teach the model most."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from common.hashing import short_hash

LEAST_SCATTER = 0.4
SHORTLIST_PER_PICK = 5
LIKENESS_PENALTY = 0.5


def uncertainty(scores: NDArray[np.float64], threshold: float) -> NDArray[np.float64]:
    """1 at the threshold, falling to 0 at either end."""
    threshold = min(max(threshold, 1e-6), 1 - 1e-6)
    return np.where(scores < threshold, scores / threshold, (1 - scores) / (1 - threshold))


def scatter(folded: Sequence[str]) -> NDArray[np.float64]:
    """A factor that looks random, yet is fixed for each text. Labels from only the very edge teach less."""
    draws = np.array([short_hash(f"scatter {text}") % 1000 for text in folded]) / 1000
    return LEAST_SCATTER + (1 - LEAST_SCATTER) * draws


def pick_useful(folded: Sequence[str], doubt: NDArray[np.float64], count: int) -> list[int]:
    """Positions of the best `count`, in order: uncertain, unlike the picks before them, and never a copy."""
    first_copies = {folded[at]: int(at) for at in np.argsort(doubt, kind="stable")}
    shortlist = sorted(first_copies.values(), key=lambda at: -doubt[at])[: count * SHORTLIST_PER_PICK]
    words = [set(folded[at].split()) for at in shortlist]
    likeness, taken = np.zeros(len(shortlist)), np.zeros(len(shortlist), dtype=bool)
    picks = []
    for _ in range(min(count, len(shortlist))):
        best = int(np.where(taken, -np.inf, doubt[shortlist] - LIKENESS_PENALTY * likeness).argmax())
        taken[best] = True
        picks.append(shortlist[best])
        overlap = [len(words[best] & other) / (min(len(words[best]), len(other)) or 1) for other in words]
        likeness = np.maximum(likeness, overlap)
    return picks
