"""A message in each row or object: tables, chat models' logs, app exports and transcribers."""

import html
import re
import unicodedata
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from corefsum.chats.days import Days, day_in, readable
from corefsum.chats.layouts import Layout
from corefsum.chats.lines import Message, merged, plain
from corefsum.chats.opening import encodable
from corefsum.chats.phrases import as_speech
from corefsum.chats.rows import listed, no_value
from corefsum.chats.speakers import UNKNOWN
from corefsum.chats.tables import MAX_DEPTH, Row, as_key, as_row
from corefsum.errors import CorefsumError, notice


def _spellings(names: str) -> tuple[str, ...]:
    spelled = (name.replace("_", gap) for name in names.split() for gap in ("_", " ", ""))
    return tuple(dict.fromkeys(spelled))


# In falling rank. Two fields of one rank that disagree are ambiguous.
SPEAKER_FIELDS = (
    _spellings("speaker_name sender_name author_name user_profile"),
    _spellings("speaker sender from author"),
    _spellings("name character participant person"),
    _spellings("user_name"),
    _spellings("role user"),
    _spellings("speaker_label speaker_id sender_id from_id author_id user_id"),
)
TEXT_FIELDS = (
    _spellings("text content message utterance body"),
    _spellings("transcript sentence contents value line dialogue"),
)
NAME_KEYS = _spellings("nickname real_name display_name global_name name user_name user role id")
TEXT_KEYS = ("text", "content", "parts")
TIME_FIELDS = _spellings(
    "date date_time timestamp timestamp_ms ts created_at create_time sent_at time"
)
CUE_FIELDS = _spellings("start start_time start_ms offset offset_milliseconds")
# Telegram's and Discord's `type`, and Slack's `subtype`.
EVENT = re.compile(
    r"service|(channel|group)_\w+|pinned_item|guildmemberjoin|recipient(add|remove)"
    r"|channel(pinnedmessage|namechange|iconchange)|threadcreated|call"
    r"|unpinned_item|bot_(add|remove)|reminder_add|tombstone|huddle_thread|message_deleted"
)
SLACK_LINK = re.compile(r"<([@#!]|(?=\w+:))([^<>|\s]+)(?:\|([^<>]*))?>")
SLACK_CODE = re.compile(r"[UW][A-Z\d]*\d[A-Z\d]*")
ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d")


class Fields(NamedTuple):
    """What is known of how to read a message. In a field, a dot leads inward: `author.name`."""

    speaker: str | None = None
    text: str | None = None
    layout: Layout | None = None
    people: Mapping[str, str] = {}  # by Slack's codes

    @property
    def speaker_names(self) -> Sequence[str]:
        return [self.speaker] if self.speaker else sum(SPEAKER_FIELDS, ())

    @property
    def text_names(self) -> Sequence[str]:
        return [self.text] if self.text else sum(TEXT_FIELDS, ())

    def are_in(self, row: Row) -> bool:
        return all(
            any(_cell(row, name) is not None for name in names)
            for names in (self.speaker_names, self.text_names)
        )


def read_turns(rows: list[Row], fields: Fields) -> list[Message]:
    """One message for each row, with nothing left out or merged."""
    speaker_fields = _present(rows, fields.speaker, SPEAKER_FIELDS, "speaker")
    text_fields = _present(rows, fields.text, TEXT_FIELDS, "text")[:1]
    messages = []
    for row, time in zip(rows, _times(rows), strict=True):
        speaker = next(filter(None, (_name(_cell(row, name)) for name in speaker_fields)), UNKNOWN)
        speaker, text = (
            _one_line(encodable(words, row.place))
            for words in (speaker, _text(_cell(row, text_fields[0])))
        )
        messages.append(Message(" ".join(speaker.split()) or UNKNOWN, text, time))
    return messages


def read_export(rows: list[Row], fields: Fields) -> list[Message]:
    """What was said, oldest first, without an app's events."""
    if "timestamp_ms" in rows[0].cells:
        rows = list(map(_without_meta_escapes, rows))
    messages = read_turns(rows, fields)
    if not fields.speaker and all("ts" in row.cells for row in rows):
        messages = _without_slack_codes(rows, messages, fields.people)
    for index, (row, message) in enumerate(zip(rows, messages, strict=True)):
        if EVENT.fullmatch(str(row.cells.get("subtype") or row.cells.get("type")).lower()):
            message = Message("", "", message.time, "system notice")
        elif row.cells.get("forwarded_from", "") != "":  # null if Telegram hides the author
            author = _one_line(encodable(_name(row.cells["forwarded_from"]), row.place))
            message = Message(author or UNKNOWN, message.text, message.time, "forwarder's name")
        messages[index] = as_speech(message)
    if _is_newest_first([message.time for message in messages]):
        notice(f"{rows[0].place}: the newest message is first, so the order was reversed")
        messages.reverse()
    return merged(messages) if rows[0].column(CUE_FIELDS) else messages


def _is_newest_first(times: list[str]) -> bool:
    """Other times than ISO's are compared by their days, where those can be read in one way."""
    if not all(map(ISO_TIME.match, times)):
        try:
            calendar = Days(date.min, date.max, by_day=False, order=None).calendar(times, "")
            times = [calendar[time].isoformat() for time in times]
        except (CorefsumError, KeyError):
            return False
    return times == sorted(times, reverse=True) and times[0] > times[-1]


def _present(
    rows: list[Row], given: str | None, ranks: Sequence[Sequence[str]], what: str
) -> list[str]:
    """The fields to try, best first."""
    advice = f"; name the {what} with --{what}-field"
    if given:
        if all(_cell(row, given) is None for row in rows):
            raise no_value(rows[0], given, advice)
        return [given]
    keys = {key for row in rows for key, cell in row.cells.items() if cell is not None}
    found = [[name for name in rank if name in keys] for rank in ranks]
    found.sort(key=lambda names: not any(row.cells.get(n) for n in names for row in rows))
    if not (best := next(filter(None, found), None)):
        raise no_value(rows[0], what, advice)
    read = _name if what == "speaker" else _text
    for row in rows if len(best) > 1 and best[0] not in ("speaker", "text") else []:
        if len({read(row.cells.get(name)) for name in best} - {""}) > 1:
            raise CorefsumError(f"{row.place}: {listed(best)} could each be the {what}{advice}")
    return [name for names in found for name in names]


def _cell(row: Row, name: str) -> Any:
    if "." not in name or as_key(name) in row.cells:
        return row.cells.get(as_key(name))
    value: Any = row.cells
    for key in name.split("."):
        value = as_row("", value).get([key]) if isinstance(value, dict) else None
    return value


def _name(value: Any, depth: int = MAX_DEPTH) -> str:
    if isinstance(value, dict) and depth:
        cells = as_row("", value).cells
        return next(filter(None, (_name(cells.get(key), depth - 1) for key in NAME_KEYS)), "")
    return "" if isinstance(value, list | dict | None) else str(value).strip()


def _text(value: Any, depth: int = MAX_DEPTH) -> str:
    """Telegram cuts a text where its style changes, and chat models list whole blocks."""
    if isinstance(value, list) and depth:
        return "".join(_text(part, depth - 1) for part in value)
    if isinstance(value, dict) and depth:
        end = "\n" if value.get("type") in ("text", "input_text", "output_text") else ""
        return _text(as_row("", value).get(TEXT_KEYS), depth - 1) + end
    return str(value) if isinstance(value, str | int | float) else ""


def _one_line(text: str) -> str:
    return " ".join(filter(None, map(plain, unicodedata.normalize("NFC", text).splitlines())))


def _times(rows: list[Row]) -> list[str]:
    keys = {key for row in rows for key in row.cells}
    names = [name for name in (*TIME_FIELDS, *CUE_FIELDS) if name in keys]
    starts = [row.get(names[:1]) for row in rows]
    # AssemblyAI's `start` is in milliseconds. No turns last five minutes on average.
    are_large = all(type(s) is int for s in starts) and max(starts, default=0) > 300 * len(rows)
    times = []
    for row in rows:
        name = next((name for name in names if _name(row.cells.get(name))), "")
        time = _name(row.cells.get(name))[:60]
        if name in CUE_FIELDS and re.fullmatch(r"\d{1,9}(\.\d+)?", time):
            in_milliseconds = are_large or name.endswith(("ms", "milliseconds"))
            time = f"{float(time) / (1000 if in_milliseconds else 1):.3f}"
        elif name == "date" and ":" not in time and day_in(time):
            time += f" {_name(row.cells.get('time'))[:20]}"
        times.append(readable(time))
    return times


def _without_meta_escapes(row: Row) -> Row:
    """Messenger and Instagram write each byte of UTF-8 as a character of its own."""
    from ftfy import fix_encoding

    texts = {key: fix_encoding(cell) for key, cell in row.cells.items() if isinstance(cell, str)}
    return Row(row.place, row.cells | texts)


def slack_people(users: list[Row]) -> dict[str, str]:
    names = {_name(u.get(["id"])): _name(u.get(["profile"])) or _name(u.cells) for u in users}
    return {code: _one_line(encodable(name, users[0].place)) for code, name in names.items()}


def _without_slack_codes(
    rows: list[Row], messages: list[Message], people: Mapping[str, str]
) -> list[Message]:
    """Slack writes people as codes. Their names are in users.json, and beside some messages."""
    codes = [_name(row.cells.get("user")) for row in rows]
    names = {c: m.speaker for c, m in zip(codes, messages, strict=True) if c not in ("", m.speaker)}
    names |= people
    if unnamed := [c for c in dict.fromkeys(codes) if SLACK_CODE.fullmatch(c) and c not in names]:
        notice(
            f"{rows[0].place}: no name for {listed(unnamed)}; read Slack's zip, with its users.json"
        )

    def spelled(link: re.Match[str]) -> str:
        sign, target, label = link.groups()
        return f"{sign.replace('!', '@')}{names.get(target) or label or target}"

    return [
        Message(names.get(speaker, speaker), html.unescape(SLACK_LINK.sub(spelled, text)), time)
        for speaker, text, time, _ in messages
    ]
