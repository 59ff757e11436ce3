"""Tables of what is measured without training: resolvers, the probe, and people's labels."""

import numpy as np

from corefsum.evaluation.intervals import Interval, bootstrap
from corefsum.evaluation.rouge import METRICS
from corefsum.report import reported
from corefsum.report.results import Results
from corefsum.report.table import Cell, Column, Columns, Table, score_column

EXPLORATORY = "no diagonal"  # the probe's target that was tried after the paper's had failed
PROBE = (
    "The paper's probe (its Eq. 7) picks the attention head of pretrained BART-base that is most "
    "like a target matrix, here on SAMSum's validation dialogues with the authors' links. The "
    "target is the paper's coreference matrix as written, the identity as a control, or the first "
    "with no diagonal. Heads count from zero."
)


def repair_gain(results: Results) -> Interval:
    """The percentage of wrong and missing gold pairs that repair removes, over scenes."""
    stages = results.analysis("resolvers")["stages"]
    errors = np.array([stages[stage]["errors_by_scene"] for stage in ("document", "+ merge")])
    return bootstrap(errors.T, statistic=lambda before, after: 100 * (1 - after / before))


def resolvers_table(results: Results) -> Table:
    """Each resolver's accuracy, and what each repair step adds."""
    measured = results.analysis("resolvers")
    faults = measured["authors_faults"]
    rows: list[list[Cell]] = []
    for stage, found in measured["stages"].items():
        against_links = [score["f1"] for score in found["links"].values()]
        against_gold = [score["f1"] for score in found["gold"].values()]
        rows.append([stage, *against_links, *against_gold, *found["faults"].values()])
    scores = ["Links: all pairs", "Links: adjacent", "Gold: all pairs", "Gold: he/she"]
    rows.append(["authors' links", *[None] * len(scores), *faults.values()])
    columns: Columns = ["Resolver", *(score_column(name, ".1f") for name in scores)]
    columns += [Column(name.capitalize(), best=min) for name in faults]
    return Table(
        "Resolvers, and repair step by step",
        columns,
        rows,
        "A resolver finds the words that mean the same person or thing. 'rules' knows only about "
        "speakers, 'document' is our learned scorer with those rules off, each + adds one of the "
        "paper's repair steps, and 'default' has both. All are ours; the last row is rescored. "
        "Scores are F1 over pairs of mentions: all pairs, adjacent ones, or those with he or she. "
        "'Links' is against the authors' links on SAMSum's test split, where the three faults are "
        f"counted too. 'Gold' is against Emory NLP's labels of {measured['scenes']} held-out "
        "scenes of Friends. "
        f"Repair removes {repair_gain(results)} percent of the wrong and missing gold pairs "
        "of 'document'. The "
        f"paper reports {reported.REPAIR_PERCENT}%, but there people counted wrong assignments by "
        "SpanBERT. Here one wrong mention spoils many pairs, and the resolver differs.",
    )


def probe_label(way: str) -> str:
    return f"{way} (exploratory)" if way == EXPLORATORY else way


def probe_table(results: Results) -> Table:
    """The head that the probe picks in each layer."""
    found = results.analysis("probe")
    layers = range(1, len(found["identity"]) + 1)
    rows: list[list[Cell]] = []
    for way, shares in found.items():
        winners = [cell for heads in shares for cell in (int(np.argmax(heads)), max(heads))]
        rows.append([probe_label(way), "ours: no training", *winners])
    printed = [cell for layer in layers for cell in reported.HEADS.get(layer, (None, None))]
    columns = [Column(f"L{n} {what}", ".1f") for n in layers for what in ("head", "%")]
    return Table(
        "The probe's winning head, and its share of dialogues",
        ["Target matrix", "Source", *columns],
        [*rows, ["the paper, on BART-base", "reported", *printed]],
        f"{PROBE} L is the layer. Leaving out the diagonal was tried after Eq. 7 as written had "
        "missed the paper's heads, so a match there confirms nothing.",
    )


def faceval_table(results: Results) -> Table:
    """The errors that FacEval's annotators found in each system's summaries."""
    found = results.analysis("human")["faceval"]
    errors = ("Any error", "Wrong subject, object or pronoun")
    anything, who = found["any error"], found["who did what"]
    return Table(
        f"FacEval: summaries with errors, of {found['dialogues']}",
        ["System", "Source", *(Column(name, best=min) for name in errors)],
        [[name, "rescored", n, who["counts"][name]] for name, n in anything["counts"].items()],
        "Summaries of SAMSum's test dialogues, labelled by the annotators of FacEval (Wang et al., "
        "2022). Fewer is better. McNemar's exact test between the paper's model "
        f"and FacEval's BART-large: p = {anything['p']:.3f} and {who['p']:.3f}. "
        "The two were not trained alike.",
    )


def dialsummeval_table(results: Results) -> Table:
    """How closely ROUGE follows the ratings of DialSummEval's annotators."""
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
        f"The annotators of DialSummEval (Gao and Wan, 2022) rated {found['summaries']:,} "
        f"summaries of SAMSum's dialogues from {found['systems']} systems, none of them the "
        "paper's. α is their agreement (Krippendorff's). ρ is Spearman's correlation between "
        "rouge-score's F1 and the mean of all three raters, over single summaries or over "
        "systems' means.",
    )
