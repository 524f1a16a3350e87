"""Builds each language's harm network. They are trained as one, so that a lesson in one language serves the others."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack, vstack

from classifiers.ml.build.lessons import YES, Lesson
from classifiers.ml.build.network import Examples, Network, Schedule, train_network
from classifiers.ml.categories import CATEGORIES, UNSAID
from classifiers.ml.languages import LANGUAGES
from classifiers.ml.ngram.cues import (
    CONCEPT_COUNT,
    CUE_COUNT,
    RELATIONS,
    SAME_WORD,
    TABLE_SHAPE,
    ScoreTable,
    Singles,
    narrowed,
    passages_of,
    scores_of,
)
from classifiers.ml.ngram.harm import CONTEXT, OUTPUTS, Harm
from classifiers.ml.ngram.reading import Reading, read
from classifiers.ml.ngram.table_training import fit_columns
from classifiers.ml.scale import logistic
from classifiers.ml.text.concepts import CONCEPTS
from classifiers.ml.text.strings import Floats, Indices

FOLDS = 3
STRENGTH = 1.0
NETWORKS = 4
# Concepts that also share weights, so that a lesson about one serves the rest.
KINDRED = (
    "bad loathe vile vermin criminal insult",
    "kill hurt rape die",
    "good love rights",
    "group slur",
    "will future",
    "should wish deserve",
    "negation forbid",
    "sexual_body sexual_act promiscuous",
    "swear obscene",
    "money earn",
    "contact promote link",
)
# The trained log-odds that the one scale calls 0.5, where they are not 0.
FLAGS_FROM = {
    "ta": {"threat": -0.2, "hate": -0.6, "sexual": -0.3, "spam": 1.3, "personal_data": 0.8, "self_harm": 0.4},
    "ml": {"threat": 0.0, "hate": -0.5, "sexual": 0.15, "spam": 1.7, "personal_data": 0.8, "self_harm": 0.4},
    "en": {"threat": -0.9, "hate": 0.1, "sexual": 0.2, "spam": 0.55, "personal_data": 0.5, "self_harm": 0.3},
}
KIN_SHARE, OWN_SHARE = 1.0, 0.3
# The answers that have an n-gram score. That of any offence serves insults.
SCORED = [CONTEXT, *(place for place, name in enumerate(CATEGORIES) if name != "insult")]


class Prepared(NamedTuple):
    table: ScoreTable
    examples: Examples


def prepare(language: str, lessons: Sequence[Lesson], starter_log_odds: Floats) -> Prepared:
    """Each lesson's cues, and its scores from tables that never saw it."""
    reading, every = read([lesson.text for lesson in lessons]), np.arange(len(lessons))
    answers = np.array([lesson.answers for lesson in lessons])
    importance = np.array([lesson.importance for lesson in lessons])[:, None] * (answers != UNSAID)
    passages = passages_of(reading, every, list(LANGUAGES).index(language))
    fold_of = np.array([lesson.family for lesson in lessons]) % FOLDS
    scores = np.ones((len(passages.owners), len(SCORED) + 1), np.float32)
    for fold in range(FOLDS):
        held_out = fold_of[passages.owners] == fold
        table = _fit_table(reading, every[fold_of != fold], answers, importance)
        scores[held_out, :-1] = scores_of(table, reading, passages)[held_out]

    # Nobody said which passage of a long comment holds the harm, so the one with the highest score stands for it.
    worst = (scores[:, :-1] * (answers[:, SCORED] == YES)[passages.owners]).sum(axis=1) + 1e-3 * scores[:, 0]
    order = np.lexsort((-worst, passages.owners))
    chosen = order[np.searchsorted(passages.owners, every)]
    shape = len(passages.owners), CUE_COUNT
    cues = csr_array((np.ones(len(passages.cues), np.float32), passages.cues, passages.bounds), shape)[chosen]
    offsets = np.zeros((len(lessons), OUTPUTS))
    offsets[:, CONTEXT] = starter_log_odds
    # Only written insults and harmless lines teach the context. Elsewhere it learns to leave the starter be.
    is_insult = answers[:, CATEGORIES.index("insult")] == YES
    teaches = np.array([not lesson.source.is_public for lesson in lessons]) & (is_insult | (answers[:, CONTEXT] != YES))
    table, answers = _fit_table(reading, every, answers, importance), answers.astype(np.float64)
    answers[~teaches, CONTEXT] = logistic(starter_log_odds[~teaches])
    importance[:, CONTEXT] = importance.max(axis=1)
    rest = (part.astype(np.float32) for part in (offsets, answers, importance))
    return Prepared(table, Examples(cues, scores[chosen], *rest))


def _fit_table(reading: Reading, rows: Indices, answers: Indices, importance: Floats) -> ScoreTable:
    narrow = narrowed(reading)
    columns = np.empty(TABLE_SHAPE, np.float32)
    for column, output in enumerate(SCORED):
        labels = (answers[:, output] == YES).astype(np.int64)
        fitted, _ = fit_columns(
            narrow, rows, labels, strength=STRENGTH, evenness=0.1, seed=0, importance=importance[:, output], epochs=3
        )
        columns[:, [column, -1]] = fitted[: len(columns)]
    return ScoreTable.rounded(columns)


def build_harm(prepared: Mapping[str, Prepared], schedule: Schedule) -> dict[str, Harm]:
    sharing = {language: _sharing(language) for language in prepared}
    parts = [each.examples._replace(cues=each.examples.cues @ sharing[language]) for language, each in prepared.items()]
    parts = [
        part._replace(scores=part.scores @ _own_scores(language))
        for language, part in zip(prepared, parts, strict=True)
    ]
    cues, *rest = zip(*parts, strict=True)
    examples = Examples(vstack(cues, "csr"), *map(np.concatenate, rest))
    networks = [train_network(examples, schedule, seed) for seed in range(NETWORKS)]
    return {language: _averaged(language, prepared[language].table, networks) for language in prepared}


def _sharing(language: str) -> csr_array:
    """Maps each cue to the weights that it is the sum of, from those that many cues share to its own."""
    relation, concept, other = np.indices((RELATIONS, CONCEPT_COUNT, CONCEPT_COUNT)).reshape(3, -1)
    kin = np.arange(CONCEPT_COUNT)
    for names in KINDRED:
        places = [CONCEPTS.index(name) for name in names.split()]
        kin[places] = places[0]
    # Tamil and Malayalam put their words in one order, and English in another.
    order, single = int(language == "en"), (relation == SAME_WORD) & (concept == other)
    nearness = np.where(single, RELATIONS, relation)
    blocks = []
    for share, (first, second) in ((KIN_SHARE, (kin[concept], kin[other])), (OWN_SHARE, (concept, other))):
        unordered = np.minimum(first, second), np.maximum(first, second)
        blocks.append(_block(share, (nearness, *unordered), (RELATIONS + 1, CONCEPT_COUNT, CONCEPT_COUNT)))
        blocks.append(_block(share, (order, relation, first, second), (2, RELATIONS, CONCEPT_COUNT, CONCEPT_COUNT)))
    blocks.append(_block(single, (list(LANGUAGES).index(language), concept), (len(LANGUAGES), CONCEPT_COUNT)))
    return hstack(blocks, "csr", np.float32)


def _block(shares: float | NDArray[np.bool_], keys: tuple[Any, ...], shape: tuple[int, ...]) -> csr_array:
    places = np.arange(CUE_COUNT), np.ravel_multi_index(keys, shape)
    return csr_array((np.ones(CUE_COUNT) * shares, places), (CUE_COUNT, math.prod(shape)))


def _own_scores(language: str) -> Singles:
    """The same for the n-gram scores and the bias: each has a shared weight, and one of the language's own."""
    size = len(SCORED) + 1
    own = np.kron(np.eye(len(LANGUAGES))[list(LANGUAGES).index(language)], 0.5 * np.eye(size))
    return np.hstack([own, np.eye(size)]).astype(np.float32)


def _averaged(language: str, table: ScoreTable, networks: Sequence[Network]) -> Harm:
    """The mean of the networks' log-odds is one wider network."""
    width, own = networks[0].cue_weights.shape[1], _own_scores(language)
    cue_weights = _sharing(language) @ np.hstack([network.cue_weights for network in networks])
    score_weights = own @ np.hstack([network.score_weights for network in networks])
    from_scores = own @ sum(network.output_weights[width:] for network in networks)
    outputs = np.vstack([*(network.output_weights[:width] for network in networks), from_scores]) / len(networks)
    outputs[-1, :CONTEXT] -= [FLAGS_FROM[language].get(name, 0) for name in CATEGORIES]
    unit = float(np.abs(cue_weights).max()) / 127
    steps = np.rint(cue_weights / unit).astype(np.int8)
    return Harm(list(LANGUAGES).index(language), table, steps, unit, score_weights, np.ascontiguousarray(outputs.T))
