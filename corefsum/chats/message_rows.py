"""A message in each row or object: tables, chat models' logs, app exports and transcribers."""

import html
import re
import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

from corefsum.chats.days import DATE
from corefsum.chats.lines import Message, merged, plain
from corefsum.chats.opening import encodable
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
TIME_FIELDS = _spellings("date date_time timestamp timestamp_ms ts created_at sent_at time")
CUE_FIELDS = _spellings("start start_time start_ms offset offset_milliseconds")
# Telegram's and Discord's `type`, and Slack's `subtype`.
EVENT = re.compile(
    r"service|(channel|group)_\w+|pinned_item|guildmemberjoin|recipient(add|remove)"
    r"|channel(pinnedmessage|namechange|iconchange)|threadcreated"
)
SLACK_LINK = re.compile(r"<([@#!]?)([^<>|\s]+)(?:\|([^<>]*))?>")
ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d")


class Fields(NamedTuple):
    """The fields that the user named, if any. A dot leads into an object: `author.name`."""

    speaker: str | None = None
    text: str | None = None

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
    time_fields = [name for name in TIME_FIELDS if any(name in row.cells for row in rows)]
    messages = []
    for row in rows:
        speaker = next(filter(None, (_name(_cell(row, name)) for name in speaker_fields)), UNKNOWN)
        speaker, text = (
            _one_line(encodable(words, row.place))
            for words in (speaker, _text(_cell(row, text_fields[0])))
        )
        date = next(filter(None, (_time(row.cells.get(name)) for name in time_fields)), "")
        messages.append(Message(" ".join(speaker.split()) or UNKNOWN, text, date))
    return messages


def read_export(rows: list[Row], fields: Fields) -> list[Message]:
    """What was said, oldest first, without an app's events."""
    messages = read_turns(rows, fields)
    if not fields.speaker and all("ts" in row.cells for row in rows):
        messages = _without_slack_codes(rows, messages)
    for index, (row, message) in enumerate(zip(rows, messages, strict=True)):
        if EVENT.fullmatch(str(row.cells.get("subtype") or row.cells.get("type")).lower()):
            messages[index] = Message("", "", message.date, "system notice")
        elif not message.text:
            messages[index] = Message("", "", message.date, "wordless message")
    times = [message.date for message in messages]
    if all(map(ISO_TIME.match, times)) and times == sorted(times)[::-1] and times[0] > times[-1]:
        notice(f"{rows[0].place}: the newest message is first, so the order was reversed")
        messages.reverse()
    if rows[0].column(CUE_FIELDS):
        return [m for m in messages if not m.speaker] + merged(m for m in messages if m.speaker)
    return messages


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
    return str(value).strip() if isinstance(value, str | int | float) else ""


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


def _time(value: Any) -> str:
    """A date as it was written. Seconds or milliseconds since 1970 are written in UTC."""
    written = "" if isinstance(value, list | dict) else str(value).strip()[:60]
    if re.fullmatch(r"(\d{10}|\d{13})(\.\d+)?", written):
        seconds = float(written)
        return datetime.fromtimestamp(seconds / (1000 if seconds > 1e11 else 1), UTC).isoformat()
    return written if re.search(DATE, written) else ""


def _without_slack_codes(rows: list[Row], messages: list[Message]) -> list[Message]:
    """Slack writes people as codes, and gives their names only beside some messages."""
    pairs = zip((_name(row.cells.get("user")) for row in rows), messages, strict=True)
    names = {code: message.speaker for code, message in pairs if code not in ("", message.speaker)}

    def spelled(link: re.Match[str]) -> str:
        sign, target, label = link.groups()
        return f"{sign.replace('!', '@')}{names.get(target) or label or target}"

    return [
        Message(names.get(speaker, speaker), html.unescape(SLACK_LINK.sub(spelled, text)), date)
        for speaker, text, date, _ in messages
    ]
