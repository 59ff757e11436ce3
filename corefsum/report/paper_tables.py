"""Tables 1 to 7, under the paper's numbers."""

from typing import Any

from corefsum.evaluation.ratings import ERRORS
from corefsum.evaluation.rescoring import LEAD
from corefsum.evaluation.rouge import METRICS, SCORERS, signature
from corefsum.report import reported
from corefsum.report.examples import RULE, bundled_examples
from corefsum.report.frame import rouge_column
from corefsum.report.results import LABELS, Results, Runs, label
from corefsum.report.table import Cell, Column, Printed, Table, number

ROUGES = ("R-1", "R-2", "R-L")
UNRATED = "not rated yet"


def _mean(runs: Runs, variant: str, metric: str, part: str, scorer: str) -> float:
    return runs.values(variant, rouge_column(metric, part, scorer)).mean()


def _rescored_source(system: str) -> str:
    return "ours (no training)" if system == LEAD else "rescored"


def _models(results: Results) -> list[tuple[Runs, str]]:
    return [(runs, name) for runs in results.groups for name in runs.variants if name in LABELS]


def table1(results: Results) -> Table:
    rows = []
    for split, ours in results.analysis("corpus").items():
        size, *means = reported.TABLE_1[split]
        measured = (ours[key] for key in ("speakers", "turns", "words"))
        overlap = None if split == "train" else ours["also_in_train"]
        rows.append([split, "reported", size, *means, None])
        rows.append([split, "ours (all data)", ours["dialogues"], *measured, overlap])
    return Table(
        "Table 1. SAMSum",
        ["Split", "Source", "Dialogues", "Speakers", "Turns", "Summary words", "Also in train"],
        rows,
        "Words are NLTK tokens, so punctuation counts.",
    )


def table2(results: Results) -> Table:
    cells = [(metric, part) for metric in METRICS for part in "fpr"]
    rows: list[list[Cell]] = [
        [label(name), "reported", "uncertain", *(Printed(score, ".1f") for score in scores)]
        for name, scores in reported.TABLE_2.items()
    ]
    for scorer in SCORERS:
        for system, scores in results.analysis("rescored").items():
            means = (scores[scorer][metric][part] for metric, part in cells)
            rows.append([system, _rescored_source(system), scorer, *means])
        for runs, name in _models(results):
            means = (_mean(runs, name, *cell, scorer) for cell in cells)
            rows.append([label(name), runs.source, scorer, *means])
    return Table(
        "Table 2. ROUGE on the test split",
        ["Model", "Source", "Scorer", *(f"{rouge} {part}" for rouge in ROUGES for part in "FPR")],
        rows,
        "Compare only rows with the same scorer and the same test dialogues; the list of runs "
        "gives each run's number. Our rows are means over seeds. Signatures: "
        + "; ".join(map(signature, SCORERS)),
    )


def table3(results: Results) -> Table:
    rows, rescored = [], results.analysis("rescored")
    for system, scores in reported.TABLE_3.items():
        again = (rescored[system]["py-rouge"][metric]["f"] for metric in METRICS)
        rows.append([system, "reported", *scores])
        rows.append([system, "rescored", *again])
    ours = [
        [f"{label(name)}, on BART-large", runs.source]
        + [_mean(runs, name, metric, "f", "py-rouge") for metric in METRICS]
        for runs, name in _models(results)
        if "large" in runs.settings["backbone"]
    ]
    return Table(
        "Table 3. BART-large models, by py-rouge",
        ["Model", "Source", *ROUGES],
        rows + (ours or [["Our models on BART-large", "ours: not run", None, None, None]]),
        "The paper does not say which variant its large model is. "
        "make reproduce PROFILE=paper BACKBONE=facebook/bart-large trains every one.",
    )


def table4(results: Results) -> Table:
    def row(name: str, source: str, mean: Any, deviation: Any) -> list[str]:
        return [label(name), source, f"{mean:.2f} ± {deviation:.2f}"]

    test = results.analysis("corpus")["test"]
    rows = [row(name, "reported", *length) for name, length in reported.TABLE_4.items()]
    rows.append(row("Reference", "ours (all data)", test["words"], test["words_sd"]))
    for system, scores in results.analysis("rescored").items():
        rows.append(row(system, _rescored_source(system), scores["words"], scores["words_sd"]))
    for runs, name in _models(results):
        words = runs.scores(name, "words").to_numpy()
        rows.append(row(name, runs.source, words.mean(), words.std()))
    return Table("Table 4. Summary length", ["Model", "Source", "Words"], rows)


def _rated(results: Results, title: str, measures: list[str], printed: Any, digits: int) -> Table:
    rows = [
        [label(name), "reported", *(Printed(x, f".{digits}f") for x in printed[name])]
        for name in printed
    ]
    if ratings := results.ratings():
        found = [ratings["measures"][measure] for measure in measures]
        for name in found[0]["mean"]:
            means = ("{:.2f} [{:.2f}, {:.2f}]".format(*one["mean"][name]) for one in found)
            rows.append([label(name), ratings["source"], *means])
        rows.append(["Krippendorff's α", ratings["source"], *(number(f["alpha"]) for f in found)])
        note = f"{ratings['raters']} rater(s), {ratings['dialogues']} dialogues; 95% intervals."
    else:
        rows += [[label(name), "ours", *[UNRATED] * len(measures)] for name in printed]
        note = "No person has rated our summaries. Notebook 11 runs the blind study."
    return Table(title, ["Model", "Source", *map(str.capitalize, measures)], rows, note)


def table5(results: Results) -> Table:
    printed = {name: [score] for name, score in reported.TABLE_5.items()}
    return _rated(results, "Table 5. People's scores, from -2 to 2", ["score"], printed, 2)


def table6(results: Results) -> Table:
    title = "Table 6. Percentage of summaries with each error"
    return _rated(results, title, list(ERRORS), reported.TABLE_6, 0)


def table7(results: Results) -> Table:
    runs = results.largest_with("base", "attention")
    rows = [
        [e.kind, e.gain, e.dialogue.text, e.base, e.attention]
        for e in (bundled_examples(runs) if runs else [])
    ]
    return Table(
        "Table 7. A win and a loss",
        [
            "Case",
            Column("ΔR-2", "+.1f"),
            "Dialogue (model-written)",
            "BART-base",
            "Coref-Attention",
        ],
        rows,
        f"Summaries: {runs.source}. {RULE}" if runs else "Both models must be trained first.",
    )
