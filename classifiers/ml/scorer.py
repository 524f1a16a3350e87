"""Routes comments to their language's model, scores them, and says which words drove a score."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from classifiers.ml import personal_data
from classifiers.ml.categories import CATEGORIES, THRESHOLD
from classifiers.ml.explanation import EXPLAINED, WHOLE_SCORE, Span, category_pushes, explained
from classifiers.ml.kernels import Preloaded, warming_up
from classifiers.ml.languages import LANGUAGES
from classifiers.ml.ngram.harm import harm_log_odds
from classifiers.ml.ngram.judging import NEAREST, PERSONAL_DATA, ROUTE, SCORE, Models, judge, route_and_judge
from classifiers.ml.ngram.reading import read, shipped_reader
from classifiers.ml.ngram.router import ROUTES, UNDECIDED, route
from classifiers.ml.ngram.weights import Weights
from classifiers.ml.scale import logit
from classifiers.ml.shipped import shipped_router, starter_harm, starter_weights
from classifiers.ml.text import fold_many, other_strict_forms, romanise
from classifiers.ml.text.characters import character_table
from classifiers.ml.text.markup import as_seen
from classifiers.ml.text.strings import Floats, Indices, Strings, batches, encode, strings_of

if TYPE_CHECKING:
    import pandas as pd

    from classifiers.ml.base import TextClassifier

__all__ = ["WHOLE_SCORE", "Assessment", "Scorer", "Span"]

Scorable: TypeAlias = "TextClassifier | Weights"
NONE_GIVEN = np.zeros(0, np.int64)
Given = Sequence[str | None] | None


@dataclass(frozen=True)
class Assessment:
    languages: list[str]
    scores: Floats
    flagged: NDArray[np.bool_]
    categories: Floats  # A column for each of CATEGORIES.


class Scorer:
    """Every score and category flags from 0.5. A language that is not in `models` uses its starter.

    A comment in no covered language is `other`. Its score, from the nearest covered language, means little.
    Threads may share one scorer.
    """

    def __init__(self, models: Mapping[str, Scorable] | None = None) -> None:
        self.models = dict(models or {})
        for language in self.models:
            _place_of(language, tuple(LANGUAGES))

    @cached_property
    def _weights(self) -> dict[str, Weights]:
        return {language: _serving(_weights_of(self.models.get(language)), language) for language in LANGUAGES}

    @cached_property
    def _others(self) -> dict[str, TextClassifier]:
        return {
            language: cast("TextClassifier", model) for language, model in self.models.items() if not _weights_of(model)
        }

    @cached_property
    def _route_and_judge(self) -> Preloaded[Floats]:
        return Preloaded(route_and_judge, Models(shipped_reader(), shipped_router(), tuple(self._weights.values())))

    def score(self, texts: Sequence[str]) -> Floats:
        """How likely each comment is to be offensive: a threat, hate, sexual harassment or an insult."""
        scores = [self._judge(batch, NONE_GIVEN, 0)[0][:, SCORE] for batch in batches(texts)]
        return np.concatenate(scores) if len(scores) > 1 else scores[0]

    def categories(self, texts: Sequence[str]) -> pd.DataFrame:
        import pandas as pd  # Not at the top: scoring alone should start quickly.

        return pd.DataFrame(self.assess(texts).categories, columns=list(CATEGORIES))

    def assess(
        self, texts: Sequence[str], languages: Given = None, expected: Sequence[str] | None = None
    ) -> Assessment:
        """A language that is given overrides the router, and close calls go to the `expected` ones."""
        if languages is not None and len(languages) != len(texts):
            raise ValueError(f"There are {len(texts)} texts but {len(languages)} languages.")
        given = NONE_GIVEN if languages is None else _places(languages)
        likelier = sum({1 << _place_of(language, ROUTES) for language in expected or ()})
        routes: list[str] = []
        parts = []
        for batch in batches(texts):
            judged, seen = self._judge(batch, given[len(routes) : len(routes) + len(batch)], likelier)
            if holders := personal_data.holders(seen):
                judged[holders, PERSONAL_DATA] = np.maximum(
                    judged[holders, PERSONAL_DATA], personal_data.FOUND_BY_SHAPE
                )
            routes += map(ROUTES.__getitem__, judged[:, ROUTE].astype(int).tolist())
            parts.append(judged)
        judged = np.concatenate(parts)
        return Assessment(routes, judged[:, SCORE], judged[:, SCORE] >= THRESHOLD, judged[:, :SCORE])

    def threshold(self, language: str) -> float:
        _place_of(language, ROUTES)
        return THRESHOLD

    def explain(self, text: str, language: str | None = None) -> list[Span]:
        """The words that clearly raised the score, in the order of the text."""
        return self.explain_categories(text, language, [WHOLE_SCORE])[WHOLE_SCORE]

    def explain_categories(self, text: str, language: str | None, names: Sequence[str]) -> dict[str, list[Span]]:
        """The same for each of these categories."""
        return self.explain_many([text], [language], [names])[0]

    def explain_many(
        self, texts: Sequence[str], languages: Sequence[str | None], names: Sequence[Sequence[str]]
    ) -> list[dict[str, list[Span]]]:
        """The same for a page of comments, each with its own names. WHOLE_SCORE is one too."""
        asked = [{name: _place_of(name, EXPLAINED, "category") for name in each} for each in names]
        reading = read(texts)
        nearest = route(shipped_router(), reading, character_table(), _places(languages), 0)[:, 1]
        pushes = np.zeros((len(reading.word_ids), len(EXPLAINED)))
        for place in set(nearest.tolist()):
            language, comments = ROUTES[place], np.flatnonzero(nearest == place)
            wanted = np.array([[name in asked[at] for name in EXPLAINED] for at in comments])
            pushes += category_pushes(
                self._weights[language], self._others.get(language), texts, reading, comments, wanted
            )
        return [
            explained(text, reading.spans[start:end], pushes[start:end], places)
            for text, places, (start, end) in zip(texts, asked, pairwise(reading.comment_bounds.tolist()), strict=True)
        ]

    def warm_up(self) -> None:
        """Load the weights and the compiled code now, so that no request has to wait for them."""
        with warming_up():
            text = "m*ram <b>முறம்</b> @muram 98765 43210"
            self.assess([text] * len(LANGUAGES), list(LANGUAGES))
            self.explain(text)
            fold_many([romanise(text), *other_strict_forms(text)])

    def _judge(self, texts: list[str], given: Indices, expected: int) -> tuple[Floats, Strings]:
        typed = encode(texts)
        judged = self._judge_strings(typed, given, expected, only_if_plain=True)
        if len(judged):
            return judged, typed
        seen, changed = as_seen(texts, typed)
        judged = self._judge_strings(seen, given, expected)
        if marked_up := [at for at, rearranged in changed.items() if rearranged]:
            # A plain-text site shows the markup itself, so the worse of the two readings counts.
            typed, given = strings_of([texts[at] for at in marked_up]), given[marked_up] if len(given) else given
            as_typed = self._judge_strings(typed, given, expected)
            judged[marked_up, :ROUTE] = np.maximum(judged[marked_up], as_typed)[:, :ROUTE]
        return judged, seen

    def _judge_strings(self, strings: Strings, given: Indices, expected: int, *, only_if_plain: bool = False) -> Floats:
        judged = self._route_and_judge.run(strings.codes, strings.bounds, given, expected, only_if_plain)
        for language, model in self._others.items():
            comments = np.flatnonzero(judged[:, NEAREST] == ROUTES.index(language))
            if len(comments):
                judged[comments, :ROUTE] = _judged_by(model, language, [strings.text(at) for at in comments.tolist()])
        return judged


def _serving(weights: Weights | None, language: str) -> Weights:
    """A model that knows only offence from its absence leaves the categories to the starter."""
    weights = weights or starter_weights(language)
    return weights._replace(harm=weights.harm or starter_harm(language), threshold=float(weights.threshold))


def _weights_of(model: Scorable | None) -> Weights | None:
    """None for a model outside the n-gram family, which has to read the text for itself."""
    if isinstance(model, Weights):
        return model
    return model.fitted_weights() if model is not None and hasattr(model, "fitted_weights") else None


def _judged_by(model: TextClassifier, language: str, texts: list[str]) -> Floats:
    if hasattr(model, "judge"):
        return model.judge(texts)
    harm = harm_log_odds(starter_harm(language), read(texts), np.arange(len(texts)))
    return judge(logit(model.offensive_probability(texts)) - logit(model.threshold_), harm)


def _places(languages: Sequence[str | None]) -> Indices:
    return np.array([_place_of(language, ROUTES) if language else UNDECIDED for language in languages], np.int64)


def _place_of(name: str, known: tuple[str, ...], kind: str = "language") -> int:
    if name not in known:
        raise ValueError(f"The {kind} must be one of {', '.join(known)}, not {name!r}.")
    return known.index(name)
