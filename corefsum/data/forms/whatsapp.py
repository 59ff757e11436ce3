"""A WhatsApp export in any locale: a date and a time, a speaker and a colon."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from corefsum.data.days import DATE, YEARLESS_DATE
from corefsum.data.forms.lines import Message, Page, plain
from corefsum.data.forms.names import UNKNOWN, URL_OR_TIME, looks_like_a_name, split_at_colon
from corefsum.data.forms.whatsapp_phrases import ATTACHMENT, DELETED, EDITED, ENCRYPTED, EVENT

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
MARKED = re.compile(r":\s\u200e")  # iOS marks what it wrote itself, but people paste the mark too
PLAIN_NAME = re.compile(r"([^:]{1,100}): ")
FULL_DATE = re.compile(DATE)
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
    # Lines with a date and no speaker are titles or headings, if there is text below them.
    headings = sum(1 for start, below in pairwise(starts) if start and not (start.speaker or below))
    spoken = sum(1 for start in starts if start and start.speaker)
    if headings > spoken or not (spoken or stamped[0].style in ("bracket", "dash")):
        return None
    for index in _notices_with_a_speaker(page, starts, is_ios=stamped[0].style != "dash"):
        starts[index] = Message("", "", starts[index].date)  # type: ignore[union-attr]
    return [_speech(message) for message in _with_whole_names(page.joined(starts))]


def _entry(line: str) -> Entry | None:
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
    in_quotes = len(QUOTE.findall(name)) % 2 and QUOTE.search(text) and not QUOTE.match(name[-1])
    if in_quotes or len(name.split()) > MAX_NAME_WORDS or UNQUOTED_EVENT.search(name):
        return "", ""
    name = " ".join(name.split())
    return name.lstrip("~ ") or name or UNKNOWN, text.strip()


def _notices_with_a_speaker(page: Page, starts: list[Message | None], is_ios: bool) -> list[int]:
    """iOS writes its notices under the name of the group, or of a person."""
    suspects, talkers = {}, set()
    for index, (line, start) in enumerate(zip(page.written_lines(), starts, strict=True)):
        if start and start.speaker:
            mark = MARKED.search(line)
            said = plain(line[mark.end() :]) if mark else start.text
            is_known = bool(ENCRYPTED.match(said) or (mark or is_ios) and EVENT.match(said))
            if (mark or is_known) and not (ATTACHMENT.search(said) or DELETED.fullmatch(said)):
                suspects[index] = (start.speaker, said, bool(mark), is_known)
            else:
                talkers.add(start.speaker)
    first, group, notices = next(i for i, start in enumerate(starts) if start), None, []
    for index, (speaker, said, is_marked, is_known) in suspects.items():
        words = f" {' '.join(said.rstrip('.').split())} "
        is_notice = bool(is_known and (is_marked or ENCRYPTED.match(said)))
        if is_ios and talkers:  # some tools mark every message
            is_opening = index == first and (
                (len(said) > 60 and said.endswith((".", "。")))  # on encryption, in any language
                or (speaker not in talkers and any(f" {name} " in words for name in talkers))
            )
            if (is_notice or is_opening) and speaker not in talkers and index == first:
                group = speaker
            is_notice |= is_opening or speaker == group or (is_marked and f" {speaker} " in words)
        notices += [index] * is_notice
    return notices


def _with_whole_names(messages: list[Message]) -> list[Message]:
    """A name holds a colon if all of a speaker's messages go on with a name, and one recurs."""
    seconds = defaultdict(list)
    for message in messages:
        turn = split_at_colon(message.text)
        is_name = turn and looks_like_a_name(turn) and not URL_OR_TIME.match(turn.text)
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
