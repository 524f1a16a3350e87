"""All the SQL that is written by hand for speed. `python -m benchmarks.raw_sql` times each part against the ORM.

A part that saves less than a fifth of its request on SQLite should go.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, product, repeat
from typing import Any, TypeVar

from django.db import connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from pydantic_core import to_json

from common.imports.files import Row

T = TypeVar("T")
M = TypeVar("M", bound=models.Model)

CHARACTERS_PER_STEP = 4_000_000
NEEDS_ADAPTING = (models.DateField, models.JSONField, models.UUIDField, models.BinaryField)


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def in_steps(rows: Iterable[Row], size: int) -> Iterator[list[Row]]:
    """A file's rows in lists that are bounded in text as well as in count."""
    step: list[Row] = []
    characters = 0
    for row in rows:
        step.append(row)
        characters += len(row.text)
        if len(step) == size or characters > CHARACTERS_PER_STEP:
            yield step
            step, characters = [], 0
    if step:
        yield step


def insert_columns(model: type[models.Model], /, **columns: Any) -> list[int]:
    """Insert rows and return their ids. A list holds one value a row; anything else is the value of all."""
    database, table = connections["default"], model._meta.db_table
    names, marks, rows = _rows_to_insert(model, columns, database)
    count, insert = len(rows), f"INSERT INTO {table} ({names}) VALUES ({marks})"
    with database.cursor() as cursor:
        if database.vendor == "sqlite":
            # It has one writer at a time, so the ids are consecutive.
            assert database.in_atomic_block
            cursor.executemany(insert, rows)
            (last,) = database.connection.execute("SELECT last_insert_rowid()").fetchone()
            return list(range(last - count + 1, last + 1))
        if count == 1:
            cursor.execute(f"{insert} RETURNING id", rows[0])
            return [cursor.fetchone()[0]]
        numbers = "SELECT nextval(sequence) FROM CAST(pg_get_serial_sequence(%s, 'id') AS regclass) AS sequence"
        cursor.execute(f"{numbers}, generate_series(1, %s) ORDER BY 1", [table, count])
        ids = [row[0] for row in cursor.fetchall()]
        with database.wrap_database_errors, cursor.copy(f"COPY {table} (id, {names}) FROM STDIN") as copy:
            for pk, row in zip(ids, rows, strict=True):
                copy.write_row((pk, *row))
        return ids


def insert_object(row: models.Model) -> None:
    names = [field.attname for field in row._meta.concrete_fields if not field.primary_key]
    (row.pk,) = insert_columns(type(row), **{name: [getattr(row, name)] for name in names})


def insert_missing(model: type[models.Model], /, **columns: Any) -> None:
    """As `insert_columns`, but it skips a row that a unique constraint forbids."""
    database = connections["default"]
    names, marks, rows = _rows_to_insert(model, columns, database)
    with database.cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {model._meta.db_table} ({names}) VALUES ({marks}) ON CONFLICT DO NOTHING", rows
        )


def update_rows(rows: Sequence[models.Model], names: Iterable[str]) -> None:
    """As `bulk_update`."""
    if not rows:
        return
    database, meta = connections["default"], rows[0]._meta
    fields: list[Any] = [meta.get_field(name) for name in names]
    values = [_prepared(field, [getattr(row, field.attname) for row in rows], database) for field in fields]
    assignments = ", ".join(f'"{field.column}" = %s' for field in fields)
    with database.cursor() as cursor:
        cursor.executemany(
            f"UPDATE {meta.db_table} SET {assignments} WHERE id = %s",
            list(zip(*values, (row.pk for row in rows), strict=True)),
        )


def add_to_rows(model: type[models.Model], keys: Sequence[str], amounts: Sequence[str], rows: list[Any]) -> None:
    """Add each row's amounts to the stored row with its keys, which is made if there is none."""
    table, names = model._meta.db_table, [*keys, *amounts]
    sums = ", ".join(f"{name} = {table}.{name} + excluded.{name}" for name in amounts)
    with connections["default"].cursor() as cursor:
        cursor.executemany(
            f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join(['%s'] * len(names))}) "
            f"ON CONFLICT ({', '.join(keys)}) DO UPDATE SET {sums}",
            rows,
        )


def select_values(model: type[models.Model], names: tuple[str, ...], /, **wanted: Any) -> list[Sequence[Any]]:
    """As `filter(**wanted).values_list(*names)`, where a list is wanted with `__in`. For hot paths."""
    database = connections["default"]
    sql, converters = _select_plan(model, names, tuple((name, type(value) is list) for name, value in wanted.items()))
    # One parameter for a list, or SQLite would keep a statement for each length.
    as_json = database.vendor == "sqlite"
    with database.cursor() as cursor:
        cursor.execute(sql, [json.dumps(one) if as_json and type(one) is list else one for one in wanted.values()])
        rows = cursor.fetchall()
    if converters:
        rows = list(map(list, rows))
        for row, (position, column, convert) in product(rows, converters):
            row[position] = convert(row[position], column, database)
    return rows


def select_object(model: type[M], /, **wanted: Any) -> M | None:
    names = tuple(field.attname for field in model._meta.concrete_fields)
    return next((model.from_db("default", names, row) for row in select_values(model, names, **wanted)), None)


@cache
def _select_plan(
    model: type[models.Model], names: tuple[str, ...], wanted: tuple[tuple[str, bool], ...]
) -> tuple[str, list[Any]]:
    database, table = connections["default"], model._meta.db_table
    fields: dict[str, Any] = {field.attname: field for field in model._meta.concrete_fields}
    among = "IN (SELECT value FROM json_each(%s))" if database.vendor == "sqlite" else "= ANY(%s)"
    terms = " AND ".join(f'"{fields[name].column}" {among if many else "= %s"}' for name, many in wanted)
    columns = [fields[name].get_col(table) for name in names]
    converters = [
        (position, column, convert)
        for position, column in enumerate(columns)
        for convert in database.ops.get_db_converters(column) + column.get_db_converters(database)
    ]
    selected = ", ".join(f'"{fields[name].column}"' for name in names)
    return f"SELECT {selected} FROM {table} WHERE {terms}", converters


def _rows_to_insert(
    model: type[models.Model], columns: dict[str, Any], database: BaseDatabaseWrapper
) -> tuple[str, str, list[Any]]:
    count = next(len(values) for values in columns.values() if isinstance(values, list))
    fields, defaults, names, marks = _insert_plan(model, tuple(columns))
    values = [_prepared(field, columns[field.attname], database) for field in fields]
    return names, marks, list(islice(zip(*values, *map(repeat, defaults), strict=False), count))


@cache
def _insert_plan(model: type[models.Model], given: tuple[str, ...]) -> tuple[list[Any], list[Any], str, str]:
    """The given fields, the constant defaults of the others that cannot be null, and the names and marks of both."""
    fields = {field.attname: field for field in model._meta.concrete_fields if not field.primary_key}
    rest = [field for name, field in fields.items() if name not in given and not field.null]
    if unfilled := [field.name for field in rest if field.has_default() and callable(field.default)]:
        raise TypeError(f"{model.__name__} needs a value for {unfilled}")
    chosen = [fields[name] for name in given]
    names = [f'"{field.column}"' for field in (*chosen, *rest)]
    return chosen, [field.get_default() for field in rest], ", ".join(names), ", ".join(["%s"] * len(names))


def _prepared(field: Any, values: Any, database: BaseDatabaseWrapper) -> Iterable[Any]:
    if not isinstance(values, list):
        return repeat(*_prepared(field, [values], database))
    if isinstance(field, models.JSONField):
        return [None if value is None else to_json(value).decode() for value in values]
    if isinstance(field, NEEDS_ADAPTING):
        return [None if value is None else field.get_db_prep_save(value, database) for value in values]
    return values
