"""Fits one table: logistic regression on n-grams scaled by rarity and by their naive Bayes log-count ratio.

The solver is dual coordinate descent, as in LIBLINEAR, but straight over a `Reading`: building the matrix
of comments by n-grams would take longer than the whole fit.
"""

import numpy as np
from numpy.typing import NDArray

from classifiers.ml.kernels import helper, kernel
from classifiers.ml.ngram.ngrams import BUCKETS, Buckets
from classifiers.ml.ngram.reading import UNREAD, Reading
from classifiers.ml.ngram.tables import BASE_MASS
from classifiers.ml.text.strings import Codes, Floats, Indices

Columns = NDArray[np.float32]

EPOCHS = 5


def fit_columns(
    reading: Reading,
    rows: Indices,
    labels: Indices,
    *,
    strength: float,
    seed: int,
    importance: Floats | None = None,
    smoothing: float = 1.0,
    evenness: float = 0.0,
    offsets: Floats | None = None,
    epochs: int = EPOCHS,
) -> tuple[Columns, float]:
    """A weight and a mass for each bucket, and the intercept. `rows` picks from all the other arrays.

    `evenness` lets n-grams count whatever their ratio, which is worth most where labels are noisy.
    `offsets` are each comment's log-odds before this table, and take the place of the intercept.
    """
    comments = (*reading.ngrams, reading.word_ids, reading.comment_bounds)
    counts = _count_comments(*comments, rows, labels)
    used = np.flatnonzero(counts[:, 0] | counts[:, 1])
    harmless, offensive = counts[used, 0] + smoothing, counts[used, 1] + smoothing
    ratio = np.log(offensive / offensive.sum() * harmless.sum() / harmless)
    uses = counts[used, 0] + counts[used, 1]
    rarity = np.log((len(rows) + 1) / (uses + 1)) + 1
    words = max(1, int(np.diff(reading.comment_bounds)[rows].sum()))
    rarity /= max(1e-9, rarity @ uses / words)

    masses, solver = np.zeros(BUCKETS, np.float32), np.zeros((BUCKETS, 2), np.float32)
    masses[used], solver[used, 1] = rarity, rarity * (ratio**2 + evenness)
    costs = strength * (np.ones(len(rows)) if importance is None else importance[rows])
    generator = np.random.default_rng(seed)
    orders = np.stack([generator.permutation(len(rows)) for _ in range(epochs)])
    before = np.zeros(len(rows)) if offsets is None else offsets[rows]
    intercept = _descend(*comments, rows, labels, costs, before, offsets is None, masses, solver, orders)
    solver[:, 1] = masses
    return solver, intercept


@kernel
def _count_comments(
    ngrams: Buckets, ngram_bounds: Indices, word_ids: Indices, bounds: Indices, rows: Indices, labels: Indices
) -> Codes:
    """For each bucket, the harmless and the offensive comments that have it, and the last one seen."""
    counts = np.zeros((BUCKETS, 3), np.int32)
    for row in rows:
        for word in word_ids[bounds[row] : bounds[row + 1]]:
            if word != UNREAD:
                for bucket in ngrams[ngram_bounds[word] : ngram_bounds[word + 1]]:
                    counts[bucket, labels[row]] += counts[bucket, 2] != row + 1
                    counts[bucket, 2] = row + 1
    return counts


@kernel
def _descend(
    ngrams: Buckets,
    ngram_bounds: Indices,
    word_ids: Indices,
    bounds: Indices,
    rows: Indices,
    labels: Indices,
    costs: Floats,
    offsets: Floats,
    has_intercept: bool,
    masses: Columns,
    solver: Columns,
    orders: Indices,
) -> float:
    """Fill the first column of `solver` with weights; its second is the square of each bucket's scale."""
    scales, curvatures, duals = np.empty(len(rows)), np.empty(len(rows)), np.zeros(len(rows))
    repeats = np.zeros(BUCKETS, np.int32)
    buckets = np.empty(1024, np.uint32)
    intercept = 0.0
    for epoch in range(len(orders)):
        for item in orders[epoch]:
            row, size = rows[item], 0
            for word in word_ids[bounds[row] : bounds[row + 1]]:
                if word != UNREAD:
                    start, length = ngram_bounds[word], ngram_bounds[word + 1] - ngram_bounds[word]
                    while size + length > len(buckets):
                        buckets = np.concatenate((buckets, buckets))
                    for offset in range(length):
                        buckets[size + offset] = ngrams[start + offset]
                    size += length
            if epoch == 0:
                scales[item], curvatures[item] = _measure(buckets, size, masses, solver, repeats)
            total = 0.0
            for index in range(size):
                total += solver[buckets[index], 0]
            sign = 2 * labels[row] - 1
            margin = sign * (total * scales[item] + intercept + offsets[item])
            dual = _best_dual(duals[item], margin, curvatures[item], costs[item])
            step = sign * (dual - duals[item])
            duals[item] = dual
            intercept += step * has_intercept
            for index in range(size):
                solver[buckets[index], 0] += np.float32(step * scales[item]) * solver[buckets[index], 1]
    return intercept


@helper
def _measure(buckets: Buckets, size: int, masses: Columns, solver: Columns, repeats: Codes) -> tuple[float, float]:
    """What a comment's features are multiplied by, and their squared length with the intercept's 1."""
    mass, square = BASE_MASS, 0.0
    for index in range(size):
        bucket = buckets[index]
        mass += masses[bucket]
        square += (2 * repeats[bucket] + 1) * solver[bucket, 1]
        repeats[bucket] += 1
    for index in range(size):
        repeats[buckets[index]] = 0
    return 1 / np.sqrt(mass), square / mass + 1


@helper
def _best_dual(dual: float, margin: float, curvature: float, cost: float) -> float:
    """Solve `new = cost * logistic(-(margin + curvature * (new - dual)))` by bisection on the new margin."""
    low = margin - curvature * dual
    high = low + curvature * cost
    for _ in range(20):
        middle = (low + high) / 2
        if margin + curvature * (cost / (1 + np.exp(min(middle, 50.0))) - dual) > middle:
            low = middle
        else:
            high = middle
    return cost / (1 + np.exp(min(low, 50.0)))
