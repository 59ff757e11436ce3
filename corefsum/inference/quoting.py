"""A passage's sentences, and quotations made of them."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from corefsum.data.dialogue import Dialogue
from corefsum.inference.choosing import ABBREVIATION
from corefsum.inference.notes import stems_of
from corefsum.inference.noteworthy import chances

# People do not always open a sentence with a capital, as the model does. "p.m." ends none.
SENTENCE_END = re.compile(rf"(?<=[.!?]){ABBREVIATION}(?<!\.\w\.)(?<!\betc\.) ")
OPENER = "oh|ah|ok|okay|yeah|right|well|and|so|anyway|i mean|you know"
OPENING = re.compile(rf"^(?:(?:{OPENER}), |(?:and|so) (?=i\b|we\b))+", re.I)
NEAR = 2  # sentences, within which one may answer another


class Sentence(NamedTuple):
    place: int  # of its turn, in the passage
    speaker: str
    text: str
    worth: float  # the chance that a note should rest on it
    kinds: dict[str, float]  # the same, for each kind of note


def sentences_of(passage: Dialogue) -> list[Sentence]:
    said = split_turns(passage)
    return [
        Sentence(place, passage.turns[place].speaker, text, sum(kinds.values()), kinds)
        for (place, text), kinds in zip(said, chances([text for _, text in said]), strict=True)
    ]


def split_turns(passage: Dialogue) -> list[tuple[int, str]]:
    """Each sentence, with the place of its turn."""
    turns = enumerate(passage.turns)
    return [(place, one) for place, turn in turns for one in SENTENCE_END.split(turn.text) if one]


def threads(said: Sequence[Sentence], chosen: Sequence[int]) -> list[list[int]]:
    """The chosen sentences, in runs that follow on. Unrelated ones would mislead together."""
    found: list[list[int]] = []
    for index in sorted(chosen):
        if found and _follows_on(said, found[-1][-1], index):
            found[-1].append(index)
        else:
            found.append([index])
    return found


def _follows_on(said: Sequence[Sentence], earlier: int, later: int) -> bool:
    first, second = said[earlier], said[later]
    if first.place == second.place:
        return True
    if second.text.endswith("?"):
        return False
    is_reply = later - earlier <= NEAR
    return is_reply or bool(stems_of(first.text) & stems_of(second.text))


def quotation(said: Sequence[Sentence], chosen: Sequence[int]) -> str:
    """The chosen sentences, by speaker. An ellipsis stands for any that are left out between."""
    quotes = []
    for speaker, own in groupby(sorted(chosen), key=lambda index: said[index].speaker):
        first, *others = own
        words = OPENING.sub("", said[first].text)
        for before, index in zip([first, *others], others, strict=False):
            words += f" {'' if index == before + 1 else '… '}{said[index].text}"
        quotes.append(f"{speaker}: “{words}”")
    return " ".join(quotes)
