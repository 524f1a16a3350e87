import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from classifiers.management.options import add_model_options, given_settings, print_figures
from classifiers.ml.registry import build, clean_settings, find_entry
from classifiers.ml.scorer import Scorer
from classifiers.models import Label
from classifiers.scored_csv import ScoredCsv
from common.imports.files import Row, read_table
from common.ui.commands import Command as BaseCommand
from common.ui.commands import add_read_options, read_options
from common.ui.progress_bar import progress_bar


class Command(BaseCommand):
    help = "Train a model on one labelled file and measure it on another. Uses no database."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_model_options(parser)
        parser.add_argument("--train", type=Path, metavar="FILE", help="not needed for starter and meaning")
        parser.add_argument("--test", type=Path, metavar="FILE", required=True)
        parser.add_argument("--json", action="store_true", help="print the figures as JSON")
        parser.add_argument("--predictions", type=Path, metavar="FILE", help="write each test row's score here")
        add_read_options(parser)

    def handle(self, *args: Any, train: Path | None, test: Path, predictions: Path | None, **options: Any) -> None:
        from classifiers.ml.errors import ModelError
        from classifiers.ml.metrics import summarise

        if predictions and predictions.resolve() in {path.resolve() for path in (train, test) if path}:
            raise CommandError("--predictions would overwrite one of the labelled files. Name a new file.")
        name, language = options["model"], options["language"]
        columns, rows = self.read(test, options)
        try:
            settings = clean_settings(name, given_settings(options))
            model = build(name, language=language, seed=options["seed"], **settings)
            if train:
                training = self.read(train, options)[1]
                with progress_bar() as show:
                    model.fit(*texts_and_labels(training), progress=lambda step: show(step.fraction, step.message))
            elif find_entry(name).needs_labels:
                raise CommandError(f"{name} has to be trained: pass --train FILE, or --model starter.")
            texts, labels = texts_and_labels(rows)
            found = Scorer({language: model}).assess(texts, [language] * len(texts))
        except ModelError as error:
            raise CommandError(error) from None
        if predictions:
            with predictions.open("w", encoding="utf-8", errors="replace", newline="") as file:
                ScoredCsv(file, columns).write(rows, found)
        figures = summarise(labels, found.scores, found.flagged)
        if options["json"]:
            self.stdout.write(json.dumps({"model": name, "language": language, **figures}))
        else:
            print_figures(self.stdout, {name: figures})

    def read(self, path: Path, options: dict[str, Any]) -> tuple[list[str], list[Row]]:
        table = read_table(path, read_options(options), labelled=True, details=False)
        usable = []
        for row in table:
            if row.problem:
                self.stderr.write(f"{path}, line {row.line}, is left out. {row.problem}")
            else:
                usable.append(row)
        if not usable:
            raise CommandError(f"{path} has no labelled comments.")
        return table.columns, usable


def texts_and_labels(rows: list[Row]) -> tuple[list[str], list[int]]:
    return [row.text for row in rows], [int(row.label == Label.OFFENSIVE) for row in rows]
