"""A typed chat, as `Speaker: utterance` lines."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from corefsum.chats.lines import Message, Page
from corefsum.chats.speakers import HEADING, looks_like_a_name, split_at_colon
from corefsum.data.dialogue import Turn
from corefsum.errors import notice

MAX_TITLE_LINES = 5
BOLD_NAME = re.compile(r"^\*\*([^*:]{1,80})(?::\*\*|\*\*:)")
LIST_ITEM = re.compile(r"([-*•]|\d\d?[.)])\s")


def read_typed(page: Page) -> list[Message]:
    splits = [split_at_colon(BOLD_NAME.sub(r"\1:", line)) for line in page.lines]
    starts = speaker_starts(splits, page.place)
    first = next((index for index, start in enumerate(starts) if start), None)
    if first is None or first > MAX_TITLE_LINES:
        raise page.fault(0, "no speaker in the first lines")
    loose = [index for index in range(first, len(starts)) if not starts[index]]
    written = page.written_lines() if loose else []
    page.check_fit(starts, [i for i in loose if not _is_wrapped(written[i], written[i - 1])])
    return page.joined(starts)


def speaker_starts(
    splits: Sequence[Turn | None], place: str, known: Collection[str] = (), has_title: bool = True
) -> list[Message | None]:
    """For each line, the turn that it starts, or None if it is a title or a wrapped line."""
    counts = Counter(split.speaker for split in splits if split)
    starts: list[Message | None] = []
    in_title, doubted = has_title, []
    for split in splits:
        if split and counts[split.speaker] == 1 and split.speaker not in known:
            is_heading = in_title and HEADING.match(split.speaker)
            if is_heading or not looks_like_a_name(split):
                doubted += [] if in_title else [split.speaker]
                split = None
        in_title = in_title and not split
        starts.append(Message(*split) if split else None)
    if doubted:
        notice(
            f"{place}: took {len(doubted)} line(s) with a colon as wrapped text, the first at "
            f"{doubted[0]!r}; if that is a speaker, capitalise the name"
        )
    return starts


def _is_wrapped(line: str, above: str) -> bool:
    in_sentence = line[0].islower() and not above.rstrip().endswith((".", "!", "?"))
    return in_sentence or line[0].isspace() or bool(LIST_ITEM.match(line))
