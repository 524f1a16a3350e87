"""Chooses each starter's lexicon share and threshold, with no test file.

The starter is built without its dev rows. The best mean weighted F1 over those and the HASOC training file
wins, among the settings that keep the dev figure and judge the tuning sentences well enough.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.support import Labelled, data_folder_argument, load, print_table, weighted_f1
from classifiers.ml.public_data import Row, training_rows
from classifiers.ml.reading import read
from classifiers.ml.starter_build import Mix, build_tables, calibrate, held_out_findings
from classifiers.ml.text import fold_many
from classifiers.ml.written import read_sections

TUNING = read_sections(Path(__file__).with_name("tuning_sentences.txt"))
LEXICON_SHARES = (0.1, 0.15, 0.25, 0.5, 0.75, 1.0, 1.5)
THRESHOLDS = np.arange(14, 62, 2) / 100
LOWEST_DEV_F1 = {"ta": 0.815, "ml": 0.94, "en": 0.0}
# The harmless tuning sentences are harder than everyday ones: most address someone bluntly or name an animal.
MOST_HARMLESS_FLAGGED, LEAST_ABUSE_CAUGHT = 0.08, 0.9
ENGLISH_FOLDS = 5


class Result(NamedTuple):
    mean_f1: float
    lexicon_share: float
    threshold: float
    dev_f1: float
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


def try_mixes(language: str, rows: list[Row], sets: list[Labelled]) -> Iterator[Result]:
    dev_forms, forms = set(fold_many(sets[0].texts)), fold_many([row.text for row in rows])
    kept = [row for row, form in zip(rows, forms, strict=True) if not row.foreign and form not in dev_forms]
    tables, held_out = build_tables(language, kept), held_out_findings(language, kept)
    batches = [TUNING[language], TUNING["plain abuse"], *(labelled.texts for labelled in sets)]
    for share in LEXICON_SHARES:
        weights = tables.mixed(share, *calibrate(held_out, kept, share))
        scores = [weights.probability(read(texts), np.arange(len(texts))) for texts in batches]
        for threshold in THRESHOLDS:
            harmless, abuse, *others = (score >= threshold for score in scores)
            f1s = [weighted_f1(one.labels, flagged) for one, flagged in zip(sets, others, strict=True)]
            yield Result(np.mean(f1s), share, threshold, f1s[0], harmless.mean(), abuse.mean())


def main(data_folder: Path) -> None:
    for language, rows in training_rows(data_folder).items():
        tried = defaultdict(list)
        for sets in judging_sets(data_folder, language):
            for result in try_mixes(language, rows, sets):
                tried[Mix(result.lexicon_share, result.threshold)].append(result)
        allowed = [
            result
            for result in (Result(*np.mean(folds, axis=0)) for folds in tried.values())
            if result.dev_f1 >= LOWEST_DEV_F1[language]
            and result.harmless_flagged <= MOST_HARMLESS_FLAGGED
            and result.abuse_caught >= LEAST_ABUSE_CAUGHT
        ]
        # Of settings that tie to three places, the one that leans most on the lexicon resists padding best.
        allowed.sort(key=lambda result: (-round(result.mean_f1, 3), -result.lexicon_share))
        print_table(language, [name.replace("_", " ") for name in Result._fields], allowed[:5])


if __name__ == "__main__":
    main(data_folder_argument(__doc__))
