"""Turns from a chat's text, in whichever form it is written."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

from corefsum.chats.lines import Message, Page
from corefsum.chats.meetings import read_paragraphs, read_timed_lines
from corefsum.chats.speakers import UNKNOWN
from corefsum.chats.subtitles import read_subtitles
from corefsum.chats.typed import read_typed
from corefsum.chats.whatsapp import read_whatsapp
from corefsum.chats.zoom import read_zoom_chat
from corefsum.data.dialogue import Turn
from corefsum.errors import notice

# In the order that they are tried. Each returns None for text that is not in its form.
READERS: tuple[Callable[[Page], list[Message] | None], ...] = (
    read_subtitles,
    read_zoom_chat,
    read_whatsapp,
    read_paragraphs,
    read_timed_lines,
    read_typed,
)


def parse_messages(text: str, place: str, *, is_cell: bool = False) -> list[Message]:
    """Read one chat, or nothing from blank text. `place` names it in messages."""
    page = Page(unicodedata.normalize("NFC", text), place, is_cell)
    return next(filter(None, (read(page) for read in READERS)), []) if page.lines else []


def turns_of(messages: Sequence[Message]) -> tuple[Turn, ...]:
    return tuple(Turn(message.speaker, message.text) for message in messages if message.speaker)


def report_losses(messages: Sequence[Message], place: str) -> None:
    if counts := Counter(message.left_out for message in messages if message.left_out):
        notice(f"{place}: left out " + ", ".join(f"{n:,} {what}(s)" for what, n in counts.items()))
    if unnamed := sum(message.speaker == UNKNOWN for message in messages):
        notice(f"{place}: {unnamed:,} turn(s) name no speaker, and are given to {UNKNOWN!r}")
