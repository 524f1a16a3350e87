"""Asking for a training run. Light enough for the web process; classifiers.training does the work."""

from collections.abc import Mapping
from typing import Any

from django.db import IntegrityError, transaction
from django.utils.translation import gettext

from classifiers.datasets import labelled
from classifiers.labels import Label
from classifiers.languages import language_name
from classifiers.ml.errors import ModelError
from classifiers.ml.registry import DEFAULT_MODEL, MODELS, clean_settings
from classifiers.models import Split, TrainingRun
from common.accounts.models import User
from common.jobs.running import enqueue
from common.ui.errors import Conflict, Refused

FEWEST_LABELS = 30
FEWEST_OF_A_CLASS = 5
LARGEST_SEED = 2**31 - 1


def request_run(
    *,
    language: str,
    model_name: str = DEFAULT_MODEL,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    by: User | None = None,
    automatic: bool = False,
    in_worker: bool = True,
) -> TrainingRun:
    try:
        chosen = clean_settings(model_name, settings or {})
    except ModelError as error:
        raise Refused(str(error)) from None
    if not 0 <= seed <= LARGEST_SEED:
        raise Refused(gettext("The seed must be from 0 to %(largest)s.") % {"largest": f"{LARGEST_SEED:,}"})
    check_labels(language, model_name)
    run = TrainingRun(
        language=language,
        model_name=model_name,
        settings=chosen,
        seed=seed,
        created_by=by,
        automatic=automatic,
    )
    try:
        with transaction.atomic():
            enqueue(run, in_worker=in_worker)
    except IntegrityError:
        message = gettext("%(language)s is already being retrained. Wait for it, or cancel it.")
        raise Conflict(message % {"language": language_name(language)}) from None
    return run


def check_labels(language: str, model_name: str) -> None:
    if MODELS[model_name].needs_labels and (problem := shortage(language)):
        raise Refused(problem)


def shortage(language: str) -> str:
    """Why the language's labels are too few to train on, or ""."""
    examples, name = labelled(language), language_name(language)
    if (count := examples[:FEWEST_LABELS].count()) < FEWEST_LABELS:
        message = gettext(
            "%(language)s has %(count)s labels, and training needs at least %(needed)s. Label or import more."
        )
        return message % {"language": name, "count": count, "needed": FEWEST_LABELS}
    for label in Label:
        count = examples.filter(label=label).exclude(split=Split.TEST)[:FEWEST_OF_A_CLASS].count()
        if count < FEWEST_OF_A_CLASS:
            message = gettext(
                "Training needs both classes: at least %(needed)s comments labelled “%(label)s” outside the test "
                "split, and %(language)s has %(count)s. Label or import more."
            )
            return message % {"needed": FEWEST_OF_A_CLASS, "label": label.label, "language": name, "count": count}
    return ""
