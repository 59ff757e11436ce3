"""Find the chats in a file: one text, a dialogue in each row, or a message in each row."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from corefsum.data.files import File, encodable
from corefsum.data.forms.lines import Message
from corefsum.data.forms.names import split_at_colon
from corefsum.data.forms.records import Fields, read_export, read_turns
from corefsum.data.rows import ID_COLUMNS, id_of, listed, no_value, references_of, rows_by_id
from corefsum.data.tables import (
    PARQUET_OPENING,
    Row,
    as_key,
    as_row,
    json_values,
    lists_in,
    parquet_rows,
    table_rows,
)
from corefsum.data.transcript import parse_messages
from corefsum.errors import CorefsumError

DIALOGUE_COLUMNS = ("dialogue", "dialog", "conversation", "chat", "turns", "text")
GROUP_COLUMNS = tuple(
    f"{whole}{suffix}"
    for suffix in ("_id", " id", "id", "")
    for whole in ("dialogue", "dialog", "conversation", "conv", "chat", "meeting")
)
WORD_LISTS = ("words", "word_segments")  # transcribers repeat their segments word by word
JSON_CELL = re.compile(r"""\s*\[\s*\{\s*["']""")
ADVICE = "; give --dialogue-column, or --speaker-field and --text-field"


class Chat(NamedTuple):
    id: str
    place: str
    messages: list[Message]
    references: tuple[str, ...] = ()


class Columns(NamedTuple):
    """The names that the user gave."""

    id: str | None
    dialogue: str | None
    summary: str | None
    fields: Fields


def chats_in_file(file: File, columns: Columns) -> list[Chat]:
    fields = columns.fields
    if file.content.startswith(PARQUET_OPENING):
        rows = parquet_rows(file)
    else:
        wanted = [*filter(None, [columns.dialogue, fields.text])]
        wanted = wanted if columns.dialogue else [*wanted, *DIALOGUE_COLUMNS, *fields.text_names]
        text = file.text()
        table = table_rows(text, file.name, wanted, lambda v: _holds_messages(v, fields), ADVICE)
        if table is None:
            return [Chat("1", file.name, parse_messages(text, file.name))]
        rows = table
    for column in filter(None, (columns.id, columns.summary)):
        if all(row.get([column]) is None for row in rows):
            raise CorefsumError(f"{rows[0].place}: no column named {column!r}")
    if not columns.dialogue and _are_messages(rows, fields):
        return [
            Chat(name, file.name, read_export(group, fields), _references(group, columns))
            for name, group in _grouped(rows, columns).items()
        ]
    return [
        Chat(name, row.place, _messages_in_row(row, columns), _references([row], columns))
        for name, row in rows_by_id(rows, columns.id).items()
    ]


def messages_in_cell(cell: Any, fields: Fields, place: str) -> list[Message]:
    """Text is parsed. Turns that come with their speakers are taken as they are."""
    if isinstance(cell, str) and JSON_CELL.match(cell):
        cell = [value for _, value in json_values(cell, place)]
    messages = []
    for kind, items in groupby(_flattened(cell, fields), type):
        if issubclass(kind, str):
            messages += parse_messages(encodable("\n".join(items), place), place, is_cell=True)
        elif issubclass(kind, dict):
            messages += read_turns([as_row(place, turn) for turn in items], fields)
        else:
            raise CorefsumError(
                f"{place}: a dialogue is text, or a list of 'speaker' and 'text' objects"
            )
    return messages


def _flattened(cell: Any, fields: Fields) -> Iterator[Any]:
    stack = [*reversed(cell)] if isinstance(cell, list) else [cell]
    while stack:
        match item := stack.pop():
            case [str(speaker), str(text)] if isinstance(item, tuple) or ":" not in speaker:
                yield {fields.speaker or "speaker": speaker, fields.text or "text": text}
            case list():
                stack += reversed(item)
            case _ if item is not None:
                yield item


def _messages_in_row(row: Row, columns: Columns) -> list[Message]:
    column = row.column([columns.dialogue] if columns.dialogue else DIALOGUE_COLUMNS)
    # A transcriber's `text` is all that was said, with no speakers, and a `chat` may be an object.
    if column is None or isinstance(row.cells[column], dict) or column == "text":
        lists = _message_lists(row.cells, columns.fields, row.place)
        if columns.dialogue:
            lists = {path: rows for path, rows in lists.items() if path == as_key(columns.dialogue)}
        if len(lists) > 1:
            raise CorefsumError(
                f"{row.place}: messages are in {listed([*lists])}; name one with --dialogue-column"
            )
        if lists:
            return read_export(*lists.values(), columns.fields)
    if column is None and row.get(["messages", "conversations", "utterances", "segments"]) != []:
        raise no_value(row, columns.dialogue or DIALOGUE_COLUMNS[0], ADVICE)
    return messages_in_cell(row.cells.get(column or ""), columns.fields, row.place)


def _message_lists(value: Any, fields: Fields, place: str) -> dict[str, list[Row]]:
    lists = {path: _as_rows(items, f"{place}, {path}") for path, items in lists_in(value)}
    found = {path: rows for path, rows in lists.items() if _are_messages(rows, fields)}
    return {path: rows for path, rows in found.items() if not path.endswith(WORD_LISTS)} or found


def _as_rows(items: list[Any], place: str) -> list[Row]:
    if not all(isinstance(item, dict) for item in items):
        return []
    return [as_row(f"{place} {number}", item) for number, item in enumerate(items, 1)]


def _holds_messages(value: Any, fields: Fields) -> bool:
    return bool(_message_lists(value if isinstance(value, dict) else {"": value}, fields, ""))


def _are_messages(rows: list[Row], fields: Fields) -> bool:
    """A corpus may have an `author` beside its `text`, but then that text has speakers in it."""
    if not any(map(fields.are_in, rows)):
        return False
    if fields.speaker and fields.text:
        return True
    return 2 * sum(map(_holds_dialogue, rows)) < len(rows)


def _holds_dialogue(row: Row) -> bool:
    column = row.column(DIALOGUE_COLUMNS)
    cell = row.cells.get(column or "")
    if not isinstance(cell, str):
        return column != "text" and isinstance(cell, list)
    enough = 2 if column == "text" and "summary" not in row.cells else 1
    labelled = sum(bool(split_at_colon(line)) for line in cell[:2000].splitlines())
    return labelled >= enough and "speaker" not in row.cells


def _grouped(rows: list[Row], columns: Columns) -> dict[str, list[Row]]:
    """Messages by dialogue. An `id` is each message's own, unless most of them repeat."""
    text_column = rows[0].column(columns.fields.text_names)
    names = [columns.id] if columns.id else [c for c in GROUP_COLUMNS if c != text_column]
    if not (column := rows[0].column(names)):
        ids = [id_of(row, ID_COLUMNS) for row in rows]
        if not all(ids) or 2 * len(set(ids)) > len(ids):
            return {"1": rows}
    groups, name = defaultdict(list), "1"
    for row in rows:
        name = id_of(row, [column] if column else ID_COLUMNS) or name
        groups[name].append(row)
    return groups


def _references(rows: list[Row], columns: Columns) -> tuple[str, ...]:
    return tuple(next(filter(None, (references_of(row, columns.summary) for row in rows)), []))
