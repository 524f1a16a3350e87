"""Everything that is read from a comment's text: its forms, scores and flags. Done before a transaction opens."""

import logging
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from classifiers.ml.categories import CATEGORIES
from classifiers.ml.languages import OTHER
from classifiers.ml.ngram.router import FOREIGN_SCRIPT_SHARE
from classifiers.ml.text import fold_many, strict_many
from classifiers.serving import Serving, serving
from common.database.hashing import short_hash
from moderation.models import Comment, Site
from moderation.models.states import ALWAYS_SEEN, URGENT

logger = logging.getLogger(__name__)

# Clear abuse crowds the top of the scale, where fewer digits would blur a reject threshold and the queue's order.
SCORE_DECIMALS = 6
# PostgreSQL cannot index a word of over 2 kB.
LONGEST_WORD = 400
OVERLONG_WORD = re.compile(f"(?<![^ ])([^ ]{{{LONGEST_WORD}}})[^ ]+")
LETTER = re.compile(r"[^\W\d_]")
FOREIGN_LETTER = re.compile(r"[^\W\d_\x00-\u024f\u0b80-\u0bff\u0d00-\u0d7f]")
LINK_BREAKS = {code: " " for code in range(128) if not chr(code).isalnum()}


class Score(NamedTuple):
    """Named as the fields of Comment that keep it."""

    language: str
    score: float
    flagged: bool
    model: str
    awaits_neural: bool
    categories: dict[str, float] | None = None
    flags: str = ""
    urgent: bool = False

    def give_to(self, comment: object) -> None:
        for name, value in self._asdict().items():
            setattr(comment, name, value)

    def also_flagged(self, names: Iterable[str]) -> "Score":
        flags = {*self.flags.split(), *names}
        return self._replace(flags=" ".join(filter(flags.__contains__, CATEGORIES)), urgent=bool(URGENT & flags))


class Forms(NamedTuple):
    text: str
    strict: str
    folded: str
    flood_key: int
    search_words: str


FAILED = Score(OTHER, 1.0, False, "", False)


def score_texts(
    texts: Sequence[str], languages: Sequence[str | None] | None = None, site: Site | None = None
) -> list[Score]:
    """By the models that answer requests. The site gives the languages to expect, and the levels that flag."""
    models = serving()
    try:
        return score_with(models, texts, languages, site)
    except Exception:
        # Whatever went wrong, the comments are kept, and a person sees them.
        logger.exception("Scoring failed")
        return [FAILED] * len(texts)


def score_as_declared(texts: Sequence[str], languages: Sequence[str], site: Site) -> list[Score]:
    """Sites often declare the page's language. That must not hide what the comment's own model would find."""
    scores = score_texts(texts, None, site)
    if differing := [at for at, language in enumerate(languages) if language and language != scores[at].language]:
        declared = score_texts([texts[at] for at in differing], [languages[at] for at in differing], site)
        for at, score in zip(differing, declared, strict=True):
            scores[at] = _worse(texts[at], score, scores[at])
    return scores


def _worse(text: str, declared: Score, guessed: Score) -> Score:
    if not (declared.categories and guessed.categories):
        return FAILED
    if guessed.language == OTHER:
        return guessed if _in_foreign_script(text) else declared
    return declared.also_flagged(guessed.flags.split())._replace(
        score=max(declared.score, guessed.score),
        flagged=declared.flagged or guessed.flagged,
        categories={name: max(value, guessed.categories[name]) for name, value in declared.categories.items()},
    )


def _in_foreign_script(text: str) -> bool:
    (strict,) = strict_many([text])
    return len(FOREIGN_LETTER.findall(strict)) > FOREIGN_SCRIPT_SHARE * len(LETTER.findall(strict))


def unseen_flags(comment: Comment) -> frozenset[str]:
    """The likely threat or self-harm that it waits with. No later score may clear that before a person has looked."""
    return ALWAYS_SEEN.intersection(comment.flag_names if comment.waiting and not comment.verdict else ())


def score_with(
    models: Serving, texts: Sequence[str], languages: Sequence[str | None] | None, site: Site | None
) -> list[Score]:
    site = site or Site()
    found = models.scorer.assess(texts, languages if languages and any(languages) else None, site.languages or None)
    levels = {language: site.levels(language) for language in set(found.languages)}
    lowest = {language: min(level.values()) for language, level in levels.items()}
    columns = (found.scores.round(SCORE_DECIMALS), found.flagged, found.categories.astype(float).round(SCORE_DECIMALS))
    scores = []
    for language, score, flagged, row in zip(found.languages, *(one.tolist() for one in columns), strict=True):
        categories, level = dict(zip(CATEGORIES, row, strict=True)), levels[language]
        flags = [name for name in CATEGORIES if categories[name] >= level[name]] if max(row) >= lowest[language] else []
        model, follows = models.names[language], language in models.neural
        urgent = not URGENT.isdisjoint(flags)
        scores.append(Score(language, score, flagged, model, follows, categories, " ".join(flags), urgent))
    return scores


def forms_of(texts: Sequence[str]) -> list[Forms]:
    return [
        Forms(text, strict, folded, _flood_key(folded, strict or text), _search_words(strict, folded))
        for text, strict, folded in zip(texts, strict_many(texts), fold_many(texts), strict=True)
    ]


def _flood_key(folded: str, otherwise: str) -> int:
    """By its words alone, since a flood varies its emoji, numbers, handles and links."""
    return short_hash(" ".join([word for word in folded.split() if word.isalpha() or LETTER.search(word)]) or otherwise)


def _search_words(strict: str, folded: str) -> str:
    words = f"{folded} {links}" if (links := link_words(strict)) else folded
    return OVERLONG_WORD.sub(r"\1", words) if len(words) > LONGEST_WORD else words


def link_words(strict: str) -> str:
    """The parts of links and handles. Folding drops them, but moderators do search for them."""
    if "." not in strict and "@" not in strict:
        return ""
    return " ".join(word.translate(LINK_BREAKS) for word in strict.split() if "." in word or "@" in word)
