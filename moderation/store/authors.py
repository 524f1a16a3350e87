"""Finding authors by their comments."""

from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.db.models.functions import Lower

from moderation.models import Comment

AUTHORS_LISTED = 50
LATELY = 20_000  # Comments.


class Author(NamedTuple):
    site_id: int
    id: str
    name: str
    comments: int


def similar_authors(comments: QuerySet[Comment], query: str) -> list[Author]:
    """An exact id first, then an exact name, then ids and names that hold the query: those who wrote lately first."""
    found: dict[tuple[int, str], None] = {}
    partly = Q(author__icontains=query) | Q(author_name__icontains=query)
    for way in (Q(author=query), Q(author_name=query), partly & Q(pk__gt=Comment.newest_id() - LATELY), partly):
        if len(found) >= AUTHORS_LISTED:
            break
        # With the name, these columns make up an index, which is much less to read than the comments.
        rows = comments.filter(way).exclude(author="").values_list("author_name", "author", "site").distinct()
        # In the index's own order, PostgreSQL would fetch every comment at random in the hope of stopping early.
        listed = rows.order_by(Lower("author_name"), "author", "site")[:AUTHORS_LISTED]
        found |= {(site_id, id): None for _, id, site_id in listed}
    return [author_of(comments, site_id, id) for site_id, id in list(found)[:AUTHORS_LISTED]]


def author_of(comments: QuerySet[Comment], site_id: int, id: str) -> Author:
    """Under the name that they used last."""
    theirs = comments.filter(site=site_id, author=id)
    name = theirs.exclude(author_name="").values_list("author_name", flat=True).last()
    return Author(site_id, id, name or "", theirs.count())
