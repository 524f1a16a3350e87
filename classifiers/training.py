"""A training run: freeze the examples, fit a candidate, compare it with the active model, store it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import Max
from django.utils import timezone
from django.utils.translation import gettext

from classifiers.comparison import Predictions, compare
from classifiers.datasets import Dataset, judged, learned_groups
from classifiers.folds import out_of_fold
from classifiers.ml.base import Progress, TextClassifier
from classifiers.ml.errors import ModelError
from classifiers.ml.registry import build, is_neural
from classifiers.ml.scorer import Scorable
from classifiers.ml.shipped import starter_version
from classifiers.models import ModelVersion, Split, TrainingRun, TrainingSet
from classifiers.runs import check_labels, shortage
from classifiers.unlabelled import unlabelled_sample
from classifiers.validation import enough_to_tell, judge
from classifiers.versions import (
    Unloadable,
    active_version,
    file_is_sound,
    load_version,
    lock_language,
    promote,
    starter_of,
    store_model,
)
from common.jobs.models import JobStatus
from common.jobs.running import Lease, run_job
from common.ui.errors import Refused

CROSS_VALIDATE_UNDER = 500
FOLDS, NEURAL_FOLDS = 5, 3


# The texts of a language's latest comments, which a package above this one holds.
RecentComments = Callable[[str], Sequence[str]]


def run_training(
    pk: int, watcher: Callable[[float, str], None] | None = None, *, recent_comments: RecentComments
) -> None:
    run_job(TrainingRun, pk, lambda run, lease: _train(run, lease, recent_comments), watcher)


def _train(run: TrainingRun, lease: Lease, recent_comments: RecentComments) -> None:
    started = timezone.now()
    check_labels(run.language, run.model_name)
    lease.report(0, gettext("Collecting the labelled comments"), epochs=[])
    examples = Dataset.of(judged(run.language))
    fingerprint = examples.fingerprint(run.model_name, sorted(run.settings.items()), run.seed, starter_version())
    for same in ModelVersion.objects.filter(language=run.language, fingerprint=fingerprint, problem=""):
        if file_is_sound(same):
            message = gettext("The labels and settings have not changed since %(version)s.") % {"version": same.name}
            lease.finish(JobStatus.SKIPPED, message, report={"same_as": same.pk})
            return

    trial = Trial(run, lease, examples, recent_comments)
    try:
        model, report = trial.fit_and_compare()
    except ModelError as error:
        raise Refused(str(error)) from None
    version = ModelVersion(
        language=run.language,
        model_name=run.model_name,
        run=run,
        fingerprint=fingerprint,
        label_count=len(examples),
        neural=trial.neural,
        test_figures=report["test"] and report["test"]["candidate"],
        measured_at=started,
    )
    lease.report(0.98, gettext("Saving the model"))
    store_model(version, model)
    try:
        with transaction.atomic():
            lease.finish(report=report, device=model.device_)
            _record(version, trial)
    except BaseException:
        version.file.delete(save=False)
        raise
    # An admin may have promoted another version meanwhile, which this one was never compared with.
    if run.automatic and report["verdict"]["outcome"] == "passed" and trial.rival == active_version(run.language):
        promote(version=version, by=None)


def _record(version: ModelVersion, trial: "Trial") -> None:
    lock_language(version.language)
    siblings = ModelVersion.objects.filter(language=version.language)
    version.number = siblings.aggregate(last=Max("number"))["last"] + 1
    version.save()
    TrainingSet.objects.create(version=version, example_ids=trial.training.ids.tolist())


class Trial:
    """Which rows train and which judge, and the fits that this takes."""

    def __init__(self, run: TrainingRun, lease: Lease, examples: Dataset, recent_comments: RecentComments) -> None:
        self.run, self.lease, self.recent_comments = run, lease, recent_comments
        self.neural = is_neural(run.model_name, run.settings)
        self.rival, self.rival_model = _rival(run.language)
        self.learned = learned_groups(self.rival)
        test, validation = examples.split(Split.TEST), examples.split(Split.VALIDATION)
        self.test = test.fit_to_measure(self.learned)
        self.validation = validation.without(test.groups).fit_to_measure(self.learned)
        self.held_out = len(examples) >= CROSS_VALIDATE_UNDER and enough_to_tell(self.validation)
        # Copies share a split already. This also holds when a new normaliser has merged two groups.
        self.training = examples.without(test.groups)
        if self.held_out:
            self.training = self.training.without(validation.groups)
        elif shortage(run.language):
            # A model that needs no labels stays as it ships, so all that there are can judge it.
            self.training, self.validation = self.training[:0], self.training.fit_to_measure(self.learned)
            self.held_out = True
        self.folds = 0 if self.held_out else NEURAL_FOLDS if self.neural else FOLDS

    def fit_and_compare(self) -> tuple[TextClassifier, dict[str, Any]]:
        model = self._fit(0, self.training)
        if self.held_out:
            self.lease.report(0.9, gettext("Comparing it with the active model"))
            rows = self.validation
            candidate, active = Predictions.of(model, rows), Predictions.of(self.rival_model, rows)
        else:
            counted = self.training.unseen_by_starter()
            rows = self.training[counted]
            candidate = out_of_fold(self.training, self.folds, lambda fold, rest: self._fit(fold + 1, rest))[counted]
            active = out_of_fold(self.training, self.folds, lambda _, rest: self._rival_knowing_only(rest))[counted]
        on_test = Predictions.of(model, self.test), Predictions.of(self.rival_model, self.test)
        return model, {
            "cross_validated": not self.held_out,
            "active": self.rival.name,
            "training_rows": len(self.training if model.learns_categories else self.training[self.training.on_offence]),
            "unlabelled_rows": len(self.unlabelled) if model.reads_unlabelled else 0,
            "validation": compare(rows, candidate, active),
            "test_rows": len(self.test),
            "test": compare(self.test, *on_test),
            "verdict": judge(rows, candidate, active, held_out=self.held_out),
        }

    def _fit(self, step: int, rows: Dataset) -> TextClassifier:
        folding = gettext("Cross-validating, fold %(fold)s of %(folds)s") % {"fold": step, "folds": self.folds}
        stage = folding if step else gettext("Training")
        epochs: list[dict[str, Any]] = []

        def listen(progress: Progress) -> None:
            fraction = 0.9 * (step + progress.fraction) / (self.folds + 1)
            message = f"{stage}: {progress.message}"
            if progress.figures and not step:
                epochs.append({**progress.figures, "message": progress.message})
                self.lease.report(fraction, message, epochs=epochs)
            else:
                self.lease.report(fraction, message)

        listen(Progress(0, gettext("%(count)s comments") % {"count": f"{len(rows):,}"}))
        return self._fitted(self.run, rows, progress=listen)

    def _rival_knowing_only(self, rest: Dataset) -> Scorable:
        """The active model would be marking its own homework, so it is fitted again without the fold."""
        known = rest[np.isin(rest.groups, self.learned)]
        if self.rival.run is None or len(known) == np.isin(self.training.groups, self.learned).sum():
            return self.rival_model
        self.lease.report(0.9, gettext("Cross-validating the active model"))
        try:
            return self._fitted(self.rival.run, known)
        except ModelError:
            # Too few of its labels are left; what it began from is the nearest thing to it.
            return load_version(starter_of(self.run.language))

    def _fitted(self, run: TrainingRun, rows: Dataset, **options: Any) -> TextClassifier:
        model = build(run.model_name, language=run.language, seed=run.seed, **run.settings)
        if model.reads_unlabelled:
            options["unlabelled"] = self.unlabelled
        if model.learns_categories:
            options["categories"] = rows.categories
        else:
            rows = rows[rows.on_offence]
        return model.fit(rows.texts.tolist(), rows.labels, **options)

    @cached_property
    def unlabelled(self) -> list[str]:
        return unlabelled_sample(self.recent_comments(self.run.language))


def _rival(language: str) -> tuple[ModelVersion, Scorable]:
    """Retraining is the cure for a damaged model, so it must work while the active one does not load."""
    version = active_version(language)
    try:
        return version, load_version(version)
    except Unloadable:
        return starter_of(language), load_version(starter_of(language))
