"""Trains the head that `meaning` ships with."""

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from classifiers.ml.build.gathering import gather_lessons
from classifiers.ml.build.lessons import Lesson, Source
from classifiers.ml.build.network import Examples, Schedule, train_network
from classifiers.ml.build.public_data import training_rows
from classifiers.ml.categories import UNSAID
from classifiers.ml.meaning.encoder import Encoder, load_encoder
from classifiers.ml.meaning.head import HEAD_FILE, Head
from classifiers.ml.registry import MEANING_CHECKPOINT
from classifiers.ml.text.markup import render

# The share of each source's lessons that is read. The encoder is slow, and variations teach it little.
SHARES = {Source.WRITTEN: 1.0, Source.LABELLED: 0.6, Source.FRAMED: 0.4, Source.IN_PASSING: 0.12, Source.PUBLIC: 0.08}
SCHEDULE = Schedule(width=64, epochs=12, score_dropout=0)
# Keeps a vector's length near that of a few cues, for which the schedule was made.
SPREAD = 1 / 8


def build_meaning(data_folder: Path, out: Path | None = None) -> None:
    lessons = sampled(gather_lessons(data_folder, training_rows(data_folder)))
    train_head(load_encoder(MEANING_CHECKPOINT), lessons).save((out or HEAD_FILE.parent) / HEAD_FILE.name)


def train_head(encoder: Encoder, lessons: Sequence[Lesson]) -> Head:
    values, firsts = encoder.encode([render(lesson.text) for lesson in lessons])
    vectors = (np.add.reduceat(values, firsts) / np.diff(firsts, append=len(values))[:, None]).astype(np.float32)
    answers = np.array([lesson.answers for lesson in lessons], np.float32)
    head = Head(vectors.mean(axis=0), SPREAD / vectors.std(axis=0), *np.zeros((2, 0), np.float32))
    no_cues, said = csr_array((len(lessons), 1), dtype=np.float32), (answers != UNSAID).astype(np.float32)
    network = train_network(Examples(no_cues, head.inputs(vectors), 0 * answers, answers, said), SCHEDULE, seed=0)
    return head._replace(hidden_weights=network.score_weights, output_weights=network.output_weights)


def sampled(lessons: Mapping[str, Sequence[Lesson]]) -> list[Lesson]:
    every = (lesson for taught in lessons.values() for lesson in taught)
    return [lesson for lesson in every if zlib.crc32(lesson.text.encode()) / 2**32 < SHARES.get(lesson.source, 0)]
