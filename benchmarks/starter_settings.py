"""Chooses each starter's mix of findings and its threshold, with no test file.

The starter is built without its dev rows. The best mean weighted F1 over those and the HASOC training file
wins, among the settings that keep the dev figure, resist padding and judge the tuning sentences well enough.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.disguising import buried_in, disguised
from benchmarks.support import Labelled, data_folder_argument, load, print_table, weighted_f1
from classifiers.ml.build.public_data import Row, training_rows
from classifiers.ml.build.starters import Mix, build_tables, calibrate, held_out_findings
from classifiers.ml.build.written_text import read_sections
from classifiers.ml.ngram.reading import read
from classifiers.ml.text import fold_many

TUNING = read_sections(Path(__file__).with_name("tuning_sentences.txt"))
WORST_WORDS, OVERFLOWS, RESTS = (0, 0.1, 0.25, 0.5, 0.75, 1.0), (0, -0.25, -0.5, -0.75), (0, 0.5, 1)
THRESHOLDS = np.arange(14, 62, 2) / 100
LOWEST_DEV_F1 = {"ta": 0.815, "ml": 0.94, "en": 0.0}
# The harmless tuning sentences are harder than everyday ones: most address someone bluntly or name an animal.
MOST_HARMLESS_FLAGGED, LEAST_ABUSE_CAUGHT = 0.06, 0.95
# Padding English with tweets that are not abusive still adds profanity, so its fall is not held to this.
MOST_FALL_WHEN_BURIED = {"ta": 0.04, "ml": 0.04, "en": 1.0}
ENGLISH_FOLDS = 5


class Result(NamedTuple):
    mean_f1: float
    dev_f1: float
    fall_when_buried: float
    harmless_flagged: float
    abuse_caught: float


def judging_sets(data_folder: Path, language: str) -> Iterator[list[Labelled]]:
    """The dev rows come first. English has no dev file, so its training file is cross-validated."""
    if language == "en":
        tweets = load(data_folder, "uli/en_train")
        for fold in range(ENGLISH_FOLDS):
            yield [tweets.take(range(fold, len(tweets.texts), ENGLISH_FOLDS))]
    else:
        names = (f"dravidiancodemix/{language}_dev", f"hasoc2020/{language}_train")
        yield [load(data_folder, name) for name in names]


def try_mixes(language: str, rows: list[Row], sets: list[Labelled]) -> Iterator[tuple[Mix, Result]]:
    dev, last = sets[0], sets[-1]
    dev_forms, forms = set(fold_many(dev.texts)), fold_many([row.text for row in rows])
    kept = [row for row, form in zip(rows, forms, strict=True) if not row.foreign and form not in dev_forms]
    tables, held_out = build_tables(language, kept), held_out_findings(language, kept)
    buried = disguised(last.texts, buried_in(dev.take(np.flatnonzero(dev.labels == 0)).texts))
    sets = [*sets, Labelled(buried, last.labels)]
    batches = [TUNING[language], TUNING["plain abuse"], *(labelled.texts for labelled in sets)]
    readings = [(read(texts), np.arange(len(texts))) for texts in batches]
    for mix in (Mix(*shares) for shares in product(WORST_WORDS, OVERFLOWS, RESTS)):
        # A backstop set for the highest threshold flags the same comments at every lower one.
        weights = mix._replace(threshold=THRESHOLDS[-1]).weights(language, tables, *calibrate(held_out, kept, mix))
        scores = [weights.probability(*reading) for reading in readings]
        for threshold in THRESHOLDS:
            harmless, abuse, *others = (score >= threshold for score in scores)
            *f1s, padded = (weighted_f1(one.labels, flagged) for one, flagged in zip(sets, others, strict=True))
            result = Result(np.mean(f1s), f1s[0], f1s[-1] - padded, harmless.mean(), abuse.mean())
            yield mix._replace(threshold=threshold), result


def main(data_folder: Path) -> None:
    for language, rows in training_rows(data_folder).items():
        tried = defaultdict(list)
        for sets in judging_sets(data_folder, language):
            for mix, result in try_mixes(language, rows, sets):
                tried[mix].append(result)
        allowed = [
            (mix, result)
            for mix, result in ((mix, Result(*np.mean(folds, axis=0))) for mix, folds in tried.items())
            if result.dev_f1 >= LOWEST_DEV_F1[language]
            and result.fall_when_buried <= MOST_FALL_WHEN_BURIED[language]
            and result.harmless_flagged <= MOST_HARMLESS_FLAGGED
            and result.abuse_caught >= LEAST_ABUSE_CAUGHT
        ]
        allowed.sort(key=lambda pair: (-round(pair[1].mean_f1, 3), pair[1].fall_when_buried))
        headings = [name.replace("_", " ") for name in Mix._fields + Result._fields]
        print_table(language, headings, [(*mix, *result) for mix, result in allowed[:5]])


if __name__ == "__main__":
    main(data_folder_argument(__doc__))
