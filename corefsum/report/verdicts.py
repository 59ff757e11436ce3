"""Verdicts as values, and the one place that words them."""

from enum import StrEnum
from typing import NamedTuple

from corefsum.evaluation.intervals import Interval


class Verdict(StrEnum):
    SUPPORTED = "supported"
    CONTRADICTED = "contradicted"
    INCONCLUSIVE = "inconclusive"
    NOT_TESTED = "not tested"
    EXPLORATORY = "exploratory"


class Size(StrEnum):
    """What the evidence says of a gain as large as the paper's."""

    RULED_OUT = "ruled out"
    POSSIBLE = "not ruled out"
    OTHER_MEASURE = "measured differently"


class Judgement(NamedTuple):
    value: Verdict | Size
    remark: str = ""

    def __str__(self) -> str:
        return self.value + self.remark


def verdict(gain: Interval) -> Verdict:
    """What an interval says about a claimed gain."""
    if gain.low > 0:
        return Verdict.SUPPORTED
    return Verdict.CONTRADICTED if gain.high < 0 else Verdict.INCONCLUSIVE
