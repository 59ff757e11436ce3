"""Dialogues from users' files, strings and lists."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any

from corefsum.chats.containers import Chat, Columns, chats_in_files, messages_in_cell
from corefsum.chats.days import Days, readable
from corefsum.chats.layouts import given_layout
from corefsum.chats.lines import Message
from corefsum.chats.message_rows import Fields
from corefsum.chats.opening import check_size, encodable, read_files, source_name
from corefsum.chats.rows import listed
from corefsum.chats.speakers import UNKNOWN
from corefsum.chats.transcript import parse_messages
from corefsum.data.dialogue import Dialogue, Turn
from corefsum.errors import CorefsumError, notice

FILE_NAME = re.compile(
    r"(?i)([a-z]:[\\/])?[^:\n]{1,300}\.(csv|docx|jsonl?|log|md|parquet|srt|tsv|txt|vtt|zip)"
)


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
    layout: str | None = None,
) -> list[Dialogue]:
    """Read a chat, a meeting or a corpus, in any form of docs/files.md. `-` is standard input.

    `since` and `until` are inclusive, and `by="day"` makes a dialogue of each day. `layout` says
    how a text writes a turn, as in "[{time}] <{speaker}> {text}".
    """
    days = Days.asked(since, until, by, date_order)
    fields = Fields(speaker_field, text_field, None if layout is None else given_layout(layout))
    columns, place = Columns(id_column, dialogue_column, summary_column, fields), source_name(path)
    chats = chats_in_files(read_files(path), columns)
    return _dialogues(_chosen(chats, days, place) if days else chats, place)


def as_dialogue(chat: str | Dialogue | Sequence[Any]) -> Dialogue:
    """A chat's text, or its turns as `Turn`s or as objects with a speaker and a text."""
    place = "the chat"
    if isinstance(chat, Dialogue):
        if not all(speaker.strip() for speaker, _ in chat.turns):
            raise CorefsumError(f"dialogue {chat.id!r}: a turn has no speaker")
        encodable(f"{chat.id}{chat.text}", f"dialogue {chat.id!r}")
        return chat
    if isinstance(chat, str):
        if FILE_NAME.fullmatch(name := chat.strip()):
            raise CorefsumError(
                f"{name!r} is a file's name, but a string is taken as the chat's own text; to read "
                f"the file, pass Path({name!r}) to summarize, resolve or read_dialogues"
            )
        check_size(len(chat), place)
        messages = parse_messages(encodable(chat, place), place)
    elif isinstance(chat, list | tuple):
        messages = messages_in_cell(list(chat), Fields(), place)
    else:
        raise CorefsumError(
            f"expected a chat's text, its turns or a Dialogue, not {type(chat).__name__}"
        )
    return _dialogues([Chat("1", place, messages)], place)[0]


def _chosen(chats: list[Chat], days: Days, place: str) -> list[Chat]:
    """A part of a chat has no reference summary."""
    calendar = days.calendar((m.time for chat in chats for m in chat.messages), place)
    parts, outside = [], 0
    for chat in chats:
        day = next((calendar[m.time] for m in chat.messages if m.time in calendar), None)
        if day is None and chat.messages:
            raise CorefsumError(f"{chat.place}: this dialogue has no dates to choose by")
        by_day: dict[date | None, list[Message]] = defaultdict(list)
        for message in chat.messages:
            day = calendar.get(message.time, day)
            if day and days.since <= day <= days.until:
                by_day[day if days.by_day else None].append(message)
            else:
                outside += bool(message.speaker)
        prefix = f"{chat.id}/" if len(chats) > 1 else ""
        for key in sorted(by_day, key=str):
            parts.append(Chat(f"{prefix}{key}" if key else chat.id, chat.place, by_day[key]))
    if not parts:
        raise CorefsumError(
            f"{place}: no message in those days; it runs from {min(calendar.values())} "
            f"to {max(calendar.values())}"
        )
    if outside:
        notice(f"{place}: left out {outside:,} message(s) from other days")
    return parts


def _dialogues(chats: list[Chat], place: str) -> list[Dialogue]:
    messages = [message for chat in chats for message in chat.messages]
    if counts := Counter(message.left_out for message in messages if message.left_out):
        notice(f"{place}: left out " + ", ".join(f"{n:,} {what}(s)" for what, n in counts.items()))
    if unnamed := sum(message.speaker == UNKNOWN for message in messages):
        notice(f"{place}: {unnamed:,} turn(s) name no speaker, and are given to {UNKNOWN!r}")
    found = list(map(_dialogue, chats))
    if not (dialogues := [dialogue for dialogue in found if dialogue.turns]):
        only = ", but for what was left out" if chats[0].messages else ""
        raise CorefsumError(f"{chats[0].place}: the dialogue is empty{only}")
    if empty := [dialogue.id for dialogue in found if not dialogue.turns]:
        notice(f"{place}: left out {len(empty):,} empty dialogue(s): {listed(empty)}")
    if foreign := [dialogue.id for dialogue in dialogues if not _is_mostly_latin(dialogue)]:
        which = f"{len(foreign):,} dialogue(s) ({listed(foreign)}) are" if found[1:] else "this is"
        notice(
            f"{place}: {which} mostly in a script other than Latin, which the models cannot read; "
            "they know only English, so do not trust the results"
        )
    return dialogues


def _dialogue(chat: Chat) -> Dialogue:
    spoken = [message for message in chat.messages if message.speaker]
    turns = tuple(Turn(message.speaker, message.text) for message in spoken)
    times = tuple(readable(m.time) for m in spoken) if any(m.time for m in spoken) else ()
    return Dialogue(chat.id, turns, next(iter(chat.references), None), chat.references[1:], times)


def _is_mostly_latin(dialogue: Dialogue) -> bool:
    said = "".join(turn.text for turn in dialogue.turns)
    if said.isascii():
        return True
    letters = Counter[bool]()
    for character, count in Counter(said).items():
        if character.isalpha():
            letters["LATIN" in unicodedata.name(character, "")] += count
    return letters[True] >= letters[False]
