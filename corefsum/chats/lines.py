"""What the readers share: a text's lines going in, and messages coming out."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple, TypeVar

from corefsum.chats.days import without_time
from corefsum.chats.speakers import is_typed_turn
from corefsum.errors import CorefsumError, notice

MAX_TITLE_LINES = 20
MAX_STRAY_LINES = 3  # so few say nothing about a file's form
MAX_MEAN_LINES_OF_A_TURN = 20

# Direction marks, spaces of no width and terminal colours. Emoji and Persian need the joiners.
INVISIBLE = re.compile(
    r"[\0\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]|^[\u200b\u2060]+|\x1b\[[\d;]*m"
)
CLOCK = r"\d\d?:\d\d?(?::\d\d?)?(?:[.,]\d{1,6})?(?:\s?[APap]\.?\s?[Mm]\b\.?)?"
ANY_TIME = re.compile(r"\d([:.٫]|\s?h\s?)\d")

Start = TypeVar("Start")


class Message(NamedTuple):
    speaker: str  # empty if the whole message is left out
    text: str
    date: str = ""  # as it was written
    left_out: str = ""  # what was removed, to be counted in a notice


class Page:
    """A chat's text, and those of its lines that are not blank."""

    def __init__(self, text: str, place: str, is_cell: bool) -> None:
        self.text, self.place = text, place
        self.is_cell = is_cell  # a table has already said that this is a dialogue
        self.lines = [*filter(None, map(plain, text.splitlines()))]
        self.has_times = any(map(ANY_TIME.search, self.lines[: MAX_TITLE_LINES + 1]))

    def written_lines(self) -> list[str]:
        """`lines`, with their indents and invisible marks."""
        return [line for line in self.text.splitlines() if plain(line)]

    def starts(self, match: Callable[[str], Start | None]) -> list[Start | None]:
        """Each line's match, if the text is in that form and not a typed chat that quotes it."""
        top = self.lines[: MAX_TITLE_LINES + 1] if self.has_times else []
        first = next((index for index, line in enumerate(top) if match(line)), None)
        if first is None:
            return []
        found = [match(line) for line in self.lines]
        if any(map(is_typed_turn, top[:first])):
            others = [line for line, start in zip(self.lines, found, strict=True) if not start]
            if len(found) - len(others) <= 2 * sum(map(is_typed_turn, others)):
                return []
        return found

    def joined(self, starts: Sequence[Message | None]) -> list[Message]:
        """Add each line that starts no message to the message above it."""
        title_lines = next(index for index, start in enumerate(starts) if start)
        if title_lines:
            notice(f"{self.place}: took {title_lines} line(s) above the first turn as a title")
        messages: list[tuple[Message, list[str]]] = []
        for line, start in zip(self.lines[title_lines:], starts[title_lines:], strict=True):
            if start:
                messages.append((start, [start.text]))
            else:
                messages[-1][1].append(line)
        return [Message(m.speaker, " ".join(said).strip(), *m[2:]) for m, said in messages]

    def check_fit(self, starts: Sequence[object], strays: Sequence[int] = ()) -> None:
        """Refuse a file whose lines mostly fit no rule. A corpus goes on, with a notice.

        `strays` are the lines that start no turn and do not look like the rest of one either.
        """
        first = next(index for index, start in enumerate(starts) if start)
        loose = [index for index in range(first, len(starts)) if not starts[index]]
        turns = len(starts) - first - len(loose)
        if len(loose) <= max(turns, MAX_STRAY_LINES):
            return
        is_one_text = turns == 1 or len(loose) > MAX_MEAN_LINES_OF_A_TURN * turns
        is_mostly_stray = len(strays) > max(len(starts) / 2, MAX_STRAY_LINES)
        if (is_one_text or is_mostly_stray) and not self.is_cell:
            raise self.fault((strays or loose)[0], "most lines fit no known form of chat")
        notice(f"{self.place}: joined {len(loose):,} line(s) with no speaker to the turn above")

    def fault(self, index: int, cause: str) -> CorefsumError:
        numbers = [number for number, line in enumerate(self.text.splitlines(), 1) if plain(line)]
        place = self.place if self.is_cell else f"{self.place}, line {numbers[index]}"
        return CorefsumError(
            f"{place}: {cause}, from {self.lines[index][:60]!r}; "
            "write each turn as 'Speaker: utterance'"
        )


def plain(line: str) -> str:
    return (line if line.isprintable() else INVISIBLE.sub("", line).replace("\xa0", " ")).strip()


def merged(messages: Iterable[Message]) -> list[Message]:
    """A transcriber cuts speech wherever it pauses, so one speaker's pieces are one turn."""
    turns = []
    for (speaker, date), group in groupby(messages, lambda m: (m.speaker, without_time(m.date))):
        pieces = list(group)
        said = " ".join(piece.text for piece in pieces if piece.text)
        turns += [Message(speaker, said, date)] if speaker else pieces
    return turns
