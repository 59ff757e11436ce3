"""The chat that Zoom saves from a meeting."""

import re

from corefsum.chats.days import DATE
from corefsum.chats.lines import CLOCK, Message, Page

_STAMP = rf"(?:(?P<date>{DATE})\s)?{CLOCK}"
_NAME, _SAID = r"(?P<name>\S[^:]{0,99})", r":(?P<text>.*)"
FROM_AND_TO = {
    "From": "to",
    "Von": "an",
    "De": "à|a|para",
    "Da": "a",
    "Van": "aan|naar",
    "Od": "do",
}
HEADERS = [
    *(
        re.compile(rf"{_STAMP}\s+{word}\s+{_NAME}\s(?i:{to})\s[^:]{{1,100}}{_SAID}")
        for word, to in FROM_AND_TO.items()
    ),
    re.compile(rf"{_STAMP}\s+From\s+{_NAME}{_SAID}"),
    re.compile(rf"{_STAMP}\t{_NAME}:(?P<text>\t.*|$)"),  # from a cloud recording
]
REACTION = re.compile(r'(Reacted to ["“].*["”] with \S+|Removed a \S+ reaction from ["“].*["”])')
REPLY = re.compile(r'Replying to ["“].{0,80}?["”]:?(\s+|$)')


def read_zoom_chat(page: Page) -> list[Message] | None:
    if not (starts := page.starts(_header)):
        return None
    first = next(index for index, start in enumerate(starts) if start)
    for index, line in enumerate(page.written_lines()):
        if index > first and line.startswith("\t"):
            starts[index] = None  # Zoom indents what people wrote
    return [_speech(message) for message in page.joined(starts)]


def _header(line: str) -> Message | None:
    if line[0].isdigit() and (match := next(filter(None, (h.match(line) for h in HEADERS)), None)):
        return Message(" ".join(match["name"].split()), match["text"].strip(), match["date"] or "")
    return None


def _speech(message: Message) -> Message:
    if REACTION.fullmatch(message.text[:200]):
        return Message("", "", message.date, "reaction")
    if quote := REPLY.match(message.text):
        return message._replace(text=message.text[quote.end() :], left_out="quoted message")
    return message
