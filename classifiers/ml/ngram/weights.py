"""A fitted n-gram model: its tables, a logistic regression over what they find, and its harm network."""

import math
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from classifiers.ml.kernels import ROW_WIDTHS, chain, helper, kernel
from classifiers.ml.ngram.harm import CONTEXT, Harm, harm_log_odds
from classifiers.ml.ngram.ngrams import BUCKETS
from classifiers.ml.ngram.reading import Reading
from classifiers.ml.ngram.tables import (
    FINDINGS,
    OVERFLOW,
    WORST_WORDS,
    Tables,
    findings_of,
)
from classifiers.ml.scale import logistic
from classifiers.ml.text.strings import Floats, Indices

WEIGHTS_FILE = "weights.npz"
# Past the overflow of two passages, the context of a listed insult may be mere padding, and excuses nothing.
PADDED = math.log(2)


class Backstop(NamedTuple):
    """Keeps kind words from excusing a listed insult beside them. It acts on a starter's two tables."""

    worst_words: float = np.inf  # The finding of the word list's table, which comes last, from which it acts.
    least: float = 0.0  # What the two tables then add to the log-odds at least.


class Weights(NamedTuple):
    tables: Tables
    coefficients: Floats  # A row for each table and a column for each finding.
    bias: float
    threshold: float
    backstop: Backstop = Backstop()
    harm: Harm | None = None
    context_share: float = 0.0  # How much of the harm network's CONTEXT output counts.

    def log_odds(self, reading: Reading, comments: Indices) -> Floats:
        """Of offence, leaving aside the grave categories."""
        found = harm_log_odds(self.harm, reading, comments)[:, CONTEXT] if self.harm else np.zeros(len(comments))
        return log_odds_in_context(self, reading, comments, found)

    def probability(self, reading: Reading, comments: Indices) -> Floats:
        return logistic(self.log_odds(reading, comments))

    def save(self, path: Path) -> None:
        np.savez_compressed(
            path,
            values=np.ascontiguousarray(self.tables.values.T).reshape(-1, 2, BUCKETS),
            units=self.tables.units.reshape(-1, 2),
            floors=self.tables.floors,
            coefficients=self.coefficients,
            bias=self.bias,
            threshold=self.threshold,
            backstop=() if self.backstop == Backstop() else self.backstop,
            context_share=self.context_share,
            **(self.harm.arrays() if self.harm else {}),
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            values, units, floors, coefficients = (
                stored[name] for name in ("values", "units", "floors", "coefficients")
            )
            if coefficients.shape[1:] == (OVERFLOW,):  # Model format 1 had only the findings before it.
                coefficients = np.pad(coefficients, ((0, 0), (0, FINDINGS - OVERFLOW)))
            # The kernels check no bounds.
            count, shapes = len(values), (values.shape[1:], units.shape, floors.shape, coefficients.shape)
            wanted = ((2, BUCKETS), (count, 2), (count,), (count, FINDINGS))
            if shapes != wanted or 2 * count not in ROW_WIDTHS or values.dtype != np.int8:
                raise ValueError("the weights have the wrong shape")
            tables = Tables(
                np.column_stack(list(values.reshape(-1, BUCKETS))), units.ravel(), floors.astype(np.float64)
            )
            backstop = Backstop(*map(float, stored.get("backstop", ())))
            # Model formats 1 and 2 have no harm network.
            harm, share = Harm.from_arrays(stored) if "harm_values" in stored else None, stored.get("context_share", 0)
            bias, threshold = float(stored["bias"]), float(stored["threshold"])
            return cls(tables, coefficients, bias, threshold, backstop, harm, float(share))


@chain
def log_odds_in_context(weights: Weights, reading: Reading, comments: Indices, context: Floats) -> Floats:
    found = findings_of(weights.tables, reading, comments)
    return joined(found, weights.coefficients, weights.bias, weights.backstop, weights.context_share * context)


@kernel
def joined(findings: Floats, coefficients: Floats, bias: float, backstop: Backstop, context: Floats) -> Floats:
    log_odds = np.empty(len(findings))
    for comment in range(len(findings)):
        found, added = findings[comment], context[comment]
        if found[-1, WORST_WORDS] >= backstop.worst_words and found[-1, OVERFLOW] > PADDED:
            added = max(added, 0.0)
        log_odds[comment] = bias + _added(found, coefficients, 0) + lift(found, coefficients, backstop) + added
    return log_odds


@helper
def _added(found: Floats, coefficients: Floats, first_table: int) -> float:
    total = 0.0
    for table in range(first_table, len(found)):
        for finding in range(FINDINGS):
            total += found[table, finding] * coefficients[table, finding]
    return total


@helper
def lift(found: Floats, coefficients: Floats, backstop: Backstop) -> float:
    if found[-1, WORST_WORDS] < backstop.worst_words:
        return 0.0
    return max(0.0, backstop.least - _added(found, coefficients, max(0, len(found) - 2)))
