"""Choose the layout that accounts for most of a text, and read the text by it."""

import re
from collections import Counter
from itertools import dropwhile, pairwise
from typing import NamedTuple

from corefsum.chats.checks import STAMPED, check_fit, check_speakers, joined
from corefsum.chats.days import day_in
from corefsum.chats.layouts import CUES, LAYOUTS, ROLES, TYPED, Layout, compiled
from corefsum.chats.lines import MAX_TITLE_LINES, Message, Page
from corefsum.chats.speakers import FIELD, TITLE, UNKNOWN, has_capitals, is_name, is_typed_turn
from corefsum.errors import notice

# A line that opens with a bracket, or has a time at or just after its first colon.
MAY_BE_A_HEADER = re.compile(
    r"(?m)^[ \t]*[<\[(]|^(?:[^:\n]{0,120}\d:\d|[^:\n]{1,80}:\s+[\[(]?\d+:\d"
    r"|\d+\.\d|Sent: | +\d+ \w+ ago$)"
)
LIST_ITEM = re.compile(r"([-*•]|\d\d?[.)])\s")
SENTENCE_ENDS = (".", "!", "?", "…")


class Piece(NamedTuple):
    """One line or a few, as a layout takes them. What the layout does not give is None."""

    role: str  # one of ROLES
    line: str
    speaker: str | None = None
    text: str | None = None
    time: str | None = None
    day: str | None = None
    words: str | None = None
    name: str | None = None

    @property
    def may_be_speech(self) -> bool:
        """As "10:30" and "Lunch 12:30" are, right below a speaker's name."""
        return "\n" not in self.line and bool(self.name or not self.speaker)


class Fit(NamedTuple):
    weight: int = 0
    has_two_speakers: bool = False
    fewness_of_speakers: int = 0  # names recur, and words taken for names do not
    headers: int = 0


def best_layout(sample: str) -> tuple[Layout, int]:
    """The layout, and how many messages it finds."""
    possible = LAYOUTS.values() if MAY_BE_A_HEADER.search(sample) else ()
    fits = {TYPED: Fit()} | {layout: _fit(layout, _pieces(layout, sample)) for layout in possible}
    best = max(fits, key=fits.__getitem__)
    return best, fits[best].headers


def _pieces(layout: Layout, text: str) -> list[Piece]:
    matches, groups = compiled(layout).finditer(text), Piece._fields[2:]
    pieces = (Piece(next(filter(m.group, ROLES)), m[0], *m.group(*groups)) for m in matches)
    # The comma of "Ann Lee, 10:15" is no part of her name.
    return [p._replace(speaker=p.speaker and p.speaker.removesuffix(",")) for p in pieces]


def _fit(layout: Layout, pieces: list[Piece]) -> Fit:
    headers = [p for p in pieces if p.role == "header" and not FIELD.fullmatch(p.speaker or "")]
    if not headers:
        return Fit()
    first, speakers = headers[0], {piece.speaker for piece in headers}
    above, below = pieces[: pieces.index(first)], pieces[pieces.index(first) :]
    others = [piece.line for piece in pieces if piece.role in ("also", "loose")]
    has_long_title = sum(piece.role == "loose" for piece in above) > MAX_TITLE_LINES
    is_mostly_unnamed = 2 * sum(bool(piece.words) for piece in above) > len(pieces)
    lacks_words = not any(piece.text for piece in headers) and 2 * len(others) < len(headers)
    may_be_a_title = len(headers) == 1 and (first.name or not first.time)
    if has_long_title or is_mostly_unnamed or lacks_words or may_be_a_title:
        return Fit()
    if first.name and "\n" in first.line and not _is_regular(pieces):
        return Fit()
    # A typed chat may quote another, or have times and stage directions between its turns.
    typed = sum(is_typed_turn(p.line) for p in pieces if p.role in ("also", "loose") and not p.time)
    if any(is_typed_turn(piece.line) for piece in above) and len(headers) <= 2 * typed:
        return Fit()
    opens_with_time = first.text and not first.line.startswith(str(first.speaker))
    is_sure = first.time and (opens_with_time or len(speakers) < len(headers))
    if not is_sure and 2 * typed > len(others) and (typed > len(headers) or len(headers) == 1):
        return Fit()
    bare_times = sum(p.role == "also" and not p.words for p in below) if not first.text else 0
    # A time says more than a name alone, and one app's header more than a general one.
    worth = 1 if not first.time else 2 if layout.merges else 3
    return Fit(worth * (len(headers) + bare_times), len(speakers) > 1, -len(speakers), len(headers))


def _is_regular(pieces: list[Piece]) -> bool:
    """Any short line beside a time could be a name, so ask that the whole text agrees."""
    names = [piece.speaker for piece in pieces if piece.speaker]
    words = [piece.line for piece in pieces if piece.role == "loose"]
    others = [line for line in words if has_capitals(line.strip())]
    only_others_recur = len(set(names)) == len(names) and len(set(others)) < len(others)
    lacks_words = any(above.speaker and below.speaker for above, below in pairwise(pieces))
    return not (only_others_recur or lacks_words or any(map(STAMPED.fullmatch, words)))


def read_layout(page: Page, layout: Layout, text: str) -> list[Message]:
    pieces = _pieces(layout, text)
    check_speakers(page, [(piece.speaker, piece.line) for piece in pieces if piece.speaker])
    _settle_speakers(pieces, layout, page.place)
    items: list[Message | str] = []
    left_out, day, awaits_words = [], "", False
    may_be_unnamed = layout is CUES or any(piece.speaker for piece in pieces)
    for piece in pieces:
        is_words = piece.role == "loose" or (awaits_words and piece.may_be_speech)
        speaker = piece.speaker or (may_be_unnamed and piece.time and piece.words and UNKNOWN)
        if is_words:
            items.append(piece.line.strip())
        elif piece.role == "skip":
            day = piece.day or day
            left_out += [] if piece.day else [Message("", "", left_out="system notice")]
        elif speaker:
            time = piece.time or ""
            time = f"{day} {time}" if day and time and not day_in(time) else time
            said = (piece.text if piece.speaker else piece.words) or ""
            items.append(Message(" ".join(speaker.split()), said.strip(), time))
            may_be_unnamed = False  # from here on, such words go on with the speaker above
        elif piece.words:
            items.append(piece.words.strip())
        awaits_words = bool(piece.speaker) and piece.text is None and not is_words
    messages = joined(page, items, 5 if layout is TYPED else MAX_TITLE_LINES)
    body = list(dropwhile(lambda piece: piece.role != "header", pieces))
    if body and body[0].text:  # below a heading, on the other hand, every line is loose
        loose = [(above.line, one.line) for above, one in pairwise(body) if one.role == "loose"]
        strays = [line for above, line in loose if layout is TYPED and not _is_wrapped(line, above)]
        check_fit(page, len(body) - len(loose), [line for _, line in loose], strays)
    return left_out + messages


def _settle_speakers(pieces: list[Piece], layout: Layout, place: str) -> None:
    """Take the speaker from each piece whose words before the colon are only words."""
    counts = Counter(piece.speaker for piece in pieces)
    sentences_run_on = layout.merges and not all(piece.speaker for piece in pieces if piece.time)
    in_title, as_words, as_names = True, [], []
    for index, piece in enumerate(pieces):
        name = piece.speaker
        if name and piece.words and (counts[name] == 1 or FIELD.fullmatch(name)):
            above = pieces[index - 1] if index else Piece("loose", ".")
            may_run_on = sentences_run_on or piece.role == "also" or above.line.endswith(",")
            is_indented = piece.line[0].isspace() and not above.line[0].isspace()
            goes_on = is_indented or (may_run_on and not above.line.endswith(SENTENCE_ENDS))
            is_title = in_title and not piece.time and has_capitals(name) and TITLE.match(name)
            is_said = piece.role == "also" and above.text == ""  # by a speaker on the line above
            if is_title or is_said or not is_name(name) or (goes_on and not has_capitals(name)):
                pieces[index] = Piece("also", piece.line, time=piece.time, words=piece.words)
                as_words += [] if in_title else [name]
            elif not has_capitals(name):
                as_names.append(name)
        in_title = in_title and not pieces[index].speaker
    if as_words:
        notice(
            f"{place}: took {len(as_words):,} label(s) as part of the turn above, the first "
            f"{as_words[0]!r}; if that is a speaker, give a --layout such as "
            "'{speaker}: {text}'"
        )
    if as_names:
        notice(f"{place}: took {as_names[0]!r} as a speaker; if it is not one, indent its line")


def _is_wrapped(line: str, above: str) -> bool:
    in_sentence = line[0].islower() and not above.endswith(SENTENCE_ENDS)
    return in_sentence or line[0].isspace() or bool(LIST_ITEM.match(line))
