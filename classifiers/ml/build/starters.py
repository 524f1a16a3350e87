"""Rebuilds the starters and the router from the CC BY data and the text written for the project."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from classifiers.ml.build.concepts import build_patterns
from classifiers.ml.build.gathering import gather_lessons
from classifiers.ml.build.harm import Prepared, build_harm, prepare
from classifiers.ml.build.lessons import Lesson
from classifiers.ml.build.letters import build_letter_model
from classifiers.ml.build.lexicon import ABUSIVE_SECTIONS, build_lexicon_table
from classifiers.ml.build.network import Schedule
from classifiers.ml.build.public_data import Row, training_rows
from classifiers.ml.build.router import build_router, neighbouring_languages
from classifiers.ml.build.themes import theme_weights
from classifiers.ml.build.written_text import written_comments, written_harm, written_words
from classifiers.ml.kernels import compile_from_now
from classifiers.ml.languages import LANGUAGES
from classifiers.ml.ngram.calibration import Prior, fit_logistic
from classifiers.ml.ngram.reading import read
from classifiers.ml.ngram.repair import LETTERS_FILE, letter_model
from classifiers.ml.ngram.table_training import Columns, fit_columns
from classifiers.ml.ngram.tables import FINDINGS, OVERFLOW, PASSAGE, REST, WORST_WORDS, Tables, findings_of
from classifiers.ml.ngram.weights import Backstop, Weights, joined
from classifiers.ml.shipped import ROUTER_FILE, SEEN_FILE, STARTERS, digests
from classifiers.ml.text.concepts import CONCEPTS_FILE, shipped_patterns
from classifiers.ml.text.strings import Floats


class Mix(NamedTuple):
    """How much each finding counts beside the passage's score, and the threshold."""

    worst_words: float
    overflow: float
    rest: float
    threshold: float = 0.5

    @property
    def coefficients(self) -> Floats:
        """A row for the comments' table, and one for the word list's."""
        rows = np.zeros((2, FINDINGS))
        rows[0, [PASSAGE, OVERFLOW, REST]] = 1, self.overflow, self.rest
        rows[1, WORST_WORDS] = self.worst_words
        return rows

    def weights(self, language: str, tables: Tables, slope: float, bias: float) -> Weights:
        backstop = Backstop()
        if language in BACKSTOP_FROM:
            backstop = Backstop(BACKSTOP_FROM[language], float(logit(self.threshold + BACKSTOP_MARGIN)) - bias)
        return Weights(tables, slope * self.coefficients, bias, self.threshold, backstop)


class Training(NamedTuple):
    strength: float = 1.0
    smoothing: float = 1.0
    evenness: float = 0.0
    # What one written example counts for beside a public comment.
    comment_importance: float = 15.0
    word_importance: float = 3.0
    buried_importance: float = 0.5
    most_identity_weight: float = 0.0
    theme_share: float = 0.0


# The shares are chosen by `python -m benchmarks.starter_settings`, and the thresholds beside the harm network's.
MIXES = {"ta": Mix(0.75, -0.75, 1, 0.53), "ml": Mix(0.75, 0, 0, 0.11), "en": Mix(0.1, 0, 0.5, 0.42)}
# The English tweets hold plenty of abuse, so they need less help from written text than trailer comments do.
TRAINING = {
    "en": Training(
        strength=1.3,
        smoothing=1.5,
        evenness=0.05,
        comment_importance=3.0,
        word_importance=0.2,
        buried_importance=0.01,
        most_identity_weight=0.8,
        theme_share=0.5,
    )
}
# The tweets' annotators let much profanity pass, so the English word list earns too small a share to flag an insult
# among kind words. This finding lies between the list's rude words and its insults.
BACKSTOP_FROM = {"en": 3.3}
# Context learned from written lines carries over to real comments in English, and not in Tamil.
CONTEXT_SHARE = {"ta": 0.0, "ml": 0.7, "en": 1.0}
# How far above the threshold the backstop lifts, so that only a clear context excuses the insult.
BACKSTOP_MARGIN = 0.1
CALIBRATION_FOLDS = 4
CAPPING_SWEEPS = 5


class Offence(NamedTuple):
    weights: Weights
    held_out: Floats  # The log-odds of each judged public row, from tables that never saw it.


def build_starters(data_folder: Path, out: Path | None = None) -> None:
    compile_from_now()
    out = out or STARTERS
    public = training_rows(data_folder)
    out.mkdir(parents=True, exist_ok=True)
    # Reading needs these two, so they come first.
    build_letter_model([row.text for rows in public.values() for row in rows], out / LETTERS_FILE.name)
    build_patterns(public, out / CONCEPTS_FILE.name)
    letter_model.cache_clear()
    shipped_patterns.cache_clear()
    build_router(public, neighbouring_languages(data_folder)).save(out / ROUTER_FILE)
    lessons = gather_lessons(data_folder, public)
    built = {language: build_offence(language, rows) for language, rows in public.items()}
    prepared = {language: prepare_harm(language, built[language], lessons[language]) for language in built}
    for language, starter in with_harm(built, prepared).items():
        starter.save(out / f"{language}.npz")
    seen = [lesson.text for taught in lessons.values() for lesson in taught]
    seen += [line for language in LANGUAGES for lines in written_comments(language).values() for line in lines]
    np.savez_compressed(out / SEEN_FILE, digests=np.setdiff1d(digests(seen), digests([""])))


def build_offence(language: str, rows: Sequence[Row]) -> Offence:
    judged = [row for row in rows if not row.foreign]
    findings = held_out_findings(language, judged)
    mix = MIXES[language]
    weights = mix.weights(language, build_tables(language, judged), *calibrate(findings, judged, mix))
    return Offence(
        weights, joined(findings, weights.coefficients, weights.bias, weights.backstop, np.zeros(len(judged)))
    )


def prepare_harm(language: str, offence: Offence, lessons: Sequence[Lesson]) -> Prepared:
    unseen = [lesson.text for lesson in lessons[len(offence.held_out) :]]
    log_odds = offence.weights.log_odds(read(unseen), np.arange(len(unseen)))
    return prepare(language, lessons, np.concatenate([offence.held_out, log_odds]))


def with_harm(built: Mapping[str, Offence], prepared: Mapping[str, Prepared]) -> dict[str, Weights]:
    harms = build_harm(prepared, Schedule())
    return {
        language: built[language].weights._replace(harm=harms[language], context_share=CONTEXT_SHARE[language])
        for language in built
    }


def build_tables(language: str, rows: Sequence[Row]) -> Tables:
    return _comment_table(language, rows).beside(build_lexicon_table(language, rows))


def held_out_findings(language: str, rows: Sequence[Row]) -> Floats:
    """What each table finds in each row, when built without it."""
    reading, found = read([row.text for row in rows]), np.empty((len(rows), 2, FINDINGS))
    for fold in range(CALIBRATION_FOLDS):
        tables = build_tables(language, [row for at, row in enumerate(rows) if at % CALIBRATION_FOLDS != fold])
        held_out = np.arange(fold, len(rows), CALIBRATION_FOLDS)
        found[held_out] = findings_of(tables, reading, held_out)
    return found


def calibrate(findings: Floats, rows: Sequence[Row], mix: Mix) -> tuple[float, float]:
    """The slope and the bias that make the mixed score a probability."""
    raw = (findings * mix.coefficients).sum(axis=(1, 2))
    labels = np.array([row.offensive for row in rows], np.int64)
    inputs = np.column_stack([raw, np.ones(len(raw))])
    slope, bias = fit_logistic(inputs, labels, np.ones(len(raw)), Prior(means=(1, 0), spreads=(3, 3)))
    return float(slope), float(bias)


def _comment_table(language: str, rows: Sequence[Row]) -> Tables:
    training = TRAINING.get(language, Training())
    comments, words = written_comments(language), written_words(language)
    if language == "ml":  # It has only a few hundred offensive public comments.
        for names, line in written_harm(language):
            if "{" not in line and (not names or names & {"insult", "sexual"}):
                comments["offensive" if names else "harmless"].append(line)
    if language != "en":  # English runs through the other languages' comments.
        comments = {name: lines + written_comments("en")[name] for name, lines in comments.items()}
        words = {name: listed + written_words("en")[name] for name, listed in words.items()}
    abuse = [word for section in ABUSIVE_SECTIONS for word in words[section]]
    carriers = np.random.default_rng(0).permutation([row.text for row in rows if not row.offensive]).tolist()
    # One abusive word makes a harmless comment offensive.
    buried = [f"{carrier} {word}" for carrier, word in zip(carriers, abuse, strict=False)]
    groups = (
        ([row.text for row in rows if not row.offensive], 0, 1.0),
        ([row.text for row in rows if row.offensive], 1, 1.0),
        (comments["harmless"], 0, training.comment_importance),
        (comments["offensive"], 1, training.comment_importance),
        (words["harmless"] + words["identity"], 0, training.word_importance),
        (abuse, 1, training.word_importance),
        (buried, 1, training.buried_importance),
    )
    texts, labels, importances = zip(*groups, strict=True)
    sizes = [len(group) for group in texts]
    columns, _ = fit_columns(
        read([text for group in texts for text in group]),
        np.arange(sum(sizes)),
        np.repeat(labels, sizes),
        strength=training.strength,
        smoothing=training.smoothing,
        evenness=training.evenness,
        seed=0,
        importance=np.repeat(importances, sizes),
    )
    if training.theme_share:
        columns[:, 0] += training.theme_share * theme_weights(language, rows)
    # Every language's, since a comment can be routed to the wrong one.
    identities = list(dict.fromkeys(word for each in LANGUAGES for word in written_words(each)["identity"]))
    inflected = [word + ending for word in identities for ending in words["endings"]]
    _cap_weights(columns, identities + inflected, training.most_identity_weight)
    return Tables.rounded(columns)


def _cap_weights(columns: Columns, words: list[str], most: float) -> None:
    """Hold down these words' weight. Their rarest n-grams take the change, which spares other words.

    In the public data, whoever names a religion, caste or gender is often attacking it.
    """
    buckets, bounds = read(words).ngrams
    for _ in range(CAPPING_SWEEPS):
        for start, end in pairwise(bounds):
            own = buckets[start:end]
            shares = columns[own, 1].astype(float) ** 8
            if (excess := columns[own, 0].sum() - most) > 0:
                columns[own, 0] -= excess * shares / shares.sum()
