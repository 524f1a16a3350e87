"""Writes rows as CSV, Excel or JSON Lines, in flat memory."""

import codecs
import csv
import io
import json
import math
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from .formulas import guard_cell, writable

ROWS_PER_CHUNK = 500
BYTES_PER_CHUNK = 64 * 1024
ROWS_PER_SHEET = 1_048_575

Rows = Iterable[Sequence[object]]
Value = str | int | float | None


@dataclass(frozen=True)
class ExportFormat:
    title: str
    content_type: str
    write: Callable[[Sequence[str], Iterator[list[Value]]], Iterator[bytes]]


def export_rows(format: str, columns: Sequence[str], rows: Rows) -> Iterator[bytes]:
    """The bytes of a file in one of `EXPORT_FORMATS`, whose keys are also the file extensions."""
    values = ([_plain(cell) for cell in row] for row in rows)
    return EXPORT_FORMATS[format].write([writable(column) for column in columns], values)


def _plain(cell: object) -> Value:
    if isinstance(cell, float):
        return cell if math.isfinite(cell) else None
    return cell if cell is None or isinstance(cell, int) else writable(str(cell))


def _chunks(rows: Iterator[Sequence[Value]]) -> Iterator[list[Sequence[Value]]]:
    return iter(lambda: list(islice(rows, ROWS_PER_CHUNK)), [])


def _csv(columns: Sequence[str], rows: Iterator[list[Value]]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8  # Without it Excel reads Tamil and Malayalam as Windows-1252.
    for chunk in _chunks(chain([columns], rows)):
        out = io.StringIO()
        guarded = ([guard_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in chunk)
        csv.writer(out, quoting=csv.QUOTE_ALL).writerows(guarded)
        yield out.getvalue().encode()


def _json_lines(columns: Sequence[str], rows: Iterator[list[Value]]) -> Iterator[bytes]:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    for chunk in _chunks(rows):
        yield "".join(encode(dict(zip(columns, row, strict=True))) + "\n" for row in chunk).encode()


def _workbook(columns: Sequence[str], rows: Iterator[list[Value]]) -> Iterator[bytes]:
    import xlsxwriter

    # The library zips the workbook on closing it, so it is built on disk and sent from there.
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "export.xlsx")
        with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": folder}) as book:
            sheet = _add_sheet(book, columns)
            for count, row in enumerate(rows):
                if count and count % ROWS_PER_SHEET == 0:
                    sheet = _add_sheet(book, columns)
                _write_row(sheet, count % ROWS_PER_SHEET + 1, row)
        with path.open("rb") as file:
            yield from iter(lambda: file.read(BYTES_PER_CHUNK), b"")


def _add_sheet(book: Any, columns: Sequence[str]) -> Any:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    for index, column in enumerate(columns):
        sheet.set_column(index, index, 80 if column == "text" else 16)
    _write_row(sheet, 0, columns)
    return sheet


def _write_row(sheet: Any, number: int, row: Sequence[Value]) -> None:
    for index, cell in enumerate(row):
        if not isinstance(cell, str):
            sheet.write(number, index, cell)
        elif cell.startswith("<r>") and cell.endswith("</r>"):
            # XlsxWriter would copy such a string into the sheet as XML. In pieces, it is escaped.
            sheet.write_rich_string(number, index, cell[0], cell[1], cell[2:])
        elif cell:
            sheet.write_string(number, index, cell)


EXPORT_FORMATS = {
    "csv": ExportFormat("CSV", "text/csv; charset=utf-8", _csv),
    "xlsx": ExportFormat(
        "Excel", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", _workbook
    ),
    "jsonl": ExportFormat("JSON Lines", "application/x-ndjson", _json_lines),
}
