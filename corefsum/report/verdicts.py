"""The five verdicts, and the rule that chooses among them."""

from enum import StrEnum

from corefsum.evaluation.intervals import Interval


class Verdict(StrEnum):
    CONFIRMED = "confirmed"
    CONTRADICTED = "contradicted"
    NOT_FOUND = "not found"
    UNCLEAR = "unclear"
    NOT_TESTED = "not tested"


def verdict(gain: Interval, size: float | None = None) -> Verdict:
    """What an interval says about a claimed gain. `size` is the gain claimed, if it is known."""
    if gain.low > 0:
        return Verdict.CONFIRMED
    if gain.high < 0:
        return Verdict.CONTRADICTED
    return Verdict.NOT_FOUND if size is not None and gain.high < size else Verdict.UNCLEAR
