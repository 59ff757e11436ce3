"""Dialogues from users' files."""

from datetime import date
from pathlib import Path
from typing import Any

from corefsum.data.dialogue import Dialogue
from corefsum.data.rows import (
    MAX_BYTES,
    encodable,
    parse_rows,
    read_text,
    rows_by_id,
    source_name,
    summary_of,
)
from corefsum.data.transcript import parse_turns
from corefsum.errors import CorefsumError

DIALOGUE_COLUMNS = ("dialogue", "dialog", "conversation", "chat", "turns", "text")


def read_dialogues(
    path: str | Path,
    *,
    id_column: str | None = None,
    dialogue_column: str | None = None,
    summary_column: str | None = None,
    speaker_field: str | None = None,
    text_field: str | None = None,
    since: str | date | None = None,
    until: str | date | None = None,
    by: str | None = None,
    date_order: str | None = None,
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
            summary_of(row, summary_column) or None,
        )
        for row_id, row in rows_by_id(rows, id_column).items()
    ]


def as_dialogue(chat: str | Dialogue) -> Dialogue:
    if isinstance(chat, Dialogue):
        return chat
    if not isinstance(chat, str):
        raise CorefsumError(f"expected a chat's text or a Dialogue, not {type(chat).__name__}")
    if len(chat) > MAX_BYTES:
        raise CorefsumError(f"the chat is over the limit of {MAX_BYTES:,} characters; split it")
    return Dialogue("1", parse_turns(chat, "the chat"))


def _dialogue_text(cell: Any, place: str) -> str:
    match cell:
        case str():
            return encodable(cell, place)
        case list():
            return "\n".join(_dialogue_text(turn, place) for turn in cell)
        case {"speaker": str(speaker), "text": str(text)}:
            return encodable(f"{speaker}: {' '.join(text.splitlines())}", place)
    raise CorefsumError(f"{place}: a dialogue is text, or a list of 'speaker' and 'text' objects")
