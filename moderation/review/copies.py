"""A flood: the pending copies of a comment, which are decided with it. One that is on a screen of its own is not."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet
from django.utils import timezone
from django.utils.translation import ngettext

from common.accounts.models import User
from common.database.compiled import Compiled, ListSlot, Slot
from common.jobs.leases import unleased
from moderation.models import Comment
from moderation.models.states import ALWAYS_SEEN, Queue, Verdict
from moderation.review.queues import must_be_read
from moderation.visibility import visible, visible_with_ids

COPIES_READ = 100
VARIANTS_SHOWN = 10
READ = ("flood_key", "site", "lease_until", "text", "language", "flags", "detail", "edition")


@dataclass(frozen=True)
class Copies:
    count: int
    # One copy for each other text, to be shown.
    variants: list[Comment]
    # Whether every copy has one of those texts, or the comment's own.
    all_shown: bool

    @property
    def what_is_decided(self) -> str:
        if self.all_shown:
            sentence = ngettext("Decides %(count)s copy too.", "Decides %(count)s copies too.", self.count)
        else:
            sentence = ngettext(
                "Rejecting decides %(count)s copy too. Approving covers only the texts shown here.",
                "Rejecting decides %(count)s copies too. Approving covers only the texts shown here.",
                self.count,
            )
        return sentence % {"count": self.count}


def copies_of(comments: Sequence[Comment], person: User) -> dict[int, Copies]:
    """For each comment that has some. However large a flood is, only its first few are read."""
    leading = [one for one in comments if one.queue == Queue.PENDING]
    sizes = {(key, site): size for key, site, size in _sizes(keys={one.flood_key for one in leading})}
    leading = [one for one in leading if sizes.get((one.flood_key, one.site_id), 0) > 1]
    first = [pk for one in leading for (pk,) in _first(key=one.flood_key, site=one.site_id)]
    read, now = defaultdict(list), timezone.now()
    for copy in visible_with_ids(person, *READ, ids=first) if first else []:
        read_alone = copy.edition > 1 and ALWAYS_SEEN.intersection(copy.flag_names)
        if not read_alone and (not copy.lease_until or copy.lease_until <= now):
            read[copy.flood_key, copy.site_id].append(copy)
    found = {}
    for comment in leading:
        group = comment.flood_key, comment.site_id
        others, unread = [one for one in read[group] if one.pk != comment.pk], max(0, sizes[group] - COPIES_READ)
        texts = list({one.text: one for one in others if one.text != comment.text}.values())
        if others or unread:
            all_shown = not unread and len(texts) <= VARIANTS_SHOWN
            found[comment.pk] = Copies(len(others) + unread, texts[:VARIANTS_SHOWN], all_shown)
    return found


def covered_by(comment: Comment, verdict: str, shown: QuerySet[Comment], person: User | None) -> QuerySet[Comment]:
    """A copy may differ by a link or a number, so approval spreads only to the texts that were shown."""
    group = Comment.objects.filter(flood_key=comment.flood_key, queue=Queue.PENDING, site=comment.site_id)
    copies = (visible(group, person) if person else group).filter(unleased(timezone.now()))
    # What an edited one is flagged for may be in an earlier text, which only its own card shows.
    copies = copies.exclude(must_be_read() & Q(edition__gt=1))
    was_shown = Q(text=comment.text) | Q(text__in=shown.values("text"))
    if verdict == Verdict.APPROVE:
        return copies.filter(was_shown)
    return copies if ALWAYS_SEEN.intersection(comment.flag_names) else copies.filter(was_shown | ~must_be_read())


@Compiled
def _sizes() -> QuerySet[Any, Any]:
    floods = Comment.objects.filter(flood_key__in=ListSlot("keys"), queue=Queue.PENDING)
    return floods.values_list("flood_key", "site").annotate(Count("pk"))


@Compiled
def _first() -> QuerySet[Any, Any]:
    flood = Comment.objects.filter(flood_key=Slot("key"), queue=Queue.PENDING, site=Slot("site"))
    return flood.order_by("pk").values_list("pk")[:COPIES_READ]
