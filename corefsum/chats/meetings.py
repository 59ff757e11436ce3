"""Meeting transcripts as text: a time on each line, or a name and a time above each paragraph."""

import re
from collections.abc import Sequence
from functools import partial
from itertools import pairwise

from corefsum.chats.days import DATE
from corefsum.chats.lines import CLOCK, Message, Page, merged
from corefsum.chats.speakers import (
    MAX_NAME_WORDS,
    UNKNOWN,
    is_capitalised,
    is_typed_turn,
    split_at_colon,
)
from corefsum.chats.typed import speaker_starts
from corefsum.data.dialogue import Turn

_SECONDS = r"\d{1,6}\.\d{1,3}s?"
_TO = r"(?:\s?(?:-{1,2}>|[-–]|,)\s?)"
_DAY = rf"(?:(?P<date>{DATE}),?\s|(?:Today|Yesterday) at )?"
_SPAN = rf"{_DAY}(?:{CLOCK}(?:{_TO}{CLOCK})?|{_SECONDS}{_TO}{_SECONDS})"
TIME = rf"(?P<open>[\[(])?{_SPAN}(?(open)[\])])"
BARE_TIME = re.compile(rf"{TIME}:?")
TIME_FIRST = re.compile(rf"{TIME}(?:\s[-–|]\s|:?\s+|(?<=[\])])|$)(?P<rest>.*)")
TIME_AFTER_NAME = re.compile(rf"(?P<name>[^:]{{1,80}}?)\s?(?=[\[(]){TIME}(?P<rest>:\s*\S.*)")
HEADINGS = (
    re.compile(rf"(?P<name>[^:]{{1,80}}?)(?P<gap>[,:]?\s+(?:[-–—|•·]\s+)?){TIME}:?"),
    re.compile(rf"{TIME}(?P<gap>\s+(?:[-–—|•·]\s+)?)(?P<name>[^:]{{1,80}}?):?"),
)
BRACKETED_NAME = re.compile(r"[\[(<]([^\[\]()<>]{1,80})[\])>](:?)\s*(.*)")
CHANGE_OF_SPEAKER = re.compile(r"^(-|>>)\s*")
SOUND = re.compile(r"(?i)applause|crosstalk|inaudible|laugh\w*|music|noise|pause|silence|sighs?")
FOOTER = re.compile(r"Transcribed by \S+|.{1,80} stopped transcription")


def read_timed_lines(page: Page) -> list[Message] | None:
    """`[00:00:01] Name: words`, `Name (00:01): words`, or a time on a line of its own."""
    if not page.starts(lambda line: _timed_words(line) is not None):
        return None
    said = [_timed_words(line) for line in page.lines]
    has_bare_times = said.count("") > 1
    # One time, or times that name nobody, may be the titles of a typed chat.
    if not has_bare_times and not any(words and _label(words) for words in said):
        return None
    first = next(index for index, words in enumerate(said) if words is not None)
    pieces = [
        (line, False) if words is None else (words, True)
        for words, line in zip(said[first:], page.lines[first:], strict=True)
    ]
    messages = attributed([piece for piece in pieces if piece[0]], page.place)
    if sum(message.speaker == UNKNOWN for message in messages) >= len(messages) / 2:
        return None
    if not has_bare_times:
        page.check_fit([False] * first + [timed or is_typed_turn(line) for line, timed in pieces])
    return [Message("", "", left_out="title line")] * first + merged(messages)


def _timed_words(line: str) -> str | None:
    """The line without its time, if it has one."""
    match = TIME_FIRST.match(line) or TIME_AFTER_NAME.match(line)
    return match and match.groupdict().get("name", "") + match["rest"]


def attributed(pieces: Sequence[tuple[str, bool]], place: str) -> list[Message]:
    """Give a speaker to each line, which comes with whether it opens a cue or continues one."""
    splits = [_label(line) for line, _ in pieces]
    openers = [split for split, (_, opens) in zip(splits, pieces, strict=True) if opens]
    known = {split.speaker for split in openers if split} if all(openers) else set()
    known = {name for name in known if name[0].isupper() or name.count(" ") < 2}
    for index, ((above, _), (line, opens)) in enumerate(pairwise(pieces), 1):
        goes_on = known and not opens and above[-1] not in ".!?…" and line[0] not in "->["
        if goes_on and (split := splits[index]) and split.speaker not in known:
            splits[index] = None
    messages, speaker = [], UNKNOWN
    starts = speaker_starts(splits, place, known, has_title=False)
    for (line, _), start in zip(pieces, starts, strict=True):
        speaker = start.speaker if start else speaker
        messages.append(start or Message(speaker, line))
    return messages


def _label(line: str) -> Turn | None:
    line = CHANGE_OF_SPEAKER.sub("", line)
    if match := BRACKETED_NAME.fullmatch(line):
        name, colon, said = match.groups()
        is_name = colon or (said and is_capitalised(name) and not SOUND.fullmatch(name))
        return Turn(" ".join(name.split()) or UNKNOWN, said) if is_name else None
    return split_at_colon(line)


def read_paragraphs(page: Page) -> list[Message] | None:
    """A name and a time above each paragraph, on one line or on two."""
    starts = _headings(page) or _two_line_headings(page)
    below = [page.lines[i] for i in range(1, len(starts)) if starts[i - 1] and not starts[i]]
    if not below:
        return None
    # A typed chat may have times above it too, and a timed line may look like a heading.
    others = [line for line, start in zip(page.lines, starts, strict=True) if not start]
    has_more_turns = len(below) == 1 or sum(map(is_typed_turn, others)) > len(below)
    if has_more_turns and 2 * sum(map(is_typed_turn, below)) > len(below):
        return None
    if sum(bool(_label(_timed_words(line) or "")) for line in others) >= len(below):
        return None
    if FOOTER.fullmatch(page.lines[-1]):
        starts[-1] = Message("", "", left_out="footer")
    return merged(page.joined(starts))


def _headings(page: Page) -> list[Message | None]:
    found = (page.starts(partial(_heading, pattern)) for pattern in HEADINGS)
    matches = max(found, key=lambda matches: sum(map(bool, matches)))
    # "See You 10:30" is a heading only if the file has no clearer ones.
    has_clear = sum(bool(match and _is_set_apart(match)) for match in matches) > 1
    starts: list[Message | None] = []
    speaker = ""
    for line, match in zip(page.lines, matches, strict=False):
        has_words_above = not (starts and starts[-1])
        is_plain = match and not has_clear and has_words_above and _is_name(match["name"])
        if match and (is_plain or _is_set_apart(match)):
            speaker = _unbracketed(match["name"])
            starts.append(Message(speaker, "", match["date"] or ""))
        elif speaker and has_words_above and BARE_TIME.fullmatch(line):
            starts.append(Message(speaker, ""))  # the same speaker's next paragraph
        else:
            starts.append(None)
    is_one_title = sum(map(bool, starts)) == 1 and not any(m and _is_set_apart(m) for m in matches)
    return starts if speaker and not is_one_title else []


def _is_set_apart(heading: re.Match[str]) -> bool:
    return heading["gap"] not in (" ", ", ") or bool(heading["open"]) or heading[0][0] in "[*"


def _heading(pattern: re.Pattern[str], line: str) -> re.Match[str] | None:
    match = pattern.fullmatch(line) if len(line) < 130 and ":" in line else None
    if not match or len(match["name"].split()) > MAX_NAME_WORDS:
        return None
    is_typed = match["gap"][0] == ":" and not match["open"]  # as in "Ann: 10:30"
    is_date = re.search(rf"{DATE}|\d/\d", match["name"])
    return None if is_typed or is_date or match["name"].endswith(("?", "!")) else match


def _is_name(words: str) -> bool:
    is_short = len(words.split()) <= MAX_NAME_WORDS and not re.search("[:?!]", words)
    return is_short and (is_capitalised(words) or " " not in words)


def _unbracketed(name: str) -> str:
    return " ".join(re.sub(r"^\[(.*)\]$", r"\1", name.strip("* ")).split()) or UNKNOWN


def _two_line_headings(page: Page) -> list[Message | None]:
    times = page.starts(BARE_TIME.fullmatch)
    at = [index for index, time in enumerate(times) if time]
    if not at or any(below - above < 3 for above, below in pairwise(at)):
        return []
    padded = [*page.lines, "?"]  # no name, past either end
    sides = {step: [padded[index + step] for index in at] for step in (-1, 1)}
    fitting = [step for step, names in sides.items() if all(map(_is_name, names))]
    if not fitting:
        return []
    step = min(fitting, key=lambda step: len(set(sides[step])))  # names recur, and words do not
    starts: list[Message | None] = [None] * len(times)
    for index, name in zip(at, sides[step], strict=True):
        starts[index] = starts[index + step] = Message(_unbracketed(name), "")
    return starts
