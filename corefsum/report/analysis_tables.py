"""Tables of what is measured without training: resolvers, the probe, and people's labels."""

import numpy as np

from corefsum.evaluation.rouge import METRICS
from corefsum.evaluation.significance import Interval, bootstrap
from corefsum.report import reported
from corefsum.report.results import Results
from corefsum.report.table import Cell, Column, Table


def repair_gain(results: Results) -> Interval:
    """The percentage of wrong and missing gold pairs that repair removes, over scenes."""
    stages = results.analysis("resolvers")["stages"]
    errors = np.array([stages[stage]["errors_by_scene"] for stage in ("document", "+ merge")])
    return bootstrap(errors.T, statistic=lambda before, after: 100 * (1 - after / before))


def resolvers(results: Results) -> Table:
    measured = results.analysis("resolvers")
    faults = measured["authors_faults"]
    rows: list[list[Cell]] = []
    for stage, found in measured["stages"].items():
        against_links = [score["f1"] for score in found["links"].values()]
        against_gold = [score["f1"] for score in found["gold"].values()]
        rows.append([stage, *against_links, *against_gold, *found["faults"].values()])
    scores = ["Links: all pairs", "Links: adjacent", "Gold: all pairs", "Gold: he/she"]
    rows.append(["authors' links", *[None] * len(scores), *faults.values()])
    return Table(
        "Resolvers, and repair step by step",
        ["Resolver", *(Column(name, ".1f") for name in scores), *map(str.capitalize, faults)],
        rows,
        "Ours (no profile); the last row is rescored. "
        "'document' is the learned scorer with the speaker rules off, and each + adds a step. "
        "F1 is against the authors' links on SAMSum's test split, where faults are counted too, "
        f"and against Emory NLP's gold mentions in {measured['scenes']} held-out Friends scenes. "
        f"Repair removes {repair_gain(results)} percent of its wrong and missing gold pairs. The "
        f"paper reports {reported.REPAIR_PERCENT}%, but there people counted wrong assignments by "
        "SpanBERT. Here one wrong mention spoils many pairs, and the resolver differs.",
    )


def probe(results: Results) -> Table:
    found = results.analysis("probe")
    rows = [
        [way, "ours", *(f"{np.argmax(heads)} ({max(heads):.1f}%)" for heads in layers)]
        for way, layers in found.items()
    ]
    layers = range(1, len(found["identity"]) + 1)
    printed = {layer: f"{head} ({share}%)" for layer, (head, share) in reported.HEADS.items()}
    return Table(
        "The probe's winning head, and its share of dialogues",
        ["Target matrix", "Source", *(f"Layer {layer}" for layer in layers)],
        [*rows, ["the paper, on BART-base", "reported", *(printed.get(n, "–") for n in layers)]],
        "The pretrained encoder, on the authors' validation rows. Heads count from zero.",
    )


def faceval(results: Results) -> Table:
    found = results.analysis("human")["faceval"]
    anything, who = found["any error"], found["who did what"]
    return Table(
        f"FacEval: summaries with errors, of {found['dialogues']}",
        ["System", "Source", "Any error", "Wrong subject, object or pronoun"],
        [[name, "rescored", n, who["counts"][name]] for name, n in anything["counts"].items()],
        "Labelled by FacEval's annotators (Wang et al.). Exact McNemar between this paper's model "
        f"and FacEval's BART-large: p = {anything['p']:.3f} and {who['p']:.3f}. "
        "The two were not trained alike.",
    )


def dialsummeval(results: Results) -> Table:
    found = results.analysis("human")["dialsummeval"]
    levels = ("summary", "system")
    rows = [
        [name, "rescored", one["alpha"], *(one[level][m] for level in levels for m in METRICS)]
        for name, one in found["dimensions"].items()
    ]
    return Table(
        "DialSummEval: how well ROUGE follows people",
        ["Quality", "Source", "Raters' α", *(f"ρ R-{n}, by {v}" for v in levels for n in "12L")],
        rows,
        f"Rated by its annotators (Gao and Wan): {found['summaries']:,} summaries from "
        f"{found['systems']} systems, none of them this paper's. Spearman's ρ between "
        "rouge-score's F1 and the mean of all three raters.",
    )
