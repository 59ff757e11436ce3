"""Tables of what the links do: the swap test, a model without its links, and the controls."""

import numpy as np

from corefsum.evaluation.significance import Interval, bootstrap
from corefsum.report import reported
from corefsum.report.results import CONTROLS, Results, Runs, label
from corefsum.report.study_tables import INTERVALS
from corefsum.report.table import Cell, Column, Table, number

CONDITIONS = ("own", "removed", "shuffled")
LOSS_TOLERANCE = 0.002  # nats a token


def judged_gain(runs: Runs, name: str, measure: str) -> list[Cell]:
    """Two cells: the difference from BART-base, and its verdict."""
    gain = runs.difference(name, measure) if name in runs.others else None
    return [gain, runs.judge(gain, measure) if gain else "–"]


def _gains(runs: Runs, name: str, measure: str) -> list[Cell]:
    """The judged gain, and for a control its difference from the model that it controls."""
    model = runs.controlled.get(name)
    from_model = runs.difference(name, measure, model) if model else None
    return [
        *judged_gain(runs, name, measure),
        f"{from_model} from {label(model)}" if model and from_model else "–",
    ]


def controls(results: Results) -> Table:
    rows = [
        [label(name), runs.source, *_gains(runs, name, "rouge2")]
        + [runs.variants[name][0].run["lambda"]]
        for runs, name in results.compared
    ]
    notes = [f"The paper reports λ = {reported.LAMBDA}.", INTERVALS]
    if weakness := little_to_repair(results):
        notes.append(f"attention-unrepaired is a weak test of the paper's note 2: {weakness}.")
    if missing := [name for name in CONTROLS if not results.largest_with(name)]:
        notes.append(f"Not run yet: {', '.join(missing)}; make controls runs them.")
    return Table(
        "Is it the links that help?",
        [
            "Model",
            "Source",
            "ΔR-2 from BART-base",
            "A gain is",
            "ΔR-2 of a control",
            Column("λ", ".4f"),
        ],
        rows,
        " ".join(notes),
    )


def little_to_repair(results: Results) -> str | None:
    """The paper repaired SpanBERT's links. The default resolver's are nearly whole already."""
    runs = results.largest_with("attention-unrepaired", "attention")
    if not runs or runs.settings["resolver"] != "default":
        return None
    faults = sum(results.analysis("resolvers")["stages"]["default, unrepaired"]["faults"].values())
    dialogues = results.analysis("corpus")["test"]["dialogues"]
    return f"repair has only {faults} faults to mend in SAMSum's {dialogues} test dialogues"


def swap_test(results: Results) -> Table:
    rows = []
    for runs in results.groups:
        testable = int(np.count_nonzero(~np.isnan(runs.column("swap_own"))))
        for name in runs.variants if testable else ():
            by_seed = ", ".join(number(mean, 1) for mean in runs.seed_means("swap_own", name))
            gains = _gains(runs, name, "swap_own") if name in runs.others else ["–"] * 3
            rows.append([label(name), runs.source, testable, by_seed, *gains])
    gains = ["Δ from BART-base", "A gain is", "Δ of a control"]
    return Table(
        "The swap test: does a model prefer the true summary to one with two names exchanged?",
        ["Model", "Source", "Dialogues", "Passed %, each seed", *gains],
        rows,
        "An automatic, secondary measure; chance is 50%. It tests a model's likelihoods, and not "
        f"the summaries that it writes. {INTERVALS}",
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
    rows = []
    for runs in results.groups:
        testable = ~np.isnan(runs.column("swap_own"))
        for name, records in runs.variants.items():
            known = [c for c in CONDITIONS if c in records[0].run["validation_loss"]]
            loss = {c: np.mean([r.run["validation_loss"][c] for r in records]) for c in known}
            swap = {c: runs.values(name, f"swap_{c}")[testable] for c in known if testable.any()}
            rises = {c: float(loss[c] - loss["own"]) for c in loss if c != "own"}
            shifts = {c: bootstrap(swap[c] - swap["own"], 2) for c in swap if c != "own"}
            rows.append(
                [label(name), runs.source, *map(loss.get, CONDITIONS)]
                + [swap[c].mean() if c in swap else None for c in CONDITIONS]
                + [reliance(rises, shifts)]
            )
    specs = {"Loss": ".3f", "Swap %": ".1f"}
    columns = [Column(f"{name}, {c}", spec) for name, spec in specs.items() for c in CONDITIONS]
    return Table(
        "Each model with its own links, with none, and with them shuffled",
        ["Model", "Source", *columns, "Links"],
        rows,
        "Loss is on validation dialogues, and the automatic swap test on test dialogues. Loss has "
        f"moved if it changes by more than {LOSS_TOLERANCE}, and swap accuracy if the interval for "
        "its change excludes zero. A model ignores its links if neither moves.",
    )
