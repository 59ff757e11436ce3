"""Pair a file of predictions with a file of references."""

from pathlib import Path

from corefsum.data.summaries import read_summaries
from corefsum.errors import CorefsumError


def paired_summaries(
    predictions: str | Path, references: str | Path
) -> tuple[list[str], list[str]]:
    """By id when both files have ids, and otherwise by position."""
    ours, theirs = read_summaries(predictions), read_summaries(references)
    if isinstance(ours, dict) and isinstance(theirs, dict):
        if unknown := next((key for key in ours if key not in theirs), None):
            raise CorefsumError(f"{predictions}: the id {unknown!r} is not in {references}")
        theirs = {key: theirs[key] for key in ours} | theirs  # in the predictions' order
    if len(ours) != len(theirs):
        raise CorefsumError(
            f"{predictions} has {len(ours)} summaries, but {references} has {len(theirs)}"
        )
    written, wanted = (
        [*side.values()] if isinstance(side, dict) else side for side in (ours, theirs)
    )
    if "" in wanted:
        raise CorefsumError(f"{references}: reference {wanted.index('') + 1} is empty")
    return written, wanted
