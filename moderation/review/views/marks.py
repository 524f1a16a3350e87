"""The words that drove a comment's score and each of its categories."""

from collections.abc import Mapping, Sequence
from heapq import nlargest
from html import escape
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from django.utils.safestring import SafeString, mark_safe

from classifiers.labels import Category
from classifiers.ml.languages import OTHER
from classifiers.ml.scorer import WHOLE_SCORE, Scorer, Span
from moderation.models import Comment
from moderation.models.states import URGENT

WORDS_A_FLAG = 4
LONGEST_WORD = 60
WORTH_MARKING = 0.2


class Flag(NamedTuple):
    title: str
    urgent: bool
    probability: float
    words: str


def explained(
    comments: Sequence[Comment], scorer: Scorer, titles: Mapping[str, str]
) -> list[tuple[list[Span], list[Flag]]]:
    """For each, all the words to mark, in the order of the text, and each flag with its own."""
    wanted = {one: names for one in comments if (names := _to_explain(one))}
    asked = [one.text for one in wanted], [one.language for one in wanted], list(wanted.values())
    found = dict(zip(wanted, scorer.explain_many(*asked), strict=True)) if wanted else {}
    return [_with_flags(one, found.get(one, {}), titles) for one in comments]


def _to_explain(comment: Comment) -> list[str]:
    names = comment.flag_names
    # An insult's words are those of the score, and a low score has none worth marking.
    scored = comment.language != OTHER and comment.score >= WORTH_MARKING and Category.INSULT not in names
    return [WHOLE_SCORE, *names] if scored else names


def _with_flags(
    comment: Comment, by_name: dict[str, list[Span]], titles: Mapping[str, str]
) -> tuple[list[Span], list[Flag]]:
    flags = [
        Flag(
            titles[name],
            name in URGENT,
            (comment.categories or {})[name],
            _strongest(comment.text, by_name[name]),
        )
        for name in comment.flag_names
    ]
    return sorted(chain(*by_name.values()), key=attrgetter("start")), flags


def _strongest(text: str, spans: Sequence[Span]) -> str:
    chosen = sorted(nlargest(WORDS_A_FLAG, spans, key=attrgetter("weight")), key=attrgetter("start"))
    return " · ".join(dict.fromkeys(text[span.start : span.end][:LONGEST_WORD] for span in chosen))


def marked(text: str, spans: Sequence[Span]) -> SafeString:
    pieces, done = [], 0
    for span in spans:
        if span.end > done:
            start = max(span.start, done)
            pieces += [escape(text[done:start]), "<mark>", escape(text[start : span.end]), "</mark>"]
            done = span.end
    return mark_safe("".join(pieces) + escape(text[done:]))


def with_differences(text: str, other: str) -> SafeString:
    """The text, with the words that the other lacks set off."""
    known = set(other.split())
    return mark_safe(" ".join(escape(word) if word in known else f"<ins>{escape(word)}</ins>" for word in text.split()))
