"""Trains on a site's own labels, alone or on top of a starter."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from numpy.typing import ArrayLike

from classifiers.ml.base import Listener, Progress
from classifiers.ml.categories import UNSAID
from classifiers.ml.errors import ModelError
from classifiers.ml.kernels import compile_from_now
from classifiers.ml.ngram.calibration import choose_threshold
from classifiers.ml.ngram.held_out import HeldOut
from classifiers.ml.ngram.local_categories import answers_of, taught
from classifiers.ml.ngram.reading import UNREAD, read
from classifiers.ml.ngram.table_training import fit_columns
from classifiers.ml.ngram.tables import FINDINGS, Tables
from classifiers.ml.ngram.weights import Weights
from classifiers.ml.text.strings import Floats, Indices

EVENNESS = 0.15
# An unlabelled comment teaches where the model is this sure of it, and for less than a labelled one.
SURE, GUESS_IMPORTANCE = 0.7, 0.4


def train(
    texts: Sequence[str],
    labels: ArrayLike,
    *,
    starter: Weights | None,
    unlabelled: Sequence[str] = (),
    categories: ArrayLike | None = None,
    strength: float,
    seed: int,
    progress: Listener | None,
) -> Weights:
    """`unlabelled` is a sample of the same site's other comments.

    People label what is flagged or doubtful, so the plain cases and the site's share of abuse show only there.
    """
    if not 0 < strength < np.inf:
        raise ModelError(f"The setting strength must be a number above 0, not {strength}.")
    texts = list(texts)
    given = _checked_labels(texts, labels, unsaid_allowed=starter is not None)
    # Comments of which only a category was said go last, where the n-gram table does not read them.
    order = np.argsort(given == UNSAID, kind="stable")
    answers, all_texts = answers_of(given, categories)[order], [texts[row] for row in order]
    truth = given[given != UNSAID]
    texts = all_texts[: len(truth)]
    report = progress or (lambda _: None)
    report(Progress(0.0, "Reading the comments"))
    compile_from_now()
    reading = read([*all_texts, *unlabelled])
    if (reading.word_ids[: reading.comment_bounds[len(texts)]] == UNREAD).all():
        raise ModelError("The labelled comments hold no words to learn from. Label comments that have text.")
    labelled, stream = np.arange(len(texts)), len(all_texts) + np.arange(len(unlabelled))
    held_out = HeldOut(texts, truth, reading, starter, seed)
    # Each fold's table is taught without that fold, and the last, which is kept, with everything.
    lessons = [*(np.setdiff1d(labelled, fold) for fold in held_out.folds), labelled]

    def fit_table(rows: Indices, guesser: Weights | None) -> Tables:
        guesses = guesser.probability(reading, stream) if guesser else np.full(len(stream), 0.5)
        sure = stream[np.maximum(guesses, 1 - guesses) > SURE]
        columns, _ = fit_columns(
            reading,
            np.concatenate([rows, sure]),
            np.concatenate([given[order], guesses > 0.5]),
            strength=strength,
            evenness=EVENNESS,
            seed=seed,
            importance=np.repeat([1, GUESS_IMPORTANCE], [len(all_texts), len(stream)]),
        )
        return Tables.rounded(columns)

    # The guesses come from models that know the labels, or they would unteach the site's own insults.
    stages = ["Learning from the labels", "Learning from unlabelled comments"][: 2 if len(stream) else 1]
    models: list[Weights] = []
    for stage, message in enumerate(stages):
        tables = []
        for step, (rows, guesser) in enumerate(zip_longest(lessons, models)):
            report(Progress(0.1 + 0.9 * (stage + step / len(lessons)) / len(stages), message))
            tables.append(fit_table(rows, guesser))
        fitted, scores = held_out.weigh(tables[:-1])
        models = [_joined(table, starter, fitted) for table in tables]

    threshold = choose_threshold(np.concatenate([scores, models[-1].probability(reading, stream)]))
    harm = taught(starter.harm, reading, answers, seed) if starter and starter.harm else None
    report(Progress(1.0, "Trained"))
    return models[-1]._replace(threshold=threshold, harm=harm)


def _joined(table: Tables, starter: Weights | None, fitted: Floats) -> Weights:
    """The result holds the starter's tables, so that shipping new starters cannot shift its scores."""
    local = Weights(table, fitted[None, :FINDINGS], float(fitted[FINDINGS]), threshold=0.5)
    if starter is None:
        return local
    trust = float(fitted[-1])
    return local._replace(
        tables=table.beside(starter.tables),
        coefficients=np.vstack([local.coefficients, trust * starter.coefficients]),
        bias=local.bias + trust * starter.bias,
        backstop=starter.backstop._replace(least=trust * starter.backstop.least),
        harm=starter.harm,
        context_share=trust * starter.context_share,
    )


def _checked_labels(texts: Sequence[str], labels: ArrayLike, *, unsaid_allowed: bool) -> Indices:
    given = np.asarray(labels)
    if given.shape != (len(texts),):
        raise ModelError(f"There are {len(texts)} comments but {given.size} labels. Give one label for each.")
    if not set(given.tolist()) <= ({0, 1, UNSAID} if unsaid_allowed else {0, 1}):
        raise ModelError("Labels must be 1 for offensive and 0 for not offensive.")
    if not set(given.tolist()) >= {0, 1}:
        raise ModelError("Training needs both offensive and not offensive comments. Label some of each.")
    return given.astype(np.int64)
