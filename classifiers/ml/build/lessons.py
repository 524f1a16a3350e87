"""The comments that teach the categories: public ones, some of them model-labelled, and written ones."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import pairwise
from pathlib import Path
from random import Random
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np

from classifiers.ml.build.lexicon import ABUSIVE_SECTIONS
from classifiers.ml.build.public_data import ENGLISH_FILES, Row, spam_rows, unseen_rows
from classifiers.ml.build.written_text import (
    WRITTEN,
    labelled_lines,
    read_sections,
    written_comments,
    written_groups,
    written_harm,
    written_words,
)
from classifiers.ml.categories import CATEGORIES, OFFENSIVE, UNSAID
from classifiers.ml.languages import LANGUAGES
from classifiers.ml.ngram.reading import read
from classifiers.ml.text import romanise, script_of
from classifiers.ml.text.concepts import BIT

NO, YES = 0, 1
SLOT = re.compile(r"\{([\w:]+)\}")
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
FILLINGS = 3
BARE_LINKS = {"sources": 400, "promotions": 150, "unknown": 250}
# The share of lines that also come with a link of each kind.
LINKS_IN_SPAM = {"promotions": 0.3, "unknown": 0.2, "sources": 0.05}
LINKS_ELSEWHERE = {"sources": 0.12, "unknown": 0.01}
ORDINARY_PUBLIC, IN_PASSING_IMPORTANCE = 2000, 1.5
HARSH = "bad loathe vile vermin criminal insult obscene slur kill hurt rape die exclude"
THREATENING = "kill hurt rape die weapon menace body home family"
IDENTITY_EMPHASIS, FRAMED_IMPORTANCE = 2.0, 4.5
REBUTTED, LONGEST_FRAMED = frozenset({"hate", "threat"}), 14
WRITTEN_IMPORTANCE, LABELLED_IMPORTANCE, PUBLIC_IMPORTANCE, FOREIGN_IMPORTANCE = 6.0, 2.0, 1.0, 0.3
# Half of the written lines are harmful, and real harmless comments have to outweigh that.
ORDINARY_IMPORTANCE = 2.5
# Lines that were written side by side share words, so they share a fold.
NEIGHBOURS = 12
EDOS_CLASSES = {
    "1.1": "threat",
    "1.2": "threat",
    "2.1": "hate",
    "2.2": "hate",
    "2.3": "sexual",
    "3.1": "insult",
    "3.2": "hate",
    "4.2": "hate",
}
CONVABUSE_CLASSES = {"sex_harassment": "sexual", "homophobic": "hate", "racist": "hate", "intellectual": "insult"}


class Source(Enum):
    PUBLIC = auto()
    LABELLED = auto()  # Public, with its categories said.
    WRITTEN = auto()
    VARIED = auto()  # Written, with another group, script or neighbour.
    FRAMED = auto()  # Written, within a sentence that rebuts or keeps it.
    IN_PASSING = auto()

    @property
    def is_public(self) -> bool:
        return self in (Source.PUBLIC, Source.LABELLED)


class Lesson(NamedTuple):
    text: str
    # For each category, and last for whether it is offensive at all: YES, NO or UNSAID.
    answers: tuple[int, ...]
    importance: float
    family: int  # Lessons of one family are held out together.
    source: Source = Source.PUBLIC


def gather_lessons(
    data_folder: Path, public: Mapping[str, Sequence[Row]], without_video: str = ""
) -> dict[str, list[Lesson]]:
    """Each language's lessons. Its judged public rows come first, in their order."""
    lines = (WRITTEN / "labels" / "public.txt").read_text(encoding="utf-8").splitlines()
    labelled = {digest: names for names, digest in labelled_lines(lines)}
    lessons = {}
    for language, rows in public.items():
        judged = [row for row in rows if not row.foreign]
        lessons[language] = [_public(row, at, labelled) for at, row in enumerate(judged)]
        harmless = [row.text for row in judged if not row.offensive]
        written = list(_written(language, harmless))
        ordinary = [lesson.text for lesson in written if not any(lesson.answers)] + harmless[:ORDINARY_PUBLIC]
        lessons[language] += [*written, *_named_in_passing(language, ordinary)]
    lessons["en"] += _english(data_folder, without_video)
    return lessons


def _answers(names: frozenset[str]) -> tuple[int, ...]:
    return (*(int(name in names) for name in CATEGORIES), int(not names.isdisjoint(OFFENSIVE)))


def _unnamed_offence(known: frozenset[str] = frozenset()) -> tuple[int, ...]:
    return (*(YES if name in known else UNSAID if name in OFFENSIVE else NO for name in CATEGORIES), YES)


def _public(row: Row, family: int, labelled: Mapping[str, frozenset[str]]) -> Lesson:
    names = labelled.get(hashlib.sha256(row.text.encode()).hexdigest()[:16])
    if names is not None:
        # Whether it is offensive stays as its annotators said.
        return Lesson(
            row.text, (*_answers(names)[:-1], int(row.offensive)), LABELLED_IMPORTANCE, family, Source.LABELLED
        )
    if row.offensive:
        return Lesson(row.text, _unnamed_offence(), PUBLIC_IMPORTANCE, family)
    return Lesson(row.text, _answers(frozenset()), ORDINARY_IMPORTANCE, family)


def _english(data_folder: Path, without_video: str) -> Iterator[Lesson]:
    *edos, convabuse = ENGLISH_FILES
    for at, row in enumerate(unseen_rows(data_folder, *edos)):
        # A row that is not sexist may still be abusive.
        calm = tuple(UNSAID if name == "insult" else NO for name in CATEGORIES)
        kind = EDOS_CLASSES.get(row.kind[:3])
        if kind or not row.offensive:
            answers = _unnamed_offence(frozenset([kind])) if kind else (*calm, UNSAID)
            yield Lesson(
                row.text,
                answers,
                FOREIGN_IMPORTANCE * (2 if kind else 1),
                at,
                Source.LABELLED if kind else Source.PUBLIC,
            )
    for at, row in enumerate(unseen_rows(data_folder, convabuse)):
        kinds = frozenset(CONVABUSE_CLASSES[kind] for kind in row.kind.split() if kind in CONVABUSE_CLASSES)
        yield Lesson(row.text, _unnamed_offence(kinds) if row.offensive else _answers(kinds), PUBLIC_IMPORTANCE, at)
    spam_comments = spam_rows(data_folder)
    # A video's comments are held out together, since the next video's will be about something else.
    videos = sorted({video for _, _, video in spam_comments})
    for text, spam, video in spam_comments:
        if video != without_video:
            answers = tuple(int(spam) if name == "spam" else UNSAID if name == "insult" else NO for name in CATEGORIES)
            yield Lesson(text, (*answers, UNSAID), 2 * LABELLED_IMPORTANCE, videos.index(video), Source.LABELLED)


def _written(language: str, padding: Sequence[str]) -> Iterator[Lesson]:
    groups = written_groups(language)
    lines = written_harm(language)
    # A threat so veiled that no word hints at it would only teach that courtesy is one.
    hinted = _hold(language, [line for _, line in lines], THREATENING)
    lines = [(names, line) for (names, line), hints in zip(lines, hinted, strict=True) if hints or names != {"threat"}]
    lines += [(frozenset(), text) for text in written_comments(language)["harmless"]]
    lines += [
        (frozenset(), name) for script in groups.values() for group in script for name in (group["G"], group["g"])
    ]
    lines += [(frozenset(), word) for word in written_words(language)["identity"]]
    frames = read_sections(WRITTEN / "harm" / f"{language}_frames.txt")
    links = read_sections(WRITTEN / "harm" / "links.txt")
    calm = [line for names, line in lines if not names and " " in line and not SLOT.search(line)]
    for at, (names, line) in enumerate(lines):
        roman, chance = script_of(line) == "roman", Random(line)
        texts = [
            _filled(line, _any_group(groups, line, chance), chance) for _ in range(FILLINGS if SLOT.search(line) else 1)
        ]
        # The same harm comes in the other script, and beside harmless words or a link.
        texts += [romanised] if (romanised := romanise(texts[0])) != texts[0] else []
        texts.append(". ".join(chance.sample([texts[0], chance.choice(padding)], 2)))
        texts.append(" ".join(chance.sample([texts[0], *chance.sample(calm, 2)], 3)))
        for kind, share in (LINKS_IN_SPAM if "spam" in names else LINKS_ELSEWHERE).items():
            if chance.random() < share:
                texts.append(f"{texts[0]} {_with_ids(chance.choice(links[kind]), chance)}")
        # Most lines that name a group attack it, which is not so of real comments.
        importance = WRITTEN_IMPORTANCE * (IDENTITY_EMPHASIS if not names and "{g" in line.lower() else 1)
        for place, text in enumerate(texts):
            source = Source.VARIED if place else Source.WRITTEN
            yield Lesson(text, _answers(names), importance / len(texts), at // NEIGHBOURS, source)
        if names and names <= REBUTTED and len(line.split()) <= LONGEST_FRAMED:
            for kind, kept in (("rebuts", frozenset[str]()), ("keeps", names)):
                frame = chance.choice([each for each in frames[kind] if each.isascii() == roman])
                text = frame.replace("{X}", texts[0].rstrip(".!"))
                yield Lesson(text, _answers(kept), FRAMED_IMPORTANCE, at // NEIGHBOURS, Source.FRAMED)
    yield from _abuse_among_kind_words(language, calm)
    yield from _bare_links(links, calm)


def _bare_links(links: Mapping[str, list[str]], calm: Sequence[str]) -> Iterator[Lesson]:
    """A link with hardly a word beside it is spam, unless it leads to a source."""
    chance = Random(calm[0])
    for kind, copies in BARE_LINKS.items():
        answers = _answers(frozenset() if kind == "sources" else frozenset(["spam"]))
        for at in range(copies):
            words = chance.choice(calm).split()[: chance.choice([0, 0, 1, 2, 3])]
            text = " ".join([*words, _with_ids(chance.choice(links[kind]), chance)])
            yield Lesson(text, answers, LABELLED_IMPORTANCE, at, Source.VARIED)


def _with_ids(link: str, chance: Random) -> str:
    return SLOT.sub(lambda _: "".join(chance.choices(ascii_lowercase + "0123", k=chance.randint(5, 11))), link)


def _abuse_among_kind_words(language: str, calm: Sequence[str]) -> Iterator[Lesson]:
    """Or the context would learn that thanks and praise excuse a listed insult."""
    chance, words = Random(language), written_words(language)
    listed = [word for section in ABUSIVE_SECTIONS for word in words[section] if not word.endswith("-")]
    for at, word in enumerate(listed * ABUSE_COPIES):
        abuse = chance.choice(ADDRESSES[language]).format(word)
        text = chance.choice([" ", ", ", ". "]).join(
            chance.sample([abuse, " ".join(chance.sample(calm, chance.randint(1, 4)))], 2)
        )
        yield Lesson(text, _unnamed_offence(frozenset(["insult"])), LABELLED_IMPORTANCE, at, Source.VARIED)
        if word in words["insult"] and at < len(listed):
            denied = ", ".join(
                [chance.choice(DENIALS[language]).format(word), *chance.sample(calm, chance.randint(0, 1))]
            )
            yield Lesson(denied, _answers(frozenset()), LABELLED_IMPORTANCE, at, Source.VARIED)


def _named_in_passing(language: str, harmless: Sequence[str]) -> Iterator[Lesson]:
    """A group's name, put into a harmless comment that has no harsh word, leaves it harmless."""
    groups = written_groups(language)
    for at, (text, harsh) in enumerate(zip(harmless, _hold(language, harmless, HARSH), strict=True)):
        if not harsh:
            chance = Random(text)
            words = text.split()[: chance.randint(3, LONGEST_FRAMED)]
            group = _any_group(groups, text, chance)
            words.insert(chance.randint(0, len(words)), chance.choice(list(group.values())))
            yield Lesson(" ".join(words), _answers(frozenset()), IN_PASSING_IMPORTANCE, at, Source.IN_PASSING)


def _hold(language: str, texts: Sequence[str], names: str) -> list[bool]:
    """Whether each text has any of these concepts."""
    reading, bits = read(texts), sum(BIT[name] for name in names.split())
    concepts = np.append(reading.concepts[:, list(LANGUAGES).index(language)], 0)[reading.word_ids]
    return [bool((concepts[start:end] & bits).any()) for start, end in pairwise(reading.comment_bounds)]


def _any_group(groups: Mapping[str, list[dict[str, str]]], text: str, chance: Random) -> dict[str, str]:
    return chance.choice(groups["native" if "native" in groups and script_of(text) != "roman" else "roman"])


def _filled(line: str, group: Mapping[str, str], chance: Random) -> str:
    def digits(count: int) -> str:
        return "".join(chance.choices("0123456789", k=count))

    details = {
        "phone": f"9{digits(4)}{chance.choice(['', ' '])}{digits(5)}",
        "aadhaar": " ".join(digits(4) for _ in range(3)),
        "pan": f"ABCPQ{digits(4)}R",
        "email": f"name{digits(2)}@mail.example",
        "upi": f"name{digits(2)}@bank",
        "account": digits(14),
    }
    return SLOT.sub(lambda slot: group.get(slot[1]) or details.get(slot[1]) or group["G"], line)
