"""The rows of a user's table, with their ids and summaries."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from corefsum.chats.opening import encodable, read_files, source_name
from corefsum.chats.tables import PARQUET_OPENING, Row, parquet_rows, table_rows
from corefsum.errors import CorefsumError

# DialogSum's files use `fname`, and `summary1` to `summary3` in their test split.
ID_COLUMNS = ("id", "fname")
SUMMARY_COLUMNS = ("summary", "summary1", "summary_1", "summaries")
NUMBERED_SUMMARY = re.compile(r"summary_?(\d{1,3})")
MAX_NAMES_SHOWN = 12


def read_text(path: str | Path) -> str:
    """The text of a UTF-8 file, or of standard input for `-`."""
    return read_files(path)[0].text()


def read_rows(path: str | Path, wanted: Sequence[str], advice: str = "") -> list[Row] | str:
    """The rows of any table, Parquet included, or the file's text if it is no table."""
    file = read_files(path)[0]
    if file.content.startswith(PARQUET_OPENING):
        return parquet_rows(file)
    return table_rows(text := file.text(), file.name, wanted, advice=advice) or text


def parse_rows(text: str, path: str | Path, wanted: Sequence[str]) -> list[Row] | None:
    """Rows that have one of the `wanted` columns, or None if the text is no table."""
    rows = table_rows(text, source_name(path), wanted)
    return rows and complete(rows, wanted)


def rows_by_id(rows: list[Row], column: str | None) -> dict[str, Row]:
    """A row with no id is named by its position."""
    by_id: dict[str, Row] = {}
    names = [id_of(row, [column] if column else ID_COLUMNS) for row in rows]
    taken = set(names)
    for number, (row, name) in enumerate(zip(rows, names, strict=True), 1):
        row_id = name or (f"row-{number}" if str(number) in taken else str(number))
        if row_id in by_id:
            first = by_id[row_id].place.rpartition(", ")[2]
            raise CorefsumError(f"{row.place}: the id {row_id!r} repeats that of {first}")
        by_id[row_id] = row
    return by_id


def id_of(row: Row, columns: Sequence[str]) -> str:
    given = row.get(columns)
    if isinstance(given, float) and given.is_integer():
        given = int(given)
    return "" if given is None else encodable(str(given).strip(), row.place)


def references_of(row: Row, column: str | None) -> list[str]:
    """The summaries that are not empty: one, a list, or the columns `summary1` to `summaryN`."""
    columns = [column or row.column(SUMMARY_COLUMNS) or SUMMARY_COLUMNS[0]]
    if not column:
        numbered = filter(None, map(NUMBERED_SUMMARY.fullmatch, row.cells))
        columns += [match[0] for match in sorted(numbered, key=lambda match: int(match[1]))]
    cells = [row.get([name]) for name in dict.fromkeys(columns)]
    texts = [text for cell in cells for text in (cell if isinstance(cell, list) else [cell])]
    if not all(isinstance(text, str | None) for text in texts):
        raise CorefsumError(f"{row.place}: the summary is not text")
    texts = [unicodedata.normalize("NFC", encodable(text or "", row.place)) for text in texts]
    return ["\n".join(text.strip().splitlines()) for text in texts if text.strip()]


def listed(names: Sequence[str]) -> str:
    """A user's names for a message: quoted, with no control characters, and not too many."""
    shown = ", ".join(repr(name[:60]) for name in names[:MAX_NAMES_SHOWN])
    return shown + (", …" if len(names) > MAX_NAMES_SHOWN else "")


def no_value(row: Row, column: str, advice: str = "") -> CorefsumError:
    return CorefsumError(
        f"{row.place}: no value for {column!r}; the fields are {listed([*row.cells])}{advice}"
    )


def complete(rows: list[Row], wanted: Sequence[str], advice: str = "") -> list[Row]:
    if lacking := next((row for row in rows if row.get(wanted) is None), None):
        raise no_value(lacking, wanted[0], advice)
    return rows
