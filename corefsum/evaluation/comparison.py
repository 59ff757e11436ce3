"""Anyone's systems against a baseline: ROUGE F1, with paired intervals for the differences."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from corefsum.coref.colours import as_terminal
from corefsum.errors import CorefsumError, notice
from corefsum.evaluation.intervals import bootstrap
from corefsum.evaluation.pairing import paired_systems
from corefsum.evaluation.rouge import METRICS, check_scorable, most_references, score_one, signature

FEW_DIALOGUES = 30  # with fewer, a bootstrap's intervals are too narrow


class Comparison(NamedTuple):
    baseline: dict[str, Any]  # "system", and under each metric "f"
    others: list[dict[str, Any]]  # the same, with "difference", "low" and "high"
    dialogues: int
    signature: str

    def as_text(self) -> str:
        lines = [self.signature, f"{self.baseline['system']} (the baseline)"]
        lines += [f"  {metric}  F {self.baseline[metric]['f']:6.2f}" for metric in METRICS]
        cells = "  {}  F {f:6.2f}  {difference:+6.2f} [{low:+.2f}, {high:+.2f}]"
        for other in self.others:
            lines += [other["system"], *(cells.format(m, **other[m]) for m in METRICS)]
        widened = f", widened for {len(self.others)} systems" if len(self.others) > 1 else ""
        lines += [
            f"Differences from the baseline, with 95% paired intervals over {self.dialogues:,} "
            f"dialogues{widened}.",
            "Seed noise is not in these intervals: training a system again may move it further.",
        ]
        return as_terminal("\n".join(lines), [], in_colour=False)


def comparison(
    baseline: str | Path,
    others: Sequence[str | Path],
    references: str | Path,
    prediction_column: str | None = None,
) -> Comparison:
    if not others:
        raise CorefsumError("Name at least one system to compare with the baseline")
    systems = [baseline, *others]
    written, wanted = paired_systems(systems, references, prediction_column)
    check_scorable(wanted, str(references))
    for system, summaries in zip(systems, written, strict=True):
        check_scorable(summaries, str(system))
    if len(wanted) < FEW_DIALOGUES:
        notice(f"With only {len(wanted)} dialogue(s), the intervals are too narrow to trust")
    base, *rest = (_f_scores(summaries, wanted) for summaries in written)
    rows = []
    for system, scores in zip(others, rest, strict=True):
        row = _means(system, scores)
        for metric in METRICS:
            gain = bootstrap(scores[metric] - base[metric], len(others))
            row[metric] |= {"difference": gain.value, "low": gain.low, "high": gain.high}
        rows.append(row)
    signed = signature("rouge-score", most_references(wanted))
    return Comparison(_means(baseline, base), rows, len(wanted), signed)


def compare(
    baseline: str | Path,
    others: Sequence[str | Path],
    references: str | Path,
    prediction_column: str | None = None,
) -> list[dict[str, Any]]:
    """What `corefsum compare --json` prints, a line for each other system."""
    return comparison(baseline, others, references, prediction_column).others


def _f_scores(written: list[str], wanted: list[str | list[str]]) -> dict[str, np.ndarray]:
    scores = [score_one(*pair) for pair in zip(written, wanted, strict=True)]
    return {metric: np.array([one[metric]["f"] for one in scores]) for metric in METRICS}


def _means(system: str | Path, scores: dict[str, np.ndarray]) -> dict[str, Any]:
    return {"system": str(system), **{m: {"f": float(scores[m].mean())} for m in METRICS}}
