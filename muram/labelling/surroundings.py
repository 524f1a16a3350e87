"""The story and the parent of the comment that an example came from."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Max, QuerySet

from annotation.models import Origin
from common.accounts.limits import CompiledForPerson
from common.accounts.models import User
from common.database.compiled import NOW, ListSlot
from moderation.models import Comment
from moderation.review.context import parents_of, stories_of
from moderation.visibility import visible, visible_with_ids


class Surroundings(NamedTuple):
    story: str
    parent: Comment | None


def surroundings_of(example_ids: Sequence[int], person: User) -> dict[int, Surroundings]:
    """Of the latest such comment that the person may see. Nothing here tells of a score, a status or an author."""
    latest = dict(_latest_comments(person, ids=example_ids))
    comments = {one.pk: one for one in visible_with_ids(person, "site", "thread", "parent", ids=latest.values())}
    stories, parents = stories_of(comments.values()), parents_of(comments.values(), person)
    found = {}
    for example, pk in latest.items():
        if comment := comments.get(pk):
            title = story.title if (story := stories.get((comment.site_id, comment.thread))) else ""
            parent = parents.get((comment.site_id, comment.parent))
            found[example] = Surroundings(title or comment.thread, parent if parent and parent.text else None)
    return found


@CompiledForPerson
def _latest_comments(person: User) -> QuerySet[Any, Any]:
    origins = Origin.objects.filter(example__in=ListSlot("ids"), comment_id__isnull=False)
    if person.is_limited:
        readable = visible(Comment.objects.filter(pk__in=origins.values("comment_id")), person, now=NOW)
        origins = origins.filter(comment_id__in=readable)
    return origins.values_list("example").annotate(Max("comment_id"))
