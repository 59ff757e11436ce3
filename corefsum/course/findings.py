"""How a training notebook ends: its own run, and then the largest study beside the paper."""

import re
from textwrap import fill

from corefsum.data.corpora import running_example
from corefsum.evaluation.records import Record, summaries_by_id
from corefsum.report import reported
from corefsum.report.claims import finding
from corefsum.report.experiments import control_outcome
from corefsum.report.link_tables import WORSE_WITHOUT, link_use
from corefsum.report.planted_check import planted_in_words
from corefsum.report.results import Results
from corefsum.report.runs import Runs, label
from corefsum.report.table import Table, number
from corefsum.report.verdicts import Verdict
from corefsum.report.wording import gain_in_words, listed, training_in_words

UNTESTED = "– (it trained on this dialogue)"
ANSWERS = {
    Verdict.CONFIRMED: "Yes: in our runs it helps.",
    Verdict.CONTRADICTED: "No: in our runs it does harm.",
    Verdict.NOT_FOUND: "We found no gain.",
    Verdict.UNCLEAR: "We cannot tell whether it helps.",
}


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
        f"Trained here on {run['dialogues']['train']:,} dialogues, and scored by rouge-score on "
        f"{run['dialogues']['test']}.{warning}",
    )


def largest_study(results: Results, *variants: str) -> Runs | None:
    """BART-base on SAMSum comes first. A study of another backbone or corpus has only its own."""
    return next((r for r in results.groups if r.has(*variants) and not r.is_hidden), None)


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
    if not runs or not (found := finding(runs, variant)).measured:
        return f"We cannot tell until both {label(variant)} and notebook 05's baseline have run."
    gain = gain_in_words(label(variant), found)
    return fill(f"{ANSWERS[found.verdict]} {gain} {training_in_words(runs)}", 95)


def links_in_words(results: Results) -> str:
    """The answer to notebook 12's title: is it the links that help?"""
    verdicts = {
        label(model): finding(runs, model, baseline=f"{model}-shuffled").verdict
        for model in ("attention", "transformer")
        if (runs := largest_study(results, model, f"{model}-shuffled"))
    }
    answers = {
        Verdict.CONFIRMED: "Yes for {}, which had a higher ROUGE-2 with true links than shuffled.",
        Verdict.CONTRADICTED: "No for {}, which had a lower ROUGE-2 with true links than shuffled.",
        Verdict.UNCLEAR: "We cannot tell: for {}, true links did not clearly beat shuffled ones.",
    }
    sentences = [
        answer.format(listed(models))
        for verdict, answer in answers.items()
        if (models := [model for model in verdicts if verdicts[model] is verdict])
    ] or ["We cannot tell until a model has also been trained on shuffled links."]
    lead = results.lead and results.lead.source
    readings = link_use(results).rows
    if reliant := [str(row[0]) for row in readings if (row[1], row[-1]) == (WORSE_WITHOUT, lead)]:
        sentences.append(f"Taking the links away after training does hurt {listed(reliant)}.")
    control = control_outcome(results)
    sentences.append(control.line if control else "The positive control has not been run yet.")
    return fill(" ".join([*sentences, planted_in_words(results)]), 95)


def _left_out(summary: str) -> list[str]:
    """The reference's names, which are its capitalised words, that a summary lacks."""
    names = dict.fromkeys(re.findall(r"[A-Z]\w+", running_example().summary or ""))
    return [name for name in names if name not in summary and summary != UNTESTED]


def _summary(record: Record) -> str:
    written = summaries_by_id(record.run["bundled"])
    return written.get(running_example().id, UNTESTED)
