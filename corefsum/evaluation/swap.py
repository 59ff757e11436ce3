"""The swap test's false summaries: the reference, with two speakers' names exchanged."""

import re
from itertools import combinations

from corefsum.coref.words import DETERMINERS, TITLES
from corefsum.data.dialogue import Dialogue


def swap_names(dialogue: Dialogue) -> str | None:
    """Exchange the first two speakers whose roles differ, or None if the summary has no such two.

    "Ann and Bob will meet" means the same either way round, so it is no test.
    """
    summary = dialogue.summary or ""
    names = list(dict.fromkeys(filter(None, (_name_in(summary, s) for s in dialogue.speakers))))
    anyone = _any_of(names)
    lists = re.findall(f"{anyone}(?:(?:, and |, | and | & ){anyone})*", summary)
    for a, b in combinations(names, 2):
        if any(len({a, b} & set(re.findall(anyone, group))) == 1 for group in lists):
            other = {a: b, b: a}
            return re.sub(anyone, lambda name: other.get(name[0], name[0]), summary)  # noqa: B023
    return None


def _name_in(summary: str, speaker: str) -> str | None:
    for name in (speaker, speaker.split()[0]):
        is_word = name.lower().strip(".") in DETERMINERS | TITLES
        if not is_word and re.search(_any_of([name]), summary):
            return name
    return None


def _any_of(names: list[str]) -> str:
    longest_first = sorted(names, key=len, reverse=True)
    return rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)"
