"""Tell a speaker's name from other words before a colon."""

import re

from corefsum.data.dialogue import Turn

UNKNOWN = "Unknown"  # the speaker of a message that names none
MAX_NAME_WORDS = 6

SPEAKER_AND_TEXT = re.compile(r"([^:：]{1,80})[:：](.*)")
EMOTICON_AFTER_COLON = re.compile(r"['-]?([()*/|]+|[DPpOo3]\b)")
URL_OR_TIME = re.compile(r"\s*(https?://|www\.|\d{1,2}[:.]\d\d)")
NAME_PARTICLES = {"al", "bin", "da", "de", "del", "den", "der", "di", "la", "le", "van", "von"}
HEADING = re.compile(
    r"#+ |(attendees|channel|chat|conversation|date|duration|export(ed)?|generated|guild|meeting"
    r"|participants|report|source|speakers|subject|title|topic|transcript)\b",
    re.IGNORECASE,
)
LABELS = {"address", "date", "edit", "link", "note", "p.s.", "ps", "time", "url", "when", "where"}


def split_at_colon(line: str, max_words: int = MAX_NAME_WORDS) -> Turn | None:
    if not (match := SPEAKER_AND_TEXT.fullmatch(line)):
        return None
    before, after = match.groups()
    in_url = after.startswith("//")
    in_time = re.search(r"(?<!\w)\d{1,2}$", before) and re.match(r"\d\d", after)
    in_emoticon = before[-1].isspace() and EMOTICON_AFTER_COLON.match(after)
    if in_url or in_time or in_emoticon or not 0 < len(before.split()) <= max_words:
        return None
    return Turn(" ".join(before.split()), after.strip())


def looks_like_a_name(turn: Turn) -> bool:
    """Judge the words before a colon, when they start no other line."""
    words = turn.speaker.split()
    if turn.speaker.lower() in LABELS or re.search(r"[!?;]", turn.speaker):
        return False
    if len(words) == 1 or is_capitalised(turn.speaker):
        return True
    return len(words) == 2 and words[0].istitle() and not URL_OR_TIME.match(turn.text)


def is_capitalised(name: str) -> bool:
    return all(not word[0].islower() or word in NAME_PARTICLES for word in name.split())


def is_typed_turn(line: str) -> bool:
    turn = split_at_colon(line)
    return bool(turn and looks_like_a_name(turn) and not HEADING.match(turn.speaker))
