"""What surrounds a comment: its conversation, and its author's other comments. Every query reads a bounded few."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.db.models import CharField, Count, QuerySet
from django.utils import timezone
from django.utils.translation import ngettext

from common.accounts.models import User
from common.database.bulk import select_object, select_values
from common.database.compiled import Compiled, Slot
from moderation.models import AuthorRule, Comment, Story
from moderation.models.states import Queue, Standing
from moderation.visibility import visible_with_ids

NEIGHBOURS = 2
RECENT = 3
# Nothing indexes a comment's parent, so replies are looked for among the next few on its story.
REPLIES_AMONG = 50
READABLE = [queue for queue in Queue.values if queue != Queue.ERASED]
SHOWN = ("author", "author_name", "parent", "language", "status", "queue", "flagged", "flags", "text")


class StoryFacts(NamedTuple):
    title: str
    url: str


@dataclass
class Context:
    above: list[Comment] = field(default_factory=list)
    below: list[Comment] = field(default_factory=list)
    recent: list[Comment] = field(default_factory=list)
    # How many of the author's comments are in each queue.
    record: Counter[str] = field(default_factory=Counter)
    rule: AuthorRule | None = None

    @property
    def banned(self) -> bool:
        return self.rule is not None and self.rule.standing == Standing.BANNED

    @property
    def reject_waiting(self) -> str:
        count = self.record[Queue.PENDING]
        offer = ngettext("Reject their %(count)s waiting comment…", "Reject their %(count)s waiting comments…", count)
        return offer % {"count": count}


def context_of(comment: Comment, person: User) -> Context:
    """The ids come from the story's and the author's indexes alone, and only the few that are shown are read."""
    context, above, later, recent = Context(), [], [], []
    own: dict[str, Any] = {
        "id": comment.pk,
        "site": comment.site_id,
        "thread": comment.thread,
        "author": comment.author,
    }
    if comment.thread:
        above, later = sorted(_ids(_before(**own))), _ids(_after(**own))
    if comment.author:
        context.record.update(dict(_record(**own)))
        recent = _ids(_recent(**own))
        rule = select_object(AuthorRule, site_id=comment.site_id, author=comment.author)
        context.rule = rule if rule and (rule.until is None or rule.until > timezone.now()) else None
    replies = _ids(select_values(Comment, ("id",), id=later, parent=comment.external_id)) if later else []
    below = sorted(list(dict.fromkeys([*sorted(replies), *later]))[:NEIGHBOURS])
    if wanted := above + below + recent:
        found = {one.pk: one for one in visible_with_ids(person, *SHOWN, ids=wanted)}
        context.above, context.below, context.recent = (
            [found[pk] for pk in ids if pk in found] for ids in (above, below, recent)
        )
    return context


def stories_of(comments: Collection[Comment]) -> dict[tuple[int, str], StoryFacts]:
    """By site and thread."""
    sites, threads = list({one.site_id for one in comments}), list({one.thread for one in comments} - {""})
    found = (
        select_values(Story, ("site_id", "thread", "title", "url"), site_id=sites, thread=threads) if threads else []
    )
    return {(site, thread): StoryFacts(title, url) for site, thread, title, url in found}


def parents_of(comments: Collection[Comment], person: User) -> dict[tuple[int, str], Comment]:
    """By site and the id that it gave them."""
    sites, named = list({one.site_id for one in comments}), list({one.parent for one in comments} - {""})
    ids = _ids(select_values(Comment, ("id",), site_id=sites, external_id=named)) if named else []
    found = visible_with_ids(person, "site", "external_id", *SHOWN, ids=ids) if ids else []
    return {(one.site_id, one.external_id): one for one in found}


@Compiled
def _before() -> QuerySet[Any, Any]:
    return _sharing("thread").filter(pk__lt=Slot("id")).order_by("-pk")[:NEIGHBOURS]


@Compiled
def _after() -> QuerySet[Any, Any]:
    return _sharing("thread").filter(pk__gt=Slot("id")).order_by("pk")[:REPLIES_AMONG]


@Compiled
def _recent() -> QuerySet[Any, Any]:
    return _sharing("author").exclude(pk=Slot("id")).order_by("-pk")[:RECENT]


@Compiled
def _record() -> QuerySet[Any, Any]:
    return _sharing("author").values_list("queue").annotate(Count("pk"))


def _sharing(name: str) -> QuerySet[Any, Any]:
    same = {"site": Slot("site"), name: Slot(name, CharField())}
    return Comment.objects.filter(queue__in=READABLE, **same).values_list("pk")


def _ids(rows: Sequence[Sequence[int]]) -> list[int]:
    return [pk for (pk,) in rows]
