"""Gathers the lessons: public comments, some of them model-labelled, and written ones."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from classifiers.ml.build.counter_lessons import (
    named_in_passing,
)
from classifiers.ml.build.lessons import (
    FOREIGN_IMPORTANCE,
    LABELLED_IMPORTANCE,
    NO,
    PUBLIC_IMPORTANCE,
    Lesson,
    Source,
    answers_for,
    unnamed_offence,
)
from classifiers.ml.build.public_data import ENGLISH_FILES, Row, spam_rows, unseen_rows
from classifiers.ml.build.written_lessons import written_lessons
from classifiers.ml.build.written_text import (
    WRITTEN,
    labelled_lines,
)
from classifiers.ml.categories import CATEGORIES, UNSAID

ORDINARY_PUBLIC = 2000
# Half of the written lines are harmful, and real harmless comments have to outweigh that.
ORDINARY_IMPORTANCE = 2.5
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
        written = list(written_lessons(language, harmless))
        ordinary = [lesson.text for lesson in written if not any(lesson.answers)] + harmless[:ORDINARY_PUBLIC]
        lessons[language] += [*written, *named_in_passing(language, ordinary)]
    lessons["en"] += _english(data_folder, without_video)
    return lessons


def _public(row: Row, family: int, labelled: Mapping[str, frozenset[str]]) -> Lesson:
    names = labelled.get(hashlib.sha256(row.text.encode()).hexdigest()[:16])
    if names is not None:
        # Whether it is offensive stays as its annotators said.
        return Lesson(
            row.text, (*answers_for(names)[:-1], int(row.offensive)), LABELLED_IMPORTANCE, family, Source.LABELLED
        )
    if row.offensive:
        return Lesson(row.text, unnamed_offence(), PUBLIC_IMPORTANCE, family)
    return Lesson(row.text, answers_for(frozenset()), ORDINARY_IMPORTANCE, family)


def _english(data_folder: Path, without_video: str) -> Iterator[Lesson]:
    *edos, convabuse = ENGLISH_FILES
    for at, row in enumerate(unseen_rows(data_folder, *edos)):
        # A row that is not sexist may still be abusive.
        calm = tuple(UNSAID if name == "insult" else NO for name in CATEGORIES)
        kind = EDOS_CLASSES.get(row.kind[:3])
        if kind or not row.offensive:
            answers = unnamed_offence(frozenset([kind])) if kind else (*calm, UNSAID)
            yield Lesson(
                row.text,
                answers,
                FOREIGN_IMPORTANCE * (2 if kind else 1),
                at,
                Source.LABELLED if kind else Source.PUBLIC,
            )
    for at, row in enumerate(unseen_rows(data_folder, convabuse)):
        kinds = frozenset(CONVABUSE_CLASSES[kind] for kind in row.kind.split() if kind in CONVABUSE_CLASSES)
        yield Lesson(row.text, unnamed_offence(kinds) if row.offensive else answers_for(kinds), PUBLIC_IMPORTANCE, at)
    spam_comments = spam_rows(data_folder)
    # A video's comments are held out together, since the next video's will be about something else.
    videos = sorted({video for _, _, video in spam_comments})
    for text, spam, video in spam_comments:
        if video != without_video:
            answers = tuple(int(spam) if name == "spam" else UNSAID if name == "insult" else NO for name in CATEGORIES)
            yield Lesson(text, (*answers, UNSAID), 2 * LABELLED_IMPORTANCE, videos.index(video), Source.LABELLED)
