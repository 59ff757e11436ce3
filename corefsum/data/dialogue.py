"""The dialogue, as every later step sees it."""

from bisect import bisect_right
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

SPLITS = ("train", "validation", "test")


class Turn(NamedTuple):
    """What one speaker says before the next line of a dialogue."""

    speaker: str
    text: str


@dataclass(frozen=True)
class Dialogue:
    """An id and turns, with the reference summary if there is one."""

    id: str
    turns: tuple[Turn, ...]
    summary: str | None = None
    other_summaries: tuple[str, ...] = ()  # further references, which only scoring reads
    # When each turn began, as its file writes it; empty if the file has no times.
    times: tuple[str, ...] = field(default=(), compare=False)

    @property
    def references(self) -> tuple[str, ...]:
        return (self.summary or "", *self.other_summaries)

    @cached_property
    def text(self) -> str:
        return "\n".join(f"{speaker}: {text}" for speaker, text in self.turns)

    @cached_property
    def speakers(self) -> list[str]:
        return list(dict.fromkeys(turn.speaker for turn in self.turns))

    @cached_property
    def turn_starts(self) -> list[int]:
        lengths = (len(speaker) + len(": \n") + len(text) for speaker, text in self.turns)
        return list(accumulate(lengths, initial=0))[:-1]

    def turn_at(self, position: int) -> int:
        """The index of the turn that holds this character of `text`."""
        return bisect_right(self.turn_starts, position) - 1

    def speaker_at(self, position: int) -> str:
        return self.turns[self.turn_at(position)].speaker
