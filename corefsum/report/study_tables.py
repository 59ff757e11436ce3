"""Tables that the paper lacks: every run, and ROUGE with its intervals and seeds."""

import numpy as np

from corefsum.evaluation.rouge import METRICS
from corefsum.evaluation.significance import RESAMPLES, gain_at_equal_length
from corefsum.report import reported
from corefsum.report.results import Results, label
from corefsum.report.table import Column, Table

INTERVALS = (
    f"Brackets are 95% intervals from {RESAMPLES:,} paired resamples of the test dialogues, "
    "widened by Bonferroni's rule for the comparisons within each group of runs."
)


def run_list(results: Results) -> Table:
    rows = [
        [f"{record.variant}-seed{record.seed}", runs.source]
        + [runs.sizes["train"], runs.settings["epochs"], runs.sizes["test"]]
        + [runs.scores(record.variant, metric)[record.seed].mean() for metric in METRICS]
        + [sum(record.run["seconds"].values()) / 60, max(record.run["peak_memory_gb"].values())]
        for runs in results.groups
        for record in runs.records
    ]
    return Table(
        "Every run",
        ["Run", "Source", "Train", "Epochs", "Test", "R-1", "R-2", "R-L"]
        + [Column("Minutes", ".0f"), Column("Peak GB", ".1f")],
        rows,
        " ".join(
            ["F1 by rouge-score. Minutes are wall-clock time, which other work adds to."]
            + [f"{runs.name} is {runs.description}." for runs in results.groups]
        ),
    )


def differences(results: Results) -> Table:
    rows = [
        [label(name), runs.source, *(runs.difference(name, metric) for metric in METRICS)]
        + [runs.difference(name, unseen=True), reported.difference("rouge2", name)]
        for runs, name in results.compared
    ]
    return Table(
        "Differences from BART-base",
        [
            "Model",
            "Source",
            "ΔR-1",
            "ΔR-2",
            "ΔR-L",
            "ΔR-2, not in train",
            Column("ΔR-2, reported", "+.1f"),
        ],
        rows,
        f"F1 by rouge-score; the reported column is by the paper's scorer. {INTERVALS}",
    )


def seeds(results: Results) -> Table:
    rows = []
    for runs in results.groups:
        unseen = runs.column("also_in_train") == 0
        for name, records in runs.variants.items():
            spread = [np.ptp(runs.seed_means(m, name)) if records[1:] else None for m in METRICS]
            means = [runs.values(name, m)[unseen].mean() if unseen.any() else None for m in METRICS]
            rows.append(
                [label(name), runs.source, len(records), *spread, int(unseen.sum()), *means]
            )
    ranges = ["R-1 range", "R-2 range", "R-L range"]
    return Table(
        "Spread over seeds, and scores without the test dialogues that are also in train",
        ["Model", "Source", "Seeds", *ranges, "Not in train", "R-1", "R-2", "R-L"],
        rows,
        "F1 by rouge-score. A range is the highest seed's score less the lowest's.",
    )


def precision(results: Results) -> Table:
    rows = []
    for runs, name in results.compared:
        gain, extra = (runs.values(name, m) - runs.values("base", m) for m in ("rouge1-p", "words"))
        plain = (runs.difference(name, measure) for measure in ("words", "rouge1-r", "rouge1-p"))
        adjusted = gain_at_equal_length(gain, extra, runs.comparisons)
        rows.append([label(name), runs.source, *plain, adjusted])
    return Table(
        "Is a precision gain only shorter summaries?",
        ["Model", "Source", "ΔWords", "ΔR-1 R", "ΔR-1 P", "ΔR-1 P at equal length"],
        rows,
        "The last column is the intercept of a line through each dialogue's precision gain "
        "against its change in length. A gain that vanishes there is explained by length.",
    )
