"""A WhatsApp export in any locale: a date and a time, a speaker and a colon."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from corefsum.chats.checks import check_fit, check_speakers, joined
from corefsum.chats.days import DATE, YEARLESS_DATE
from corefsum.chats.lines import MAX_TITLE_LINES, Message, Page, plain
from corefsum.chats.phrases import ATTACHMENT, DELETED, EDITED, ENCRYPTED, EVENT
from corefsum.chats.speakers import UNKNOWN, is_name, is_typed_turn, split_at_colon
from corefsum.data.dialogue import Turn
from corefsum.errors import notice

MAX_NAME_WORDS = 10

# The stamp is known by its shape. Its words, such as "klo" or a local "PM", can be any.
_DAY, _WORDS = f"{DATE}|{YEARLESS_DATE}", r"[^\d:\[\]()]"
_TIME = r"\d\d?(?:[:.٫]|\s?h\s?)\d\d(?:(?:[:.٫]|\smin\s)\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?"
STAMP = re.compile(
    rf"(?P<bracket>\[)?{_WORDS}{{0,6}}?"
    rf"(?:(?:{_DAY}){_WORDS}{{1,18}}{_TIME}|{_TIME}{_WORDS}{{1,18}}?(?:{_DAY}))"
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
UNQUOTED_EVENT = re.compile(r" (changed|created|added|removed|pinned) |^Your security code")


class Entry(NamedTuple):
    style: str  # what ends the stamp: "bracket", "dash", "colon" or "space"
    time: str
    rest: str


def count_messages(text: str) -> int:
    entries = filter(None, map(_entry, text.split("\n")))
    return sum(": " in entry.rest and entry.rest[0] not in "<*" for entry in entries)


def read_whatsapp(page: Page) -> list[Message] | None:
    entries = _own_entries(page.lines)
    if not (stamped := [*filter(None, entries)]):
        return None
    known = {match[1] for entry in stamped if (match := PLAIN_NAME.match(entry.rest))}
    starts = [_message(entry, known) if entry else None for entry in entries]
    spoken = [
        (m.speaker, line) for m, line in zip(starts, page.lines, strict=True) if m and m.speaker
    ]
    headings = sum(1 for entry, below in pairwise(entries) if not below and _is_heading(entry))
    has_usual_stamp = stamped[0].style in ("bracket", "dash")
    if headings > len(spoken) or not (has_usual_stamp or 2 * len(spoken) >= len(stamped)):
        return None
    check_speakers(page, spoken)
    loose = [line for line, entry in zip(page.lines, entries, strict=True) if not entry]
    check_fit(page, len(stamped), loose[entries.index(stamped[0]) :])
    if odd := [*filter(ODD_STAMP.match, loose)]:
        notice(
            f"{page.place}: took {len(odd)} line(s) with another kind of time stamp as part of "
            f"the message above, from {odd[0][:60]!r}"
        )
    notices = set(_notices_with_a_speaker(page, starts, is_ios=stamped[0].style != "dash"))
    items = [
        start._replace(speaker="") if start and index in notices else start or line
        for index, (start, line) in enumerate(zip(starts, page.lines, strict=True))
    ]
    return [_speech(message) for message in _with_whole_names(joined(page, items))]


def _is_heading(entry: Entry | None) -> bool:
    """A date and a few words above other text are a title, or a name above a paragraph."""
    return bool(entry and ":" not in entry.rest and len(entry.rest.split()) <= MAX_NAME_WORDS // 2)


def _entry(line: str) -> Entry | None:
    line = line if line.isprintable() else NO_WIDTH.sub("", line)
    if not (stamp := STAMP.match(line)) or stamp.end() == len(line):
        return None
    style = next((name for name in ("bracket", "dash", "colon") if stamp[name]), "space")
    return Entry(style, stamp[0].strip("[]:-–— "), line[stamp.end() :])


def _own_entries(lines: list[str]) -> list[Entry | None]:
    """Without the dated lines that people type or paste into a message, in some other style."""
    if not (first := next(filter(None, map(_entry, lines[: MAX_TITLE_LINES + 1])), None)):
        return []
    entries, needs_year = list(map(_entry, lines)), FULL_DATE.search(first.time)
    if any(map(is_typed_turn, lines[: entries.index(first)])):  # a typed chat may quote an export
        others = [line for line, entry in zip(lines, entries, strict=True) if not entry]
        if len(lines) - len(others) <= 2 * sum(map(is_typed_turn, others)):
            return []

    def is_own(entry: Entry) -> bool:
        is_message = entry.style != "space" and ": " in entry.rest
        has_date = not needs_year or bool(FULL_DATE.search(entry.time))
        return has_date and (entry.style == first.style or is_message)

    return [entry if entry and is_own(entry) else None for entry in entries]


def _message(entry: Entry, known: set[str]) -> Message:
    turn = _name_and_text(entry.rest, known)
    if turn is None or _is_notice_with_a_colon(turn):
        return Message("", "", entry.time)
    name = " ".join(turn.speaker.split())
    return Message(name.lstrip("~ ") or name or UNKNOWN, turn.text.strip(), entry.time)


def _name_and_text(rest: str, known: set[str]) -> Turn | None:
    """Usually ": " parts them. But the space may be missing, and a name may hold a colon."""
    name, separator, text = f"{rest} ".partition(": ")
    if not separator and rest.endswith(":."):  # all that is left of a message that was seen once
        return None
    before_colon, colon, after_colon = rest.partition(":")
    if colon and before_colon in known:
        return Turn(before_colon, after_colon)
    _, colon_in_name, end_of_name = name.partition(":")
    if separator and (not colon_in_name or len(end_of_name.split()) == 1):  # as in "Mum :)"
        return Turn(name, text)
    return split_at_colon(rest, MAX_NAME_WORDS) or (Turn(name, text) if separator else None)


def _is_notice_with_a_colon(turn: Turn) -> bool:
    """Such as: Ann changed the subject to "Trip: Rome"."""
    name, text = turn
    opens_quote = len(QUOTE.findall(name)) % 2 == 1 and not name.endswith('"')
    closes_quote = len(QUOTE.findall(text)) % 2 == 1
    is_sentence = bool(UNQUOTED_EVENT.search(name)) or len(name.split()) > MAX_NAME_WORDS
    return (opens_quote and closes_quote) or is_sentence


def _notices_with_a_speaker(
    page: Page, starts: list[Message | None], is_ios: bool
) -> Iterator[int]:
    """iOS writes its notices under the name of the group, or of a person."""
    suspects, talkers, has_unmarked = {}, set(), False
    written = filter(plain, page.written)
    for index, (line, start) in enumerate(zip(written, starts, strict=True)):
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
        is_label = turn and (LABEL.fullmatch(turn.speaker) or turn.text.startswith("http"))
        goes_on = turn and is_name(turn.speaker) and not is_label
        seconds[message.speaker].append(turn.speaker if turn and goes_on else None)
    cut = {n for n, found in seconds.items() if n and all(found) and len(set(found)) < len(found)}
    return [
        message._replace(speaker=f"{message.speaker}: {turn.speaker}", text=turn.text)
        if message.speaker in cut and (turn := split_at_colon(message.text))
        else message
        for message in messages
    ]


def _speech(message: Message) -> Message:
    if not message.speaker:
        return Message("", "", message.time, "WhatsApp system notice")
    if DELETED.fullmatch(message.text):
        return Message("", "", message.time, "deleted message")
    said, bracket, marker = message.text.rpartition("<")
    if bracket and EDITED.fullmatch(marker):
        return message._replace(text=said.strip(), left_out="edit marker")
    return message
