"""Tables of what the links do: the swap test, a model without its links, and the controls."""

import numpy as np

from corefsum.evaluation.intervals import Interval, bootstrap
from corefsum.report import reported
from corefsum.report.results import Results
from corefsum.report.runs import CONTROLS, Runs
from corefsum.report.study_tables import intervals_note
from corefsum.report.table import Cell, Column, Columns, Table, gain_column, score_column

CONDITIONS = ("own", "removed", "shuffled")
LOSS_TOLERANCE = 0.002  # nats a token
GAINS: Columns = [gain_column("Δ from the baseline"), "A gain is", Column("Δ of a control", "+.2f")]
CONTROL_NOTE = "A control is also compared with the model whose name it begins with."
RANDOM_HEADS = (
    "transformer-random changes two things: which heads read the links, and which pretrained heads "
    "are lost. transformer-shuffled keeps the heads and changes only the links."
)


def _gains(runs: Runs, name: str, measure: str) -> list[Cell]:
    """The judged gain, and for a control its difference from the model that it controls."""
    gain = runs.difference(name, measure) if name in runs.others else None
    model = runs.controlled.get(name)
    from_model = runs.difference(name, measure, model) if model else None
    return [gain, runs.judge(gain, measure) if gain else None, from_model]


def controls(results: Results) -> Table:
    """Each variant and control against plain BART, in ROUGE-2."""
    rows = []
    for runs, name in results.compared:
        learned = [r.run["lambda"] for r in runs.variants[name] if r.run["lambda"] is not None]
        weight = float(np.mean(learned)) if learned else None
        rows.append([runs.label(name), runs.source, *_gains(runs, name, "rouge2"), weight])
    notes = [f"Differences in ROUGE-2 F1. {CONTROL_NOTE}", intervals_note(results)]
    if any(runs.has("transformer-random") for runs in results.groups):
        notes.append(RANDOM_HEADS)
    if weakness := little_to_repair(results):
        notes.append(f"attention-unrepaired is a weak test of the paper's note 2: {weakness}.")
    if not results.is_own_corpus:
        notes.append(f"The paper reports λ = {reported.LAMBDA}.")
    if missing := [c for c in CONTROLS if not any(runs.has(c) for runs in results.groups)]:
        notes.append(f"Not run yet: {', '.join(missing)}; make controls runs them.")
    columns: Columns = ["Model", "Source", *GAINS, Column("λ", ".4f")]
    return Table("Is it the links that help?", columns, rows, " ".join(notes))


def little_to_repair(results: Results) -> str | None:
    """The paper repaired SpanBERT's links. The default resolver's are nearly whole already."""
    runs = results.largest_with("attention-unrepaired", "attention")
    if not runs or runs.settings["resolver"] != "default":
        return None
    faults = sum(results.analysis("resolvers")["stages"]["default, unrepaired"]["faults"].values())
    dialogues = results.analysis("corpus")["test"]["dialogues"]
    return f"repair has only {faults} faults to mend in SAMSum's {dialogues} test dialogues"


def balanced_accuracy(passed: np.ndarray, by_order: np.ndarray) -> float | None:
    """Dialogues whose true summary names the earlier speaker first weigh as much as the rest."""
    halves = [passed[(by_order == side) & ~np.isnan(passed)] for side in (0, 100)]
    return float(np.mean([half.mean() for half in halves])) if all(map(len, halves)) else None


def swap_test(results: Results) -> Table:
    """How often each model prefers a true summary to one with two names exchanged."""
    rows: list[list[Cell]] = []
    for runs in results.groups:
        by_order = runs.column("swap_baseline")
        systems = {"Earlier speaker first (no model)": (by_order, [None] * len(GAINS))} | {
            runs.label(name): (runs.values(name, "swap_own"), _gains(runs, name, "swap_own"))
            for name in runs.variants
        }
        for system, (passed, gains) in systems.items():
            if tested := int(np.count_nonzero(~np.isnan(passed))):
                shares = [np.nanmean(passed), balanced_accuracy(passed, by_order)]
                rows.append([system, runs.source, tested, *shares, *gains])
    columns = [score_column("Passed %", ".1f"), score_column("Balanced %", ".1f")]
    return Table(
        "The swap test: does a model prefer the true summary to one with two names exchanged?",
        ["Model", "Source", "Dialogues", *columns, *GAINS],
        rows,
        "An automatic, secondary measure of a model's likelihoods, and not of the summaries that "
        "it writes. Always choosing the summary that names the earlier speaker first may beat 50%. "
        "The balanced share gives equal weight to the dialogues where that rule is right and where "
        f"it is wrong. Differences are in the share passed. {CONTROL_NOTE} "
        + intervals_note(results),
    )


def reliance(rises: dict[str, float], shifts: dict[str, Interval]) -> str:
    """From the rise in loss and the shift in swap accuracy, with links removed and shuffled."""
    if not rises:
        return "has none"
    if rises["removed"] > LOSS_TOLERANCE or ("removed" in shifts and shifts["removed"].high < 0):
        return "does worse without them"
    loss_moves = any(abs(rise) > LOSS_TOLERANCE for rise in rises.values())
    if loss_moves or any(shift.low > 0 or shift.high < 0 for shift in shifts.values()):
        return "reacts to them; not clearly worse without"
    return "ignores them"


def link_use(results: Results) -> Table:
    """Each trained model with its own links, with none, and with shuffled ones."""
    rows = []
    for runs in results.groups:
        testable = ~np.isnan(runs.column("swap_own"))
        losses = {n: [r.run["validation_loss"] for r in rs] for n, rs in runs.variants.items()}
        comparisons = sum(len(by_seed[0]) - 1 for by_seed in losses.values())
        for name, by_seed in losses.items():
            loss = {c: float(np.mean([seed[c] for seed in by_seed])) for c in by_seed[0]}
            swap = {c: runs.values(name, f"swap_{c}")[testable] for c in loss if testable.any()}
            rises = {c: loss[c] - loss["own"] for c in loss if c != "own"}
            shifts = {c: bootstrap(swap[c] - swap["own"], comparisons) for c in swap if c != "own"}
            shares = [swap[c].mean() if c in swap else None for c in CONDITIONS]
            words = reliance(rises, shifts)
            rows.append([runs.label(name), runs.source, *map(loss.get, CONDITIONS), *shares, words])
    columns: Columns = [Column(f"Loss, {condition}", ".3f", min) for condition in CONDITIONS]
    columns += [score_column(f"Swap %, {condition}", ".1f") for condition in CONDITIONS]
    return Table(
        "Each model with its own links, with none, and with them shuffled",
        ["Model", "Source", *columns, "Links"],
        rows,
        "Loss is on validation dialogues, and the automatic swap test on test dialogues. Loss has "
        f"moved if it changes by more than {LOSS_TOLERANCE}, and swap accuracy if the corrected "
        "interval for its change excludes zero. A model ignores its links if neither moves. Each "
        "model is compared with itself, so this describes these runs and no other seed.",
    )
