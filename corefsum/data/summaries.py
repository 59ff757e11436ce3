"""Summaries from users' files."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from corefsum.data.rows import (
    ID_COLUMNS,
    SUMMARY_COLUMNS,
    Row,
    parse_rows,
    read_text,
    rows_by_id,
    source_name,
    summary_of,
)


class Summaries(NamedTuple):
    source: str
    ids: list[str] | None  # None if the file gives none
    texts: list[list[str]]  # for each dialogue
    blank_lines: int = 0  # at the file's end, where each may be an empty summary or nothing


def read_summaries(path: str | Path, several: bool = False) -> Summaries:
    """A summary a line, or rows.

    With `several`, a dialogue's summaries may fill numbered columns, a list, or rows with one id.
    """
    text, source = read_text(path), source_name(path)
    rows = parse_rows(text, path, SUMMARY_COLUMNS)
    if rows is None:
        lines = [unicodedata.normalize("NFC", line.strip()) for line in text.rstrip().split("\n")]
        blank_lines = len(text.removesuffix("\n").split("\n")) - len(lines)
        return Summaries(source, None, [[line] for line in lines], blank_lines)
    first_rows: list[Row] = []
    texts: dict[str | int, list[str]] = {}
    for number, row in enumerate(rows):
        key = next(iter(rows_by_id([row], None))) if several and _has_id(row) else number
        if key not in texts:
            first_rows.append(row)
        texts.setdefault(key, []).extend(references_of(row) if several else [summary_of(row, None)])
    ids = list(rows_by_id(first_rows, None)) if any(map(_has_id, rows)) else None
    return Summaries(source, ids, list(texts.values()))


def _has_id(row: Row) -> bool:
    return (given := row.get(ID_COLUMNS)) is not None and bool(str(given).strip())


def references_of(row: Row) -> list[str]:
    cells = [cell for name, cell in row.cells.items() if re.fullmatch(r"summary\d*", name)]
    each = [one for cell in cells for one in (cell if isinstance(cell, list) else [cell])]
    return [text for one in each if (text := summary_of(Row(row.place, {"summary": one}), None))]
