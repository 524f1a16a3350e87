"""Rebuilds the starters and the router from the CC BY data and the text written for the project."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from classifiers.ml.kernels import compile_from_now
from classifiers.ml.lexicon import build_lexicon_table
from classifiers.ml.public_data import Row, training_rows
from classifiers.ml.reading import read
from classifiers.ml.router_build import build_router
from classifiers.ml.shipped import ROUTER_FILE, SEEN_FILE, STARTERS, digests
from classifiers.ml.table_training import fit_columns
from classifiers.ml.weights import Table, Weights
from classifiers.ml.written import written_comments

STEPS = 63


def build_starters(data_folder: Path, out: Path | None = None) -> None:
    compile_from_now()
    out = out or STARTERS
    public = training_rows(data_folder)
    out.mkdir(parents=True, exist_ok=True)
    seen = []
    for language, rows in public.items():
        judged = [row for row in rows if not row.foreign]
        build_starter(language, judged).save(out / f"{language}.npz")
        seen += [row.text for row in judged]
    build_router(public).save(out / ROUTER_FILE)
    np.savez_compressed(out / SEEN_FILE, digests=np.unique(digests(seen)))


def build_starter(language: str, rows: Sequence[Row]) -> Weights:
    written = [
        Row(x, name == "offensive") for name, lines in written_comments(language).items() for x in lines
    ]
    every = [*rows, *written]
    importance = np.repeat([1.0, 5.0], [len(rows), len(written)])
    labels = np.array([row.offensive for row in every], np.int64)
    columns, _ = fit_columns(
        read([row.text for row in every]),
        np.arange(len(every)),
        labels,
        strength=1,
        seed=0,
        importance=importance,
    )
    tables = (Table.rounded(columns, STEPS), build_lexicon_table(language, rows, STEPS))
    bias = {"ta": -1.6, "ml": -0.7, "en": -1.2}[language]
    return Weights(tables, np.array([[0.7, 0, 0], [0, 0, 0.7]]), bias, 0.5)
