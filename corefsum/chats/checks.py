"""Refuse a reading that cannot be right. This protects the layouts that the table lacks."""

from collections import Counter
from collections.abc import Sequence

import regex

from corefsum.chats.days import CLOCK, DATE, DAY, NEAR_DAY
from corefsum.chats.lines import MAX_TITLE_LINES, Message, Page
from corefsum.chats.speakers import FIELD
from corefsum.errors import notice

MAX_STRAY_LINES = 3  # so few say nothing about a file's form
MAX_MEAN_LINES_OF_A_TURN = 20
SAMPLE_TURNS = 1000
NO_NAME = regex.compile(
    rf"(?i:[ap]\.?m\.?|{NEAR_DAY}|name|message|text|timestamp|body|content|to)"
    rf"|(?:[AP]M[,\]]|From |[<\[(].*[>\])] |[|,]|\d+\.\d).*"
    rf"|.*(?:{DATE}|day at|\d (?:minute|second)).*"
)
_NAME, _TIME = (
    r"\p{Lu}[\w.'-]*+(?: \p{Lu}[\w.'-]*+){0,3}",
    rf"(?:(?:{DAY}|{NEAR_DAY})\W+(?:at )?)?{CLOCK}",
)
STAMPED = regex.compile(rf"\W{{0,3}}{_TIME}(?: \(.*\))?")
NAME_AFTER_TIME = regex.compile(
    rf"(?m)^{STAMPED.pattern}\W{{1,4}}(?:<\S+> .*|(?:{_NAME}|\w+)(?: ?[|>]| -) [^:\n]*)$"
    rf"(?=\n+{STAMPED.pattern})"
)
# Each is searched for in a turn's text, in which a line break comes before each joined line.
HEADERS = {
    "a time stamp": regex.compile(
        rf"(?m)\n\W{{0,3}}{_TIME}|\n(?:{_NAME}|\S+)\W{{1,4}}{_TIME}(?:\W*$|[\])\t]|: | [|>-] )"
        rf"|\A(?:[\[(]{_TIME}[\])]|(?:\d+:\d\d|0?0):\d\d\s|{_TIME}\t)"
        r"|\d (?:minute|second)s?\d+:\d\d"
    ),
    "a speaker's name": regex.compile(
        rf"\n(?:<\S+> |[\[(][\w ]{{1,30}}[\])] |{_NAME}(?:\t| ?[|>] | - ))"
    ),
    "further turns on the same line": regex.compile(
        r"(?:\s[#|]|Ġ#|</s>|<br ?/?>|\\n) ?\p{Lu}[\w ]{0,30}: "
    ),
}


def check_names_after_times(page: Page, sample: str) -> None:
    """Refuse a log in which no colon follows the names, whichever layout half fits it."""
    found = NAME_AFTER_TIME.findall(sample)
    if len(found) > max(1, sample.count("\n") / 5):
        raise page.fault(found[0], "the speakers are marked in a way that is not known")


def check_speakers(page: Page, labelled: Sequence[tuple[str, str]]) -> None:
    """Each speaker comes with their line. "PM" can be a person, so one odd name proves nothing."""
    counts = Counter(speaker for speaker, _ in labelled)
    odd = [name for name in counts if FIELD.fullmatch(name) or NO_NAME.fullmatch(name)]
    suspects = odd if len(odd) == len(counts) else [name for name in odd if counts[name] > 1]
    people = [name for name in counts if name not in set(odd)] if suspects else []
    if len(suspects) > len(people) and not page.has_given_layout:
        line = next(line for speaker, line in labelled if speaker == suspects[0])
        raise page.fault(
            line, f"the speakers would be times or field names, such as {suspects[0]!r}"
        )


def _check_turns(page: Page, turns: list[str], title: list[str]) -> None:
    """Refuse if most turns still hold the same kind of header."""
    texts = [*turns, "\n".join(["", *title])] if title else turns
    lines = sum(text.count("\n") for text in texts)
    for kind, header in HEADERS.items():
        holders = [text for text in texts if header.search(text)]
        found = sum(len(header.findall(text)) for text in holders)
        if (
            2 * len(holders) > len(texts)
            and found > max(1, lines / 10)
            and not page.has_given_layout
        ):
            last = header.search(holders[0]).end() - 1
            line = holders[0][holders[0].rfind("\n", 0, last) + 1 :]
            raise page.fault(line, f"most turns would hold {kind}")


def check_fit(page: Page, turns: int, loose: Sequence[str], strays: Sequence[str] = ()) -> None:
    """Refuse a file whose lines mostly fit no rule. A corpus goes on, with a notice.

    `loose` lines start no turn, and `strays` do not look like the rest of one either.
    """
    if len(loose) <= max(turns, MAX_STRAY_LINES):
        return
    is_one_text = turns == 1 or len(loose) > MAX_MEAN_LINES_OF_A_TURN * turns
    is_mostly_stray = len(strays) > max((turns + len(loose)) / 2, MAX_STRAY_LINES)
    if (is_one_text or is_mostly_stray) and not page.is_cell:
        raise page.fault((strays or loose)[0], "most lines fit no known form of chat")
    notice(f"{page.place}: joined {len(loose):,} line(s) with no speaker to the turn above")


def joined(
    page: Page, items: Sequence[Message | str], max_title: int = MAX_TITLE_LINES
) -> list[Message]:
    """Add each line to the message above it. The lines above the first message are a title."""
    title: list[str] = []
    starts, lines = [], [title]
    for item in items:
        if isinstance(item, str):
            lines[-1].append(item)
        else:
            starts.append(item)
            lines.append([item.text] if item.text else [])
    texts = ["\n".join(said) for said in lines[1:]]
    _check_turns(page, texts[:SAMPLE_TURNS], title)
    if not starts or len(title) > max_title:
        raise page.fault(title[0] if title else page.lines[0], "no speaker in the first lines")
    if title:
        notice(f"{page.place}: took {len(title)} line(s) as a title, from {title[0][:60]!r}")
    return [
        Message(start.speaker, text.replace("\n", " "), start.time)
        for start, text in zip(starts, texts, strict=True)
    ]
