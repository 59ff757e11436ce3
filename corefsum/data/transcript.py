"""Turns from a chat's text, in whichever form it is written."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

from corefsum.data.dialogue import Turn
from corefsum.data.forms.lines import Message, Page
from corefsum.data.forms.meetings import read_paragraphs, read_timed_lines
from corefsum.data.forms.names import UNKNOWN
from corefsum.data.forms.subtitles import read_subtitles
from corefsum.data.forms.typed import read_typed
from corefsum.data.forms.whatsapp import read_whatsapp
from corefsum.data.forms.zoom import read_zoom_chat
from corefsum.errors import CorefsumError, notice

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


def parse_turns(text: str, place: str) -> tuple[Turn, ...]:
    """The turns of text that is known to be one dialogue."""
    messages = parse_messages(text, place, is_cell=True)
    report_losses(messages, place)
    if not (turns := turns_of(messages)):
        raise CorefsumError(f"{place}: the dialogue is empty")
    return turns


def turns_of(messages: Sequence[Message]) -> tuple[Turn, ...]:
    return tuple(Turn(message.speaker, message.text) for message in messages if message.speaker)


def report_losses(messages: Sequence[Message], place: str) -> None:
    if counts := Counter(message.left_out for message in messages if message.left_out):
        notice(f"{place}: left out " + ", ".join(f"{n:,} {what}(s)" for what, n in counts.items()))
    if unnamed := sum(message.speaker == UNKNOWN for message in messages):
        notice(f"{place}: {unnamed:,} turn(s) name no speaker, and are given to {UNKNOWN!r}")
