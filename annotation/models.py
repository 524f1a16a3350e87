from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext, gettext_noop
from django.utils.translation import gettext_lazy as _

from classifiers.labels import SAYS_SOMETHING, Judged
from classifiers.models import Example
from common.database.bulk import select_object
from common.imports.models import Import
from common.jobs.models import UNFINISHED, Job

VOTER_LENGTH = 150
DEFAULT_GUIDELINES = gettext_noop("""\
Offensive
- Insults, slurs or obscenities aimed at a person or a group, in any language, script or spelling.
- Contempt for a caste, religion, gender, sexuality, disability or place of origin.
- Threats, wishes of harm, and sexual remarks about someone.
- Swearing, even when it is aimed at nobody.

Not offensive
- Criticism of a film, an article, a policy or someone's work, however blunt.
- Naming a caste, religion or gender without contempt.
- Friendly address (da, di, machan, aliya) and teasing that both sides seem to enjoy.
- Quoting abuse in order to condemn or report it.
- Spam and off-topic comments: they may be unwanted, but they are not offensive. Spam has its own category.

Judge the words as an ordinary reader would take them. If you cannot tell without more context, or cannot read \
the language, choose Unsure, and the comment goes to someone else.""")


class Queue(models.TextChoices):
    USEFUL = "useful", _("Most useful")
    ADDED = "added", _("Added text")
    AUDIT = "audit", _("Random audit")
    MISLABELLED = "suspect", _("Probably mislabelled")
    SECOND = "second", _("Second opinion")
    DISPUTED = "disputed", _("Disputed")


# In these, the annotator sees neither the model's score nor anyone's label.
BLIND_QUEUES = (Queue.USEFUL, Queue.ADDED, Queue.AUDIT, Queue.SECOND)
# A card in these is open for as long as its example has no label.
UNLABELLED_QUEUES = (Queue.USEFUL, Queue.ADDED)


class Card(models.Model):
    """An example waiting in a queue. The highest priority is served first."""

    example = models.ForeignKey(Example, models.CASCADE, related_name="cards")
    queue = models.CharField(max_length=10, choices=Queue)
    language = models.CharField(max_length=8)
    priority = models.FloatField(default=0)
    done = models.BooleanField(default=False)
    leased_to = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    leased_in = models.BigIntegerField(null=True, help_text="The browser tab that shows it.")
    lease_until = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["example", "queue"], name="one_card_a_queue")]
        indexes = [
            models.Index(fields=["queue", "-priority", "id"], condition=Q(done=False), name="open_cards"),
            models.Index(fields=["queue", "language", "done"], name="card_counts"),
        ]


class Kind(models.TextChoices):
    MODERATOR = "moderator", _("Moderator's decision")
    IMPORTED = "imported", _("Imported")
    BLIND = "blind", _("Blind label")
    CORRECTION = "correction", _("Correction")
    VOTE = "vote", _("Vote, in sight of other labels")
    RETRACTION = "retraction", _("Undo")


ANNOTATORS_KINDS = (Kind.BLIND, Kind.CORRECTION, Kind.VOTE)
# It came with its text, in a file or through the labels API.
BROUGHT_IN = Q(upload__isnull=False) | Q(kind=Kind.IMPORTED)


class AnnotationQuerySet(models.QuerySet["Annotation"]):
    def standing(self) -> Self:
        """Neither undone nor withdrawn, and not an undo itself."""
        # Not `retracts=None`: SQLite takes a unique index for selective, and would read every row through it.
        return self.filter(retraction=None, upload__withdrawn_at=None).exclude(kind=Kind.RETRACTION)

    def counted(self) -> Self:
        """Standing, and more than "unsure"."""
        return self.standing().filter(SAYS_SOMETHING)

    def votes(self) -> Self:
        """What this install's own annotators say."""
        return self.counted().filter(kind__in=ANNOTATORS_KINDS, upload=None)


class Annotation(Judged):
    """One person's or file's word on an example. Append-only: an undo is another row. An empty one means unsure."""

    example = models.ForeignKey(Example, models.CASCADE, related_name="annotations", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", db_index=False)
    sender = models.CharField(max_length=30, blank=True, help_text="Who sent it through the API.")
    card = models.ForeignKey(Card, models.SET_NULL, null=True, related_name="answers")
    upload = models.ForeignKey(Import, models.PROTECT, null=True, related_name="+")
    voter = models.CharField(max_length=VOTER_LENGTH, blank=True, help_text="Whose vote it is, in a file of votes.")
    comment_id = models.BigIntegerField(null=True, help_text="The comment whose decision gave it.")
    retracts = models.OneToOneField("self", models.CASCADE, null=True, related_name="retraction")
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    objects = AnnotationQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["by", "created_at"], name="annotations_by_person"),
            models.Index(fields=["example", "by"], name="annotations_by_example"),
            models.Index(fields=["sender", "id"], name="annotations_by_sender"),
            models.Index(fields=["comment_id"], condition=Q(comment_id__isnull=False), name="annotations_by_comment"),
        ]


class Origin(models.Model):
    """Where an example's text came from, if not with an imported label: a comment, or with none, added text."""

    example = models.ForeignKey(Example, models.CASCADE, related_name="origins", db_index=False)
    # Only a number, since comments belong to a package above this one.
    comment_id = models.BigIntegerField(null=True, db_index=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["example", "comment_id"], name="one_origin_a_comment"),
            models.UniqueConstraint(fields=["example"], condition=Q(comment_id=None), name="added_once"),
        ]


class Withdrawal(Job):
    """Taking back all that one import of labels gave."""

    queue = "imports"

    upload = models.ForeignKey(Import, models.CASCADE, related_name="withdrawals")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["upload"], condition=Q(status__in=UNFINISHED), name="withdrawn_once")
        ]

    def get_absolute_url(self) -> str:
        return reverse("withdrawal", args=[self.pk])

    @property
    def task_name(self) -> str:
        return "import.withdraw"


class LabellingSettings(models.Model):
    guidelines = models.TextField(default=DEFAULT_GUIDELINES, max_length=20_000)
    second_opinion_share = models.FloatField(default=0.1)

    @property
    def shown_guidelines(self) -> str:
        return gettext(DEFAULT_GUIDELINES) if self.guidelines == DEFAULT_GUIDELINES else self.guidelines

    @classmethod
    def current(cls) -> "LabellingSettings":
        return select_object(cls, id=1) or cls(pk=1)
