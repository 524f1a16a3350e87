"""Writers to one site take turns, so that its log commits in order and a feed's cursor skips nothing."""

from collections.abc import Iterable
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from common.database.compiled import Compiled, ListSlot
from moderation.models import Site


def lock_sites(ids: Iterable[int]) -> None:
    """SQLite has one writer at a time already."""
    if connection.features.has_select_for_update:
        _lock(ids=set(ids))


@Compiled
def _lock() -> QuerySet[Any, Any]:
    return Site.objects.select_for_update(no_key=True).filter(pk__in=ListSlot("ids")).order_by("pk").values_list("pk")
