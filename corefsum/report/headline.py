"""The README's table of results."""

from corefsum.evaluation.rouge import METRICS
from corefsum.report.link_tables import judged_gain
from corefsum.report.results import LABELS, Results, label
from corefsum.report.table import Cell, Table, number


def headline(results: Results) -> str:
    if not (runs := results.lead):
        return "No models have been compared yet.\n"
    rows = []
    for name in filter(runs.has, LABELS):
        row: list[Cell] = [label(name), *(runs.values(name, metric).mean() for metric in METRICS)]
        for measure in ("rouge2", "swap_own"):
            row += judged_gain(runs, name, measure)
        rows.append(row)
    share = runs.sizes["train"] / results.analysis("corpus")["train"]["dialogues"]
    epochs = runs.settings["epochs"]
    notes = [
        f"Source: {runs.source}; F1 by rouge-score on {runs.sizes['test']} test dialogues, with "
        f"95% intervals. These runs saw {runs.sizes['train']:,} dialogues, {share:.0%} of the "
        f"training set, for {'one epoch' if epochs == 1 else f'{epochs} epochs'}."
    ]
    if (seeds := len(runs.variants["base"])) > 1:
        spread = number(runs.seed_range("rouge2"))
        notes.append(f"BART-base is the mean of {seeds} seeds, whose R-2 spans {spread}.")
        if all(len(runs.variants[name]) == 1 for name in runs.others):
            notes.append("Each other model was trained once.")
    notes.append(
        "The swap test is an automatic, secondary measure: how often a model finds the true "
        "summary likelier than one with two names exchanged."
    )
    columns = ["Model", "R-1", "R-2", "R-L", "ΔR-2", "A gain is", "ΔSwap test, %", "A gain is"]
    return Table("", columns, rows, " ".join(notes)).markdown() + "\n"
