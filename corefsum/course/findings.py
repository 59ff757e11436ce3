"""How a training notebook ends: its own run, and then the largest study beside the paper."""

import re

from corefsum.data.corpora import running_example
from corefsum.evaluation.records import Record, summaries_by_id
from corefsum.report import reported
from corefsum.report.results import Results
from corefsum.report.runs import Runs, label
from corefsum.report.table import Table, number
from corefsum.report.verdicts import Verdict

UNTESTED = "– (it trained on this dialogue)"


def outcome(records: list[Record]) -> Table:
    """A table of these runs' scores, and their summaries of the notebooks' dialogue."""
    rows = [
        [f"{record.variant}-seed{record.seed}", number(record.run["validation_loss"]["own"], 3)]
        + [number(record.scores(metric).mean()) for metric in ("rouge1", "rouge2")]
        + [_summary(record)]
        for record in records
    ]
    run = records[0].run
    warning = "" if run["is_result"] else " That is far too few to be a result."
    return Table(
        "After training",
        ["Run", "Validation loss", "R-1", "R-2", "Its summary of our dialogue"],
        rows,
        f"Ours ({run['study']}), by rouge-score on {run['dialogues']['test']} dialogues.{warning}",
    )


def largest_study(results: Results, *variants: str) -> Runs | None:
    """BART-base on SAMSum comes first. A study of another backbone or corpus has only its own."""
    return next((runs for runs in results.groups if runs.has(*variants)), None)


def beside_the_paper(results: Results, variant: str) -> Table:
    """A table of a variant's scores in our largest study, and in the paper."""
    names = list(dict.fromkeys(["base", variant]))
    rows, note = [], "Reported rows are on SAMSum, by another scorer: compare gains, not scores."
    if runs := largest_study(results, *names):
        for name in names:
            scores = [number(runs.values(name, metric).mean()) for metric in ("rouge1", "rouge2")]
            gain = "–" if name == "base" else str(runs.difference(name))
            written = _summary(runs.variants[name][0])
            rows.append([runs.label(name), runs.source, *scores, gain, written])
        note += (
            f" Ours trained on {runs.sizes['train']:,} dialogues and are tested on "
            f"{runs.sizes['test']:,}. Scores are means over seeds, and summaries the first seed's."
        )
        for name, *_, written in rows:
            if missing := _left_out(written):
                note += f" {name} never mentions {' or '.join(missing)}, whom the reference names."
    for name in (name for name in names if name in reported.MODELS):
        printed = [number(reported.TABLE_2[name][column], 1) for column in (0, 3)]
        gain = "–" if name == "base" else number(reported.difference("rouge2", name), 1, "+")
        rows.append([label(name), "reported", *printed, gain, "–"])
    rows.append(["Reference", "bundled", "–", "–", "–", running_example().summary or ""])
    columns = ["Model", "Source", "R-1", "R-2", "R-2 gain", "Its summary of our dialogue"]
    return Table("Beside BART-base and the paper", columns, rows, note)


def in_words(results: Results, variant: str) -> str:
    """The answer to a notebook's title: does this variant help?"""
    runs = largest_study(results, "base", variant)
    if not runs or not (gain := runs.difference(variant)):
        return f"We cannot tell until both {label(variant)} and notebook 05's baseline have run."
    verdict = runs.judge(gain)
    answers = {Verdict.SUPPORTED.value: "Yes", Verdict.CONTRADICTED.value: "No, it hurts"}
    answer = answers.get(verdict.value, "We cannot tell")
    printed = reported.difference("rouge2", variant)
    size = ""
    if printed and runs.tests_paper:
        size = f"A gain of the paper's size, {printed:+.1f}, is {runs.judge_size(gain, printed)}.\n"
    return (
        f"{answer}. {label(variant)} changes the baseline's ROUGE-2 by {gain}.\n"
        f"The claim of a gain is {verdict}.\n{size}Source: {runs.source}."
    )


def _left_out(summary: str) -> list[str]:
    """The reference's names, which are its capitalised words, that a summary lacks."""
    names = dict.fromkeys(re.findall(r"[A-Z]\w+", running_example().summary or ""))
    return [name for name in names if name not in summary and summary != UNTESTED]


def _summary(record: Record) -> str:
    written = summaries_by_id(record.run["bundled"])
    return written.get(running_example().id, UNTESTED)
