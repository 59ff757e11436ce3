"""Dialogues and summaries from users' files."""

import unicodedata
from pathlib import Path
from typing import Any

from corefsum.data.dialogue import Dialogue
from corefsum.data.rows import MAX_BYTES, Row, parse_rows, read_text, source_name
from corefsum.data.transcript import parse_turns
from corefsum.errors import CorefsumError

# DialogSum's files use `fname`, and `summary1` in their test split.
ID_COLUMNS = ("id", "fname")
DIALOGUE_COLUMNS = ("dialogue", "dialog", "conversation", "chat", "turns", "text")
SUMMARY_COLUMNS = ("summary", "summary1")


def read_dialogues(
    path: str | Path,
    *,
    id_column: str | None = None,
    dialogue_column: str | None = None,
    summary_column: str | None = None,
) -> list[Dialogue]:
    """Read a typed chat, a WhatsApp export, JSON, JSONL or CSV. `-` is standard input."""
    text = read_text(path)
    columns = [dialogue_column] if dialogue_column else DIALOGUE_COLUMNS
    rows = parse_rows(text, path, columns)
    if rows is None:
        return [Dialogue("1", parse_turns(text, source_name(path)))]
    for column in filter(None, (id_column, summary_column)):
        if all(row.get([column]) is None for row in rows):
            raise CorefsumError(f"{rows[0].place}: no column named {column!r}")
    return [
        Dialogue(
            row_id,
            parse_turns(_dialogue_text(row.get(columns), row.place), row.place),
            _summary(row, summary_column) or None,
        )
        for row_id, row in _by_id(rows, id_column).items()
    ]


def read_summaries(path: str | Path) -> dict[str, str] | list[str]:
    """Summaries by id if the file gives ids, and otherwise in the file's order."""
    text = read_text(path)
    rows = parse_rows(text, path, SUMMARY_COLUMNS)
    if rows is None:
        return [unicodedata.normalize("NFC", line.strip()) for line in text.rstrip().split("\n")]
    summaries = {row_id: _summary(row, None) for row_id, row in _by_id(rows, None).items()}
    has_ids = any(row.get(ID_COLUMNS) not in (None, "") for row in rows)
    return summaries if has_ids else list(summaries.values())


def as_dialogue(chat: str | Dialogue) -> Dialogue:
    if isinstance(chat, Dialogue):
        return chat
    if not isinstance(chat, str):
        raise CorefsumError(f"expected a chat's text or a Dialogue, not {type(chat).__name__}")
    if len(chat) > MAX_BYTES:
        raise CorefsumError(f"the chat is over the limit of {MAX_BYTES:,} characters; split it")
    return Dialogue("1", parse_turns(chat, "the chat"))


def _by_id(rows: list[Row], column: str | None) -> dict[str, Row]:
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
        by_id[_checked(row_id, row.place)] = row
    return by_id


def _dialogue_text(cell: Any, place: str) -> str:
    match cell:
        case str():
            return _checked(cell, place)
        case list():
            return "\n".join(_dialogue_text(turn, place) for turn in cell)
        case {"speaker": str(speaker), "text": str(text)}:
            return _checked(f"{speaker}: {' '.join(text.splitlines())}", place)
    raise CorefsumError(f"{place}: a dialogue is text, or a list of 'speaker' and 'text' objects")


def _summary(row: Row, column: str | None) -> str:
    cell = row.get([column] if column else SUMMARY_COLUMNS)
    if not isinstance(cell, str | None):
        raise CorefsumError(f"{row.place}: the summary is not text")
    text = unicodedata.normalize("NFC", _checked(cell or "", row.place))
    return "\n".join(text.strip().splitlines())


def _checked(text: str, place: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise CorefsumError(f"{place}: an emoji's \\u escape is cut in half") from None
    return text
