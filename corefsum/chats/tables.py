"""Rows from JSON, JSONL, CSV, TSV and Parquet."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from corefsum.chats.opening import File, check_count, check_lines, check_size
from corefsum.errors import CorefsumError, first_line, notice

MAX_CELLS = 20_000_000
MAX_ROWS_ABOVE_HEADER = 10
MAX_DEPTH = 4
PARQUET_OPENING = b"PAR1"
JSON_OPENING = re.compile(r'\s*(```\w*\s*)?(\{\s*("|\}|$)|\[\s*(\[\s*)?(\{|"|\]|$))')
BLANK = re.compile(r"[\s\ufeff]*")
QUOTED = re.compile(r' *"([^"]|"")*+"')
FENCE = re.compile(r"^ {0,3}```", re.MULTILINE)
TRAILING_COMMA = re.compile(r",\s*([\]}]|$)|,[ \r]*\n\{")


class Row(NamedTuple):
    place: str
    cells: dict[str, Any]  # keys are stripped and lower-cased

    def get(self, names: Sequence[str]) -> Any:
        """The cell of the first of these columns that exists."""
        return self.cells.get(self.column(names) or "\0")

    def column(self, names: Sequence[str]) -> str | None:
        return next((key for name in names if (key := as_key(name)) in self.cells), None)


def as_key(column: str) -> str:
    return column.strip().lower()


def as_row(place: str, item: Mapping[Any, Any]) -> Row:
    return Row(place, {as_key(str(column)): cell for column, cell in item.items()})


def table_rows(
    text: str,
    name: str,
    wanted: Sequence[str],
    is_row: Callable[[Any], bool] = lambda value: False,
    advice: str = "",
) -> list[Row] | None:
    """The rows of JSON or CSV text, or None if it is neither.

    A header or an object is known by one of the `wanted` columns, and other JSON by `is_row`.
    """
    suffix = Path(name).suffix.lower()
    if suffix in (".json", ".jsonl", ".ndjson") or JSON_OPENING.match(text):
        return _some(list(_json_rows(text, name, wanted, is_row)), name)
    is_csv = suffix in (".csv", ".tsv")
    check_lines(text, name)
    if header := _find_header(text, wanted, is_csv):
        delimiter, header_index = header
        return _some(_csv_rows(text, name, delimiter, header_index), name)
    if is_csv:
        raise CorefsumError(f"{name}, line 1: no header with a column named {wanted[0]!r}{advice}")
    return None


def parquet_rows(file: File) -> list[Row]:
    import pyarrow.parquet  # slow to import

    items: list[dict[str, Any]] = []
    try:
        table = pyarrow.parquet.ParquetFile(io.BytesIO(file.content))
        about, size = table.metadata, 0
        check_count(about.num_rows, file.name)
        _check_cells(about.num_rows * about.num_columns, file.name)
        groups = map(about.row_group, range(about.num_row_groups))
        check_size(sum(group.total_byte_size for group in groups), file.name)
        for batch in table.iter_batches(batch_size=64, use_threads=False):
            check_size(size := size + batch.nbytes, file.name)  # repeated cells are stored once
            rows = batch.to_struct_array()
            items += rows.cast(_without_nanoseconds(rows.type), safe=False).to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
        raise CorefsumError(
            f"{file.name}: the Parquet file is cut off or broken ({first_line(error)})"
        ) from None
    return _some([as_row(f"{file.name}, row {n}", i) for n, i in enumerate(items, 1)], file.name)


def _without_nanoseconds(kind: Any) -> Any:
    """Python's times end at microseconds, and pyarrow needs pandas for anything finer."""
    import pyarrow

    if isinstance(kind, pyarrow.StructType):
        return pyarrow.struct([f.with_type(_without_nanoseconds(f.type)) for f in kind])
    if isinstance(kind, pyarrow.ListType | pyarrow.LargeListType):
        return pyarrow.large_list(_without_nanoseconds(kind.value_type))
    if getattr(kind, "unit", "") != "ns":
        return kind
    return pyarrow.timestamp("us", kind.tz) if hasattr(kind, "tz") else pyarrow.string()


def lists_in(value: Any, depth: int = MAX_DEPTH) -> Iterator[tuple[str, list[Any]]]:
    """Each list under an object's keys, with its path, as in `results.utterances`."""
    for key, member in value.items() if isinstance(value, dict) and depth else ():
        if isinstance(member, list):
            yield as_key(key), member
        elif isinstance(member, dict):
            yield from ((f"{as_key(key)}.{p}", found) for p, found in lists_in(member, depth - 1))


def json_values(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """One value after another with its line, which covers both JSON and JSONL."""
    check_count(text.count("{") + text.count("["), name, "messages, objects or lists")
    decoder, line, counted, end = json.JSONDecoder(), 1, 0, 0
    while (start := BLANK.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise CorefsumError(f"{name}, line {error.lineno}: {_json_fault(error)}") from None
        except (RecursionError, ValueError):
            raise CorefsumError(f"{name}, line {line}: the JSON value is too large") from None
        yield line, value


def _some(rows: list[Row], name: str) -> list[Row]:
    if not rows:
        raise CorefsumError(f"{name}: the file has no rows")
    return rows


def _check_cells(count: int, name: str) -> None:
    if count > MAX_CELLS:
        raise CorefsumError(f"{name}: more than the limit of {MAX_CELLS:,} cells; split it")


def _json_fault(error: json.JSONDecodeError) -> str:
    text, before = error.doc, error.doc[: error.pos].rstrip()
    if FENCE.search(text):
        return "the JSON is inside a Markdown code fence; keep only what is between the ``` lines"
    closes_after_comma = before.endswith(",") and text.startswith(("]", "}"), error.pos)
    if closes_after_comma or TRAILING_COMMA.match(text, error.pos):
        return "the JSON has a trailing comma; remove it"
    if text.startswith(("//", "/*"), error.pos):
        return "the JSON has a comment; remove it"
    return f"the JSON is cut off or broken ({error.msg})"


def _json_rows(
    text: str, name: str, wanted: Sequence[str], is_row: Callable[[Any], bool]
) -> Iterator[Row]:
    values, keys = list(json_values(text, name)), set(map(as_key, wanted))
    for line, value in values:
        if isinstance(value, dict) and keys.isdisjoint(map(as_key, value)) and not is_row(value):
            value = _wrapped_rows(value, is_row)
        is_many = isinstance(value, list) and not (len(values) > 1 and is_row(value))
        for number, item in enumerate(value if is_many else [value], 1):
            place = f"{name}, item {number}" if is_many else f"{name}, line {line}"
            if isinstance(item, list) and is_row(item):
                item = {wanted[0]: item}
            if not isinstance(item, dict):
                raise CorefsumError(f"{place}: expected an object with {wanted[0]!r}")
            yield as_row(place, item)


def _wrapped_rows(value: dict[str, Any], is_row: Callable[[Any], bool]) -> Any:
    """The one list of an object such as {"data": [...]}, or else the object."""
    lists = [found for _, found in lists_in(value) if any(map(is_row, found))]
    lists = lists or [found for _, found in lists_in(value, depth=1)]
    return lists[0] if len(lists) == 1 else value


def _find_header(text: str, wanted: Sequence[str], is_csv: bool) -> tuple[str, int] | None:
    """The delimiter, and the number of rows above the header."""
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    keys, lone_column = set(map(as_key, wanted)), None
    for delimiter in ",;\t":
        top = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
        for index, cells in enumerate(islice(top, MAX_ROWS_ABOVE_HEADER + 1 if is_csv else 1)):
            if keys.isdisjoint(map(as_key, cells)):
                continue
            has_several_columns = sum(1 for cell in cells if cell) > 1
            may_be_a_turn = not is_csv and any(":" in cell for cell in cells)  # "Ann: ok, text, me"
            if has_several_columns and not may_be_a_turn:
                return delimiter, index
            lone_column = lone_column or (delimiter, index)  # or a title, if a wider row follows
    return lone_column if is_csv else None


def _csv_rows(text: str, name: str, delimiter: str, header_index: int) -> list[Row]:
    records = _csv_records(text, name, delimiter, header_index)
    above_header = [cell for _, cells in islice(records, header_index) for cell in cells]
    if any(above_header):
        notice(f"{name}: took {header_index} row(s) above the header as a title")
    place, names = next(records)
    header, rows = [as_key(cell) for cell in names], list[Row]()
    if twice := next((key for key, count in Counter(header).items() if key and count > 1), None):
        raise CorefsumError(f"{place}: two columns are named {twice!r}")
    for place, cells in records:
        if "".join(cells[len(header) :]).strip():
            raise CorefsumError(f"{place}: more cells than columns; is a quote missing?")
        if "".join(cells).strip() and [as_key(cell) for cell in cells] != header:
            _check_cells((len(rows) + 1) * len(header), name)
            padded = cells + [""] * len(header)  # spreadsheets drop empty cells at the end
            rows.append(Row(place, dict(zip(header, padded, strict=False))))
    return rows


def _csv_records(
    text: str, name: str, delimiter: str, header_index: int
) -> Iterator[tuple[str, list[str]]]:
    lines = list(io.StringIO(text, newline=""))
    if delimiter == "\t":
        lines[header_index:] = _with_bare_quotes_escaped(lines[header_index:])
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    place = f"{name}, line 1"
    try:
        for cells in reader:
            yield place, cells
            place = f"{name}, line {reader.line_num + 1}"
    except csv.Error as error:
        raise CorefsumError(f"{place}: the CSV is cut off or broken ({error})") from None


def _with_bare_quotes_escaped(lines: list[str]) -> Iterator[str]:
    """Most programs write TSV with no quoting, but spreadsheets quote a cell of several lines."""
    tabs, in_cell = lines[0].count("\t"), False
    are_whole_rows = all(line.count("\t") == tabs for line in lines if line.strip())
    for line in lines:
        cells = line.rstrip("\r\n").split("\t")
        opens_cell = any(cell.startswith('"') and cell.count('"') % 2 for cell in cells)
        if not are_whole_rows and (in_cell or opens_cell):
            in_cell ^= line.count('"') % 2 == 1
            yield line
        else:
            quoted = (c if QUOTED.fullmatch(c) else '"' + c.replace('"', '""') + '"' for c in cells)
            yield "\t".join(quoted) + "\n"
