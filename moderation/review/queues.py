"""Finding comments: a queue with its filters and order, and claiming the next ones under a lease."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from functools import cached_property
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from classifiers.ml.languages import LANGUAGE_NAMES
from common.accounts.limits import CompiledForPerson
from common.accounts.models import User
from common.database.compiled import NOW, ListSlot, Slot
from common.database.paging import Page, page_from, rows_after
from common.jobs.leases import available, lease
from moderation.models import Comment, Note, Site
from moderation.models.states import ALWAYS_SEEN, WAITING, Queue
from moderation.review.complaints import own_appeals
from moderation.store import search
from moderation.visibility import visible

# These three are views of the stored queues. What is urgent or asked about is also pending or reported.
EVERYWHERE, URGENT, ASKED = "all", "urgent", "asked"
QUEUE_TITLES = {**dict(Queue.choices), URGENT: _("Urgent"), ASKED: _("Asked about"), EVERYWHERE: _("Search all")}
TO_DECIDE = (URGENT, *WAITING, ASKED)
SETTLED = [queue for queue in Queue.values if queue not in WAITING]
NEAR = timedelta(hours=3)
FEW = 5000


@dataclass(frozen=True)
class Selection:
    queue: str
    order: str = ""
    site: int | None = None
    language: str = ""
    lowest: float | None = None
    highest: float | None = None
    thread: str = ""
    author: str = ""
    q: str = ""
    # Whose limits apply.
    person: User | None = field(default=None, compare=False)
    now: Any = field(default_factory=timezone.now, compare=False)

    @property
    def narrow(self) -> bool:
        """Whether an index other than the queue's own finds the comments."""
        return bool(self.thread or self.author or self.q)

    @property
    def groups_copies(self) -> bool:
        """Not under a filter that could hide the first copy, and with it all the others."""
        scored = self.lowest is not None or self.highest is not None
        return self.queue in (Queue.PENDING, URGENT) and not (self.narrow or scored or self.language)

    @cached_property
    def among_few(self) -> bool:
        """Whether the other filters leave a search only a few comments to look through."""
        unsearched = replace(self, q="", now=timezone.now())
        if unsearched == Selection(EVERYWHERE, self.order):
            return False
        return unsearched._along_an_index(unsearched.comments())[:FEW].count() < FEW

    @property
    def ordering(self) -> tuple[str, ...]:
        if self.q:
            return (search.NEWEST_FIRST,)
        if self.queue == Queue.REPORTED and not self.order:
            return ("due_at", "pk")
        usual = {Queue.PENDING.value: "risk", URGENT: "oldest", ASKED: "oldest"}
        order = self.order or usual.get(self.queue, "newest")
        return {"risk": ("-score", "pk"), "oldest": ("pk",), "newest": ("-pk",)}[order]

    def comments(self) -> QuerySet[Comment]:
        """Every match, copies included, in no order."""
        wanted: dict[str, Any] = {
            "site": self.site,
            "language": self.language,
            "score__gte": self.lowest,
            "score__lte": self.highest,
            "thread": self.thread,
            "author": self.author,
        }
        comments = Comment.objects.filter(**{name: value for name, value in wanted.items() if value not in (None, "")})
        comments = self._visible(comments.filter(members(self.queue, self.now)))
        return search.matching(comments, self.q, few=self.among_few) if self.q else comments

    def in_order(self) -> QuerySet[Comment]:
        comments = self._along_an_index(self.comments())
        if self.groups_copies:
            earlier = Comment.objects.filter(
                flood_key=OuterRef("flood_key"),
                queue=Queue.PENDING,
                site=OuterRef("site"),
                pk__lt=OuterRef("pk"),
            )
            if self.queue == URGENT:
                comments = comments.exclude(Exists(self._visible(earlier.filter(urgent=True))), queue=Queue.PENDING)
            else:
                comments = comments.exclude(Exists(self._visible(earlier)))
        return comments.order_by(*self.ordering)

    def _visible(self, comments: QuerySet[Comment]) -> QuerySet[Comment]:
        return visible(comments, self.person, now=self.now) if self.person else comments

    def _along_an_index(self, comments: QuerySet[Comment]) -> QuerySet[Comment]:
        """Terms that change no result. They let SQLite read just the head of each site's and language's run
        in the index, however long the queue is; the range names the index that has the wanted order.
        """
        first = self.ordering[0]
        if self.narrow or self.queue in (URGENT, ASKED):
            return comments
        if self.queue == EVERYWHERE and first != "-score" and not (self.site or self.language):
            return comments
        if first == "due_at":
            return comments.filter(due_at__isnull=False)
        terms: dict[str, Any] = {"score__gte": 0} if first == "-score" else {"pk__gt": 0}
        if self.queue == EVERYWHERE:
            terms["queue__in"] = Queue.values
        if not self.site:
            terms["site__in"] = Site.objects.values("pk")
        if not self.language:
            terms["language__in"] = list(LANGUAGE_NAMES)
        return comments.filter(**terms)


def page_of(selection: Selection, after: int | None, size: int) -> Page:
    # A search and a later page choose their query by what is stored.
    return page_from(_listed(selection.person, selection, after, size, afresh=bool(selection.q or after)), size)


@CompiledForPerson
def _listed(person: User, selection: Selection, after: int | None, size: int) -> QuerySet[Comment]:
    return rows_after(replace(selection, person=person, now=NOW).in_order(), after, size)


@transaction.atomic(savepoint=False)
def claim_next(
    *, selection: Selection, person: User, count: int, besides: Sequence[int] = (), tab: int | None = None
) -> list[Comment]:
    """Not what they asked a colleague about, nor an appeal against their own decision."""
    appeals = [] if selection.queue == Queue.PENDING else own_appeals(person)
    values = {"tab": tab, "besides": [*besides, *appeals]}
    # A search chooses its query by what is stored.
    found = _next_free(person, selection, count, tab is not None, afresh=bool(selection.q), **values)
    return lease(found, person, tab)


@CompiledForPerson
def _next_free(person: User, selection: Selection, count: int, in_a_tab: bool) -> QuerySet[Comment]:
    comments = replace(selection, person=person, now=NOW).in_order().exclude(pk__in=ListSlot("besides"))
    if selection.queue != ASKED:
        comments = comments.exclude(pk__in=open_questions().filter(by=person).values("comment"))
    return available(comments, person.pk, Slot("tab") if in_a_tab else None, NOW)[:count]


def open_questions() -> QuerySet[Note]:
    """Those asked since their comment last began to wait. No index serves "not settled", so the notes lead."""
    since = Coalesce("comment__waiting_since", "comment__received_at")
    return Note.objects.filter(asks=True, created_at__gte=since).exclude(comment__queue__in=SETTLED)


def members(queue: str, now: Any) -> Q:
    if queue == URGENT:
        # A union, since each half has an index of its own.
        harmful = Comment.objects.filter(urgent=True, queue__in=WAITING)
        return Q(pk__in=harmful.values("pk").union(Comment.objects.filter(nearly_due(now)).values("pk"), all=True))
    if queue == ASKED:
        return Q(pk__in=open_questions().values("comment"))
    return ~Q(queue=Queue.ERASED) if queue == EVERYWHERE else Q(queue=queue)


def must_be_read() -> Q:
    """The likely threats and self-harm that wait. No verdict on other comments settles one unread."""
    flagged = Q(*(("flags__contains", name) for name in sorted(ALWAYS_SEEN)), _connector=Q.OR)
    return Q(flagged, urgent=True, queue__in=WAITING)


def nearly_due(now: Any) -> Q:
    return Q(due_at__lte=now + NEAR) & ~Q(queue__in=SETTLED)
