"""Records as one numeric frame: a row for each system, seed and test dialogue."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from corefsum.evaluation.records import Record
from corefsum.evaluation.rouge import METRICS, SCORERS

COUNTS = ("words", "reference_words", "dialogue_words", "speakers", "also_in_train")
SWAPS = ("swap_own", "swap_removed", "swap_shuffled", "swap_baseline")  # 100 is a pass


def rouge_column(metric: str, part: str = "f", scorer: str = "rouge-score") -> str:
    """`rouge2` is rouge-score's F1, `rouge1-p` its precision, and `py-rouge2` is py-rouge's F1."""
    return ("py-" if scorer == "py-rouge" else "") + metric + ("" if part == "f" else f"-{part}")


ROUGE_COLUMNS = {
    rouge_column(metric, part, scorer): (scorer, metric, part)
    for scorer in SCORERS
    for metric in METRICS
    for part in "fpr"
}


def _measures(row: dict[str, Any]) -> dict[str, float | None]:
    scores = {name: row[scorer][m][part] for name, (scorer, m, part) in ROUGE_COLUMNS.items()}
    return scores | {name: row.get(name) for name in (*COUNTS, *SWAPS)}


def as_frame(records: Iterable[Record]) -> pd.DataFrame:
    """A measure that a record lacks is NaN."""
    keys, rows = [], []
    for record in records:
        for row in record.predictions:
            keys.append((record.run["study"], record.variant, record.seed, row["id"]))
            rows.append(_measures(row))
    measures = pd.DataFrame(rows, columns=[*ROUGE_COLUMNS, *COUNTS, *SWAPS], dtype=float)
    measures[list(SWAPS)] *= 100
    return pd.DataFrame(keys, columns=["study", "system", "seed", "dialogue"]).join(measures)
