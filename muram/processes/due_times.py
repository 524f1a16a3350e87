"""The stored times that chores wait for. A chore that waits for a time must be listed here, or it starts late."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from django.apps import apps
from django.db.models import Min, QuerySet

from classifiers.measuring import NEURAL_PAUSE
from classifiers.models import ModelVersion, RetrainingPlan, TrainingRun
from common.jobs.models import UNFINISHED, Bookmark, Job
from moderation.models import Erasure
from moderation.models.holds import LegalHold
from moderation.privacy.wiping import FILES_HOLD_TEXT
from muram.connectors.models import Connection, Delivery, Webhook


class Wait(NamedTuple):
    """Each row is due `delay` after the time in its `field`."""

    rows: QuerySet
    field: str
    delay: timedelta = timedelta()

    def first(self, after: datetime) -> datetime | None:
        later = self.rows.filter(**{f"{self.field}__gt": after - self.delay})
        stored = later.aggregate(first=Min(self.field))["first"]
        return stored and stored + self.delay


def next_due_time(*, after: datetime) -> datetime | None:
    """When a sweep is next needed though nothing changes."""
    if Bookmark.read(FILES_HOLD_TEXT):
        # It waits for a long read to end, which changes nothing in the database.
        return after
    return min(filter(None, (wait.first(after) for wait in _waits())), default=None)


def _waits() -> Iterator[Wait]:
    for kind in kinds_of_job():
        yield Wait(kind._default_manager.filter(status__in=UNFINISHED), "lease_until")
    yield Wait(Erasure.objects.all(), "lease_until")
    yield Wait(LegalHold.objects.all(), "until")
    yield Wait(Delivery.objects.all(), "due_at")
    yield Wait(Webhook.objects.all(), "paused_until")
    yield Wait(Connection.objects.all(), "lease_until")
    yield Wait(ModelVersion.objects.filter(active=True, neural=True), "measured_at", NEURAL_PAUSE)
    for language, days in RetrainingPlan.objects.values_list("language", "every_days"):
        if days:
            yield Wait(TrainingRun.objects.filter(language=language), "created_at", timedelta(days=days))


def kinds_of_job() -> list[type[Job]]:
    return [model for model in apps.get_models() if issubclass(model, Job)]
