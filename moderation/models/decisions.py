from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from annotation.models import Annotation
from moderation.models.comments import Comment
from moderation.models.sites import Site
from moderation.models.states import Action, Reason, Status


class Decision(models.Model):
    """One line of the append-only log: a change to a comment, by a person or automatic."""

    comment = models.ForeignKey(Comment, models.CASCADE, related_name="decisions")
    site = models.ForeignKey(Site, models.CASCADE, related_name="+", db_index=False)
    action = models.CharField(max_length=10, choices=Action)
    status = models.CharField(max_length=10, choices=Status)
    previous_status = models.CharField(max_length=10, choices=Status, blank=True)
    reason = models.CharField(max_length=15, choices=Reason)
    detail = models.CharField(max_length=200, blank=True)
    model = models.CharField(max_length=60, blank=True)
    score = models.FloatField(null=True)
    edition = models.PositiveIntegerField(default=1)
    revision = models.PositiveIntegerField(default=1)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False)
    key = models.CharField(max_length=16, blank=True, help_text="The prefix of the API key that asked for it.")
    platform = models.CharField(max_length=30, blank=True, help_text="Where it was done, if not in Muram.")
    answered = models.CharField(max_length=10, blank=True, help_text="report or appeal, if it decided one.")
    batch = models.UUIDField(null=True, help_text="Shared by what was decided, and is undone, as one.")
    before = models.JSONField(null=True, help_text="The state that an undo puts back.")
    annotation = models.ForeignKey(Annotation, models.SET_NULL, null=True, related_name="+", db_index=False)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["site", "id"], name="decisions_by_site"),
            models.Index(fields=["site", "created_at"], condition=Q(status="rejected"), name="rejections_by_time"),
            models.Index(fields=["action", "id"], name="decisions_by_action"),
            models.Index(fields=["by", "id"], condition=Q(by__isnull=False), name="decisions_by_person"),
            models.Index(fields=["batch", "id"], condition=Q(batch__isnull=False), name="decisions_by_batch"),
        ]

    @property
    def who(self) -> str:
        return who_acted(self.by.username if self.by else None, self.key, self.platform)


def who_acted(username: str | None, key: str, platform: str) -> str:
    return username or (_("API key %(prefix)s") % {"prefix": key} if key else platform or _("Automatic"))
