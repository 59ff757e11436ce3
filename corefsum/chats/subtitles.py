"""WebVTT and SRT, with speakers in voice tags or before a colon."""

import html
import re
from itertools import pairwise

from corefsum.chats.lines import Message, Page, merged, plain
from corefsum.chats.meetings import attributed
from corefsum.chats.speakers import UNKNOWN
from corefsum.errors import CorefsumError, first_line, notice

SRT_OPENING = re.compile(r"\d+\n\d+:\d\d?:\d\d?[,.]\d+\s*-->")
VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]+)>")
TAG = re.compile(r"</?(?:[bciuv]|font|lang|ruby|rt)(?:[.\s][^<>]*)?>|<[\d:.]+>|\{\\an\d\}")
SPOKEN_ARROW = re.compile(r"^[^\d\n].*-->.*", re.MULTILINE)
NOT_A_CUE = re.compile(r"WEBVTT|(NOTE|STYLE|REGION)\b")


def read_subtitles(page: Page) -> list[Message] | None:
    is_vtt = page.lines[0].startswith("WEBVTT")
    if not is_vtt and not SRT_OPENING.match("\n".join(page.lines[:2])):
        return None
    cues = _cues(page, "vtt" if is_vtt else "srt")
    if any(VOICE.search(line) for cue in cues for line in cue):
        messages = _voices(cues)
    else:
        lines = [(_untagged(line), index == 0) for cue in cues for index, line in enumerate(cue)]
        messages = attributed([line for line in lines if line[0]], page.place)
    if not messages:
        raise CorefsumError(f"{page.place}: holds no cue with words")
    if sum(message.speaker == UNKNOWN for message in messages) > len(messages) / 2:
        raise CorefsumError(
            f"{page.place}: most cues name no speaker, from {messages[0].text[:60]!r}; "
            "export the transcript with speaker names"
        )
    return merged(messages)


def _cues(page: Page, kind: str) -> list[list[str]]:
    import webvtt

    text = "\n".join(map(plain, page.text.splitlines())).strip()
    text = SPOKEN_ARROW.sub(lambda line: line[0].replace("-->", "--&gt;"), text)
    try:
        captions = webvtt.from_buffer(text.split("\n"), format=kind).captions
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise CorefsumError(f"{page.place}: broken subtitles ({first_line(error)})") from None
    cues = [caption.lines for caption in captions]
    # The library passes over a broken cue without a word.
    read = {line for cue in cues for line in cue}
    unread = [
        line
        for block in re.split(r"\n\n+", text)
        if not NOT_A_CUE.match(block)
        for line, below in pairwise([*block.split("\n"), ""])
        if line not in read and not re.match(r"[\d:.,]+\s*-->", line) and "-->" not in below
    ]
    if unread:
        notice(
            f"{page.place}: left out {len(unread)} line(s) that are in no whole cue, "
            f"from {unread[0][:60]!r}"
        )
    return cues


def _voices(cues: list[list[str]]) -> list[Message]:
    """A cue with no tag goes on with the voice before it."""
    opening, *rest = VOICE.split(" ".join(line for cue in cues for line in cue))
    messages = [Message(UNKNOWN, _untagged(opening))] if _untagged(opening) else []
    for name, said in zip(rest[::2], rest[1::2], strict=True):
        messages.append(Message(_untagged(name) or UNKNOWN, _untagged(said)))
    return messages


def _untagged(text: str) -> str:
    return " ".join(plain(html.unescape(TAG.sub("", text))).split())
