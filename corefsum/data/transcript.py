"""Turns from a typed `Speaker: utterance` chat, or from a WhatsApp export."""

import re
import unicodedata
from collections import Counter

from corefsum.data.dialogue import Turn
from corefsum.errors import CorefsumError, notice

MAX_TITLE_LINES = 5

SPEAKER_AND_TEXT = re.compile(r"([^:：]{1,80})[:：](.*)")
EMOTICON_AFTER_COLON = re.compile(r"['-]?([()*/|]+|[DPpOo3]\b)")
URL_OR_TIME = re.compile(r"\s*(https?://|www\.|\d{1,2}[:.]\d\d)")
NAME_PARTICLES = {"al", "bin", "da", "de", "del", "den", "der", "di", "la", "le", "van", "von"}
HEADING = re.compile(
    r"(chat|conversation|date|export|generated|meeting|participants|report|source|subject|title"
    r"|topic|transcript)\b",
    re.IGNORECASE,
)
LABELS = {"address", "date", "edit", "link", "note", "p.s.", "ps", "time", "url", "when", "where"}

# Only the stamp's shape matters: dates are not kept, so day-month order cannot be misread.
WHATSAPP_STAMP = re.compile(
    r"\[?\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4}\.?,?\s\d{1,2}[:.]\d\d(?:[:.]\d\d)?"
    r"(?:\s?[ap]\.?\s?m\.?)?(?:\]|\s[-–])\s",
    re.IGNORECASE,
)
WHATSAPP_EVENT = re.compile(r' (changed|created|added|removed|pinned) |["“].*["“]| ["“][^"”]*$')
IOS_MARK = "\u200e"  # iOS puts it before notices and attachments
DIRECTION_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u202a\u202c\ufeff"))


def parse_turns(text: str, place: str) -> tuple[Turn, ...]:
    """Read one chat. `place` names it in messages."""
    lines = [line for line in unicodedata.normalize("NFC", text).splitlines() if _plain(line)]
    if not lines:
        raise CorefsumError(f"{place}: the dialogue is empty")
    stamped = [bool(WHATSAPP_STAMP.match(_plain(line))) for line in lines[: MAX_TITLE_LINES + 1]]
    typed = None if stamped[0] else _typed_starts(lines, place)
    if typed is None or (any(stamped) and not any(typed[: stamped.index(True)])):
        return _whatsapp_turns(lines, place)
    return _join_wrapped(lines, typed, place)


def _plain(line: str) -> str:
    return line.translate(DIRECTION_MARKS).replace("\xa0", " ").strip()


def _join_wrapped(lines: list[str], starts: list[Turn | None], place: str) -> tuple[Turn, ...]:
    """Add each line that starts no turn to the turn above it."""
    title_lines = next((index for index, turn in enumerate(starts) if turn), None)
    if title_lines is None or title_lines > MAX_TITLE_LINES:
        raise CorefsumError(
            f"{place}: no speaker in the first lines, from {_plain(lines[0])[:30]!r}; "
            "write each turn as 'Speaker: utterance'"
        )
    if title_lines:
        notice(f"{place}: took {title_lines} line(s) above the first turn as a title")
    turns: list[tuple[str, list[str]]] = []
    for line, turn in zip(lines[title_lines:], starts[title_lines:], strict=True):
        if turn:
            turns.append((turn.speaker, [turn.text]))
        else:
            turns[-1][1].append(_plain(line))
    return tuple(Turn(speaker, " ".join(parts).strip()) for speaker, parts in turns)


def _typed_starts(lines: list[str], place: str) -> list[Turn | None]:
    """For each line, the turn that it starts, or None if it is a title or a wrapped line."""
    splits = [_split_at_colon(_plain(line)) for line in lines]
    counts = Counter(split.speaker for split in splits if split)
    starts: list[Turn | None] = []
    in_title, doubted = True, []
    for split in splits:
        if split and counts[split.speaker] == 1:
            is_heading = in_title and HEADING.match(split.speaker)
            if is_heading or not _looks_like_a_name(split):
                doubted += [] if in_title else [split.speaker]
                split = None
        in_title = in_title and not split
        starts.append(split)
    if doubted:
        notice(
            f"{place}: took {len(doubted)} line(s) with a colon as wrapped text, the first at "
            f"{doubted[0]!r}; if that is a speaker, capitalise the name"
        )
    return starts


def _split_at_colon(line: str) -> Turn | None:
    if not (match := SPEAKER_AND_TEXT.fullmatch(line)):
        return None
    before, after = match.groups()
    in_url = after.startswith("//")
    in_time = re.search(r"(?<!\w)\d{1,2}$", before) and re.match(r"\d\d", after)
    in_emoticon = before[-1].isspace() and EMOTICON_AFTER_COLON.match(after)
    if in_url or in_time or in_emoticon or len(before.split()) > 6:
        return None
    return Turn(" ".join(before.split()), after.strip())


def _looks_like_a_name(turn: Turn) -> bool:
    """Judge the words before a colon, when they start no other line."""
    words = turn.speaker.split()
    if turn.speaker.lower() in LABELS or re.search(r"[!?;]", turn.speaker):
        return False
    capitalised = [not word[0].islower() or word in NAME_PARTICLES for word in words]
    if len(words) == 1 or all(capitalised):
        return True
    return len(words) == 2 and words[0].istitle() and not URL_OR_TIME.match(turn.text)


def _whatsapp_turns(lines: list[str], place: str) -> tuple[Turn, ...]:
    kept: list[str] = []
    starts: list[Turn | None] = []
    notices, in_notice = 0, False
    for line in lines:
        turn = None
        if stamp := WHATSAPP_STAMP.match(line := line.lstrip(IOS_MARK + " ")):
            speaker, colon, text = line[stamp.end() :].partition(": ")
            is_ios_notice = text.startswith(IOS_MARK) and not re.search("omitted|<", text)
            in_notice = not colon or is_ios_notice or bool(WHATSAPP_EVENT.search(speaker))
            notices += in_notice
            turn = Turn(_plain(speaker).lstrip("~\u202f "), _plain(text))
        if not in_notice:
            kept.append(line)
            starts.append(turn)
    if not any(starts):
        raise CorefsumError(f"{place}: the WhatsApp export holds system notices but no message")
    if notices:
        notice(f"{place}: left out {notices} WhatsApp system notice(s)")
    return _join_wrapped(kept, starts, place)
