"""Tables that the paper lacks: intervals, seeds, controls, and people's labels from elsewhere."""

import numpy as np

from corefsum.evaluation.rouge import METRICS
from corefsum.evaluation.significance import RESAMPLES, Interval, bootstrap, gain_at_equal_length
from corefsum.report import reported
from corefsum.report.results import CONTROLS, Results, Runs, label
from corefsum.report.table import Table, number

INTERVALS = (
    f"Brackets are 95% intervals from {RESAMPLES:,} paired resamples of the test dialogues, "
    "widened by Bonferroni's rule for the comparisons within each group of runs."
)
CONDITIONS = ("own", "removed", "shuffled")
LOSS_TOLERANCE = 0.002  # nats a token


def _shown(interval: Interval | None) -> str:
    return str(interval) if interval else "–"


def _pairs(results: Results) -> list[tuple[Runs, str]]:
    return [(runs, name) for runs in results.groups for name in runs.others]


def run_list(results: Results) -> Table:
    rows = [
        [f"{record.variant}-seed{record.seed}", runs.source]
        + [str(n) for n in (runs.sizes["train"], runs.settings["epochs"], runs.sizes["test"])]
        + [number(record.scores(metric).mean()) for metric in METRICS]
        + [number(sum(record.run["seconds"].values()) / 60, 0)]
        + [number(max(record.run["peak_memory_gb"].values()), 1)]
        for runs in results.groups
        for record in runs.records
    ]
    return Table(
        "Every run",
        ["Run", "Source", "Train", "Epochs", "Test", "R-1", "R-2", "R-L", "Minutes", "Peak GB"],
        rows,
        " ".join(
            ["F1 by rouge-score.", *(f"{r.name} is {r.description}." for r in results.groups)]
        ),
    )


def differences(results: Results) -> Table:
    rows = [
        [label(name), runs.source, *(_shown(runs.difference(name, metric)) for metric in METRICS)]
        + [_shown(runs.difference(name, unseen=True))]
        + [number(reported.difference("rouge2", name), 1, "+")]
        for runs, name in _pairs(results)
    ]
    return Table(
        "Differences from BART-base",
        ["Model", "Source", "ΔR-1", "ΔR-2", "ΔR-L", "ΔR-2, not in train", "ΔR-2, reported"],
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
            cells = [
                str(len(records)),
                *map(number, spread),
                str(unseen.sum()),
                *map(number, means),
            ]
            rows.append([label(name), runs.source, *cells])
    ranges = ["R-1 range", "R-2 range", "R-L range"]
    return Table(
        "Spread over seeds, and scores without the test dialogues that are also in train",
        ["Model", "Source", "Seeds", *ranges, "Not in train", "R-1", "R-2", "R-L"],
        rows,
        "F1 by rouge-score. A range is the highest seed's score less the lowest's.",
    )


def precision(results: Results) -> Table:
    rows = []
    for runs, name in _pairs(results):
        gain, extra = (runs.values(name, m) - runs.values("base", m) for m in ("rouge1-p", "words"))
        plain = (runs.difference(name, measure) for measure in ("words", "rouge1-r", "rouge1-p"))
        adjusted = gain_at_equal_length(gain, extra, runs.comparisons)
        rows.append([label(name), runs.source, *map(_shown, [*plain, adjusted])])
    return Table(
        "Is a precision gain only shorter summaries?",
        ["Model", "Source", "ΔWords", "ΔR-1 R", "ΔR-1 P", "ΔR-1 P at equal length"],
        rows,
        "The last column is the intercept of a line through each dialogue's precision gain "
        "against its change in length. A gain that vanishes there is explained by length.",
    )


def link_use(results: Results) -> Table:
    rows = []
    for runs in results.groups:
        testable = ~np.isnan(runs.column("swap_own"))
        for name, records in runs.variants.items():
            known = [c for c in CONDITIONS if c in records[0].run["validation_loss"]]
            loss = {c: np.mean([r.run["validation_loss"][c] for r in records]) for c in known}
            swap = {c: runs.values(name, f"swap_{c}")[testable] for c in known if testable.any()}
            rises = [loss[c] - loss["own"] for c in known[1:]]
            shifts = [bootstrap(swap[c] - swap["own"], 2) for c in swap if c != "own"]
            moved = any(abs(rise) > LOSS_TOLERANCE for rise in rises)
            moved = moved or any(shift.low > 0 or shift.high < 0 for shift in shifts)
            rows.append(
                [label(name), runs.source, *(number(loss.get(c), 3) for c in CONDITIONS)]
                + [number(swap[c].mean() if c in swap else None, 1) for c in CONDITIONS]
                + ["has none" if not rises else "reacts to them" if moved else "ignores them"]
            )
    columns = [f"{measure}, {c}" for measure in ("Loss", "Swap %") for c in CONDITIONS]
    return Table(
        "The swap test, and each model with its own links, with none, and with them shuffled",
        ["Model", "Source", *columns, "Links"],
        rows,
        "The swap test is an automatic measure, on test dialogues; chance is 50%. Loss is on "
        f"validation dialogues. A model ignores its links if the loss moves by {LOSS_TOLERANCE} "
        "or less and no interval for the change in swap accuracy excludes zero.",
    )


def controls(results: Results) -> Table:
    rows = []
    for runs, name in _pairs(results):
        model = runs.controlled.get(name)
        against = f"{runs.difference(name, baseline=model)} from {label(model)}" if model else "–"
        gain, lam = runs.difference(name), runs.variants[name][0].run["lambda"]
        judged = runs.judge(gain) if gain else "–"
        rows.append([label(name), runs.source, _shown(gain), against, number(lam, 4), judged])
    missing = [name for name in CONTROLS if not results.largest_with(name)]
    return Table(
        "Is it the links that help?",
        ["Model", "Source", "ΔR-2 from BART-base", "ΔR-2 of a control", "λ", "A gain is"],
        rows,
        f"The paper reports λ = {reported.LAMBDA}. {INTERVALS}"
        + (f" Not run yet: {', '.join(missing)}; make controls runs them." if missing else ""),
    )
