"""Find the chats in a file: one text, a dialogue in each row, or a message in each row."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import PurePath
from typing import Any, NamedTuple

import regex

from corefsum.chats.lines import Message
from corefsum.chats.message_rows import TIME_FIELDS, Fields, read_export, read_turns, slack_people
from corefsum.chats.opening import SLACK_USERS, File, check_count, encodable
from corefsum.chats.rows import ID_COLUMNS, id_of, listed, no_value, references_of, rows_by_id
from corefsum.chats.speakers import COLON, FIELD
from corefsum.chats.tables import (
    PARQUET_OPENING,
    Row,
    as_key,
    as_row,
    json_values,
    lists_in,
    parquet_rows,
    table_rows,
)
from corefsum.chats.transcript import parse_messages
from corefsum.errors import CorefsumError

VAGUE_COLUMNS = ("text", "transcript")  # a dialogue, one message, or speech with no speakers
DIALOGUE_COLUMNS = ("dialogue", "dialog", "conversation", "chat", "turns", *VAGUE_COLUMNS)
GROUP_COLUMNS = tuple(
    f"{whole}{suffix}"
    for suffix in ("_id", " id", "id", "")
    for whole in ("dialogue", "dialog", "conversation", "conv", "chat", "meeting")
)
MESSAGE_LISTS = ("messages", "conversations", "utterances", "segments")
WORD_LISTS = ("words", "word_segments")  # transcribers repeat their segments word by word
SAMPLE_ROWS = 200
JSON_CELL = regex.compile(r"""\s*\[\s*\{\s*["']""")
LABEL = regex.compile(rf"(?m)^.*?([^\d\s:][^:\n]{{0,40}}){COLON}")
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


def chats_in_files(files: list[File], columns: Columns) -> list[Chat]:
    """Several files are Slack's export, in which each folder of days is a channel."""
    if len(files) > 1 and files[-1].name.endswith(SLACK_USERS):
        *files, users = files
        fields = columns.fields._replace(people=slack_people(_objects(users)))
        columns = columns._replace(fields=fields)
    if len(files) == 1:
        return _chats_in_file(files[0], columns)
    chats, count = [], 0
    for channel, days in groupby(files, lambda file: PurePath(file.name).parent):
        rows: list[Row] = []
        for day in days:
            rows += _objects(day)
            check_count(count + len(rows), day.name)
        count += len(rows)
        chats.append(
            Chat(
                channel.name or "1", str(channel), read_export(rows, columns.fields) if rows else []
            )
        )
    return chats


def _objects(file: File) -> list[Row]:
    lists = (value for _, value in json_values(file.text(), file.name) if isinstance(value, list))
    return [row for items in lists for row in _as_rows(items, f"{file.name}, item")]


def _chats_in_file(file: File, columns: Columns) -> list[Chat]:
    fields = columns.fields
    if file.content.startswith(PARQUET_OPENING):
        rows = parquet_rows(file)
    else:
        wanted = [*filter(None, [columns.dialogue, fields.text])]
        wanted = (
            wanted
            if columns.dialogue
            else [*wanted, *DIALOGUE_COLUMNS, *fields.text_names, "mapping"]
        )
        text = file.text()
        table = table_rows(text, file.name, wanted, lambda v: _holds_messages(v, fields), ADVICE)
        if table is None:
            return [Chat("1", file.name, parse_messages(text, file.name, fields.layout))]
        rows = list(map(_shown_branch, table))
    for column in filter(None, (columns.id, columns.summary)):
        if all(row.get([column]) is None for row in rows):
            raise CorefsumError(f"{rows[0].place}: no column named {column!r}")
    if not columns.dialogue and _are_messages(rows, fields):
        return [
            Chat(name, file.name, read_export(group, fields), _references(group, columns))
            for name, group in _grouped(rows, columns).items()
        ]
    chats, count = [], 0
    for name, row in rows_by_id(rows, columns.id).items():
        messages = _messages_in_row(row, columns)
        check_count(count := count + len(messages), file.name)
        chats.append(Chat(name, row.place, messages, _references([row], columns)))
    return chats


def _shown_branch(row: Row) -> Row:
    """ChatGPT saves a tree, with a branch for each answer that was asked for again."""
    tree, key, messages = row.cells.get("mapping"), row.cells.get("current_node"), []
    if not isinstance(tree, dict) or not key:
        return row
    while isinstance(node := tree.pop(str(key), None), dict):
        match message := node.get("message") or {}:
            case {"recipient": tool} if tool not in ("all", None):
                pass
            case {"author": {"role": "user" | "assistant"}}:
                messages.append(message)
        key = node.get("parent")
    return Row(row.place, {"id": row.get(["id", "conversation_id"]), "messages": messages[::-1]})


def messages_in_cell(cell: Any, fields: Fields, place: str) -> list[Message]:
    """Text is parsed. Turns that come with their speakers are taken as they are."""
    if isinstance(cell, str) and JSON_CELL.match(cell):
        cell = [value for _, value in json_values(cell, place)]
    messages = []
    for kind, items in groupby(_flattened(cell, fields), type):
        if issubclass(kind, str):
            text = encodable("\n".join(items), place)
            messages += parse_messages(text, place, fields.layout, is_cell=True)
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
    fields, named = columns.fields, columns.dialogue
    column = row.column([named] if named else DIALOGUE_COLUMNS)
    cell = row.cells.get(column or "")
    if column in (None, *VAGUE_COLUMNS) or isinstance(cell, dict):
        lists = _message_lists(row.cells, fields, row.place)
        lists = {path: rows for path, rows in lists.items() if path == as_key(named or path)}
        if len(lists) > 1:
            raise CorefsumError(
                f"{row.place}: messages are in {listed([*lists])}; name one with --dialogue-column"
            )
        for rows in lists.values():
            return read_export(rows, fields)
        if column is None and row.get(MESSAGE_LISTS) == []:
            return []
        given = [field for field in (fields.speaker, fields.text) if field]
        if column is None or (given and not named):
            absent = (field for field in given if row.get([field]) is None)
            raise no_value(row, named or next(absent, DIALOGUE_COLUMNS[0]), ADVICE)
    try:
        return messages_in_cell(cell, fields, row.place)
    except CorefsumError as error:
        if column not in VAGUE_COLUMNS:
            raise
        raise CorefsumError(f"{error}, or give --speaker-field if each row is a message") from None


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
    sample = rows[:SAMPLE_ROWS]
    dialogues = sum(_holds_dialogue(row, fields) for row in sample)
    return bool(fields.speaker) or 2 * dialogues <= len(sample)


def _holds_dialogue(row: Row, fields: Fields) -> bool:
    for path, items in lists_in(row.cells):
        is_part = path.endswith((*WORD_LISTS, "attachments", "replies"))
        if not is_part and any(map(fields.are_in, _as_rows(items[:SAMPLE_ROWS], ""))):
            return True
    column = row.column(DIALOGUE_COLUMNS)
    cell, is_vague = row.cells.get(column or ""), column in VAGUE_COLUMNS
    if not isinstance(cell, str) or (is_vague and "speaker" in row.cells):
        return isinstance(cell, list) and not is_vague
    may_be_a_message = "speaker" in row.cells or (is_vague and "summary" not in row.cells)
    labels = [label for label in LABEL.findall(cell[:2000]) if not FIELD.fullmatch(label)]
    if may_be_a_message and row.column(TIME_FIELDS):  # a status report repeats none of its labels
        return len(set(labels)) < len(labels)
    return len(labels) >= (2 if may_be_a_message else 1)


def _grouped(rows: list[Row], columns: Columns) -> dict[str, list[Row]]:
    """Messages by dialogue. An `id` is each message's own, unless many repeat."""
    text_column = rows[0].column(columns.fields.text_names)
    names = [columns.id] if columns.id else [c for c in GROUP_COLUMNS if c != text_column]
    if not (column := rows[0].column(names)):
        ids = [id_of(row, ID_COLUMNS) for row in rows]
        if not all(ids) or len(set(ids)) > 0.75 * len(ids):
            return {"1": rows}
    groups, name = defaultdict(list), "1"
    for row in rows:
        name = id_of(row, [column] if column else ID_COLUMNS) or name
        groups[name].append(row)
    return groups


def _references(rows: list[Row], columns: Columns) -> tuple[str, ...]:
    return tuple(next(filter(None, (references_of(row, columns.summary) for row in rows)), []))
