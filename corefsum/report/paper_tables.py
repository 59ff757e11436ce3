"""Tables 1 to 7, under the paper's numbers. On a user's corpus they hold only its runs."""

from collections.abc import Mapping, Sequence
from typing import Any

from corefsum.evaluation.intervals import Interval
from corefsum.evaluation.ratings import ERRORS, MIN_DIALOGUES, MIN_RATERS
from corefsum.evaluation.rescoring import LEAD
from corefsum.evaluation.rouge import METRICS, signature
from corefsum.report import reported
from corefsum.report.examples import bundled_examples
from corefsum.report.frame import rouge_column
from corefsum.report.rated import SHIPPED
from corefsum.report.results import Results
from corefsum.report.runs import Runs, in_order, label
from corefsum.report.study_tables import ROUGES
from corefsum.report.table import Cell, Column, Columns, Printed, Table, number, score_column

Rows = list[list[Cell]]


def _title(results: Results, table: str, title: str) -> str:
    return title[0].upper() + title[1:] if results.is_own_corpus else f"{table}. {title}"


def _rescored(results: Results) -> list[tuple[str, str, Any]]:
    """Each system whose summaries were not trained for here, its source, and its scores."""
    systems = {} if results.is_own_corpus else results.analysis("rescored")
    return [(s, "ours (no training)" if s == LEAD else "rescored", systems[s]) for s in systems]


def _printed(results: Results, table: Mapping[str, Sequence[Any]], spec: str) -> Rows:
    rows = {} if results.is_own_corpus else table
    return [[label(name), "reported", *(Printed(x, spec) for x in rows[name])] for name in rows]


def _models(results: Results) -> list[tuple[Runs, str]]:
    """Scores on a user's corpus never stand beside scores on SAMSum."""
    groups = (runs for runs in results.groups if runs.is_own_corpus == results.is_own_corpus)
    return [(runs, name) for runs in groups for name in runs.models]


def table1(results: Results) -> Table:
    """SAMSum's size."""
    rows: Rows = [[split, "reported", *sizes, None] for split, sizes in reported.TABLE_1.items()]
    for split, ours in results.analysis("corpus").items():
        sizes = (ours[key] for key in ("dialogues", "speakers", "turns", "words"))
        overlap = None if split == "train" else ours["also_in_train"]
        rows.append([split, "ours (all data)", *sizes, overlap])
    return Table(
        "Table 1. SAMSum",
        ["Split", "Source", "Dialogues", "Speakers", "Turns", "Summary words", "Also in train"],
        rows,
        "Words are NLTK tokens, so punctuation counts.",
    )


def table2(results: Results, scorer: str = "rouge-score") -> Table:
    """ROUGE on the test dialogues."""
    cells = [(metric, part) for metric in METRICS for part in "fpr"]
    rows = _printed(results, reported.TABLE_2, ".1f")
    uncertain = " The paper's own scorer is uncertain." if rows else ""
    for system, source, scores in _rescored(results):
        rows.append([system, source, *(scores[scorer][metric][part] for metric, part in cells)])
    for runs, name in _models(results):
        means = (runs.values(name, rouge_column(*cell, scorer)).mean() for cell in cells)
        rows.append([runs.label(name), runs.source, *means])
    title = f"ROUGE on the test split, by {scorer}"
    return Table(
        _title(results, "Table 2", title) if scorer == "rouge-score" else title,
        ["Model", "Source", *(score_column(f"{r} {part}") for r in ROUGES for part in "FPR")],
        rows,
        f"Our rows are means over seeds, by {signature(scorer)}.{uncertain} Compare only rows with "
        "the same test dialogues; the list of runs gives each run's number.",
    )


def table3(results: Results) -> Table:
    """ROUGE of the models built on BART-large."""
    rows, rescored = _printed(results, reported.TABLE_3, ".2f"), results.analysis("rescored")
    for system in reported.TABLE_3:
        rows.append([system, "rescored", *(rescored[system]["py-rouge"][m]["f"] for m in METRICS)])
    large = [
        (runs, name) for runs, name in _models(results) if runs.is_large and not runs.is_own_corpus
    ]
    for runs, name in large:
        means = (runs.values(name, rouge_column(m, "f", "py-rouge")).mean() for m in METRICS)
        rows.append([runs.label(name), runs.source, *means])
    notes = ["The paper does not say which variant its large model is."]
    for runs in dict.fromkeys(runs for runs, _ in large):
        trained = "adapters" if runs.settings.get("lora_rank") else "all weights"
        notes.append(f"In {runs.name}, {trained} of {runs.backbone} were {runs.amount}.")
    if not large:
        notes.append(
            "No large model of ours has been tested; make reproduce PROFILE=large does it."
        )
    columns: Columns = ["Model", "Source", *map(score_column, ROUGES)]
    return Table("Table 3. BART-large models, by py-rouge", columns, rows, " ".join(notes))


def table4(results: Results) -> Table:
    """The length of the summaries."""
    rows = _printed(results, reported.TABLE_4, ".2f")
    if results.is_own_corpus:
        for runs in results.groups:
            words = runs.column("reference_words")
            rows.append(["Reference", runs.source, words.mean(), words.std()])
    else:
        test = results.analysis("corpus")["test"]
        rows.append(["Reference", "ours (all data)", test["words"], test["words_sd"]])
    for system, source, scores in _rescored(results):
        rows.append([system, source, scores["words"], scores["words_sd"]])
    for runs, name in _models(results):
        words = runs.scores(name, "words").to_numpy()
        rows.append([runs.label(name), runs.source, words.mean(), words.std()])
    title = _title(results, "Table 4", "Summary length")
    note = "Mean words and their standard deviation, in NLTK tokens."
    return Table(title, ["Model", "Source", "Words", "SD"], rows, note)


def ratings_note(ratings: Any, measures: Sequence[str], kind: str) -> str:
    agreement = ", ".join(f"{number(ratings['measures'][m]['alpha'])} for {m}" for m in measures)
    notes = [
        f"{ratings['raters']} rater(s), {ratings['dialogues']} dialogue(s); 95% intervals over "
        f"dialogues. Krippendorff's α is {agreement}."
    ]
    if kind == "model":
        notes.insert(0, "The raters are language models, and no person checked their labels.")
        notes.append("Models share their mistakes, so their agreement is no sign of being right.")
    if not ratings["enough"]:
        notes.append(
            f"That is too few for an interval or a verdict, which need {MIN_RATERS} raters who "
            f"each finished {MIN_DIALOGUES} dialogues."
        )
    if unfinished := ratings.get("unfinished"):
        notes.append(f"{unfinished} unfinished page(s) are left out.")
    if check := ratings.get("faceval"):
        ends = check.get("kappa_interval") if ratings["enough"] else None
        interval = f" [{number(ends[0])}, {number(ends[1])}]" if ends else ""
        notes.append(
            f"On {check['summaries']} summaries that FacEval's annotators also labelled, κ for a "
            f"wrong person is {number(check['kappa'])}{interval}; these raters flagged "
            f"{number(check['flagged'], 0)}%, and FacEval's "
            f"{number(check['flagged_by_faceval'], 0)}%."
        )
    return " ".join(notes)


def _rated(results: Results, kind: str, title: str, columns: list[Column], printed: Rows) -> Table:
    """The paper's raters were people, so its figures stand only beside people's."""
    rows, measures = printed if kind == "person" else [], [c.name.lower() for c in columns]
    if ratings := results.ratings(kind):
        means = [ratings["measures"][measure]["mean"] for measure in measures]
        names = {"base": ratings["runs"].label("base"), SHIPPED: "Shipped summarizer"}
        for name in sorted(means[0], key=in_order):
            cells = (
                Interval(*mean[name]) if ratings["enough"] else mean[name][0] for mean in means
            )
            if runs := ratings["shipped" if name == SHIPPED else "runs"]:
                rows.append([names.get(name, label(name)), runs.source, *cells])
        note = ratings_note(ratings, measures, kind)
    else:
        note = f"Ours are not rated yet: no {kind} has rated them. docs/rating.md says how to."
    return Table(title, ["Model", "Source", *columns], rows, note)


def table5(results: Results, kind: str = "person") -> Table:
    """Raters' scores."""
    printed = _printed(results, {name: [x] for name, x in reported.TABLE_5.items()}, ".2f")
    title = (
        "People's scores, from -2 to 2"
        if kind == "person"
        else "Scores from -2 to 2, model-labelled"
    )
    return _rated(
        results, kind, _title(results, "Table 5", title), [score_column("Score")], printed
    )


def table6(results: Results, kind: str = "person") -> Table:
    """The errors that raters marked."""
    title = "Percentage of summaries with each error" + (
        "" if kind == "person" else ", model-labelled"
    )
    columns = [Column(error.capitalize(), ".0f", min) for error in ERRORS]
    printed = _printed(results, reported.TABLE_6, ".0f")
    return _rated(results, kind, _title(results, "Table 6", title), columns, printed)


def table7(results: Results) -> Table:
    """Two dialogues, with the summaries of plain BART and Coref-Attention."""
    cases, note = bundled_examples(results)
    return Table(
        "Table 7. Two dialogues, and their summaries",
        [
            "Case",
            Column("ΔR-2", "+.1f"),
            "Dialogue (model-written)",
            "BART-base",
            "Coref-Attention",
        ],
        [[case.kind, case.gain, case.dialogue.text, case.base, case.attention] for case in cases],
        note,
    )
