"""Summaries from users' files."""

import unicodedata
from pathlib import Path
from typing import NamedTuple

from corefsum.chats.containers import DIALOGUE_COLUMNS
from corefsum.chats.opening import source_name
from corefsum.chats.rows import (
    ID_COLUMNS,
    SUMMARY_COLUMNS,
    id_of,
    read_rows,
    references_of,
    rows_by_id,
    summary_of,
)
from corefsum.chats.tables import Row


class Summaries(NamedTuple):
    source: str
    ids: list[str] | None  # None if the file gives none
    texts: list[list[str]]  # for each dialogue
    blank_lines: int = 0  # at the file's end, where each may be an empty summary or nothing
    empty_dialogues: frozenset[int] = frozenset()  # their places; `summarize` leaves them out


def read_summaries(path: str | Path, several: bool = False) -> Summaries:
    """A summary a line, or rows.

    With `several`, a dialogue's summaries may fill numbered columns, a list, or rows with one id.
    """
    rows, source = read_rows(path, SUMMARY_COLUMNS), source_name(path)
    if isinstance(rows, str):
        return _lines(rows, source)
    first_rows: list[Row] = []
    texts: dict[str | int, list[str]] = {}
    for number, row in enumerate(rows):
        key = (several and id_of(row, ID_COLUMNS)) or number
        if key not in texts:
            first_rows.append(row)
        given = references_of(row, None) if several else [summary_of(row, None)]
        texts.setdefault(key, []).extend(given)
    has_ids = any(id_of(row, ID_COLUMNS) for row in rows)
    ids = list(rows_by_id(first_rows, None)) if has_ids else None
    dialogues = (str(row.get(DIALOGUE_COLUMNS)).strip() for row in first_rows)
    empty = frozenset(place for place, text in enumerate(dialogues) if text in ("", "[]"))
    return Summaries(source, ids, list(texts.values()), empty_dialogues=empty)


def _lines(text: str, source: str) -> Summaries:
    lines = [unicodedata.normalize("NFC", line.strip()) for line in text.rstrip().split("\n")]
    blank_lines = len(text.removesuffix("\n").split("\n")) - len(lines)
    return Summaries(source, None, [[line] for line in lines], blank_lines)
