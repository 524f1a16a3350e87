from functools import cache

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from classifiers.ml.languages import LANGUAGE_NAMES
from classifiers.models import Example
from moderation.models.sites import ID_LENGTH, Site
from moderation.models.states import WAITING, Queue, Reason, Status, Verdict

URL_LENGTH = 2000
TITLE_LENGTH = 500


@cache
def _comment_path() -> str:
    """Reversed once, since a page links to many."""
    return reverse("comment", args=[0]).replace("/0/", "/{}/")


class Comment(models.Model):
    site = models.ForeignKey(Site, models.CASCADE, related_name="comments", db_index=False)
    external_id = models.CharField(max_length=ID_LENGTH)
    author = models.CharField(max_length=ID_LENGTH, blank=True)
    author_name = models.CharField(max_length=ID_LENGTH, blank=True, help_text="Only shown. It names nobody for sure.")
    thread = models.CharField(max_length=ID_LENGTH, blank=True)
    parent = models.CharField(max_length=ID_LENGTH, blank=True)
    created_at = models.DateTimeField(null=True, help_text="By the site's clock.")
    updated_at = models.DateTimeField(null=True, help_text="By the site's clock.")
    received_at = models.DateTimeField(default=timezone.now)
    history = models.BooleanField(default=False)

    flood_key = models.BigIntegerField(help_text="Shared by copies and disguised copies.")
    declared_language = models.CharField(max_length=8, blank=True, help_text="By the site or a moderator.")
    language = models.CharField(max_length=8)
    score = models.FloatField(help_text="1 where scoring failed, so that it is seen first.")
    flagged = models.BooleanField()
    model = models.CharField(max_length=60, blank=True, help_text="Empty where scoring failed.")
    awaits_neural = models.BooleanField(default=False)
    categories = models.JSONField(null=True, help_text="The probability of each. Null where scoring failed.")
    flags = models.CharField(max_length=100, blank=True, help_text="The categories at the site's levels, with spaces.")
    urgent = models.BooleanField(default=False)

    status = models.CharField(max_length=10, choices=Status)
    queue = models.CharField(max_length=10, choices=Queue)
    reason = models.CharField(max_length=15, choices=Reason)
    detail = models.CharField(max_length=200, blank=True, help_text="The word-list entry that matched.")
    verdict = models.CharField(max_length=15, choices=Verdict, blank=True)
    waiting_since = models.DateTimeField(null=True, help_text="If later than received_at.")
    review_seconds = models.PositiveIntegerField(null=True)
    due_at = models.DateTimeField(null=True)
    edition = models.PositiveIntegerField(default=1, help_text="Counts its texts.")
    revision = models.PositiveIntegerField(default=1, help_text="Counts its changes; an older one is stale.")
    leased_to = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False)
    lease_until = models.DateTimeField(null=True)
    leased_in = models.BigIntegerField(null=True, help_text="The browser tab that has it.")

    # The long columns come last, so that SQLite reaches the others without reading past them.
    url = models.CharField(max_length=URL_LENGTH, blank=True)
    search_words = models.TextField()
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["site", "external_id"], name="one_comment_an_id")]
        indexes = [
            models.Index(fields=["queue", "site", "language", "-score", "id"], name="comments_by_risk"),
            models.Index(fields=["queue", "site", "language", "id"], name="comments_by_age"),
            models.Index(fields=["flood_key", "queue", "site", "id"], name="comments_by_copy"),
            models.Index(fields=["author_name", "author", "site"], name="comments_by_author_name"),
            # On PostgreSQL these two have another order. See the migration neighbours_in_order.
            models.Index(fields=["author", "queue", "site"], name="comments_by_author"),
            models.Index(fields=["thread", "queue", "site"], name="comments_by_thread"),
            models.Index(fields=["due_at", "id"], condition=Q(due_at__isnull=False), name="comments_due"),
            models.Index(fields=["queue", "id"], condition=Q(urgent=True), name="comments_urgent"),
            models.Index(
                fields=["language", "-score", "id"], condition=Q(awaits_neural=True), name="neural_riskiest_first"
            ),
        ]

    def get_absolute_url(self) -> str:
        return _comment_path().format(self.pk)

    @classmethod
    def newest_id(cls) -> int:
        return cls.objects.aggregate(last=models.Max("pk"))["last"] or 0

    @property
    def waiting(self) -> bool:
        return self.queue in WAITING

    @property
    def erased(self) -> bool:
        return self.queue == Queue.ERASED

    @property
    def overdue(self) -> bool:
        return self.due_at is not None and self.due_at < timezone.now()

    @property
    def known_score(self) -> float | None:
        return self.score if self.model else None

    @property
    def flag_names(self) -> list[str]:
        return self.flags.split()

    @property
    def status_title(self) -> str:
        """Django's `get_status_display` translates every choice each time."""
        return str(Status(self.status).label)

    @property
    def language_name(self) -> str:
        return LANGUAGE_NAMES[self.language]


class Story(models.Model):
    """The article, video or post that a thread of comments belongs to."""

    site = models.ForeignKey(Site, models.CASCADE, related_name="stories", db_index=False)
    thread = models.CharField(max_length=ID_LENGTH)
    title = models.CharField(max_length=TITLE_LENGTH, blank=True)
    url = models.CharField(max_length=URL_LENGTH, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["site", "thread"], name="one_story_a_thread")]


class CommentIndex(models.Model):
    """SQLite's full-text table, here only so that queries can join it. See moderation.store.search."""

    comment = models.OneToOneField(
        Comment, models.DO_NOTHING, primary_key=True, db_column="rowid", related_name="indexed"
    )
    position = models.BigIntegerField(db_column="_rowid_")
    words = models.TextField(db_column="moderation_search")

    class Meta:
        managed = False
        db_table = "moderation_search"


class EarlierText(models.Model):
    """A text that the comment no longer has. Its digest outlives erasure, so that a retry cannot restore it."""

    comment = models.ForeignKey(Comment, models.CASCADE, related_name="earlier_texts")
    edition = models.PositiveIntegerField(null=True, help_text="Null if it arrived after a newer one.")
    digest = models.CharField(max_length=32)
    status = models.CharField(max_length=10, choices=Status)
    text = models.TextField(blank=True)


class Note(models.Model):
    comment = models.ForeignKey(Comment, models.CASCADE, related_name="notes")
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    text = models.TextField()
    asks = models.BooleanField(default=False, help_text="It passes the comment to a colleague.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["comment"], condition=Q(asks=True), name="notes_that_ask")]


class AuditDraw(models.Model):
    """A comment that chance picked as it came, flagged or not."""

    comment = models.OneToOneField(Comment, models.CASCADE)
    share = models.FloatField(help_text="The chance that it had of being drawn.")
    passed = models.BooleanField(help_text="Whether it was approved with no person seeing it.")
    example = models.ForeignKey(Example, models.CASCADE, null=True, related_name="+")


class DailyCount(models.Model):
    """What came and was decided on a day, and how much of what came still waits. See moderation.store.counts."""

    day = models.DateField()
    site = models.ForeignKey(Site, models.CASCADE, db_index=False)
    language = models.CharField(max_length=8)
    received = models.BigIntegerField()
    flagged = models.BigIntegerField()
    pending = models.BigIntegerField()
    reported = models.BigIntegerField()
    judged = models.BigIntegerField(help_text="Approved, or rejected as offensive, by a person.")
    overruled = models.BigIntegerField()
    reviewed = models.BigIntegerField(help_text="Decided after waiting in a queue.")
    review_seconds = models.BigIntegerField()
    urgent = models.BigIntegerField(default=0, help_text="Urgent, and still waiting.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["day", "site", "language"], name="one_count_a_day")]
