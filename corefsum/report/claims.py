"""The paper's claims, each with a verdict that code computes."""

from collections.abc import Iterator

import numpy as np

from corefsum.evaluation.human import PAPERS
from corefsum.evaluation.rescoring import AUTHORS, MULTI_VIEW
from corefsum.evaluation.rouge import METRICS
from corefsum.evaluation.significance import SEEDS_NEEDED, Interval, bootstrap, verdict
from corefsum.report import reported
from corefsum.report.analysis_tables import repair_gain
from corefsum.report.link_tables import little_to_repair
from corefsum.report.reported import FUSIONS
from corefsum.report.results import Results, label
from corefsum.report.table import Table, number

RESCORING_TOLERANCE = 0.05
RULE = (
    "ROUGE-2 F1 by rouge-score is the primary measure. A claim is supported when its corrected "
    "95% interval excludes zero and the difference exceeds the range of BART-base over seeds, "
    "contradicted when the same holds the other way, and otherwise inconclusive. Seed noise needs "
    f"{SEEDS_NEEDED} seeds. Each claim is judged on the largest group of runs that can test it."
)
Finding = tuple[str, str, str]  # our figure, its source, the verdict


def _negated(interval: Interval) -> Interval:
    return Interval(-interval.value, -interval.high, -interval.low)


def _untested(command: str) -> Finding:
    return "–", "–", f"not tested: {command}"


def trained(
    results: Results, variant: str, measure: str = "rouge2", baseline: str = "base"
) -> Finding:
    runs = results.largest_with(variant, baseline)
    if not runs or not (change := runs.difference(variant, measure, baseline)):
        return _untested("make controls" if "-" in baseline else "make reproduce")
    gain = _negated(change) if measure == "words" else change
    return str(change), runs.source, runs.judge(gain, measure)


def _rated(results: Results, variant: str, measure: str) -> Finding:
    ratings = results.ratings()
    if not ratings or variant not in (changes := ratings["measures"][measure]["minus_base"]):
        return _untested("people must rate, in notebook 11 (make lab)")
    change = Interval(*changes[variant])
    words = verdict(change if measure == "score" else _negated(change))
    scale = "" if ratings["is_full_scale"] else " at this scale"
    return str(change), ratings["source"], f"{words}{scale}; seed noise is unmeasured"


def _model_claims(results: Results) -> Iterator[list[str]]:
    for claim, measure in (
        ("raises ROUGE-2", "rouge2"),
        ("raises ROUGE-1 precision", "rouge1-p"),
        ("writes fewer words", "words"),
    ):
        for name in FUSIONS:
            printed = number(reported.difference(measure, name), 1, "+")
            yield ["§6.1", f"{label(name)} {claim}", printed, *trained(results, name, measure)]
    for rival in ("gnn", "transformer"):
        printed = number(reported.difference("rouge2", "attention", rival), 1, "+")
        claim = f"Coref-Attention beats {label(rival)} on ROUGE-2"
        yield ["§6.1", claim, printed, *trained(results, "attention", baseline=rival)]
    *measured, words = trained(results, "attention", baseline="attention-unrepaired")
    if weakness := little_to_repair(results):
        words += f"; a weak test, as {weakness}"
    printed = f"{reported.UNREPAIRED_LOSS_PERCENT}% lower without"
    yield ["§3, note 2", "Repaired links give better summaries", printed, *measured, words]
    finding = trained(results, "transformer", baseline="transformer-random")
    yield ["§4.3.2", "Probed heads beat random heads", "no figure", *finding]


def _people_claims(results: Results) -> Iterator[list[str]]:
    for name in FUSIONS:
        printed = number(reported.TABLE_5[name] - reported.TABLE_5["base"], 2, "+")
        yield ["§6.2", f"People prefer {label(name)}", printed, *_rated(results, name, "score")]
    for name in FUSIONS:
        printed = f"{reported.TABLE_6[name][2] - reported.TABLE_6['base'][2]:+d}"
        claim = f"People find fewer wrong references in {label(name)}"
        yield ["§7.1", claim, printed, *_rated(results, name, "wrong reference")]
    for name in FUSIONS:
        claim = f"{label(name)} tracks who did what (swap test, an automatic measure)"
        yield ["§8", claim, "no figure", *trained(results, name, "swap_own")]
    extra = results.analysis("human")["faceval"]["who did what"]["paper_minus_plain"]
    change = bootstrap(100 * np.array(extra))
    claim = f"{PAPERS} has fewer who-did-what errors than plain BART-large (FacEval, %)"
    words = f"{verdict(_negated(change))}; training was not matched"
    yield ["§8", claim, "no figure", str(change), "rescored", words]


def _untrained_claims(results: Results) -> Iterator[list[str]]:
    gain = repair_gain(results)
    claim, words = (
        "Repair removes coreference errors (%)",
        f"{verdict(gain)} for the document resolver",
    )
    yield ["§3", claim, f"{reported.REPAIR_PERCENT:+d}", str(gain), "ours (no profile)", words]

    printed = [head for head, _ in reported.HEADS.values()]
    for way in ("as written", "no diagonal"):
        shares = results.analysis("probe")[way]
        heads = [int(np.argmax(layer)) for layer in shares[-2:]]
        words = "supported" if heads == printed else "contradicted"
        if len(shares) != max(reported.HEADS):
            words = "not tested: the paper probes BART-base"
        shown = ("{} and {}".format(*pair) for pair in (printed, heads))
        claim = f"Eq. 7 ({way}) picks these heads in the last two layers"
        yield ["§4.3.1", claim, *shown, "ours (no profile)", words]

    rescored = results.analysis("rescored")
    again = [rescored[AUTHORS]["py-rouge"][metric]["f"] for metric in METRICS]
    same = np.allclose(again, reported.TABLE_3[AUTHORS], rtol=0, atol=RESCORING_TOLERANCE)
    shown = (" / ".join(map(number, scores)) for scores in (reported.TABLE_3[AUTHORS], again))
    claim = f"The released summaries score as printed, within {RESCORING_TOLERANCE} (py-rouge)"
    yield ["§6.1", claim, *shown, "rescored", "supported" if same else "contradicted"]

    gain = bootstrap(np.subtract(*(rescored[s]["each_rouge2"] for s in (AUTHORS, MULTI_VIEW))))
    lead = number(reported.TABLE_3[AUTHORS][1] - reported.TABLE_3[MULTI_VIEW][1], 2, "+")
    claim = "State of the art: the large model beats Multi-View BART on ROUGE-2"
    words = f"{verdict(gain)}; seed noise is unmeasured"
    yield ["Abstract", claim, lead, str(gain), "rescored", words]


def claims(results: Results) -> Table:
    return Table(
        "The paper's claims",
        ["Section", "Claim", "Reported", "Measured here", "Source", "Verdict"],
        [*_model_claims(results), *_people_claims(results), *_untrained_claims(results)],
        RULE,
    )
