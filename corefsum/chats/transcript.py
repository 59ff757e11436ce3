"""Messages from a chat's text, in whichever form it is written."""

import re
import unicodedata

from corefsum.chats.checks import check_names_after_times
from corefsum.chats.fitting import best_layout, read_layout
from corefsum.chats.layouts import FRAME, TYPED, Layout
from corefsum.chats.lines import Message, Page, merged, visible
from corefsum.chats.opening import check_lines
from corefsum.chats.phrases import as_speech
from corefsum.chats.subtitles import read_subtitles
from corefsum.chats.whatsapp import count_messages, read_whatsapp

SAMPLE_CHARACTERS = 20_000  # from which the layout is chosen
BOLD_NAME = re.compile(r"^(?:#+ )?\*\*[^*\n]{1,80}\*\*", re.MULTILINE)
MARKDOWN = re.compile(r"\*\*|\\(?=[^\w\s]|_)|^#+ (?=[*\d])| \{#[\d:]+\}$", re.MULTILINE)


def parse_messages(
    text: str, place: str, layout: Layout | None = None, *, is_cell: bool = False
) -> list[Message]:
    """Read one chat, or nothing from blank text. `place` names it in messages."""
    check_lines(text, place)
    page = Page(unicodedata.normalize("NFC", text), place, is_cell, layout is not None)
    if not page.lines:
        return []
    if not layout and (cues := read_subtitles(page)):
        return cues
    text, frames = FRAME.subn("", re.sub(r"\n{3,}", "\n\n", "\n".join(map(visible, page.written))))
    if not layout:
        if BOLD_NAME.search(text, 0, SAMPLE_CHARACTERS):
            text = MARKDOWN.sub("", text)
        layout, headers = best_layout(sample := text[:SAMPLE_CHARACTERS])
        # WhatsApp's stamps take so many shapes that those of other apps pass for them.
        is_other_app = headers and not layout.merges and headers >= count_messages(sample)
        if not is_other_app:
            check_names_after_times(page, sample)
            if export := read_whatsapp(page):
                return export
    messages = read_layout(page, layout, text)
    if layout is not TYPED:
        messages = list(map(as_speech, messages))
    messages += [Message("", "", left_out="banner or footer")] * frames
    return merged(messages) if layout.merges else messages
