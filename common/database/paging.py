"""The one pager. It goes on from the last row seen, so unlike an offset a late page costs no more than the first."""

from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

PAGE_SIZE = 50


class Page(NamedTuple):
    rows: list[Any]
    # The id that the next page comes after, if there is one.
    next_after: int | None


def page_after(rows: QuerySet[Any], after: int | None, size: int = PAGE_SIZE) -> Page:
    """`rows` are ordered by id, or by one field and then by rising id."""
    return page_from(list(rows_after(rows, after, size)), size)


def rows_after(rows: QuerySet[Any], after: int | None, size: int) -> QuerySet[Any]:
    """With one more than the page holds, which tells whether another follows."""
    return (rows.filter(_beyond(rows, after)) if after else rows)[: size + 1]


def page_from(found: list[Any], size: int) -> Page:
    return Page(found[:size], found[size - 1].pk if len(found) > size else None)


def newest_first(rows: QuerySet[Any], before: int | None, size: int = PAGE_SIZE) -> Page:
    return page_after(rows.order_by("-pk"), before, size)


def _beyond(rows: QuerySet[Any], after: int) -> Q:
    first, *then_by_id = map(str, rows.query.order_by)
    name, direction = first.lstrip("-"), "lt" if first.startswith("-") else "gt"
    if not then_by_id:
        return Q(**{f"{name}__{direction}": after})
    value = rows.model._default_manager.filter(pk=after).values_list(name, flat=True).first()
    if value is None:
        return Q()
    return Q(**{f"{name}__{direction}e": value}) & (Q(**{f"{name}__{direction}": value}) | Q(pk__gt=after))
