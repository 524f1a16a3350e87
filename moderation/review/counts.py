"""How many comments wait in each queue: the running counts, set right by the few that they know nothing of."""

from collections import Counter
from typing import Any

from django.db.models import Count, QuerySet, Sum

from common.accounts.limits import CompiledForPerson, within_limits
from common.accounts.models import User
from common.database.compiled import NOW, totals
from moderation.models import Comment, DailyCount
from moderation.models.holds import on_hold
from moderation.models.states import WAITING, Queue
from moderation.review.queues import ASKED, URGENT, members, nearly_due
from moderation.visibility import visible

RUNNING = (Queue.PENDING.value, Queue.REPORTED.value, URGENT)


def waiting_counts(person: User | None = None) -> dict[str, int]:
    ((*sums,),) = _running(person)
    counts = Counter(dict(zip(RUNNING, map(int, sums), strict=True)))
    for queue, urgent in _held(person):
        if queue in WAITING:
            counts.subtract({queue: 1, URGENT: urgent})
    counts[URGENT] += _nearly_due(person)[0][0]
    counts[ASKED] = _asked(person)[0][0]
    return {**counts, "waiting": counts[Queue.PENDING] + counts[Queue.REPORTED]}


@CompiledForPerson
def _running(person: User) -> QuerySet[Any, Any]:
    return totals(within_limits(DailyCount.objects.all(), person), *(Sum(name, default=0) for name in RUNNING))


@CompiledForPerson
def _held(person: User) -> QuerySet[Any, Any]:
    return within_limits(Comment.objects.filter(on_hold(now=NOW)), person).values_list("queue", "urgent")


@CompiledForPerson
def _nearly_due(person: User) -> QuerySet[Any, Any]:
    return totals(visible(Comment.objects.filter(nearly_due(NOW), urgent=False), person, now=NOW), Count("pk"))


@CompiledForPerson
def _asked(person: User) -> QuerySet[Any, Any]:
    return totals(visible(Comment.objects.filter(members(ASKED, NOW)), person, now=NOW), Count("pk"))
