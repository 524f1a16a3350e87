"""A lesson is a comment that teaches the categories, with its answers and how much it counts."""

from enum import Enum, auto
from typing import NamedTuple

from classifiers.ml.categories import CATEGORIES, OFFENSIVE, UNSAID

NO, YES = 0, 1
REBUTTED, LONGEST_FRAMED = frozenset({"hate", "threat"}), 14
WRITTEN_IMPORTANCE, LABELLED_IMPORTANCE, PUBLIC_IMPORTANCE, FOREIGN_IMPORTANCE = 6.0, 2.0, 1.0, 0.3
# Lines that were written side by side share words, so they share a fold.
NEIGHBOURS = 12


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


def answers_for(names: frozenset[str]) -> tuple[int, ...]:
    return (*(int(name in names) for name in CATEGORIES), int(not names.isdisjoint(OFFENSIVE)))


def unnamed_offence(known: frozenset[str] = frozenset()) -> tuple[int, ...]:
    return (*(YES if name in known else UNSAID if name in OFFENSIVE else NO for name in CATEGORIES), YES)
