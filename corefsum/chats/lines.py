"""What the readers share: a text's lines going in, and messages coming out."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from corefsum.chats.days import day_in
from corefsum.errors import CorefsumError

MAX_TITLE_LINES = 20
# Direction marks, spaces of no width and terminal colours. Emoji and Persian need the joiners.
INVISIBLE = re.compile(
    r"[\0\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]|^[\u200b\u2060]+|\x1b\[[\d;]*m"
)


class Message(NamedTuple):
    speaker: str  # empty if the whole message is left out
    text: str
    time: str = ""  # as it was written, with its date if it has one
    left_out: str = ""  # what was removed, to be counted in a notice


class Page:
    """A chat's text, and those of its lines that are not blank."""

    def __init__(self, text: str, place: str, is_cell: bool, has_given_layout: bool) -> None:
        self.written, self.place = text.splitlines(), place
        self.is_cell = is_cell  # a table has already said that this is a dialogue
        self.has_given_layout = has_given_layout
        self.lines = [*filter(None, map(plain, self.written))]

    def fault(self, lines: str, cause: str) -> CorefsumError:
        shown = lines.strip().partition("\n")[0][:60]
        number = next((n for n, line in enumerate(self.written, 1) if shown in plain(line)), 0)
        place = f"{self.place}, line {number}" if number and not self.is_cell else self.place
        return CorefsumError(
            f"{place}: {cause}, from {shown!r}; write each turn as 'Speaker: utterance', or say "
            "how the file writes one, as in --layout '[{time}] <{speaker}> {text}'"
        )


def visible(line: str) -> str:
    return (line if line.isprintable() else INVISIBLE.sub("", line).replace("\xa0", " ")).rstrip()


def plain(line: str) -> str:
    return visible(line).lstrip()


def merged(messages: Sequence[Message]) -> list[Message]:
    """A transcriber cuts speech wherever it pauses, so one speaker's pieces are one turn."""
    turns = [message for message in messages if not message.speaker]
    spoken = (message for message in messages if message.speaker)
    for _, group in groupby(spoken, lambda message: (message.speaker, day_in(message.time))):
        pieces = list(group)
        turns.append(pieces[0]._replace(text=" ".join(p.text for p in pieces if p.text)))
    return turns
