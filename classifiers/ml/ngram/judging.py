"""Joins a model's probability of offence and the harm network's findings into a score and categories."""

import math
from typing import NamedTuple

import numpy as np

from classifiers.ml.categories import CATEGORIES
from classifiers.ml.kernels import borrowed, chain, helper, kernel
from classifiers.ml.ngram.harm import CONTEXT, harm_log_odds
from classifiers.ml.ngram.reading import Reader, Reading, read_strings
from classifiers.ml.ngram.router import Router, route
from classifiers.ml.ngram.weights import Weights, log_odds_in_context
from classifiers.ml.scale import LARGEST_EXPONENT, STEEPNESS
from classifiers.ml.text.markup import all_plain
from classifiers.ml.text.strings import Codes, Floats, Indices, Strings

INSULT, PERSONAL_DATA = CATEGORIES.index("insult"), CATEGORIES.index("personal_data")
# Threats, hate and sexual harassment, which need no rude word.
GRAVE = slice(0, INSULT)
# A judged comment has its categories, and then its score.
SCORE = len(CATEGORIES)
# `route_and_judge` adds its place in ROUTES, and that of the nearest covered language.
ROUTE, NEAREST, COLUMNS = range(SCORE + 1, SCORE + 4)


class Models(NamedTuple):
    """All that scoring reads."""

    reader: Reader
    router: Router
    weights: tuple[Weights, ...]  # For each language, with a harm network.


@kernel
def route_and_judge(
    box: list[Models], codes: Codes, bounds: Indices, given: Indices, expected: int, only_if_plain: bool
) -> Floats:
    """All of scoring in one call and one array, since each costs as much as a short comment does.

    With `only_if_plain`, comments that may hold markup make it return no rows.
    """
    if only_if_plain and not all_plain(codes, bounds):
        return np.empty((0, COLUMNS))
    models = borrowed(box[0])
    return _judge_reading(models, read_strings(borrowed(Strings(codes, bounds)), models.reader), given, expected)


@kernel
def _judge_reading(models: Models, reading: Reading, given: Indices, expected: int) -> Floats:
    models, reading = borrowed((models, reading))
    routes = route(models.router, reading, models.reader.characters, given, expected)
    judged, places = np.empty((len(routes), COLUMNS)), np.empty(len(routes), np.int64)
    for language in range(len(models.weights)):
        comments = places[: _nearest_to(routes, language, places)]
        if len(comments):
            over_threshold, harm = findings(models.weights[language], reading, comments)
            _put_rows(judged, comments, judge(over_threshold, harm), routes)
    return judged


@chain
def findings(weights: Weights, reading: Reading, comments: Indices) -> tuple[Floats, Floats]:
    """How far each comment's log-odds of offence lie above the threshold's, and the harm network's log-odds."""
    harm = harm_log_odds(weights.harm, reading, comments)  # type: ignore[arg-type]
    log_odds = log_odds_in_context(weights, reading, comments, harm[:, CONTEXT])
    return log_odds - math.log(weights.threshold / (1 - weights.threshold)), harm


@kernel
def judge(over_threshold: Floats, harm: Floats) -> Floats:
    """A row for each comment, on the one scale."""
    judged = np.empty((len(harm), SCORE + 1))
    for comment in range(len(harm)):
        abuse, grave = STEEPNESS * over_threshold[comment], -np.inf
        for category in range(SCORE):
            judged[comment, category] = _logistic(harm[comment, category])
            grave = max(grave, harm[comment, category]) if category < INSULT else grave
        # Abuse that no graver category accounts for is an insult.
        judged[comment, INSULT] = _logistic(min(abuse, harm[comment, INSULT]) if grave >= 0 else abuse)
        judged[comment, SCORE] = _logistic(max(abuse, grave))
    return judged


@helper
def _logistic(log_odds: float) -> float:
    return 1 / (1 + math.exp(min(-log_odds, LARGEST_EXPONENT)))


@helper
def _nearest_to(routes: Indices, language: int, comments: Indices) -> int:
    """Put the language's comments first in `comments`, and count them."""
    count = 0
    for comment in range(len(routes)):
        comments[count] = comment
        count += int(routes[comment, 1] == language)
    return count


@helper
def _put_rows(judged: Floats, comments: Indices, rows: Floats, routes: Indices) -> None:
    for row, comment in enumerate(comments):
        for column in range(SCORE + 1):
            judged[comment, column] = rows[row, column]
        judged[comment, ROUTE], judged[comment, NEAREST] = routes[comment, 0], routes[comment, 1]
