"""What a person may see on ordinary pages: what is within their limits, and under no legal hold."""

from typing import Any

from django.db.models import QuerySet

from common.accounts.limits import CompiledForPerson, Row, within_limits
from common.accounts.models import User
from common.database.compiled import NOW, ListSlot
from moderation.models import Comment, Site
from moderation.models.holds import on_hold


def visible(rows: QuerySet[Row], person: User, *, comment: str = "", now: Any = None) -> QuerySet[Row]:
    """Comments, or rows from which the path `comment` leads to one."""
    path = f"{comment}__" if comment else ""
    allowed = within_limits(rows, person, site=f"{path}site", language=f"{path}language")
    return allowed.exclude(on_hold(comment or "pk", now))


def visible_sites(person: User) -> QuerySet[Site]:
    return within_limits(Site.objects.all(), person, site="pk", language=None)


@CompiledForPerson
def visible_with_ids(person: User, *fields: str) -> QuerySet[Comment]:
    """Those with these `ids`: whole, or with only these fields."""
    comments = visible(Comment.objects.filter(pk__in=ListSlot("ids")), person, now=NOW).order_by("pk")
    return comments.only(*fields) if fields else comments
