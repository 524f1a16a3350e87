"""A person's limit to some sites, and to the languages that they read."""

from typing import Any, TypeVar

from django.db.models import Model, QuerySet

from common.accounts.models import User
from common.database.compiled import Compiled, Plan

Row = TypeVar("Row", bound=Model)


def within_limits(
    rows: QuerySet[Row], person: User, *, site: str | None = "site", language: str | None = "language"
) -> QuerySet[Row]:
    """`site` and `language` are the paths to those fields, or None where the rows have none."""
    limits = ((site, person.site_ids), (language, person.readable_languages))
    return rows.filter(**{f"{path}__in": allowed for path, allowed in limits if path and allowed})


class CompiledForPerson(Compiled):
    """For a function whose first argument is a person or None. It is compiled again when what they may see changes."""

    # With the id, all that the function is told of the person.
    TRAITS = ("roles", "languages", "site_ids", "readable_languages")

    def __call__(self, person: User | None, /, *shape: Any, **values: Any) -> list[Any]:  # type: ignore[override]
        traits = [tuple(getattr(person, name, ())) for name in self.TRAITS]
        return super().__call__((person and person.pk, *traits), *shape, **values)

    def new_plan(self, *shape: Any) -> Plan:
        (pk, *traits), *rest = shape
        return super().new_plan(User(pk=pk, **dict(zip(self.TRAITS, map(list, traits), strict=True))), *rest)
