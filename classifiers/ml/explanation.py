"""Picks the words that drove a score, and finds them in the original text."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from classifiers.ml import personal_data
from classifiers.ml.categories import CATEGORIES
from classifiers.ml.ngram.judging import GRAVE, INSULT, PERSONAL_DATA, SCORE
from classifiers.ml.ngram.pushes import harm_pushes, offence_pushes
from classifiers.ml.ngram.reading import Reading
from classifiers.ml.ngram.weights import Weights
from classifiers.ml.scale import logit
from classifiers.ml.text.markup import origins, render
from classifiers.ml.text.strings import Floats, Indices
from classifiers.ml.text.words import Spans

if TYPE_CHECKING:
    from classifiers.ml.base import TextClassifier

WHOLE_SCORE = "offensive"
EXPLAINED = (*CATEGORIES, WHOLE_SCORE)
# A word is shown if it adds this much to the log-odds, and this share of what the strongest word adds.
SMALLEST_PUSH, SMALLEST_SHARE = 0.5, 0.2
# Leaving out each word in turn is quadratic, so a longer comment is left out in this many pieces.
MOST_PIECES = 100


@dataclass(frozen=True)
class Span:
    """`text[start:end]` raised the log-odds by `weight`."""

    start: int
    end: int
    weight: float


def category_pushes(
    weights: Weights,
    other: TextClassifier | None,
    texts: Sequence[str],
    reading: Reading,
    comments: Indices,
    wanted: NDArray[np.bool_],
) -> Floats:
    """A row for each word of the reading, and a column for each of EXPLAINED, as far as `wanted` asks for it.

    `other` is a model outside the n-gram family, which judges offence in place of the weights.
    """
    assert weights.harm
    least = np.where(wanted, -np.inf, np.inf)
    least[:, [INSULT, SCORE]] = np.inf
    # A grave category has a part in the score only where it flags.
    least[wanted[:, SCORE], GRAVE] = np.minimum(least[wanted[:, SCORE], GRAVE], 0)
    pushes, flags = harm_pushes(weights.harm, reading, comments, least)
    rude = comments[wanted[:, INSULT] | wanted[:, SCORE]]
    if other is None:
        pushes[:, INSULT] = offence_pushes(weights, reading, rude)
    else:
        for at in rude:
            words = slice(*reading.comment_bounds[at : at + 2])
            pushes[words, INSULT] = _left_out_pushes(other, render(texts[at]), reading.spans[words])
    pushes[:, SCORE] = np.maximum(pushes[:, INSULT], (pushes * flags)[:, GRAVE].max(axis=1))
    return pushes


def explained(text: str, word_spans: Spans, pushes: Floats, columns: Mapping[str, int]) -> dict[str, list[Span]]:
    found = {}
    for name, column in columns.items():
        if column == PERSONAL_DATA and (shaped := personal_data.find(render(text))):
            found[name] = _spans_of(text, np.array(shaped), np.full(len(shaped), logit(personal_data.FOUND_BY_SHAPE)))
        else:
            found[name] = _spans_of(text, word_spans, pushes[:, column])
    return found


def _spans_of(text: str, word_spans: Spans, pushes: Floats) -> list[Span]:
    """`word_spans` lie in the text as it is seen, and the result in the text as it was typed."""
    # As lists, since NumPy is slow on a comment's few words.
    words = list(zip(word_spans.tolist(), pushes.tolist(), strict=True))
    least = max([SMALLEST_PUSH, *(SMALLEST_SHARE * push for _, push in words)])
    chosen = [(place, push) for place, push in words if push >= least]
    if not chosen:
        return []
    # Among words in ASCII, each character stands by itself.
    edges = range(len(text) + 1) if text.isascii() else [0, *accumulate(map(len, _graphemes().findall(text)))]
    if render(text) != text:
        typed = np.array(origins(text))
        chosen = [([int(typed[start:end].min()), int(typed[start:end].max())], push) for (start, end), push in chosen]
    spans: list[Span] = []
    for (start, end), push in sorted(chosen):
        span = Span(edges[bisect_right(edges, start) - 1], edges[bisect_left(edges, end)], push)
        if spans and span.start < spans[-1].end:  # Parts of one joined emoji.
            earlier = spans.pop()
            span = Span(earlier.start, max(earlier.end, span.end), earlier.weight + push)
        spans.append(span)
    return spans


@cache
def _graphemes() -> Any:
    import regex  # Not at the top: scoring alone should start quickly.

    return regex.compile(r"\X")


def _left_out_pushes(model: TextClassifier, text: str, word_spans: Spans) -> Floats:
    """How far the log-odds fall without each word."""
    if not len(word_spans):
        return np.zeros(0)
    pieces = np.array_split(word_spans, min(len(word_spans), MOST_PIECES))
    shortened = [text[: piece[0, 0]] + text[piece[-1, 1] :] for piece in pieces]
    probabilities = np.clip(model.offensive_probability([text, *shortened]), 1e-6, 1 - 1e-6)
    log_odds = np.log(probabilities / (1 - probabilities))
    return np.repeat(log_odds[0] - log_odds[1:], [len(piece) for piece in pieces])
