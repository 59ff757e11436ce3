"""Tables that the paper lacks: every run, and ROUGE with its intervals and seeds."""

from corefsum.evaluation.intervals import POWER
from corefsum.evaluation.rouge import METRICS
from corefsum.report.claims import finding
from corefsum.report.results import EQUAL_LENGTH, Results
from corefsum.report.runs import Runs, intervals_note
from corefsum.report.table import ROUGES, Cell, Column, Columns, Table, gain_column, score_column


def run_list(results: Results) -> Table:
    """Every run, with its settings, scores and cost."""
    rows = {}  # by record, since a baseline may serve several groups
    for runs in results.groups:
        for record in runs.records:
            run, name = record.run, f"{runs.name}/{record.variant}-seed{record.seed}"
            scores = [record.scores(metric).mean() for metric in METRICS]
            costs = [sum(run["seconds"].values()) / 60, max(run["peak_memory_gb"].values())]
            about = [name, runs.source, run["settings"]["precision"], runs.sizes["test"]]
            rows[id(record)] = [*about, *scores, *costs]
    notes = [
        "Each name is a study, a model and a seed; base is plain BART, and gnn, attention and "
        "transformer are the paper's Coref- models. Numbers is the floating-point format of "
        "training. Scores are F1 by rouge-score on the test dialogues. Minutes are wall-clock "
        "time, which other work adds to.",
        *{f"{r.name} is {r.description}.": 0 for r in results.groups if r.name != r.profile},
    ]
    columns: Columns = ["Run", "Source", "Numbers", "Test dialogues", *map(score_column, ROUGES)]
    columns += [Column("Minutes", ".0f"), Column("Peak GB", ".1f")]
    return Table("Every run", columns, list(rows.values()), " ".join(notes))


def differences(results: Results) -> Table:
    """Each variant's ROUGE less plain BART's, with intervals."""
    columns: Columns = ["Model", "Source", *(gain_column(f"Δ{rouge}") for rouge in ROUGES)]
    columns += [gain_column("ΔR-2, not in train"), Column("ΔR-2, detectable")]
    rows: list[list[Cell]] = []
    for runs, name in results.compared:
        estimate = runs.estimate(name) if runs.knows_seed_noise() else None
        gains = [runs.difference(name, metric) for metric in METRICS]
        detectable = estimate.detectable(runs.comparisons) if estimate else None
        rows.append(
            [runs.label(name), runs.source, *gains, runs.difference(name, unseen=True), detectable]
        )
        if not results.is_own_corpus:
            rows[-1].append(finding(runs, name).printed)
    if not results.is_own_corpus:
        columns.append(Column("ΔR-2, reported", "+.1f"))
    note = (
        "Δ is F1 by rouge-score on the test dialogues, less that of plain BART. 'Not in train' "
        "leaves out test dialogues that the training set also has. 'Detectable' is the smallest "
        f"true gain that would be confirmed about {POWER:.0%} of the time. "
    ) + intervals_note(runs for runs, _ in results.compared)
    return Table("Differences from the baseline", columns, rows, note)


def seeds(results: Results) -> Table:
    """How far ROUGE-2 differs between the seeds of one model."""
    rows: list[list[Cell]] = [
        [
            runs.label(name),
            runs.source,
            len(means),
            min(means),
            max(means),
            runs.seed_noise().value ** 0.5,
        ]
        for runs in filter(None, [*results.groups, results.outside])
        for name in (runs.others if runs is results.outside else runs.variants)
        if len(means := runs.seed_means("rouge2", name)) > 1
    ]
    note = (
        "ROUGE-2 F1 on the test dialogues, for each model that was trained more than once. SD is "
        "the standard deviation between seeds, pooled over a study's models."
    )
    columns = ["Model", "Source", "Seeds", "Lowest", "Highest", "SD"]
    return Table("How much is the luck of the seed?", columns, rows, note)


def forced_length(results: Results) -> Table:
    """The gains when every model must write the same number of tokens."""
    rows: list[list[Cell]] = []
    notes = ["Δ is the difference from plain BART, and P is precision. The verdict is on ΔR-2."]
    for runs in results.groups:
        records = results.tested_again(runs, f"{EQUAL_LENGTH}/*/*")
        if not records or not (again := Runs(records)).others:
            continue
        again.tests_paper = False  # the paper claims no size of gain at a forced length
        for name in again.others:
            found, precision = finding(again, name), again.difference(name, "rouge1-p")
            rows.append([again.label(name), *found[:2], precision, found.measured, runs.source])
        notes.append(
            f"Models trained on {runs.title} had to write {again.settings['max_tokens']} tokens, "
            "three of them BART's start and end marks, for each test dialogue. That pads "
            "some summaries and cuts others. Plain BART then "
            f"scores {again.values('base', 'rouge2').mean():.2f} on R-2. {intervals_note([again])}"
        )
    columns: Columns = [
        "Model",
        "Verdict",
        "Seeds",
        *map(gain_column, ("ΔR-1 P", "ΔR-2")),
        "Source",
    ]
    title = "Is there a gain when all summaries are decoded to the same length?"
    return Table(title, columns, rows, " ".join(notes))
