"""Which unlabelled texts would teach the model most."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

# A text's chance of being picked follows its uncertainty to this power. Labels from only the very edge teach less.
SHARPNESS = 8
SHORTLIST_PER_PICK = 5
# Two texts are alike if this share of all their words is common to both.
ALIKE = 0.5


def uncertainty(scores: NDArray[np.float64], threshold: float) -> NDArray[np.float64]:
    """1 at the threshold, falling to 0 at either end."""
    threshold = min(max(threshold, 1e-6), 1 - 1e-6)
    above, below = scores * (1 - threshold), (1 - scores) * threshold
    return 1 - ((above - below) / (above + below)) ** 2


def pick_useful(folded: Sequence[str], doubt: NDArray[np.float64], count: int) -> list[int]:
    """Positions of `count` texts, drawn by their doubt. Never a copy, and last those alike to an earlier pick."""
    distinct = np.fromiter({text: at for at, text in enumerate(folded)}.values(), np.int64)
    # Seeded, so that the same texts give the same picks.
    tickets = doubt[distinct] ** SHARPNESS / np.random.default_rng(len(distinct)).exponential(size=len(distinct))
    varied: dict[int, set[str]] = {}
    alike = []
    for at in distinct[np.argsort(-tickets)][: count * SHORTLIST_PER_PICK].tolist():
        words = set(folded[at].split())
        if any(len(words & earlier) > ALIKE * len(words | earlier) for earlier in varied.values()):
            alike.append(at)
        elif len(varied) < count:
            varied[at] = words
    return [*varied, *alike][:count]
