"""The paper's claims, each with a verdict that code computes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from corefsum.evaluation.human import PAPERS
from corefsum.evaluation.intervals import (
    SEEDS_NEEDED,
    Estimate,
    Interval,
    bootstrap,
    bootstrap_variance,
)
from corefsum.evaluation.rescoring import AUTHORS, MULTI_VIEW
from corefsum.evaluation.rouge import METRICS
from corefsum.report import reported
from corefsum.report.analysis_tables import EXPLORATORY, repair_gain
from corefsum.report.reported import FUSIONS
from corefsum.report.results import Results
from corefsum.report.runs import RIVALS, Runs, intervals_note, label
from corefsum.report.table import Column, Columns, Printed, Table
from corefsum.report.verdicts import Verdict, verdict

RESCORING_TOLERANCE = 0.05
RATERS = {"person": "People", "model": "Language models (model-labelled)"}
LOWER_IS_BETTER = ("words", "wrong reference")
FEW_SEEDS, SMALLER = "Too few seeds to judge.", "Smaller than the paper's."


class Finding(NamedTuple):
    verdict: Verdict
    seeds: int | None = None
    printed: float | None = None
    measured: Any = None
    source: str | None = None
    note: str = ""


class Claim(NamedTuple):
    text: str
    finding: Finding
    form: str = "+.1f"  # of the paper's figure


def _as_gain(change: Interval, measure: str) -> Interval:
    value, low, high = change
    return Interval(-value, -high, -low) if measure in LOWER_IS_BETTER else change


def finding(
    runs: Runs | None, variant: str, measure: str = "rouge2", baseline: str = "base"
) -> Finding:
    """The authors' code is held to the gain that the paper reports for its model."""
    printed = reported.difference(measure, variant.removesuffix("-released"), baseline)
    if not runs or not (change := runs.difference(variant, measure, baseline)):
        return Finding(Verdict.NOT_TESTED, printed=printed, note="Not run yet.")
    printed = printed if runs.tests_paper else None
    gain, size = _as_gain(change, measure), printed and reported.least_size(printed, measure)
    seeds = min(len(runs.variants[name]) for name in (variant, baseline))
    if not runs.knows_seed_noise(measure):  # even a clear difference may be one run's luck
        return Finding(Verdict.UNCLEAR, seeds, printed, change, runs.source, FEW_SEEDS)
    note = SMALLER if size and gain.low > 0 and gain.high < size else ""
    return Finding(verdict(gain, size), seeds, printed, change, runs.source, note)


def trained(
    results: Results, variant: str, measure: str = "rouge2", baseline: str = "base"
) -> Finding:
    return finding(results.largest_with(variant, baseline), variant, measure, baseline)


def _rated(results: Results, kind: str, variant: str, measure: str) -> Finding:
    ratings, printed = results.ratings(kind), reported.rated_difference(measure, variant)
    changes = ratings["measures"][measure]["minus_base"] if ratings else {}
    if variant not in changes or not ratings["runs"].tests_paper:
        return Finding(Verdict.NOT_TESTED, printed=printed, note="No person has rated ours.")
    counts = f"{ratings['raters']} rater(s), {ratings['dialogues']} dialogue(s)."
    source = ratings["runs"].source
    if not ratings["enough"]:
        return Finding(Verdict.NOT_TESTED, 1, printed, None, source, f"Too few ratings: {counts}")
    # A rating study corrects for its systems, and here each is judged on two measures.
    stored, comparisons = Interval(*changes[variant]), 2 * len(changes)
    change = Estimate(stored.value, bootstrap_variance(stored, len(changes))).interval(comparisons)
    size = reported.least_size(printed, measure) if kind == "person" else None
    found = verdict(_as_gain(change, measure), size)
    return Finding(found, 1, printed, change, source, f"For the rated runs only: {counts}")


def little_to_repair(results: Results) -> str:
    """The paper repaired SpanBERT's links. The default resolver's are nearly whole already."""
    runs = results.largest_with("attention-unrepaired", "attention")
    if not runs or runs.settings["resolver"] != "default":
        return ""
    faults = sum(results.analysis("resolvers")["stages"]["default, unrepaired"]["faults"].values())
    dialogues = results.analysis("corpus")["test"]["dialogues"]
    return f"A weak test of repair, which has only {faults} faults to mend in {dialogues} chats."


def _model_claims(results: Results) -> Iterator[Claim]:
    for text, measure in (
        ("raises ROUGE-2 (§6.1)", "rouge2"),
        ("raises ROUGE-1 precision (§6.1)", "rouge1-p"),
        ("writes fewer words (§6.1)", "words"),
        ("tracks who did what, by our swap test (§8)", "swap_own"),
    ):
        for name in FUSIONS:
            form = f"+.{reported.decimals(measure)}f"
            yield Claim(f"{label(name)} {text}", trained(results, name, measure), form)
    for rival in RIVALS:
        text = f"Coref-Attention beats {label(rival)} on ROUGE-2 (§6.1)"
        yield Claim(text, trained(results, "attention", baseline=rival))
    repair = trained(results, "attention", baseline="attention-unrepaired")
    text = f"Repaired links raise ROUGE-2 (note 2 says by {reported.UNREPAIRED_LOSS_PERCENT}%)"
    yield Claim(text, repair._replace(note=f"{repair.note} {little_to_repair(results)}".strip()))
    for control, text in (
        ("transformer-random", "Probed heads beat random heads on ROUGE-2 (§4.3.2)"),
        ("transformer-shuffled", "Those heads do better with true links than with shuffled ones"),
    ):
        yield Claim(text, trained(results, "transformer", baseline=control))


def _rated_claims(results: Results, kind: str) -> Iterator[Claim]:
    for measure, text in (
        ("score", "{} prefer {} (§6.2)"),
        ("wrong reference", "{} find fewer wrong references in {} (§7.1, %)"),
    ):
        for name in FUSIONS:
            found, form = _rated(results, kind, name, measure), f"+.{reported.decimals(measure)}f"
            if kind == "person" or found.source:
                yield Claim(text.format(RATERS[kind], label(name)), found, form)


def _repair_claim(results: Results) -> Claim:
    gain, stages = repair_gain(results), results.analysis("resolvers")["stages"]
    before, after = (
        next(iter(stages[stage]["gold"].values()))["f1"]
        for stage in ("default, unrepaired", "default")
    )
    note = (
        f"Only for our resolver with its speaker rules off. With them, F1 goes from {before:.1f} "
        f"to {after:.1f}. The paper counted errors in another way."
    )
    found = Finding(verdict(gain), None, reported.REPAIR_PERCENT, gain, "ours: no training", note)
    return Claim("Repair removes coreference errors (§3, %)", found, "+.0f")


def _probe_claim(results: Results) -> Claim:
    printed, shares = [head for head, _ in reported.HEADS.values()], results.analysis("probe")
    heads, others = (
        [int(np.argmax(layer)) for layer in shares[way][-2:]] for way in ("as written", EXPLORATORY)
    )
    note = "As written it picks {} and {}. ".format(*heads) + (
        "It does find the paper's heads once the diagonal is dropped, which we tried afterwards."
        if others == printed
        else "Without the diagonal it picks {} and {}.".format(*others)
    )
    found = Finding(Verdict.CONFIRMED if heads == printed else Verdict.CONTRADICTED, note=note)
    if len(shares["identity"]) != max(reported.HEADS):
        found = Finding(Verdict.NOT_TESTED, note="The paper probes BART-base.")
    text = "Eq. 7 picks heads {} and {} in the last two layers (§4.3.1)".format(*printed)
    return Claim(text, found._replace(source="ours: no training"))


def rescoring_claim(results: Results) -> Claim:
    scores, printed = results.analysis("rescored")[AUTHORS]["py-rouge"], reported.TABLE_3[AUTHORS]
    again = [scores[metric]["f"] for metric in METRICS]
    is_same = np.allclose(again, printed, rtol=0, atol=RESCORING_TOLERANCE)
    outcome = Verdict.CONFIRMED if is_same else Verdict.CONTRADICTED
    note = f"All three must agree within {RESCORING_TOLERANCE}; ROUGE-2 is shown."
    found = Finding(outcome, None, printed[1], Printed(again[1], ".2f"), "rescored", note)
    return Claim("The authors' released summaries score as printed (§6.1)", found, ".2f")


def _released_claims(results: Results) -> Iterator[Claim]:
    rescored, table = results.analysis("rescored"), reported.TABLE_3
    gain = bootstrap(np.subtract(*(rescored[s]["each_rouge2"] for s in (AUTHORS, MULTI_VIEW))))
    lead = table[AUTHORS][1] - table[MULTI_VIEW][1]
    found = Finding(verdict(gain, reported.least_size(lead, "Table 3")), 1, lead, gain, "rescored")
    yield Claim("Their large model beats Multi-View BART on ROUGE-2 (abstract)", found, "+.2f")

    extra = results.analysis("human")["faceval"]["who did what"]["paper_minus_plain"]
    change = bootstrap(100 * np.array(extra))
    note = (
        f"FacEval's annotators found {'more' if change.value > 0 else 'no more'} such errors in "
        "the paper's model. The two were not trained alike."
    )
    found = Finding(verdict(_as_gain(change, "wrong reference")), 1, None, change, "rescored", note)
    yield Claim(f"{PAPERS} makes fewer who-did-what errors than plain BART-large (§8, %)", found)


def all_claims(results: Results) -> list[Claim]:
    rated = [*_rated_claims(results, "person"), *_rated_claims(results, "model")]
    untrained = [_repair_claim(results), _probe_claim(results), rescoring_claim(results)]
    return [*_model_claims(results), *rated, *untrained, *_released_claims(results)]


def claims_table(results: Results) -> Table:
    """Each of the paper's claims, with a verdict and the evidence."""
    rows = [
        [text, found.verdict, found.seeds, Printed(found.printed, form)]
        + [found.measured, found.source, found.note or None]
        for text, found, form in all_claims(results)
    ]
    columns: Columns = ["Claim", "Verdict", "Seeds", "Reported", Column("Measured", "+.2f")]
    note = (
        "Claims about summarizing SAMSum. A figure is the model's score less that of plain BART, "
        "or of the rival named. So for words and errors, a positive figure means more of them, "
        "which is against the claim. Seeds counts the runs of whichever side has fewer. A verdict "
        f"on our models needs {SEEDS_NEEDED} seeds of one model in its study, or two of two. "
        f"{intervals_note(runs for runs in results.groups if runs.tests_paper and runs.others)} "
        "Rated, rescored and untrained rows allow for dialogues alone."
    )
    return Table("The paper's claims", [*columns, "Source", "Note"], rows, note)
