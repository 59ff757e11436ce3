"""The paper's claims, each with a verdict that code computes."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from corefsum.evaluation.human import PAPERS
from corefsum.evaluation.intervals import (
    POWER,
    SEEDS_NEEDED,
    Estimate,
    Interval,
    bootstrap,
    bootstrap_variance,
)
from corefsum.evaluation.ratings import MIN_DIALOGUES, MIN_RATERS
from corefsum.evaluation.rescoring import AUTHORS, MULTI_VIEW
from corefsum.evaluation.rouge import METRICS
from corefsum.report import reported
from corefsum.report.analysis_tables import EXPLORATORY, repair_gain
from corefsum.report.link_tables import little_to_repair
from corefsum.report.reported import FUSIONS
from corefsum.report.results import Results
from corefsum.report.runs import CONTROLS, RIVALS, label
from corefsum.report.study_tables import intervals_note
from corefsum.report.table import Cell, Column, Columns, Printed, Table
from corefsum.report.verdicts import Judgement, Size, Verdict, verdict

RESCORING_TOLERANCE = 0.05
RULE = (
    "ROUGE-2 F1 by rouge-score is the primary measure. A claim is supported when its 95% interval "
    "excludes zero, contradicted when it does so the other way, and otherwise inconclusive. The "
    "paper's size is ruled out when the whole interval falls short of it by more than the paper's "
    "rounding. Trained models are judged on the largest group of runs that can test the claim, and "
    f"either verdict needs {SEEDS_NEEDED} seeds of one model, or two of two. 'Detectable' is the "
    f"smallest true difference that would be supported about {POWER:.0%} of the time. A verdict "
    f"from ratings needs {MIN_RATERS} raters who each finished {MIN_DIALOGUES} dialogues."
)
RATERS = {"person": "People", "model": "Language models (model-labelled)"}
LOWER_IS_BETTER = ("words", "wrong reference")


class Finding(NamedTuple):
    measured: Cell
    source: str | None
    verdict: Judgement
    size: Judgement | None = None  # whether a gain of the paper's size is ruled out
    detectable: float | None = None


class Claim(NamedTuple):
    section: str
    text: str
    printed: Cell
    finding: Finding
    topic: str | None  # its name in the summary; None for what the paper did not itself test
    model: str | None = None


def _as_gain(change: Interval, measure: str) -> Interval:
    value, low, high = change
    return Interval(-value, -high, -low) if measure in LOWER_IS_BETTER else change


def _untested(command: str) -> Finding:
    return Finding(None, None, Judgement(Verdict.NOT_TESTED, f": {command}"))


def _fixed(
    change: Interval, gain: Interval, source: str, remark: str, size: float | None, count: int = 1
) -> Finding:
    """A finding about summaries or clusters that exist only once, from its bootstrap interval.

    `size` is the paper's gain, less its rounding.
    """
    detectable = Estimate(0, bootstrap_variance(gain, count)).detectable(count)
    ruled = None
    if size is not None:
        ruled = Judgement(Size.RULED_OUT if gain.high < size else Size.POSSIBLE)
    return Finding(change, source, Judgement(verdict(gain), remark), ruled, detectable)


def trained(
    results: Results, variant: str, measure: str = "rouge2", baseline: str = "base"
) -> Finding:
    runs = results.largest_with(variant, baseline)
    if not runs or not (estimate := runs.estimate(variant, measure, baseline)):
        return _untested("make controls" if baseline in CONTROLS else "make reproduce")
    change = estimate.interval(runs.comparisons)
    gain, printed = _as_gain(change, measure), reported.difference(measure, variant, baseline)
    size = None if printed is None else runs.judge_size(gain, printed, measure)
    detectable = estimate.detectable(runs.comparisons) if runs.knows_seed_noise(measure) else None
    return Finding(change, runs.source, runs.judge(gain, measure), size, detectable)


def _rated(ratings: Any, variant: str, measure: str, size: float | None) -> Finding:
    changes = ratings["measures"][measure]["minus_base"] if ratings else {}
    if variant not in changes or not ratings["runs"].tests_paper:
        return _untested("people must rate (docs/rating.md)")
    counts = f"{ratings['raters']} rater(s), {ratings['dialogues']} dialogue(s)"
    if not ratings["enough"]:
        return _untested(f"too few ratings ({counts})")._replace(source=ratings["runs"].source)
    # A rating study corrects for its systems, and here each is judged on two measures.
    stored, comparisons = Interval(*changes[variant]), 2 * len(changes)
    change = Estimate(stored.value, bootstrap_variance(stored, len(changes))).interval(comparisons)
    remark = f" for the rated runs ({counts}); seed noise is unmeasured"
    gain = _as_gain(change, measure)
    found = _fixed(change, gain, ratings["runs"].source, remark, size, comparisons)
    return found._replace(
        size=found.size._replace(remark=" for the rated runs")
        if found.size
        else Judgement(Size.OTHER_MEASURE)
    )


def _model_claims(results: Results) -> Iterator[Claim]:
    def claim(section: str, text: str, topic: str | None, *test: str) -> Claim:
        variant, measure, baseline = test
        form = f"+.{reported.decimals(measure)}f"
        printed = Printed(reported.difference(measure, variant, baseline), form)
        model = variant if baseline == "base" else None
        return Claim(section, text, printed, trained(results, *test), topic, model)

    for text, topic, measure in (
        ("raises ROUGE-2", "higher ROUGE-2", "rouge2"),
        ("raises ROUGE-1 precision", "higher precision", "rouge1-p"),
        ("writes fewer words", "shorter summaries", "words"),
    ):
        for name in FUSIONS:
            yield claim("§6.1", f"{label(name)} {text}", topic, name, measure, "base")
    for rival in RIVALS:
        text = f"Coref-Attention beats {label(rival)} on ROUGE-2"
        yield claim("§6.1", text, "Coref-Attention's lead", "attention", "rouge2", rival)._replace(
            model=f"over {label(rival)}"
        )
    text = (
        f"Repaired links give better summaries ({reported.UNREPAIRED_LOSS_PERCENT}% in the paper)"
    )
    topic = "better summaries from repaired links"
    repair = claim("§3, note 2", text, topic, "attention", "rouge2", "attention-unrepaired")
    if weakness := little_to_repair(results):
        value, remark = repair.finding.verdict
        words = Judgement(value, f"{remark}; a weak test, as {weakness}")
        repair = repair._replace(finding=repair.finding._replace(verdict=words))
    yield repair
    for control, text in (
        ("transformer-shuffled", "The replaced heads do better with true links than shuffled ones"),
        ("transformer-random", "Probed heads beat random heads"),
    ):
        yield claim("§4.3.2", text, None, "transformer", "rouge2", control)
    for name in FUSIONS:
        text = f"{label(name)} tracks who did what (swap test, an automatic measure)"
        yield claim("§8", text, None, name, "swap_own", "base")


def _rated_claims(results: Results, kind: str) -> Iterator[Claim]:
    ratings, who = results.ratings(kind), RATERS[kind]
    for section, measure, verb, topic in (
        ("§6.2", "score", "prefer", "higher ratings"),
        ("§7.1", "wrong reference", "find fewer wrong references in", "fewer wrong references"),
    ):
        for name in FUSIONS:
            printed = reported.rated_difference(measure, name)
            size = reported.least_size(printed, measure) if kind == "person" else None
            finding = _rated(ratings, name, measure, size)
            if kind == "person" or finding.source:
                text, about = f"{who} {verb} {label(name)}", f"{topic} as judged by {who.lower()}"
                yield Claim(section, text, printed, finding, about, name)


def _probe_claims(results: Results) -> Iterator[Claim]:
    printed = [head for head, _ in reported.HEADS.values()]
    for way in ("as written", EXPLORATORY):
        shares = results.analysis("probe")[way]
        heads = [int(np.argmax(layer)) for layer in shares[-2:]]
        words = Judgement(Verdict.SUPPORTED if heads == printed else Verdict.CONTRADICTED)
        if way == EXPLORATORY:
            words = Judgement(
                Verdict.EXPLORATORY, ": they match" if heads == printed else ": they differ"
            )
        if len(shares) != max(reported.HEADS):
            words = Judgement(Verdict.NOT_TESTED, ": the paper probes BART-base")
        text = "Eq. 7 ({}) picks heads {} and {} in the last two layers (here, {} and {})"
        topic = None if way == EXPLORATORY else "the heads that Eq. 7, as written, picks"
        finding = Finding(None, "ours (no profile)", words)
        yield Claim("§4.3.1", text.format(way, *printed, *heads), None, finding, topic)


def _untrained_claims(results: Results) -> Iterator[Claim]:
    gain = repair_gain(results)
    finding = _fixed(gain, gain, "ours (no profile)", " for the document resolver", None)
    printed, topic = Printed(reported.REPAIR_PERCENT, "+d"), "fewer coreference errors after repair"
    finding = finding._replace(size=Judgement(Size.OTHER_MEASURE))
    yield Claim("§3", "Repair removes coreference errors (%)", printed, finding, topic)
    yield from _probe_claims(results)

    rescored, table = results.analysis("rescored"), reported.TABLE_3
    again = [rescored[AUTHORS]["py-rouge"][metric]["f"] for metric in METRICS]
    same = np.allclose(again, table[AUTHORS], rtol=0, atol=RESCORING_TOLERANCE)
    text = f"The released summaries score as printed, within {RESCORING_TOLERANCE} (R-2 is shown)"
    finding = Finding(
        Printed(again[1], ".2f"),
        "rescored",
        Judgement(Verdict.SUPPORTED if same else Verdict.CONTRADICTED),
    )
    topic = "the ROUGE scores of the authors' released summaries"
    yield Claim("§6.1", text, Printed(table[AUTHORS][1], ".2f"), finding, topic)

    gain = bootstrap(np.subtract(*(rescored[s]["each_rouge2"] for s in (AUTHORS, MULTI_VIEW))))
    lead = table[AUTHORS][1] - table[MULTI_VIEW][1]
    size = reported.least_size(lead, "Table 3")
    finding = _fixed(gain, gain, "rescored", " for the released summaries", size)
    text = "State of the art: the large model beats Multi-View BART on ROUGE-2"
    yield Claim("Abstract", text, lead, finding, "the lead over Multi-View BART")

    extra = results.analysis("human")["faceval"]["who did what"]["paper_minus_plain"]
    change = bootstrap(100 * np.array(extra))
    gain = _as_gain(change, "wrong reference")
    text = f"{PAPERS} has fewer who-did-what errors than plain BART-large (FacEval, %)"
    finding = _fixed(change, gain, "rescored", "; training was not matched", None)
    yield Claim("§8", text, None, finding, None)


def all_claims(results: Results) -> list[Claim]:
    rated = [*_rated_claims(results, "person"), *_rated_claims(results, "model")]
    return [*_model_claims(results), *rated, *_untrained_claims(results)]


def claims_table(results: Results) -> Table:
    """Each of the paper's claims, with the evidence and a verdict."""
    numbers: Columns = [Column("Reported", "+.2f"), Column("Measured here", "+.2f"), "Detectable"]
    rows = [
        [section, text, printed, found.measured, found.detectable]
        + [found.source, found.size, found.verdict]
        for section, text, printed, found, *_ in all_claims(results)
    ]
    columns: Columns = ["Section", "Claim", *numbers, "Source", "The paper's size is", "Verdict"]
    return Table("The paper's claims", columns, rows, f"{RULE} {intervals_note(results)}")
