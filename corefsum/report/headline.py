"""The answer on one screen: three sentences and a table, for the report and the README."""

from collections.abc import Sequence

from corefsum.report import reported
from corefsum.report.claims import Claim, all_claims, trained
from corefsum.report.results import Results
from corefsum.report.runs import Runs, in_order, intervals_of, label
from corefsum.report.table import (
    Cell,
    Column,
    Columns,
    Table,
    gain_column,
    markdown_text,
    score_column,
)
from corefsum.report.verdicts import Size, Verdict


def _listed(items: Sequence[str]) -> str:
    return ", and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _outcome(claim: Claim) -> str:
    verdict, size = claim.finding.verdict.value, claim.finding.size
    if size and size.value is Size.RULED_OUT and verdict is not Verdict.CONTRADICTED:
        return "smaller" if verdict is Verdict.SUPPORTED else Size.RULED_OUT
    return verdict


def _topics(claims: Sequence[Claim], outcome: str) -> str:
    """The topics that had this outcome, each with the models that it holds for."""
    topics = []
    for topic in dict.fromkeys(claim.topic for claim in claims if claim.topic):
        about = [claim for claim in claims if claim.topic == topic]
        found = [claim for claim in about if _outcome(claim) == outcome]
        if len(found) == len(about):
            topics.append(topic)
        elif found:
            topics.append(f"{topic} ({', '.join(label(str(claim.model)) for claim in found)})")
    return _listed(topics)


def short_answer(results: Results) -> dict[str, str]:
    """What reproduced, what did not, and what was not tested."""
    claims = all_claims(results)

    def clauses(**wordings: str) -> list[str]:
        found = {words: _topics(claims, key.replace("_", " ")) for key, words in wordings.items()}
        return [words.format(topics) for words, topics in found.items() if topics]

    is_full_scale = any(runs.is_full_scale for runs in results.groups if runs.tests_paper)
    scale = "" if is_full_scale else " at our scale"
    parts = {
        "Reproduced": clauses(supported="{}", smaller="{}, though by less than in the paper"),
        "Not reproduced": clauses(
            ruled_out=f"a gain of the paper's size is ruled out{scale} for {{}}",
            contradicted="the evidence contradicts {}",
            inconclusive="we cannot tell about {}",
        ),
        "Not tested": clauses(not_tested="{}")
        + (
            [] if is_full_scale else ["the paper's own schedule, 20 epochs with the authors' links"]
        ),
    }
    return {heading: f"{'; '.join(found) or 'nothing'}." for heading, found in parts.items()}


def _seeds(runs: Runs) -> str:
    counts = {name: len(runs.variants[name]) for name in runs.models}
    repeated = [
        f"{count} seeds of {runs.label(name)}" for name, count in counts.items() if count > 1
    ]
    once = ["one of each other model" if repeated else "one seed"] if 1 in counts.values() else []
    return _listed(repeated + once)


def headline_table(results: Results) -> Table:
    def row(runs: Runs | None, name: str) -> list[Cell]:
        printed = reported.TABLE_2[name][3] if name in reported.MODELS else None
        ours = runs.values(name, "rouge2").mean() if runs else None
        cells: list[Cell] = [label(name), runs.source if runs else None, printed, ours]
        if name == "base":
            return [*cells, None, None, None, None]
        found, gain = trained(results, name), reported.difference("rouge2", name)
        return [*cells, gain, found.measured, found.verdict, found.size]

    judged = results.judged_models
    largest = results.largest_with("base")  # shown even before any variant has joined it
    groups = list(dict.fromkeys([*filter(None, [largest]), *(runs for runs, _ in judged)]))
    rows = [
        row(runs, name)
        for runs in groups
        for name in runs.models
        if name == "base" or (runs, name) in judged
    ]
    shown = {name for _, name in judged} | ({"base"} if groups else set())
    for name in sorted(reported.MODELS.keys() - shown, key=in_order):
        rows.append(row(results.largest_with(name), name))
    notes = [
        "R-2 is ROUGE-2 F1, ours by rouge-score. The paper's scorer is uncertain, so compare the "
        "gains over BART-base.",
        *([f"Brackets are corrected {intervals_of(r for r, _ in judged)}."] if judged else []),
        *(f"Source: {runs.source}, {runs.amount}; {_seeds(runs)}." for runs in groups),
    ]
    for runs, name in judged:
        if (swap := runs.difference(name, "swap_own")) and runs.supports(swap, "swap_own"):
            notes.append(
                f"{label(name)} gains {swap} points on the swap test, an automatic, secondary "
                "measure of who did what."
            )
    scores = [score_column("R-2, paper", ".1f"), score_column("R-2, ours", ".1f")]
    gains = [Column("Gain, paper", "+.1f", max), gain_column("Gain, ours")]
    columns: Columns = ["Model", "Source", *scores, *gains, "A gain is", "The paper's gain is"]
    return Table("The paper's gains, and ours", columns, rows, " ".join(notes))


def headline(results: Results) -> str:
    sentences = (
        f"- **{key}:** {markdown_text(text)}" for key, text in short_answer(results).items()
    )
    return "\n".join(sentences) + f"\n\n{headline_table(results).markdown()}\n"
