"""A WhatsApp export in any locale: a date and a time, a speaker and a colon."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from corefsum.chats.days import DATE, YEARLESS_DATE
from corefsum.chats.lines import Message, Page, plain
from corefsum.chats.speakers import UNKNOWN, URL_OR_TIME, looks_like_a_name, split_at_colon
from corefsum.chats.whatsapp_phrases import ATTACHMENT, DELETED, EDITED, ENCRYPTED, EVENT
from corefsum.errors import notice

NOTICE = "WhatsApp system notice"
MAX_NAME_WORDS = 10

# The stamp is known by its shape. Its words, such as "klo" or a local "PM", can be any.
_DAY, _WORDS = f"{DATE}|{YEARLESS_DATE}", r"[^\d:\[\]()]"
_TIME = r"\d\d?(?:[:.٫]|\s?h\s?)\d\d(?:(?:[:.٫]|\smin\s)\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?"
STAMP = re.compile(
    rf"(?P<bracket>\[)?{_WORDS}{{0,6}}?"
    rf"(?:(?P<day>{_DAY}){_WORDS}{{1,18}}{_TIME}|{_TIME}{_WORDS}{{1,18}}?(?P<late_day>{_DAY}))"
    rf"(?(bracket){_WORDS}{{0,18}}\](?::|\s-(?=\s))?"
    rf"|(?:(?P<dash>{_WORDS}{{0,18}}?\s[-–—])|(?:\s?[APap]\.?\s?[Mm]\.?)?(?P<colon>:)?)(?=\s))\s*"
)
MARKED = re.compile(r":\s?\u200e")  # iOS marks what it wrote itself, but people paste the mark too
PLAIN_NAME = re.compile(r"([^:]{1,100}): ")
FULL_DATE = re.compile(DATE)
ODD_STAMP = re.compile(rf".{{0,12}}?{DATE}\D{{1,18}}{_TIME}.{{1,60}}?: ")
NO_WIDTH = re.compile(r"[\xad\u200b\u2060-\u2064]|^[\u200c\u200d]+|(?<=\d)[\u200c\u200d]")
LABEL = re.compile("(?i)fwd?|location|poll|question|re|reminder|update")
QUOTE = re.compile('["“”„«»「」]')
UNQUOTED_EVENT = re.compile(r" (changed|created|added|removed|pinned) ")


class Entry(NamedTuple):
    style: str  # what ends the stamp: "bracket", "dash", "colon" or "space"
    date: str
    rest: str


def read_whatsapp(page: Page) -> list[Message] | None:
    entries = _own_entries(page.starts(_entry))
    if not (stamped := [*filter(None, entries)]):
        return None
    known = {match[1] for entry in stamped if (match := PLAIN_NAME.match(entry.rest))}
    starts = [entry and Message(*_split(entry.rest, known), entry.date) for entry in entries]
    spoken = sum(1 for start in starts if start and start.speaker)
    headings = sum(1 for entry, below in pairwise(entries) if not below and _is_heading(entry))
    if headings > spoken or not (spoken or stamped[0].style in ("bracket", "dash")):
        return None
    page.check_fit(starts)
    below = (line for line, entry in zip(page.lines, entries, strict=True) if not entry)
    if odd := [*filter(ODD_STAMP.match, below)]:
        notice(
            f"{page.place}: took {len(odd)} line(s) with another kind of time stamp as part of "
            f"the message above, from {odd[0][:60]!r}"
        )
    for index in _notices_with_a_speaker(page, starts, is_ios=stamped[0].style != "dash"):
        starts[index] = Message("", "", starts[index].date)  # type: ignore[union-attr]
    return [_speech(message) for message in _with_whole_names(page.joined(starts))]


def _is_heading(entry: Entry | None) -> bool:
    """A date and a few words above other text are a title, or a name above a paragraph."""
    return bool(entry and ":" not in entry.rest and len(entry.rest.split()) <= MAX_NAME_WORDS // 2)


def _entry(line: str) -> Entry | None:
    line = line if line.isprintable() else NO_WIDTH.sub("", line)
    if not (stamp := STAMP.match(line)) or stamp.end() == len(line):
        return None
    style = next((name for name in ("bracket", "dash", "colon") if stamp[name]), "space")
    return Entry(style, stamp["day"] or stamp["late_day"], line[stamp.end() :])


def _own_entries(entries: list[Entry | None]) -> list[Entry | None]:
    """Without the dated lines that people type or paste into a message, in some other style."""
    if not (first := next(filter(None, entries), None)):
        return []
    needs_year = FULL_DATE.fullmatch(first.date)

    def is_own(entry: Entry) -> bool:
        is_message = entry.style != "space" and ": " in entry.rest
        has_date = not needs_year or bool(FULL_DATE.fullmatch(entry.date))
        return has_date and (entry.style == first.style or is_message)

    return [entry if entry and is_own(entry) else None for entry in entries]


def _split(rest: str, known: set[str]) -> tuple[str, str]:
    """The speaker and the text. A system notice has no speaker."""
    name, colon, text = f"{rest} ".partition(": ")
    if not colon and rest.endswith(":."):  # all that is left of a message that was seen once
        return "", ""
    if (first := rest.partition(":"))[0] in known and first[1]:
        name, _, text = first
    elif not colon or (":" in name and len(name.partition(":")[2].split()) != 1):
        # There may be no space after the colon, unless that colon is in a name: "Mum :)".
        if tight := split_at_colon(rest, MAX_NAME_WORDS):
            name, text = tight
        elif not colon:
            return "", ""
    in_quotes = len(QUOTE.findall(name)) % 2 and len(QUOTE.findall(text)) % 2 and name[-1] != '"'
    is_event = UNQUOTED_EVENT.search(name) or name.startswith("Your security code")
    if in_quotes or is_event or len(name.split()) > MAX_NAME_WORDS:
        return "", ""
    name = " ".join(name.split())
    return name.lstrip("~ ") or name or UNKNOWN, text.strip()


def _notices_with_a_speaker(
    page: Page, starts: list[Message | None], is_ios: bool
) -> Iterator[int]:
    """iOS writes its notices under the name of the group, or of a person."""
    suspects, talkers, has_unmarked = {}, set(), False
    for index, (line, start) in enumerate(zip(page.written_lines(), starts, strict=True)):
        if start and start.speaker:
            mark = MARKED.search(line)
            said = plain(line[mark.end() :]) if mark else start.text
            has_unmarked |= not mark
            is_suspect = mark or ENCRYPTED.match(said) or (is_ios and EVENT.match(said))
            if is_suspect and not (ATTACHMENT.search(said) or DELETED.fullmatch(said)):
                suspects[index] = (start.speaker, said, bool(mark))
            else:
                talkers.add(start.speaker)
    first, group = next(index for index, start in enumerate(starts) if start), None
    # Some tools mark every message.
    marks_tell = is_ios and has_unmarked
    for index, (speaker, said, is_marked) in suspects.items():
        is_opening = marks_tell and index == first and not said.endswith(("?", "!"))
        if is_opening and speaker not in talkers:
            group = speaker
        is_on_encryption = ENCRYPTED.match(said) or (is_opening and len(said) > 60)
        names_speaker = marks_tell and said.lstrip("~\u202f ").startswith(f"{speaker} ")
        is_event = is_marked and (names_speaker or EVENT.match(said))
        if speaker == group or is_on_encryption or is_event:
            yield index


def _with_whole_names(messages: list[Message]) -> list[Message]:
    """A name holds a colon if all of a speaker's messages go on with a name, and one recurs."""
    seconds = defaultdict(list)
    for message in messages:
        turn = split_at_colon(message.text)
        is_label = turn and (LABEL.fullmatch(turn.speaker) or URL_OR_TIME.match(turn.text))
        is_name = turn and looks_like_a_name(turn) and not is_label
        seconds[message.speaker].append(turn.speaker if turn and is_name else None)
    cut = {n for n, found in seconds.items() if n and all(found) and len(set(found)) < len(found)}
    return [
        message._replace(speaker=f"{message.speaker}: {turn.speaker}", text=turn.text)
        if message.speaker in cut and (turn := split_at_colon(message.text))
        else message
        for message in messages
    ]


def _speech(message: Message) -> Message:
    if not message.speaker:
        return Message("", "", message.date, NOTICE)
    if DELETED.fullmatch(message.text):
        return Message("", "", message.date, "deleted message")
    said, bracket, marker = message.text.rpartition("<")
    if bracket and EDITED.fullmatch(marker):
        return message._replace(text=said.strip(), left_out="edit marker")
    return message
