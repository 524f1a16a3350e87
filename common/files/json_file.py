"""JSON and JSON Lines. Each object is a row, and its keys are the headings."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any

from .errors import FileError
from .headings import HEADINGS, spelling
from .limits import MAX_JSON_BYTES, MAX_JSON_DEPTH, check_size, check_width
from .options import ReadOptions
from .source import Record, Source, Unreadable, choose_sheet
from .text_file import BLOCK, TextFile
from .youtube import youtube_comments

# A comment may begin with a bracket, as "[deleted]" does, but hardly with one of these.
_OPENING = re.compile(r'\s*(\{\s*["}]|\[\s*(\{|\[\s*["\[\d]|"|\]\s*$))')
_SECOND_OBJECT = re.compile(r"\s*\{[^\r\n]*[\r\n]\s*\{")
_TOO_DEEP = f"The JSON is nested more than {MAX_JSON_DEPTH} levels deep. Send a flat list of comments."

# Numbers stay as they were typed, so a long id loses no digits.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False).decode


def is_json(file: TextFile) -> bool:
    return bool(_OPENING.match(file.read(BLOCK)))


def open_json(file: TextFile, options: ReadOptions) -> Source:
    lines = _SECOND_OBJECT.match(file.read(MAX_JSON_BYTES // 10))
    try:
        return JsonLines(file) if lines else JsonDocument(file, options)
    except RecursionError:
        raise FileError(_TOO_DEEP) from None


class JsonRows(Source):
    def __init__(self) -> None:
        keys: dict[str, str] = {}
        for _, row in self._rows():
            if isinstance(row, dict) and not row.keys() <= keys.keys():
                keys |= row
                check_width(len(keys))
        self._keys = list(keys)
        self.headings = self._keys or ["text"]

    def __iter__(self) -> Iterator[Record]:
        for line, row in self._rows():
            yield line, [row.get(key, "") for key in self._keys] if isinstance(row, dict) else row

    @abstractmethod
    def _rows(self) -> Iterator[tuple[int, dict[str, str] | Unreadable]]: ...


class JsonLines(JsonRows):
    def __init__(self, file: TextFile) -> None:
        self._file = file
        super().__init__()

    def _rows(self) -> Iterator[tuple[int, dict[str, str] | Unreadable]]:
        for number, line in enumerate(self._file.lines(self), 1):
            try:
                value = _decode(line)
            except json.JSONDecodeError as error:
                yield number, Unreadable(line.strip(), f"The line is not valid JSON: {error.msg}.")
            else:
                yield from ((number, row) for row in _comments_in(value, None))


class JsonDocument(JsonRows):
    """A row's line is its position among the comments, since a whole document may be on one line."""

    def __init__(self, file: TextFile, options: ReadOptions) -> None:
        check_size(file.size, MAX_JSON_BYTES, "The JSON file", "Save it as JSON Lines or CSV.")
        try:
            self._comments = list(_comments_in(_decode(file.read()), options.sheet))
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, column {error.colno}"
            raise FileError(
                f"The JSON is broken at {place} ({error.msg}). Mend it or export it again."
            ) from None
        super().__init__()

    def _rows(self) -> Iterator[tuple[int, dict[str, str] | Unreadable]]:
        for number, row in enumerate(self._comments, 1):
            self.fraction_read = number / len(self._comments)
            yield number, row


def _comments_in(value: Any, sheet: str | None, depth: int = 1) -> Iterator[dict[str, str]]:
    _check_depth(depth)
    if isinstance(value, list):
        for item in value:
            # A list within a list is a row of cells.
            is_row = isinstance(item, list) and not any(isinstance(cell, dict | list) for cell in item)
            named = {f"column_{number}": cell for number, cell in enumerate(item, 1)} if is_row else item
            yield from _comments_in(named, sheet, depth + 1)
    elif not isinstance(value, dict):
        yield _flatten({"text": value}, depth)
    elif (comments := youtube_comments(value)) is not None:
        yield from (_flatten(comment, depth) for comment in comments)
    elif (inner := _wrapped_list(value, sheet, depth)) is not None:
        yield from _comments_in(inner, sheet, depth + 1)
    else:
        replies = value.get("replies")
        if isinstance(replies, list):
            value = {key: cell for key, cell in value.items() if key != "replies"}
        yield _flatten(value, depth)
        if isinstance(replies, list):
            yield from _comments_in(replies, sheet, depth + 1)


def _wrapped_list(value: dict[str, Any], sheet: str | None, depth: int) -> Any:
    """The comments that `value` only wraps, as in {"comments": [...]}, or None if it is a comment itself."""
    lists = [key for key, item in value.items() if isinstance(item, list)]
    if not lists:
        inner = value.get("data")
        return inner if isinstance(inner, dict) and _wrapped_list(inner, sheet, depth + 1) else None
    if any(isinstance(item, str) and spelling(key) in HEADINGS["text"] for key, item in value.items()):
        return None
    if len(lists) == len(value) > 1 and all(_is_column(value[key], len(value[lists[0]])) for key in lists):
        return [dict(zip(value, cells, strict=True)) for cells in zip(*value.values(), strict=True)]
    usual = [key for key in lists if spelling(key) in ("items", "data", *HEADINGS["text"])]
    if depth > 1 and not usual:
        return None
    names = lists if sheet in lists else usual or [key for key in lists if value[key]] or lists
    return value[choose_sheet(names, sheet if len(names) > 1 else None, "list")]


def _is_column(items: list[Any], length: int) -> bool:
    return len(items) == length and not any(isinstance(item, dict | list) for item in items)


def _flatten(value: dict[str, Any], depth: int, prefix: str = "") -> dict[str, str]:
    _check_depth(depth)
    cells: dict[str, str] = {}
    for key, item in value.items():
        if isinstance(item, dict):
            cells |= _flatten(item, depth + 1, f"{prefix}{key}.")
        else:
            cells[prefix + key] = item if isinstance(item, str) else _as_cell(item, depth + 1)
    return cells


def _as_cell(item: Any, depth: int) -> str:
    if isinstance(item, list):
        _check_depth(depth)
        return ", ".join(_as_cell(member, depth + 1) for member in item)
    if isinstance(item, dict):
        return json.dumps(_flatten(item, depth), ensure_ascii=False)
    return "" if item is None else str(item).lower() if isinstance(item, bool) else item


def _check_depth(depth: int) -> None:
    if depth > MAX_JSON_DEPTH:
        raise FileError(_TOO_DEEP)
