"""WebVTT and SRT, with speakers in voice tags, in a cue's name or in its words."""

import html
import re
from itertools import pairwise
from typing import Any

from corefsum.chats.fitting import read_layout
from corefsum.chats.layouts import CUES, SOUND, VOICES
from corefsum.chats.lines import Message, Page, merged, plain
from corefsum.chats.speakers import UNKNOWN, is_typed_turn
from corefsum.errors import CorefsumError, first_line, notice

SRT_OPENING = re.compile(r"\d+\n\d+:\d\d?:\d\d?[,.]\d+\s*-->")
VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]+)>")
TAG = re.compile(r"</v>|</?(?:[bciu]|font|lang|ruby|rt)(?:[.\s][^<>]*)?>|<[\d:.]+>|\{\\an\d\}")
SPOKEN_ARROW = re.compile(r"^[^\d\n].*-->.*", re.MULTILINE)
CUE_NAME = re.compile(r'(?:\d+ ")?([^\W\d][^\d"]{0,60}(?:(?<!-)\d\d?)?)(?:" \(\d+\))?')
FULL_NAME = re.compile(r"(?i:speaker).*|[A-Z]\S+ [A-Z].*")  # and not a chapter's, such as "intro"
NAME_LINE = re.compile(rf"^[\[(](?!{SOUND})([^()\[\]\n]{{0,60}})[\])]$", re.MULTILINE)
NOT_A_CUE = re.compile(r"WEBVTT|(NOTE|STYLE|REGION)\b")


def read_subtitles(page: Page) -> list[Message] | None:
    is_vtt = page.lines[0].startswith("WEBVTT")
    if not is_vtt and not SRT_OPENING.match("\n".join(page.lines[:2])):
        return None
    cues = _cues(page, "vtt" if is_vtt else "srt")
    texts = [VOICE.sub(r"\n<v \1>", text) for text in _with_voice_tags(cues)]
    lines = ("\n".join(filter(None, map(_untagged, text.split("\n")))) for text in texts)
    text = "\n".join(
        f"-->{cue.start}\n{said}" for cue, said in zip(cues, lines, strict=True) if said
    )
    if not text:
        raise CorefsumError(f"{page.place}: holds no cue with words")
    messages = read_layout(page, VOICES if VOICE.search(text) else CUES, text)
    unnamed = "".join(message.text for message in messages if message.speaker == UNKNOWN)
    if 2 * len(unnamed) > sum(len(message.text) for message in messages):
        raise CorefsumError(
            f"{page.place}: most cues name no speaker, from {unnamed[:60]!r}; "
            "export the transcript with speaker names"
        )
    return merged(messages)


def _with_voice_tags(cues: list[Any]) -> list[str]:
    """Each cue's text. A name above the cue, or on a line of its own, becomes a voice tag."""
    texts = ["\n".join(cue.lines) for cue in cues]
    if any(map(VOICE.search, texts)) or 2 * sum(
        is_typed_turn(t.partition("\n")[0]) for t in texts
    ) > len(texts):
        return texts
    if 2 * sum(bool(NAME_LINE.match(text)) for text in texts) > len(texts):
        return [NAME_LINE.sub(lambda name: f"<v {name[1] or UNKNOWN}>", text) for text in texts]
    names = [CUE_NAME.fullmatch(cue.identifier or "") for cue in cues]
    found = [name[1] for name in names if name]
    are_people = len(set(found)) < len(found) or all(map(FULL_NAME.fullmatch, found))
    if 2 * len(found) <= len(cues) or not are_people:
        return texts
    return [
        f"<v {name[1]}>{text}" if name else text for name, text in zip(names, texts, strict=True)
    ]


def _cues(page: Page, kind: str) -> list[Any]:
    import webvtt

    text = "\n".join(map(plain, page.written)).strip()
    text = re.sub(r"\n-\n+(?=\(.*\)\n)", "\n", text)  # Meet parts two speakers within a cue so
    text = SPOKEN_ARROW.sub(lambda line: line[0].replace("-->", "--&gt;"), text)
    try:
        captions = webvtt.from_buffer(text.split("\n"), format=kind).captions
    except (webvtt.errors.MalformedFileError, webvtt.errors.MalformedCaptionError) as error:
        raise CorefsumError(f"{page.place}: broken subtitles ({first_line(error)})") from None
    # The library passes over a broken cue without a word.
    read = {line for cue in captions for line in cue.lines}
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
    return captions


def _untagged(text: str) -> str:
    return " ".join(plain(html.unescape(TAG.sub("", text))).split())
