"""What `muram train` and `muram evaluate` share."""

from argparse import ArgumentParser
from typing import Any

from django.core.management.base import CommandError, OutputWrapper

from classifiers.ml.languages import LANGUAGES
from classifiers.ml.registry import DEFAULT_MODEL, MODELS


def add_model_options(parser: ArgumentParser) -> None:
    parser.add_argument("--language", required=True, choices=LANGUAGES)
    parser.add_argument("--model", default=DEFAULT_MODEL, metavar="NAME", help=", ".join(MODELS))
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE", help="a model's setting")
    parser.add_argument("--seed", type=int, default=0)


def given_settings(options: dict[str, Any]) -> dict[str, str]:
    if malformed := [pair for pair in options["set"] if "=" not in pair]:
        raise CommandError(f"--set takes NAME=VALUE, not {malformed[0]!r}.")
    return dict(pair.split("=", 1) for pair in options["set"])


def print_figures(output: OutputWrapper, models: dict[str, dict[str, Any]]) -> None:
    for name, figures in models.items():
        low, high = figures["weighted_f1_interval"]
        area = "undefined" if figures["auc"] is None else f"{figures['auc']:.3f}"
        output.write(f"{name}, on {figures['rows']:,} comments ({figures['offensive_rows']:,} offensive)")
        output.write(f"  weighted F1 {figures['weighted_f1']:.3f} (95% interval {low:.3f} to {high:.3f})")
        output.write(f"  macro F1 {figures['macro_f1']:.3f}, area under ROC {area}")
        for label, scores in figures["classes"].items():
            output.write(
                f"  {label:<13}  precision {scores['precision']:.3f}  recall {scores['recall']:.3f}"
                f"  F1 {scores['f1']:.3f}"
            )
