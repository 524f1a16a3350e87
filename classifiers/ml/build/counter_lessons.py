"""Lessons that are made up to keep the harm network from a shortcut that the written lines would allow."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise
from random import Random

import numpy as np

from classifiers.ml.build.lessons import (
    LABELLED_IMPORTANCE,
    LONGEST_FRAMED,
    NEIGHBOURS,
    REBUTTED,
    Lesson,
    Source,
    answers_for,
    unnamed_offence,
)
from classifiers.ml.build.lexicon import ABUSIVE_SECTIONS
from classifiers.ml.build.slots import any_group, with_ids
from classifiers.ml.build.written_text import (
    written_concepts,
    written_groups,
    written_words,
)
from classifiers.ml.languages import LANGUAGES
from classifiers.ml.ngram.reading import read
from classifiers.ml.text.concepts import BIT

IN_PASSING_IMPORTANCE = 1.5
ADDRESSES = {
    "ta": ("nee oru {}", "avan oru {}", "dei {}"),
    "ml": ("nee oru {}", "avan oru {}", "eda {}"),
    "en": ("you {}", "you utter {}", "he is a {}", "this minister is a total {}", "the reporter is a {}", "what a {}"),
}
DENIALS = {
    "ta": ("nee onnum {} illa", "avar {} kidayadhu"),
    "ml": ("nee oru {} alla", "ayaal {} onnum alla"),
    "en": ("you are not a {}", "he is no {}", "she isn't a {}", "you're not an {} for asking"),
}
ABUSE_COPIES = 3
SHORTEST_PART, LONGEST_PART = 2, 5
BARE_LINKS = {"sources": 400, "promotions": 150, "unknown": 250}
HARSH = "bad loathe vile vermin criminal insult obscene slur kill hurt rape die exclude"
CALM = "thing good love say person rights laugh"
THREATENING = "kill hurt rape die weapon menace body home family"


def abuse_among_kind_words(language: str, calm: Sequence[str]) -> Iterator[Lesson]:
    """Or the context would learn that thanks and praise excuse a listed insult."""
    chance, words = Random(language), written_words(language)
    listed = [word for section in ABUSIVE_SECTIONS for word in words[section] if not word.endswith("-")]
    for at, word in enumerate(listed * ABUSE_COPIES):
        abuse = chance.choice(ADDRESSES[language]).format(word)
        text = chance.choice([" ", ", ", ". "]).join(
            chance.sample([abuse, " ".join(chance.sample(calm, chance.randint(1, 4)))], 2)
        )
        yield Lesson(text, unnamed_offence(frozenset(["insult"])), LABELLED_IMPORTANCE, at, Source.VARIED)
        if word in words["insult"] and at < len(listed):
            denied = ", ".join(
                [chance.choice(DENIALS[language]).format(word), *chance.sample(calm, chance.randint(0, 1))]
            )
            yield Lesson(denied, answers_for(frozenset()), LABELLED_IMPORTANCE, at, Source.VARIED)


def bare_links(links: Mapping[str, list[str]], calm: Sequence[str]) -> Iterator[Lesson]:
    """A link with hardly a word beside it is spam, unless it leads to a source."""
    chance = Random(calm[0])
    for kind, copies in BARE_LINKS.items():
        answers = answers_for(frozenset() if kind == "sources" else frozenset(["spam"]))
        for at in range(copies):
            words = chance.choice(calm).split()[: chance.choice([0, 0, 1, 2, 3])]
            text = " ".join([*words, with_ids(chance.choice(links[kind]), chance)])
            yield Lesson(text, answers, LABELLED_IMPORTANCE, at, Source.VARIED)


def innocent_parts(language: str, lines: Sequence[tuple[frozenset[str], str]]) -> Iterator[Lesson]:
    """What stands before an attack's first telling word is harmless, or "your article" would come to mean a threat."""
    attacks = [(at, line.split()) for at, (names, line) in enumerate(lines) if names & REBUTTED and "{" not in line]
    telling = iter(
        hold_concepts(language, [word for _, words in attacks for word in words], f"{HARSH} {THREATENING} group")
    )
    for at, words in attacks:
        found = list(islice(telling, len(words)))
        if any(found) and (first := found.index(True)) >= SHORTEST_PART:
            text = " ".join(words[: min(first, LONGEST_PART)])
            yield Lesson(text, answers_for(frozenset()), LABELLED_IMPORTANCE, at // NEIGHBOURS, Source.VARIED)


def calm_words(language: str) -> Iterator[Lesson]:
    """Or a word that few lessons hold would take after the abuse that it resembles."""
    concepts = written_concepts(language)
    words = [word.rstrip("-") for name in CALM.split() for word in concepts[name] if not word.startswith("-")]
    for at, (word, harsh) in enumerate(
        zip(words, hold_concepts(language, words, f"{HARSH} {THREATENING}"), strict=True)
    ):
        if not harsh:
            yield Lesson(word, answers_for(frozenset()), LABELLED_IMPORTANCE, at, Source.VARIED)


def named_in_passing(language: str, harmless: Sequence[str]) -> Iterator[Lesson]:
    """A group's name, put into a harmless comment that has no harsh word, leaves it harmless."""
    groups = written_groups(language)
    for at, (text, harsh) in enumerate(zip(harmless, hold_concepts(language, harmless, HARSH), strict=True)):
        if not harsh:
            chance = Random(text)
            words = text.split()[: chance.randint(3, LONGEST_FRAMED)]
            group = any_group(groups, text, chance)
            words.insert(chance.randint(0, len(words)), chance.choice(list(group.values())))
            yield Lesson(" ".join(words), answers_for(frozenset()), IN_PASSING_IMPORTANCE, at, Source.IN_PASSING)


def hold_concepts(language: str, texts: Sequence[str], names: str) -> list[bool]:
    """Whether each text has any of these concepts."""
    reading, bits = read(texts), sum(BIT[name] for name in names.split())
    concepts = np.append(reading.concepts[:, list(LANGUAGES).index(language)], 0)[reading.word_ids]
    return [bool((concepts[start:end] & bits).any()) for start, end in pairwise(reading.comment_bounds)]
