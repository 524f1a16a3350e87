"""One scale for every language and version: 0.5 is a model's own threshold, and 0.8 is twice its odds."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

STEEPNESS = 2.0
NEAREST_TO_CERTAIN, LARGEST_EXPONENT = 1e-12, 80.0


def logistic(log_odds: ArrayLike) -> Any:
    return 1 / (1 + np.exp(np.minimum(np.negative(log_odds), LARGEST_EXPONENT)))


def logit(probability: ArrayLike) -> Any:
    clipped = np.clip(probability, NEAREST_TO_CERTAIN, 1 - NEAREST_TO_CERTAIN)
    return np.log(clipped / (1 - clipped))


def to_scale(probability: ArrayLike, threshold: float) -> Any:
    """From the probability of a model that flags from `threshold`."""
    return logistic(STEEPNESS * (logit(probability) - logit(threshold)))


def from_scale(score: ArrayLike, threshold: float) -> Any:
    return logistic(logit(score) / STEEPNESS + logit(threshold))
