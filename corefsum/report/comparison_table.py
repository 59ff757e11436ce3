"""What `corefsum compare` found, as a table for an article."""

from corefsum.evaluation.comparison import Comparison
from corefsum.evaluation.intervals import Interval
from corefsum.evaluation.rouge import METRICS
from corefsum.report.table import ROUGES, Cell, Columns, Table, gain_column, score_column


def comparison_table(comparison: Comparison) -> Table:
    """Each system's ROUGE, and its difference from the baseline."""
    baseline, others, dialogues, signature = comparison
    rows: list[list[Cell]] = []
    for system in (baseline, *others):
        scores = [system[metric] for metric in METRICS]
        gains = [
            None if system is baseline else Interval(one["difference"], one["low"], one["high"])
            for one in scores
        ]
        rows.append([system["system"], *(one["f"] for one in scores), *gains])
    columns: Columns = ["System", *map(score_column, ROUGES)]
    columns += [gain_column(f"Δ{rouge}") for rouge in ROUGES]
    widened = f", widened for {len(others)} systems by Bonferroni's rule" if others[1:] else ""
    note = (
        f"F1 on {dialogues:,} dialogues, by {signature}. Δ is the difference from the first row. "
        f"Brackets are 95% paired bootstrap intervals over dialogues{widened}. They leave out "
        "the variation between training runs."
    )
    return Table("ROUGE against a baseline", columns, rows, note)
