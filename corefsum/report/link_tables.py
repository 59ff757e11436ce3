"""Tables of what the links do: the swap test, a model without its links, and the controls."""

from collections.abc import Sequence

import numpy as np

from corefsum.evaluation.intervals import Interval, bootstrap
from corefsum.evaluation.records import Record
from corefsum.report.claims import finding, little_to_repair
from corefsum.report.results import Results
from corefsum.report.runs import CONTROLS, Runs, intervals_note, label
from corefsum.report.table import Cell, Column, Columns, Table, gain_column, score_column

WORSE_WITHOUT = "does worse without them"
ALTERED = ("removed", "shuffled")
RANDOM_HEADS = (
    "transformer-random changes two things: which heads read the links, and which pretrained heads "
    "are lost."
)


def controls(results: Results) -> Table:
    """Each model against its controls, which lack the part that is meant to matter."""
    rows, groups = [], [runs for runs in results.groups if runs.controlled]
    for runs in groups:
        for control, model in runs.controlled.items():
            found = finding(runs, model, baseline=control)
            swap = runs.difference(model, "swap_own", control)
            rows.append([f"{label(model)} beats {control}", *found[:2], found.measured, swap])
            rows[-1].append(runs.source)
    notes = [
        "A control keeps all of a model but one part. Δ is the model's score on the test dialogues "
        f"less its control's, and the verdict is on ΔR-2. {intervals_note(groups)}",
        RANDOM_HEADS * any(runs.has("transformer-random") for runs in groups),
    ]
    if weakness := little_to_repair(results):
        notes.append(f"attention-unrepaired is {weakness[0].lower()}{weakness[1:]}")
    if missing := [c for c in CONTROLS if not any(c in runs.controlled for runs in groups)]:
        notes.append(f"Not compared yet: {', '.join(missing)}.")
    columns: Columns = ["Claim", "Verdict", "Seeds", *map(gain_column, ("ΔR-2", "ΔSwap, %"))]
    note = " ".join(filter(None, notes))
    return Table("Is it the links that help?", [*columns, "Source"], rows, note)


def balanced_accuracy(passed: np.ndarray, by_order: np.ndarray) -> float | None:
    """Dialogues whose true summary names the earlier speaker first weigh as much as the rest."""
    halves = [passed[(by_order == side) & ~np.isnan(passed)] for side in (0, 100)]
    return float(np.mean([half.mean() for half in halves])) if all(map(len, halves)) else None


def swap_test(results: Results) -> Table:
    """How often each model prefers a true summary to one with two names exchanged."""
    rows: list[list[Cell]] = []
    for runs in results.groups:
        by_order = runs.column("swap_baseline")
        for name in [None, *runs.variants]:
            passed = runs.values(name, "swap_own") if name else by_order
            found = finding(runs, name, "swap_own") if name and name in runs.others else None
            if tested := int(np.count_nonzero(~np.isnan(passed))):
                model = runs.label(name) if name else "Earlier speaker first (no model)"
                seeds = len(runs.variants[name]) if name else None
                shares = [np.nanmean(passed), balanced_accuracy(passed, by_order)]
                rows.append([model, found and found.verdict, seeds, found and found.measured])
                rows[-1] += [*shares, tested, runs.source]
    shares_passed = [score_column("Passed %", ".1f"), score_column("Balanced %", ".1f")]
    return Table(
        "The swap test: does a model prefer the true summary to one with two names exchanged?",
        ["Model", "Verdict", "Seeds", gain_column("Gain"), *shares_passed, "Dialogues", "Source"],
        rows,
        "An automatic, secondary measure of a model's likelihoods, and not of the summaries that "
        "it writes. A gain is in the share passed, over plain BART. Always choosing the summary "
        "that names the earlier speaker first may beat 50%. The balanced share gives equal weight "
        "to the dialogues where that rule is right and where it is wrong. "
        + intervals_note(runs for runs in results.groups if runs.others),
    )


def _loss_rise(records: Sequence[Record], condition: str, comparisons: int) -> Interval | float:
    """A token's loss. It has an interval only if every seed stored each dialogue's loss."""
    if not all("validation_losses" in record.run for record in records):
        means = [record.run["validation_loss"] for record in records]
        return float(np.mean([mean[condition] - mean["own"] for mean in means]))
    each = [record.run["validation_losses"] for record in records]
    rises = np.mean([np.subtract(seed[condition], seed["own"]) for seed in each], axis=0)
    return bootstrap(np.stack([rises, each[0]["tokens"]], axis=1), comparisons, np.divide)


def _swap_fall(runs: Runs, name: str, condition: str, comparisons: int) -> Interval | None:
    falls = runs.values(name, "swap_own") - runs.values(name, f"swap_{condition}")
    return bootstrap(falls, comparisons) if len(falls := falls[~np.isnan(falls)]) else None


def reliance(removed: Sequence[Cell], shuffled: Sequence[Cell]) -> str:
    """From the harm that each change does in each measure. Only an interval is evidence."""
    for harms, words in (
        (removed, WORSE_WITHOUT),
        (shuffled, "does worse with shuffled ones"),
    ):
        if any(isinstance(harm, Interval) and harm.low > 0 for harm in harms):
            return words
    return "not clearly worse"


def link_use(results: Results) -> Table:
    """What each trained model loses when its links are removed, or shuffled."""
    rows = []
    for runs in results.groups:
        linked = {
            n: rs for n, rs in runs.variants.items() if "removed" in rs[0].run["validation_loss"]
        }
        measures = (1 + all("validation_losses" in r.run for r in rs) for rs in linked.values())
        count = len(ALTERED) * sum(measures)
        for name, records in linked.items():
            removed, shuffled = (
                [_swap_fall(runs, name, c, count), _loss_rise(records, c, count)] for c in ALTERED
            )
            reading = reliance(removed, shuffled)
            rows.append([runs.label(name), reading, *removed, *shuffled, runs.source])
    columns: Columns = ["Model", "Reading"]
    for change in ALTERED:
        columns += [Column(f"Swap fall, {change}", "+.1f"), Column(f"Loss rise, {change}", "+.3f")]
    return Table(
        "Does a trained model do worse with its links removed, or shuffled?",
        [*columns, "Source"],
        rows,
        "The fall is in the percentage of swap tests passed, and the rise in the loss of a token "
        "on validation dialogues. A model does worse if a 95% interval over dialogues, widened by "
        "Bonferroni's rule, lies above zero. A loss without brackets comes from a run that stored "
        "only its mean, so that model is judged by the swap test alone. Each model is compared "
        "with itself, so this describes these runs and no other seed.",
    )
