"""A queryset that is turned into SQL once and run many times. Building a query costs more than SQLite's answer.

Whatever varies must be a Slot, the time included: any other value is fixed for as long as the process lives.
"""

import json
from collections.abc import Callable
from datetime import datetime
from functools import lru_cache
from itertools import product
from operator import itemgetter
from typing import Any

from django.core.exceptions import EmptyResultSet
from django.db import connections, models
from django.db.models.query import FlatValuesListIterable, ModelIterable, get_related_populators
from django.utils import timezone

PLANS_KEPT = 512

Rows = models.QuerySet[Any, Any]


class Slot(models.Expression):
    """Stands for the argument of this name."""

    def __init__(self, name: str, output_field: Any = None) -> None:
        super().__init__(output_field or models.BigIntegerField())
        self.name = name

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)

    def prepare(self, value: Any, database: Any) -> Any:
        return database.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value


class ListSlot(Slot):
    """A list of whole numbers or of strings, for `__in`."""

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        kind = self.output_field.cast_db_type(connection)
        rows = "value FROM json_each(%s)" if connection.vendor == "sqlite" else f"unnest(%s::{kind}[])"
        return f"(SELECT {rows})", (self,)

    def prepare(self, value: Any, database: Any) -> Any:
        return json.dumps(list(value)) if database.vendor == "sqlite" else list(value)


NOW = Slot("now", models.DateTimeField())


class Plan:
    """A queryset's SQL, and how its rows are read: as model objects with `select_related`, or as `values_list`."""

    def __init__(self, rows: Rows) -> None:
        compiler: Any = rows.query.get_compiler("default")
        try:
            self.sql, self.parameters = compiler.as_sql()
        except EmptyResultSet:
            self.sql = ""
            return
        columns = [column for column, *_ in compiler.select]
        self.converters = [
            (position, column, convert)
            for position, (converters, column) in compiler.get_converters(columns).items()
            for convert in converters
        ]
        self.read: Callable[[Any], Any] = itemgetter(0) if rows._iterable_class is FlatValuesListIterable else tuple
        if rows._iterable_class is ModelIterable:
            self.model, self.read = rows.model, self._as_object
            self.names = [columns[position].target.attname for position in compiler.klass_info["select_fields"]]
            # The stubs describe a later Django.
            self.related = get_related_populators(compiler.klass_info, compiler.select, "default")  # type: ignore[call-arg]

    def run(self, values: dict[str, Any]) -> list[Any]:
        if not self.sql:
            return []
        database = connections["default"]
        given = [one.prepare(values[one.name], database) if isinstance(one, Slot) else one for one in self.parameters]
        with database.cursor() as cursor:
            cursor.execute(self.sql, given)
            rows = cursor.fetchall()
        if self.converters:
            rows = list(map(list, rows))
            for row, (position, column, convert) in product(rows, self.converters):
                row[position] = convert(row[position], column, database)
        return list(map(self.read, rows))

    def _as_object(self, row: list[Any]) -> models.Model:
        found = self.model.from_db("default", self.names, row[: len(self.names)])
        for relation in self.related:
            relation.populate(row, found)
        return found


class Compiled:
    """Decorates a function that gives a queryset with slots. A call gives the list of its rows.

    Positional arguments go to the function, which runs once for each set of them. Keyword arguments fill the slots,
    and NOW is filled already.
    """

    def __init__(self, build: Callable[..., Rows]) -> None:
        self.build = build
        self.kept_plan = lru_cache(PLANS_KEPT)(self.new_plan)

    def __call__(self, *shape: Any, afresh: bool = False, **values: Any) -> list[Any]:
        plan = (self.new_plan if afresh else self.kept_plan)(*shape)
        return plan.run({"now": timezone.now(), **values})

    def new_plan(self, *shape: Any) -> Plan:
        return Plan(self.build(*shape))


def totals(rows: Rows, *aggregates: Any) -> Rows:
    """As `aggregate`, but not run yet: grouping by a constant groups by nothing."""
    named = {f"total_{place}": total for place, total in enumerate(aggregates)}
    return rows.values(whole=models.Value(1)).annotate(**named).values_list(*named)
