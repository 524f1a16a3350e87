import secrets
from typing import Any

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moderation.models import Comment, Decision, Site
from moderation.models.sites import ID_LENGTH
from muram.connectors.encryption import decrypt
from muram.connectors.problems import FailingRead, Problem, describe_problem


def new_key() -> str:
    return secrets.token_hex(16)


class HasSecrets(models.Model):
    encrypted_secrets = models.TextField(blank=True)

    class Meta:
        abstract = True

    @property
    def secrets(self) -> dict[str, Any]:
        return decrypt(self.encrypted_secrets)


class HasProblem(models.Model):
    """Why the latest try failed. `failures` counts those in a row."""

    problem = models.CharField(max_length=20, blank=True)
    problem_detail = models.CharField(max_length=60, blank=True)
    failures = models.PositiveIntegerField(default=0)

    class Meta:
        abstract = True

    @property
    def problem_text(self) -> str:
        return describe_problem(self.problem, self.problem_detail) if self.problem else ""


NO_PROBLEM = {"problem": "", "problem_detail": "", "failures": 0}


class Connection(HasSecrets, HasProblem):
    """A site's account on one platform."""

    site = models.ForeignKey(Site, models.CASCADE, related_name="connections", db_index=False)
    platform = models.CharField(max_length=20)
    key = models.CharField(max_length=32, unique=True, default=new_key, help_text="In the address that it calls.")
    account = models.CharField(max_length=ID_LENGTH, blank=True, help_text="Empty until someone has signed in.")
    account_name = models.CharField(max_length=ID_LENGTH, blank=True)
    options = models.JSONField(default=dict)
    acts = models.BooleanField(default=False, help_text="Otherwise it only watches.")
    created_at = models.DateTimeField(default=timezone.now)

    feeds = models.JSONField(default=dict, help_text="For each feed: its cursor, and when it is next read.")
    failing_reads = models.JSONField(default=dict, help_text="By name: those that fail while the platform answers.")
    history_fraction = models.FloatField(null=True, help_text="Null where the platform gives no total.")
    history_count = models.PositiveIntegerField(default=0)
    history_done = models.BooleanField(default=False)
    synced_at = models.DateTimeField(null=True)
    called_at = models.DateTimeField(null=True, help_text="When the platform last sent a signed notice.")
    failing_since = models.DateTimeField(null=True)
    paused_until = models.DateTimeField(default=timezone.now)

    quota_day = models.DateField(null=True)
    units_read = models.PositiveIntegerField(default=0)
    units_written = models.PositiveIntegerField(default=0)

    leased_to = models.CharField(max_length=32, blank=True)
    lease_until = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["site", "platform"], name="one_connection_a_platform")]

    def get_absolute_url(self) -> str:
        return reverse("connection", args=[self.site_id, self.platform])

    @property
    def outbox(self) -> "models.QuerySet[Link]":
        """Worded as its index is. SQLite does not take `exclude(due_at=None)` for the same."""
        return self.links.filter(due_at__isnull=False)

    def failing_read(self, name: str) -> FailingRead | None:
        return FailingRead(*self.failing_reads[name]) if name in self.failing_reads else None

    @property
    def longest_failing_read(self) -> FailingRead | None:
        return max((FailingRead(*one) for one in self.failing_reads.values()), default=None)


class Link(HasProblem):
    """A comment as its platform has it. Those with `due_at` are the outbox.

    A link holds no status to send: the comment's latest is sent, so an older one can never overtake it.
    """

    comment = models.OneToOneField(Comment, models.CASCADE, related_name="platform_link")
    connection = models.ForeignKey(Connection, models.CASCADE, related_name="links", db_index=False)
    state = models.CharField(max_length=20, help_text="In the platform's word.")
    ours = models.BooleanField(default=False, help_text="Whether Muram may change that state with no person.")
    sending = models.CharField(max_length=20, blank=True, help_text="Noted before a write, to know its echo.")
    seen_at = models.DateTimeField()
    written_at = models.DateTimeField(null=True)
    check_at = models.DateTimeField(null=True, help_text="When to look for an edit, a decision or a deletion.")
    due_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["connection", "check_at"], name="links_to_check"),
            models.Index(fields=["connection", "due_at"], condition=Q(due_at__isnull=False), name="links_due"),
        ]


class Notice(models.Model):
    """Word that a comment changed. Muram then asks the platform for it, so repeats and order do not matter."""

    connection = models.ForeignKey(Connection, models.CASCADE, related_name="notices", db_index=False)
    external_id = models.CharField(max_length=ID_LENGTH)
    due_at = models.DateTimeField()
    misses = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["connection", "external_id"], name="one_notice_a_comment")]


class Webhook(HasSecrets):
    site = models.OneToOneField(Site, models.CASCADE, related_name="webhook")
    url = models.URLField(max_length=500, blank=True)
    rotated_at = models.DateTimeField(null=True)
    paused_until = models.DateTimeField(default=timezone.now)
    disabled_at = models.DateTimeField(null=True)


class EventType(models.TextChoices):
    STATUS_CHANGED = "comment.status_changed", _("Status changed")
    REPORT_ANSWERED = "comment.report_answered", _("Report answered")
    APPEAL_ANSWERED = "comment.appeal_answered", _("Appeal answered")
    ERASED = "comment.erased", _("Erased")


class Delivery(models.Model):
    """One webhook call. It holds no text: its body is made from the decision."""

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    decision = models.ForeignKey(Decision, models.CASCADE, related_name="+")
    type = models.CharField(max_length=30, choices=EventType)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(null=True, help_text="Null once delivered or given up.")
    delivered_at = models.DateTimeField(null=True)
    result = models.CharField(max_length=200, blank=True, help_text="An HTTP status, or the code of a problem.")

    class Meta:
        indexes = [
            models.Index(fields=["webhook", "due_at", "id"], condition=Q(due_at__isnull=False), name="webhooks_due")
        ]

    @property
    def result_text(self) -> str:
        if self.result == Problem.PRIVATE_ADDRESS:
            return str(_("It is a private address. Set MURAM_PRIVATE_WEBHOOKS=true to allow that."))
        return describe_problem(self.result) if self.result in Problem.values else self.result
