from datetime import timedelta
from typing import Any

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.urls import reverse
from django.utils import timezone


class Role(models.TextChoices):
    MODERATOR = "moderator"
    ANNOTATOR = "annotator"
    ADMIN = "admin"


class User(AbstractUser):
    roles = models.JSONField(default=list)
    blur_words = models.BooleanField(default=False)
    languages = models.JSONField(default=list, help_text="The languages they label; empty means all.")

    @property
    def is_admin(self) -> bool:
        return Role.ADMIN in self.roles


class Bookmark(models.Model):
    """How far a background chore has come."""

    name = models.CharField(max_length=100, primary_key=True)
    value = models.JSONField()

    @classmethod
    def read(cls, name: str, default: Any = None) -> Any:
        return next(iter(cls.objects.filter(name=name).values_list("value", flat=True)), default)

    @classmethod
    def write(cls, name: str, value: Any) -> None:
        cls.objects.update_or_create(name=name, defaults={"value": value})


class JobStatus(models.TextChoices):
    DRAFT = "draft"
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    SKIPPED = "skipped"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (JobStatus.QUEUED, JobStatus.RUNNING)


class Job(models.Model):
    """Long work that a worker holds under a lease."""

    queue: str

    status = models.CharField(max_length=10, choices=JobStatus, default=JobStatus.QUEUED, db_index=True)
    fraction = models.FloatField(default=0)
    message = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    # While queued, when to wake a worker again; while running, when the worker counts as dead.
    lease_until = models.DateTimeField(default=timezone.now)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        abstract = True

    @property
    def task_name(self) -> str:
        raise NotImplementedError

    @property
    def unfinished(self) -> bool:
        return self.status in UNFINISHED

    @property
    def time_left(self) -> timedelta | None:
        if self.status != JobStatus.RUNNING or not self.started_at or self.fraction < 0.03:
            return None
        return (timezone.now() - self.started_at) * (1 - self.fraction) / self.fraction


class ImportKind(models.TextChoices):
    COMMENTS = "comments"
    LABELS = "labels"
    TEXTS = "texts"


class Import(Job):
    """One file on its way in. The counts advance in the same transaction as the rows they count."""

    queue = "imports"

    kind = models.CharField(max_length=10, choices=ImportKind)
    name = models.CharField(max_length=255)
    file = models.FileField(upload_to="uploads", blank=True)
    digest = models.CharField(max_length=64)
    read_options = models.JSONField(default=dict)
    destination = models.JSONField(default=dict, help_text="Where the rows go, such as a site or language.")
    added = models.PositiveIntegerField(default=0)
    edited = models.PositiveIntegerField(default=0)
    present = models.PositiveIntegerField(default=0)
    refused = models.PositiveIntegerField(default=0)
    offensive = models.PositiveIntegerField(default=0, help_text="Rows that the file labels so, refused or not.")
    withdrawn_at = models.DateTimeField(null=True)

    def get_absolute_url(self) -> str:
        return reverse(f"import-{self.kind}:detail", args=[self.pk])

    @property
    def task_name(self) -> str:
        return f"import.{self.kind}"

    @property
    def rows_done(self) -> int:
        return self.added + self.edited + self.present + self.refused


class RefusedRow(models.Model):
    source = models.ForeignKey(Import, models.CASCADE, related_name="refused_rows")
    line = models.PositiveIntegerField()
    reason = models.TextField()
    text = models.TextField()
