"""False summaries: the reference, with two speakers' names exchanged."""

import re
from collections.abc import Iterable
from itertools import combinations

from corefsum.coref.words import DETERMINERS, TITLES
from corefsum.data.dialogue import Dialogue


def swap_names(dialogue: Dialogue) -> str | None:
    """Exchange the first two speakers whose roles differ, or None if the summary has no such two.

    "Ann and Bob will meet" means the same either way round, so it is no test.
    """
    if not (pair := exchangeable_pair(dialogue)):
        return None
    other, anyone = dict([pair, pair[::-1]]), names_pattern(_names_in_summary(dialogue))
    return anyone.sub(lambda name: other.get(name[0], name[0]), dialogue.summary or "")


def exchangeable_pair(dialogue: Dialogue) -> tuple[str, str] | None:
    """Two names, in the order in which they first speak, that do not always stand together."""
    names = _names_in_summary(dialogue)
    anyone = names_pattern(names).pattern
    lists = re.findall(f"{anyone}(?:(?:, and |, | and | & ){anyone})*", dialogue.summary or "")
    for pair in combinations(names, 2):
        if any(len({*pair} & set(re.findall(anyone, group))) == 1 for group in lists):
            return pair
    return None


def names_pattern(names: Iterable[str]) -> re.Pattern[str]:
    longest_first = sorted(names, key=len, reverse=True)
    return re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")


def _names_in_summary(dialogue: Dialogue) -> list[str]:
    found = (_name_in(dialogue.summary or "", speaker) for speaker in dialogue.speakers)
    return list(dict.fromkeys(filter(None, found)))


def _name_in(summary: str, speaker: str) -> str | None:
    for name in (speaker, *speaker.split()[:1]):
        is_word = name.lower().strip(".") in DETERMINERS | TITLES
        if not is_word and names_pattern([name]).search(summary):
            return name
    return None
