"""Tables that the paper lacks: every run, and ROUGE with its intervals and seeds."""

from corefsum.evaluation.rouge import METRICS
from corefsum.report import reported
from corefsum.report.results import Results
from corefsum.report.runs import intervals_of
from corefsum.report.table import Cell, Column, Columns, Table, gain_column, score_column

ROUGES = ("R-1", "R-2", "R-L")


def intervals_note(results: Results) -> str:
    notes = [
        "Our models' brackets are 95% intervals over test dialogues and seeds, widened by "
        "Bonferroni's rule. Few seeds make them very wide for a measure on which seeds differ much."
    ]
    for runs in dict.fromkeys(runs for runs, _ in results.compared):
        seeds = "no seed is repeated, so only dialogues count"
        if freedom := runs.seed_noise().freedom:
            seeds = f"seed variance has {freedom} degree(s) of freedom"
        notes.append(f"In {runs.source}, {runs.comparisons} comparisons are judged, and {seeds}.")
    return " ".join(notes)


def run_list(results: Results) -> Table:
    """Every run, with its settings, scores and cost."""
    rows, listed = [], set()
    for runs in results.groups:
        for record in runs.records:
            if id(record) not in listed:  # a baseline may serve several groups
                listed.add(id(record))
                run, name = record.run, f"{record.variant}-seed{record.seed}"
                sizes = [runs.sizes["train"], runs.settings["epochs"], runs.sizes["test"]]
                scores = [runs.scores(record.variant, m)[record.seed].mean() for m in METRICS]
                costs = [sum(run["seconds"].values()) / 60, max(run["peak_memory_gb"].values())]
                rows.append(
                    [name, runs.source, run["settings"]["precision"], *sizes, *scores, *costs]
                )
    notes = ["F1 by rouge-score. Minutes are wall-clock time, which other work adds to."]
    notes += dict.fromkeys(f"{runs.name} is {runs.description}." for runs in results.groups)
    columns: Columns = [
        "Run",
        "Source",
        "Precision",
        "Train",
        "Epochs",
        "Test",
        *map(score_column, ROUGES),
    ]
    columns += [Column("Minutes", ".0f"), Column("Peak GB", ".1f")]
    return Table("Every run", columns, rows, " ".join(notes))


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
            rows[-1].append(reported.difference("rouge2", name) if runs.tests_paper else None)
    if not results.is_own_corpus:
        columns.append(Column("ΔR-2, reported", "+.1f"))
    note = f"F1 by rouge-score, less that of the unchanged backbone. {intervals_note(results)}"
    return Table("Differences from the baseline", columns, rows, note)


def seeds(results: Results) -> Table:
    """How far scores differ between seeds."""
    rows = []
    for runs in results.groups:
        unseen = runs.column("also_in_train") == 0
        for name, records in runs.variants.items():
            spread = [runs.seed_range(m, name) if records[1:] else None for m in METRICS]
            means = [runs.values(name, m)[unseen].mean() if unseen.any() else None for m in METRICS]
            rows.append(
                [runs.label(name), runs.source, len(records), *spread, int(unseen.sum()), *means]
            )
    notes = ["F1 by rouge-score. A range is the highest seed's score less the lowest's."]
    for runs in results.groups:
        if (noise := runs.seed_noise()).freedom:
            notes.append(
                f"In {runs.source}, the pooled standard deviation of R-2 over seeds is "
                f"{noise.value**0.5:.2f}, with {noise.freedom} degree(s) of freedom."
            )
    ranges = [f"{rouge} range" for rouge in ROUGES]
    return Table(
        "Spread over seeds, and scores without the test dialogues that are also in train",
        ["Model", "Source", "Seeds", *ranges, "Not in train", *map(score_column, ROUGES)],
        rows,
        " ".join(notes),
    )


def _length_note(results: Results) -> str:
    return (
        "The gain at equal length is the intercept of a line through each dialogue's gain against "
        "its change in length, with nothing decoded again. A gain that vanishes there is explained "
        f"by length. {intervals_note(results)}"
    )


def precision(results: Results) -> Table:
    """Whether a gain in precision remains once length is allowed for."""
    rows = [
        [runs.label(name), runs.source]
        + [runs.difference(name, measure) for measure in ("words", "rouge1-r", "rouge1-p")]
        + [runs.at_equal_length(name, "rouge1-p")]
        for runs, name in results.compared
    ]
    gains = map(gain_column, ("ΔR-1 R", "ΔR-1 P", "ΔR-1 P at equal length"))
    columns: Columns = ["Model", "Source", Column("ΔWords", "+.2f"), *gains]
    return Table(
        "Is a precision gain only shorter summaries?", columns, rows, _length_note(results)
    )


def equal_length(results: Results) -> Table:
    """Whether a gain in ROUGE-2 remains once length is allowed for."""
    rows = []
    for runs, name in results.compared:
        gain, left = runs.difference(name), runs.at_equal_length(name)
        remains = "no gain was shown"
        if gain and runs.supports(gain):
            remains = "yes" if left.low > 0 else "not clearly"
        rows.append(
            [runs.label(name), runs.source, runs.difference(name, "words"), gain, left, remains]
        )
    gains = [Column("ΔWords", "+.2f"), gain_column("ΔR-2"), gain_column("ΔR-2 at equal length")]
    columns: Columns = ["Model", "Source", *gains, "Does it remain?"]
    return Table(
        "Does a ROUGE-2 gain remain at equal length?", columns, rows, _length_note(results)
    )


def forced_length(results: Results) -> Table:
    """The gains when every model must write the same number of tokens."""
    rows: list[list[Cell]] = []
    notes = ["A forced length pads some summaries and cuts others."]
    for runs in results.groups:
        if not (again := results.decoded_again(runs)) or not again.others:
            continue
        for name in again.others:
            gain = again.difference(name)
            rows.append([again.label(name), runs.source, len(again.variants[name])])
            rows[-1] += [again.difference(name, "rouge1-p"), gain, gain and again.judge(gain)]
        notes.append(
            f"In {runs.source}, every model was decoded again with min_tokens and max_tokens at "
            f"{again.settings['max_tokens']}; the baseline then scores "
            f"{again.values('base', 'rouge2').mean():.2f} on R-2. Its brackets are corrected "
            f"{intervals_of([again])}."
        )
    columns: Columns = [
        "Model",
        "Source",
        "Seeds",
        *map(gain_column, ("ΔR-1 P", "ΔR-2")),
        "A gain is",
    ]
    title = "Is there a gain when all summaries are decoded to the same length?"
    return Table(title, columns, rows, " ".join(notes))
