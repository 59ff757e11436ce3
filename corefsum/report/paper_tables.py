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
from corefsum.report.table import (
    ROUGES,
    Cell,
    Column,
    Columns,
    Printed,
    Table,
    number,
    score_column,
)

Rows = list[list[Cell]]
SAMSUMS = "SAMSum's"


def _title(results: Results, table: str, title: str) -> str:
    return title[0].upper() + title[1:] if results.is_own_corpus else f"{table}. {title}"


def _rescored(results: Results) -> list[tuple[str, str, Any]]:
    """Each system whose summaries were not trained for here, its source, and its scores."""
    systems = {} if results.is_own_corpus else results.analysis("rescored")
    return [(s, "ours: no training" if s == LEAD else "rescored", systems[s]) for s in systems]


def _printed(results: Results, table: Mapping[str, Sequence[Any]], spec: str) -> Rows:
    rows = {} if results.is_own_corpus else table
    return [[label(name), "reported", *(Printed(x, spec) for x in rows[name])] for name in rows]


def _models(results: Results) -> list[tuple[Runs, str]]:
    """Scores on a user's corpus never stand beside scores on SAMSum."""
    groups = (runs for runs in results.groups if runs.is_own_corpus == results.is_own_corpus)
    outside = [(runs, name) for runs, name in results.compared if runs is results.outside]
    return [*((runs, name) for runs in groups for name in runs.models), *outside]


def _headline_models(results: Results) -> list[tuple[Runs, str]]:
    """The headline study, and any model that it lacks, with the baseline of that model."""
    judged = results.judged_models
    pairs = {*judged, *((runs, "base") for runs, _ in judged)}
    return [
        (runs, name)
        for runs, name in _models(results)
        if results.is_own_corpus or runs is results.lead or (runs, name) in pairs
    ]


def _tested_on(models: Sequence[tuple[Runs, str]]) -> str:
    sizes = " or ".join(dict.fromkeys(f"{runs.sizes['test']:,}" for runs, _ in models))
    return f" Ours are means over seeds, on {sizes} test dialogues." if sizes else ""


def table1(results: Results) -> Table:
    """SAMSum's size."""
    rows: Rows = [[split, "reported", *sizes, None] for split, sizes in reported.TABLE_1.items()]
    for split, ours in results.analysis("corpus").items():
        sizes = (ours[key] for key in ("dialogues", "speakers", "turns", "words"))
        overlap = None if split == "train" else ours["also_in_train"]
        rows.append([split, "ours: counted", *sizes, overlap])
    return Table(
        "Table 1. SAMSum",
        ["Split", "Source", "Dialogues", "Speakers", "Turns", "Summary words", "Also in train"],
        rows,
        "The number of dialogues, and their mean speakers, turns and summary words. Words are NLTK "
        "tokens, so punctuation counts. 'Also in train' counts dialogues that the training split "
        "has too.",
    )


def table2(results: Results, scorer: str = "rouge-score") -> Table:
    """ROUGE on the test dialogues."""
    cells = [(metric, part) for metric in METRICS for part in "fpr"]
    rows = _printed(results, reported.TABLE_2, ".1f")
    uncertain = " The paper's own scorer is uncertain." if rows else ""
    for system, source, scores in _rescored(results):
        rows.append([system, source, *(scores[scorer][metric][part] for metric, part in cells)])
    for runs, name in (models := _headline_models(results)):
        means = (runs.values(name, rouge_column(*cell, scorer)).mean() for cell in cells)
        rows.append([runs.label(name), runs.source, *means])
    title = f"ROUGE on {'the' if results.is_own_corpus else SAMSUMS} test split, by {scorer}"
    return Table(
        _title(results, "Table 2", title) if scorer == "rouge-score" else title,
        ["Model", "Source", *(score_column(f"{r} {part}") for r in ROUGES for part in "FPR")],
        rows,
        f"F is F1, P precision and R recall, by {signature(scorer)}.{uncertain}"
        + _tested_on(models),
    )


def other_studies(results: Results) -> Table:
    """ROUGE and length in the studies that Table 2 leaves out."""
    headline, measures = _headline_models(results), (*METRICS, "rouge1-p", "words")
    models = [pair for pair in _models(results) if pair not in headline]
    rows = [
        [runs.label(name), runs.source, *(runs.values(name, m).mean() for m in measures)]
        for runs, name in models
    ]
    columns: Columns = ["Model", "Source", *map(score_column, (*ROUGES, "R-1 precision")), "Words"]
    note = f"F1 by rouge-score, and the mean words in a summary.{_tested_on(models)}"
    return Table("ROUGE in our other studies", columns, rows, note)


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
    note = "F1 on SAMSum's test split. The paper does not say which variant its large model is."
    if large and all(runs.settings.get("lora_rank") for runs, _ in large):
        note += " Ours train only small adapters, and leave the rest of BART as it was."
    columns: Columns = ["Model", "Source", *map(score_column, ROUGES)]
    return Table("Table 3. BART-large models, by py-rouge", columns, rows, note + _tested_on(large))


def table4(results: Results) -> Table:
    """The length of the summaries."""
    rows = _printed(results, reported.TABLE_4, ".2f")
    if results.is_own_corpus:
        for runs in results.groups:
            words = runs.column("reference_words")
            rows.append(["Reference", runs.source, words.mean(), words.std()])
    else:
        test = results.analysis("corpus")["test"]
        rows.append(["Reference", "ours: counted", test["words"], test["words_sd"]])
    for system, source, scores in _rescored(results):
        rows.append([system, source, scores["words"], scores["words_sd"]])
    for runs, name in _headline_models(results):
        words = runs.scores(name, "words").to_numpy()
        rows.append([runs.label(name), runs.source, words.mean(), words.std()])
    title = _title(results, "Table 4", "Summary length")
    note = (
        f"Mean words in summaries of {'the' if results.is_own_corpus else SAMSUMS} test dialogues, "
        "and their standard deviation (SD). Words are NLTK tokens, so punctuation counts."
    )
    return Table(title, ["Model", "Source", "Words", "SD"], rows, note)


def ratings_note(ratings: Any, measures: Sequence[str], kind: str) -> str:
    agreement = ", ".join(f"{number(ratings['measures'][m]['alpha'])} for {m}" for m in measures)
    who = "People's ratings" if kind == "person" else "The model-labelled ratings"
    notes = [
        f"{who} are by {ratings['raters']} rater(s) on {ratings['dialogues']} dialogue(s), with "
        f"95% intervals over dialogues. Their agreement (Krippendorff's α) is {agreement}."
    ]
    if kind == "model":
        notes.append("Those raters are language models, and no person checked their labels.")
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
            f"On {check['summaries']} summaries that the annotators of FacEval (Wang et al., 2022) "
            "also labelled, agreement with them (Cohen's κ) on a "
            f"wrong person is {number(check['kappa'])}{interval}; these raters flagged "
            f"{number(check['flagged'], 0)}%, and FacEval's "
            f"{number(check['flagged_by_faceval'], 0)}%."
        )
    return " ".join(notes)


def _rated(results: Results, title: str, note: str, columns: list[Column], rows: Rows) -> Table:
    """People's ratings and language models' have rows of their own, and are never pooled."""
    measures, notes = [column.name.lower() for column in columns], [note]
    if not results.is_own_corpus:
        notes.append("The summaries are of SAMSum's test dialogues. People rated the paper's.")
    if not results.ratings():
        notes.append("No person has rated ours.")
    for kind, mark in (("person", "rated by people"), ("model", "model-labelled")):
        if not (ratings := results.ratings(kind)):
            continue
        means = [ratings["measures"][measure]["mean"] for measure in measures]
        names = {"base": ratings["runs"].label("base"), SHIPPED: "Shipped summarizer"}
        for name in sorted(means[0], key=in_order):
            cells = (
                Interval(*mean[name]) if ratings["enough"] else mean[name][0] for mean in means
            )
            if runs := ratings["shipped" if name == SHIPPED else "runs"]:
                rows.append([names.get(name, label(name)), f"{mark}; {runs.source}", *cells])
        notes.append(ratings_note(ratings, measures, kind))
    return Table(title, ["Model", "Source", *columns], rows, " ".join(notes))


def table5(results: Results) -> Table:
    """Raters' scores."""
    printed = _printed(results, {name: [x] for name, x in reported.TABLE_5.items()}, ".2f")
    title = _title(results, "Table 5", "Raters' mean scores")
    note = "A summary scores −2 if it is unacceptable, 0 if it is acceptable, and 2 if it is good."
    return _rated(results, title, note, [score_column("Score")], printed)


def table6(results: Results) -> Table:
    """The errors that raters marked."""
    title = _title(results, "Table 6", "Percentage of summaries with each error")
    columns = [Column(error.capitalize(), ".0f", min) for error in ERRORS]
    note = "A wrong reference gives something to the wrong person."
    return _rated(results, title, note, columns, _printed(results, reported.TABLE_6, ".0f"))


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
        f"ΔR-2 is Coref-Attention's ROUGE-2 less BART-base's. {note}",
    )
