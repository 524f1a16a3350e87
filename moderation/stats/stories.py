"""Each story's volume, and which stories are rising suddenly."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.db.models import Count, Q, QuerySet, Sum
from django.urls import reverse
from django.utils import timezone

from classifiers.labels import Category
from common.accounts.limits import within_limits
from common.accounts.models import User
from moderation.models import Comment, Site, Story
from moderation.models.states import WAITING, Queue
from moderation.models.stories import StoryCount, StoryHold
from moderation.stats.harm import Totals, totals_by
from moderation.store.counts import hour_of
from moderation.visibility import visible

# This hour and the last are weighed against the six before them.
RECENT, EARLIER = timedelta(hours=1), timedelta(hours=6)
FEWEST_IN_A_RISE, FEWEST_IN_A_FLOOD = 20, 200
HARMFUL_SHARE_OF_A_FLOOD = 0.25
KINDS_NAMED = 3

Key = tuple[int, str]


class Pace(NamedTuple):
    recent: int = 0
    recent_harmful: int = 0
    earlier: int = 0
    earlier_harmful: int = 0

    @property
    def flooded(self) -> bool:
        """By harm, even if the story is no busier, or by sheer number."""
        much_harm = self.recent_harmful >= max(FEWEST_IN_A_RISE, HARMFUL_SHARE_OF_A_FLOOD * self.recent)
        by_number = self.recent >= FEWEST_IN_A_FLOOD and self.recent > self.earlier
        return by_number or (much_harm and self.recent_harmful > self.earlier_harmful)

    @property
    def rising(self) -> bool:
        return self.flooded or (self.recent >= FEWEST_IN_A_RISE and self.recent > self.earlier)


@dataclass
class StoryFigures:
    site: Site
    thread: str
    title: str = ""
    url: str = ""
    pace: Pace = field(default_factory=Pace)
    hold: StoryHold | None = None
    totals: Totals = field(default_factory=Totals)
    kinds: list[tuple[Any, int]] = field(default_factory=list)
    waiting: Counter[str] = field(default_factory=Counter)

    @property
    def name(self) -> str:
        return self.title or self.thread

    @property
    def href(self) -> str:
        return f"{reverse('story', args=[self.site.pk])}?{urlencode({'thread': self.thread})}"

    @property
    def work_href(self) -> str:
        queue = Queue.REPORTED if self.waiting[Queue.REPORTED] and not self.waiting[Queue.PENDING] else Queue.PENDING
        return f"{reverse('queue', args=[queue])}?{urlencode({'site': self.site.pk, 'thread': self.thread})}"

    @property
    def waiting_count(self) -> int:
        return self.waiting.total()


def story_counts(person: User | None) -> QuerySet[StoryCount]:
    counts = StoryCount.objects.all()
    return within_limits(counts, person) if person else counts


def story_totals(counts: QuerySet[StoryCount], order: str = "received") -> QuerySet[Any]:
    """A row for each story that had a comment, starting with its site and thread. `order` is one of the amounts."""
    rows = totals_by(counts.filter(category="").exclude(thread=""), "site", "thread").filter(all_received__gt=0)
    return rows.order_by(f"-all_{order}", "site", "thread")


def flooded_stories(person: User | None = None) -> list[StoryFigures]:
    """With their names and pace alone, the busiest first."""
    paces = _busy(story_counts(person).filter(site__is_sample=False))
    return _named({key: pace for key, pace in paces.items() if pace.flooded})


def stories_to_watch(person: User, most: int) -> list[StoryFigures]:
    """Those that are flooded, held or rising, in that order, with their figures for the last day."""
    counts = story_counts(person)
    paces = _busy(counts.filter(site__is_sample=False))
    holds = within_limits(StoryHold.objects.in_force(), person, language=None).order_by("until")
    flooded, rising = ([key for key, pace in paces.items() if getattr(pace, kind)] for kind in ("flooded", "rising"))
    keys = dict.fromkeys([*flooded, *holds.values_list("site", "thread"), *rising])
    return describe(list(keys)[:most], counts.filter(hour__gt=timezone.now() - timedelta(days=1)), person)


def describe(keys: Sequence[Key], counts: QuerySet[StoryCount], person: User) -> list[StoryFigures]:
    """The totals are of `counts`. The pace, the hold and what waits are of now."""
    among = _among(keys)
    paces = {(site, thread): Pace(*sums) for site, thread, *sums in _paces(story_counts(person).filter(among))}
    stories = {(one.site.pk, one.thread): one for one in _named({key: paces.get(key, Pace()) for key in keys})}
    kinds: dict[Key, Counter[Any]] = defaultdict(Counter)
    titles = {name: str(title) for name, title in Category.choices}
    for site, thread, category, *sums in totals_by(counts.filter(among), "site", "thread", "category"):
        totals = Totals(*map(int, sums))
        if not category:
            stories[site, thread].totals = totals
        elif totals.received:
            kinds[site, thread][titles[category]] = totals.received
    for key, found in kinds.items():
        stories[key].kinds = found.most_common(KINDS_NAMED)
    for hold in StoryHold.objects.in_force().filter(among).select_related("by"):
        stories[hold.site_id, hold.thread].hold = hold
    waiting = visible(Comment.objects.filter(among, queue__in=WAITING), person)
    for site, thread, queue, count in waiting.values_list("site", "thread", "queue").annotate(Count("pk")):
        stories[site, thread].waiting[queue] = count
    return list(stories.values())


def _busy(counts: QuerySet[StoryCount]) -> dict[Key, Pace]:
    rows = _paces(counts).filter(recent__gte=FEWEST_IN_A_RISE).order_by("-recent", "site", "thread")
    return {(site, thread): Pace(*map(int, sums)) for site, thread, *sums in rows}


def _paces(counts: QuerySet[StoryCount]) -> QuerySet[Any]:
    start: datetime = hour_of(timezone.now()) - RECENT
    sums = {
        f"{span}{suffix}": Sum(amount, filter=hours, default=0)
        for span, hours in (("recent", Q(hour__gte=start)), ("earlier", Q(hour__lt=start)))
        for suffix, amount in (("", "received"), ("_harmful", "harmful"))
    }
    lately = counts.filter(hour__range=(start - EARLIER, timezone.now()), category="").exclude(thread="")
    return lately.values_list("site", "thread").annotate(**sums)


def _named(paces: dict[Key, Pace]) -> list[StoryFigures]:
    if not paces:
        return []
    sites = Site.objects.in_bulk({site for site, _ in paces})
    known = Story.objects.filter(_among(paces)).values_list("site", "thread", "title", "url")
    titles = {(site, thread): (title, url) for site, thread, title, url in known}
    return [StoryFigures(sites[key[0]], key[1], *titles.get(key, ("", "")), pace) for key, pace in paces.items()]


def _among(keys: Iterable[Key]) -> Q:
    threads = defaultdict(list)
    for site, thread in keys:
        threads[site].append(thread)
    return Q(Q(pk__in=[]), *(Q(site=site, thread__in=its) for site, its in threads.items()), _connector=Q.OR)
