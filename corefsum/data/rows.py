"""Text from a file, and rows from JSON, JSONL or CSV text."""

import csv
import io
import json
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from corefsum.errors import CorefsumError, notice

MAX_BYTES = 100_000_000
MAX_ROWS_ABOVE_HEADER = 10
# DialogSum's files use `fname`, and `summary1` in their test split.
ID_COLUMNS = ("id", "fname")
SUMMARY_COLUMNS = ("summary", "summary1")
JSON_OPENING = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*(\{|"|\]|$))')
BLANK = re.compile(r"[\s\ufeff]*")


class Row(NamedTuple):
    place: str
    cells: dict[str, Any]  # keys are stripped and lower-cased

    def get(self, names: Sequence[str]) -> Any:
        """The cell of the first of these columns that exists."""
        return next((self.cells[key] for name in names if (key := _key(name)) in self.cells), None)


def source_name(path: str | Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def read_text(path: str | Path) -> str:
    """The text of a UTF-8 file, or of standard input for `-`."""
    name = source_name(path)
    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:  # noqa: PTH123
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise CorefsumError(f"{name}: {error.strerror}") from None
    if len(raw) > MAX_BYTES:
        raise CorefsumError(f"{name}: larger than the limit of {MAX_BYTES // 10**6} MB; split it")
    try:
        text = raw.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise CorefsumError(f"{name}, line {line}: not UTF-8; save it with that encoding") from None
    if "\0" in text:
        raise CorefsumError(f"{name}: holds NUL bytes, so it is not UTF-8 text; save it as UTF-8")
    if not text.strip():
        raise CorefsumError(f"{name}: the file is empty")
    return text


def parse_rows(text: str, path: str | Path, wanted: Sequence[str]) -> list[Row] | None:
    """Rows that have one of the `wanted` columns, or None if the text is no table."""
    name, suffix = source_name(path), Path(path).suffix.lower()
    if suffix in (".json", ".jsonl", ".ndjson") or JSON_OPENING.match(text):
        rows = list(_json_rows(text, name, wanted))
    elif (found := _csv_rows(text, name, wanted, sure=suffix in (".csv", ".tsv"))) is not None:
        rows = found
    else:
        return None
    if not rows:
        raise CorefsumError(f"{name}: the file has no rows")
    for row in rows:
        if row.get(wanted) is None:
            raise CorefsumError(
                f"{row.place}: no value for {wanted[0]!r}; the fields are {', '.join(row.cells)}"
            )
    return rows


def rows_by_id(rows: list[Row], column: str | None) -> dict[str, Row]:
    """A row with no id is named by its position."""
    by_id: dict[str, Row] = {}
    ids = [row.get([column] if column else ID_COLUMNS) for row in rows]
    ids = [int(i) if isinstance(i, float) and i.is_integer() else i for i in ids]
    names = ["" if given is None else str(given).strip() for given in ids]
    taken = set(names)
    for number, (row, name) in enumerate(zip(rows, names, strict=True), 1):
        row_id = name or (f"row-{number}" if str(number) in taken else str(number))
        if row_id in by_id:
            first = by_id[row_id].place.rpartition(", ")[2]
            raise CorefsumError(f"{row.place}: the id {row_id!r} repeats that of {first}")
        by_id[encodable(row_id, row.place)] = row
    return by_id


def summary_of(row: Row, column: str | None) -> str:
    cell = row.get([column] if column else SUMMARY_COLUMNS)
    if not isinstance(cell, str | None):
        raise CorefsumError(f"{row.place}: the summary is not text")
    text = unicodedata.normalize("NFC", encodable(cell or "", row.place))
    return "\n".join(text.strip().splitlines())


def encodable(text: str, place: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise CorefsumError(f"{place}: an emoji's \\u escape is cut in half") from None
    return text


def _key(column: str) -> str:
    return column.strip().lower()


def _json_rows(text: str, name: str, wanted: Sequence[str]) -> Iterator[Row]:
    """Read one JSON value after another, which covers both JSON and JSONL."""
    decoder, line, counted, end = json.JSONDecoder(), 1, 0, 0
    while (start := BLANK.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise CorefsumError(
                f"{name}, line {error.lineno}: the JSON is cut off or broken ({error.msg})"
            ) from None
        except (RecursionError, ValueError):
            raise CorefsumError(f"{name}, line {line}: the JSON value is too large") from None
        if isinstance(value, dict) and not {*map(_key, value)} & {*map(_key, wanted)}:
            lists = [member for member in value.values() if isinstance(member, list)]
            value = lists[0] if len(lists) == 1 else value  # as in {"data": [...]}
        for number, item in enumerate(value if isinstance(value, list) else [value], 1):
            place = f"{name}, item {number}" if isinstance(value, list) else f"{name}, line {line}"
            if not isinstance(item, dict):
                raise CorefsumError(f"{place}: expected an object with {wanted[0]!r}")
            yield Row(place, {_key(column): cell for column, cell in item.items()})


def _csv_rows(text: str, name: str, wanted: Sequence[str], sure: bool) -> list[Row] | None:
    csv.field_size_limit(MAX_BYTES)
    keys = set(map(_key, wanted))
    for delimiter in ",;\t":
        top = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
        for index, cells in enumerate(islice(top, MAX_ROWS_ABOVE_HEADER + 1)):
            # Without a .csv name, only a first line of bare words is a header and not a chat.
            plausible = sure or (index == 0 and len(cells) > 1 and ":" not in "".join(cells))
            if plausible and keys & set(map(_key, cells)):
                return _rows_below_header(text, name, delimiter, index)
    if sure:
        raise CorefsumError(f"{name}, line 1: no header with a column named {wanted[0]!r}")
    return None


def _rows_below_header(text: str, name: str, delimiter: str, header_index: int) -> list[Row]:
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, strict=True, skipinitialspace=True
    )
    rows, place = [], f"{name}, line 1"
    try:
        if any(map(any, list(islice(reader, header_index)))):
            notice(f"{name}: took {header_index} row(s) above the header as a title")
        header = [_key(cell) for cell in next(reader)]
        if twice := next((key for key in header if key and header.count(key) > 1), None):
            raise CorefsumError(f"{name}, line {reader.line_num}: two columns are named {twice!r}")
        place = f"{name}, line {reader.line_num + 1}"
        for cells in reader:
            if "".join(cells[len(header) :]).strip():
                raise CorefsumError(f"{place}: more cells than columns; is a quote missing?")
            if "".join(cells).strip() and [_key(cell) for cell in cells] != header:
                padded = cells + [""] * len(header)  # spreadsheets drop empty cells at the end
                rows.append(Row(place, dict(zip(header, padded, strict=False))))
            place = f"{name}, line {reader.line_num + 1}"
    except csv.Error as error:
        raise CorefsumError(f"{place}: the CSV is cut off or broken ({error})") from None
    return rows
