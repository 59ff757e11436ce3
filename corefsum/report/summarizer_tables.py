"""The shipped summarizer: the trials that chose it, and its reading beside other large models."""

from pathlib import Path

import numpy as np

from corefsum.errors import notice
from corefsum.evaluation.intervals import Interval, bootstrap
from corefsum.evaluation.rating_analysis import analyse_labels, mean_labels, read_labels
from corefsum.evaluation.records import read_record
from corefsum.evaluation.rouge import METRICS
from corefsum.report.paper_tables import ratings_note
from corefsum.report.rated import SHIPPED
from corefsum.report.results import Results
from corefsum.report.table import ROUGES, Cell, Column, Columns, Table, gain_column, score_column
from corefsum.storage import home, read_json

TRIALS, TESTED = "validation/large-trials", "large/shipped"  # under results/
YARDSTICK = "named"
SOURCE = "Ours: BART-large, 2,048 SAMSum dialogues, one seed"
CANDIDATES = (
    "base is plain BART, attention is Coref-Attention, named-addressed also says whom each turn "
    "answers, and named-margin is also taught to avoid summaries with two names exchanged."
)
WRONG = "wrong reference"


def _stored(results: Results, name: str) -> Path:
    """Among these results, or else the committed ones."""
    own = results.folder / name
    return own if own.exists() else home() / "results" / name


def trial_scores(results: Results) -> Table | None:
    """ROUGE of the candidates for the shipped summarizer."""
    folder = _stored(results, TRIALS)
    if not (folder / f"{YARDSTICK}-seed1").exists():
        return None
    usual, rows = read_record(folder / f"{YARDSTICK}-seed1"), []
    renaming = read_json(path) if (path := folder / "renaming.json").exists() else {}
    for place in sorted(
        folder.glob("*-seed1"), key=lambda place: place.name.removesuffix("-seed1")
    ):
        record = read_record(place)
        if record.run["data_sha256"] != usual.run["data_sha256"]:
            notice(f"{place} is left out: it was scored on other dialogues")
            continue
        lead = bootstrap(record.scores("rouge2") - usual.scores("rouge2"))
        reworded = renaming.get(place.name)
        row: list[Cell] = [record.variant, *(record.scores(metric).mean() for metric in METRICS)]
        row += [None if record.variant == YARDSTICK else lead, record.column("words").mean()]
        rows.append([*row, reworded and Interval(*(reworded[end] for end in Interval._fields))])
    columns: Columns = ["Variant", *map(score_column, ROUGES), gain_column("ΔR-2")]
    columns += [Column("Words", ".1f"), Column("Reworded, %", ".0f", min)]
    note = (
        f"{SOURCE}, on {len(usual.predictions)} validation dialogues, by rouge-score. ΔR-2 is the "
        f"difference from {YARDSTICK}. The references have "
        f"{usual.column('reference_words').mean():.1f} words. A summary is reworded if renaming "
        "the speakers changes more than their names and pronouns. Brackets are uncorrected 95% "
        f"intervals over dialogues. {CANDIDATES}"
    )
    return Table("Choosing the summarizer: ROUGE", columns, rows, note)


def _reading(folder: Path, yardstick: str, title: str, source: str) -> Table | None:
    path = folder / "labels.json"
    if not path.exists() or not (found := analyse_labels(labels := read_labels(path), "model")):
        return None
    score, wrong, missing = (found["measures"][m] for m in ("score", WRONG, "missing information"))
    pages = mean_labels(labels, "model").values()
    rows: list[list[Cell]] = []
    for name, share in wrong["mean"].items():
        extra = np.array([page[name][WRONG] - page[yardstick][WRONG] for page in pages])
        lead = None if name == yardstick else bootstrap(extra)
        rows.append([name, share, lead, missing["mean"][name].value, score["mean"][name].value])
    columns: Columns = ["Model", Column("Wrong person, %", ".1f", min)]
    columns += [Column(f"Less {yardstick}'s", "+.1f", min), Column("Incomplete, %", ".1f", min)]
    note = (
        f"{source} Each summary was read blind, scored −2, 0 or 2, and marked if it gives "
        "something to the wrong person or is incomplete. Intervals are uncorrected. "
        + ratings_note(found, [WRONG], "model")
    )
    return Table(f"{title}, model-labelled", [*columns, score_column("Score")], rows, note)


def trial_reading(results: Results) -> Table | None:
    """Model-labelled errors of the candidates for the shipped summarizer."""
    title, source = (
        "Choosing the summarizer: who did what",
        f"{SOURCE}, on validation dialogues. {CANDIDATES}",
    )
    return _reading(_stored(results, TRIALS), YARDSTICK, title, source)


def peer_reading(results: Results) -> Table | None:
    """Model-labelled errors of the shipped summarizer, beside other large models."""
    source = (
        "The shipped model is ours. The others are rescored from the summaries of SAMSum's test "
        "dialogues that FacEval released."
    )
    title = "The shipped summarizer beside other large models"
    return _reading(_stored(results, TESTED), SHIPPED, title, source)
