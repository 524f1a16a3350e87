"""Model versions: store, load, promote, roll back and prune."""

from __future__ import annotations

import hashlib
import logging
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING

from django.core.files import File
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from classifiers.events import VersionPromoted
from classifiers.ml.errors import ModelError
from classifiers.ml.languages import LANGUAGES
from classifiers.ml.registry import DEFAULT_MODEL, build
from classifiers.models import ModelVersion, Promotion
from common.accounts.changes import Subject, log_change
from common.accounts.models import User
from common.jobs.outbox import publish
from common.ui.errors import Conflict, Refused

if TYPE_CHECKING:
    from classifiers.ml.base import TextClassifier
    from classifiers.ml.scorer import Scorable

logger = logging.getLogger(__name__)

NEWEST_KEPT = 5
DAMAGED = gettext_lazy("Its file is missing or damaged. Roll back, retrain, or restore a backup.")


class Unloadable(Refused):
    """A version's file cannot be turned into a model."""


def starter_of(language: str) -> ModelVersion:
    defaults = {"model_name": "starter", "active": True, "answers_requests": True}
    return ModelVersion.objects.get_or_create(language=language, number=0, defaults=defaults)[0]


def active_version(language: str) -> ModelVersion:
    return ModelVersion.objects.filter(language=language, active=True).first() or starter_of(language)


def predecessor(language: str) -> ModelVersion | None:
    return next(iter(_way_back(language)), None)


def _way_back(language: str) -> list[ModelVersion]:
    """The promotions that led to the active version, latest first, so that going back ends at the starter."""
    promotions = Promotion.objects.filter(version__language=language).order_by("pk")
    path = [starter_of(language).pk]
    for promoted in promotions.values_list("version", flat=True):
        path = [*takewhile(promoted.__ne__, path), promoted]
    earlier = ModelVersion.objects.in_bulk(path[:-1])
    return [earlier[pk] for pk in reversed(path[:-1]) if not earlier[pk].pruned and not earlier[pk].problem]


def store_model(version: ModelVersion, model: TextClassifier) -> None:
    """Write the file under a new name. Nothing points at it until the caller saves `version`."""
    from classifiers.ml.storage import save_model

    with TemporaryDirectory() as folder:
        path = Path(folder, f"{version.language}-{secrets.token_hex(8)}.zip")
        save_model(model, path, fingerprint=version.fingerprint)
        with path.open("rb") as file:
            version.checksum = _checksum(file)
            version.file.save(path.name, File(file), save=False)


def load_version(version: ModelVersion) -> Scorable:
    """Records on the version whether it loads, for the status page."""
    if not version.number:
        return build("starter", language=version.language)
    try:
        model = _read_model(version)
    except Unloadable as error:
        logger.error("The model %s cannot be loaded: %s", version.name, error)
        _record_problem(version, str(error))
        message = _("%(model)s cannot be loaded. %(problem)s")
        raise Unloadable(message % {"model": version.name, "problem": error}) from None
    _record_problem(version, "")
    return model


def file_problem(version: ModelVersion) -> str:
    """Why its file is not the one that was stored, or ""."""
    if not version.number:
        return ""
    try:
        with _checked_file(version):
            return ""
    except Unloadable as error:
        return str(error)


def file_is_sound(version: ModelVersion) -> bool:
    return not file_problem(version)


def promote(*, version: ModelVersion, by: User | None, key: str = "", going_back: bool = False) -> None:
    if not file_is_sound(version):
        message = _("%(model)s cannot be promoted: its file was pruned or is damaged. Retrain.")
        raise Refused(message % {"model": version.name})
    with transaction.atomic():
        lock_language(version.language)
        previous = active_version(version.language)
        if previous.pk == version.pk:
            return
        siblings = ModelVersion.objects.filter(language=version.language)
        if not siblings.get(pk=version.pk).pruned:
            answering = _fast_model(version.language, going_back=going_back) if version.neural else version
            siblings.update(active=False, answers_requests=False)
            siblings.filter(pk=version.pk).update(active=True)
            siblings.filter(pk=answering.pk).update(answers_requests=True)
            Promotion.objects.create(version=version, previous=previous, by=by)
            before, after = ({"active": one.name} for one in (previous, version))
            log_change(subject=Subject.MODEL, name=version.language_name, before=before, after=after, by=by, key=key)
            publish(VersionPromoted(version.language))
    logger.info("Promoted %s", version.name)


@transaction.atomic
def roll_back(*, language: str, by: User | None, seen: int | None = None) -> ModelVersion:
    """`seen` is the id of the version that the page showed as active, so that a double click goes back once."""
    lock_language(language)
    if seen is not None and seen != active_version(language).pk:
        raise Conflict(_("Not rolled back: the active model has changed since you opened the page."))
    previous = predecessor(language)
    if previous is None:
        raise Refused(_("No model was active before this one."))
    promote(version=previous, by=by, going_back=True)
    return previous


def lock_language(language: str) -> ModelVersion:
    """The starter's row serves as the lock on a language's versions."""
    return ModelVersion.objects.select_for_update().get(pk=starter_of(language).pk)


def prune_model_files() -> None:
    for language in LANGUAGES:
        with transaction.atomic():
            lock_language(language)
            versions = ModelVersion.objects.filter(language=language).exclude(file="").order_by("-number")
            kept = {predecessor(language), _fast_model(language)}
            old = [one for one in versions[NEWEST_KEPT:] if not one.active and one not in kept]
            ModelVersion.objects.filter(pk__in=[version.pk for version in old]).update(file="")
        for version in old:
            version.file.delete(save=False)


def _read_model(version: ModelVersion) -> Scorable:
    from classifiers.ml.storage import load_for_scoring

    with _checked_file(version) as file:
        try:
            return load_for_scoring(file)
        except ModelError as error:
            raise Unloadable(str(error)) from None
        except Exception as error:
            # Such as an upgraded library that no longer reads it. Another model must answer all the same.
            logger.exception("Loading %s failed", version.name)
            message = _("An unexpected %(error)s stopped it. Roll back or retrain.")
            raise Unloadable(message % {"error": type(error).__name__}) from None


@contextmanager
def _checked_file(version: ModelVersion) -> Iterator[IO[bytes]]:
    if not version.file.name:
        raise Unloadable(str(DAMAGED))
    try:
        with version.file.storage.open(version.file.name) as file:
            if _checksum(file) != version.checksum:
                raise Unloadable(str(DAMAGED))
            file.seek(0)
            yield file
    except FileNotFoundError:
        raise Unloadable(str(DAMAGED)) from None
    except OSError as error:
        raise Unloadable(_("Its file cannot be read: %(problem)s.") % {"problem": error.strerror}) from None


def _fast_model(language: str, *, going_back: bool = False) -> ModelVersion:
    """What answers requests ahead of a neural version. Never a refused candidate, nor one that was rolled back."""
    answering = ModelVersion.objects.filter(language=language, answers_requests=True)
    answering = answering.exclude(active=True) if going_back else answering
    adapted = (one for one in (*answering, *_way_back(language)) if one.model_name == DEFAULT_MODEL)
    return next(adapted, starter_of(language))


def _record_problem(version: ModelVersion, problem: str) -> None:
    if problem != version.problem:
        ModelVersion.objects.filter(pk=version.pk).update(problem=problem)


def _checksum(file: IO[bytes]) -> str:
    digest = hashlib.sha256()
    while chunk := file.read(2**20):
        digest.update(chunk)
    return digest.hexdigest()
