"""The short answer and its table, with which the README, the report and the site open."""

from collections.abc import Mapping, Sequence

from corefsum.report import reported
from corefsum.report.claims import FEW_SEEDS, SMALLER, Finding, finding, rescoring_claim, trained
from corefsum.report.experiments import EXPERIMENTS, Outcome
from corefsum.report.planted_check import planted_in_words
from corefsum.report.reported import FUSIONS
from corefsum.report.results import Results
from corefsum.report.runs import Runs, intervals_note, label
from corefsum.report.table import Cell, Column, Columns, Table, gain_column, score_column
from corefsum.report.verdicts import Verdict
from corefsum.report.wording import COUNTS, listed, span, training_in_words


def _opening(found: Mapping[str, Finding], runs: str) -> str:
    verdicts = {one.verdict for one in found.values()}
    gained = [label(name) for name in found if found[name].verdict is Verdict.CONFIRMED]
    if not found:
        return "We have not yet tested whether adding coreference improves the summaries."
    if len(gained) == len(FUSIONS):
        return f"In our {runs}, adding coreference improved the summaries."
    if gained:
        return f"In our {runs}, only {listed(gained)} clearly improved the summaries."
    if verdicts == {Verdict.UNCLEAR}:
        return f"Our {runs} cannot tell whether adding coreference improves the summaries."
    if verdicts == {Verdict.CONTRADICTED}:
        return f"In our {runs}, adding coreference made the summaries worse."
    if all(one.measured.value <= 0 for one in found.values()):
        return f"In our {runs}, adding coreference did not improve the summaries."
    return f"In our {runs}, adding coreference brought no clear gain."


def _evidence(found: Mapping[str, Finding]) -> list[str]:
    claimed = span(reported.difference("rouge2", name) or 0 for name in FUSIONS)
    sentences = [
        "The paper reports that its three methods raise ROUGE-2, a score of overlap with a "
        f"person's summary, by {claimed} points over plain BART."
    ]
    if not found:
        return sentences
    gains = [one.measured for one in found.values()]
    measured = f"We measured {span((gain.value for gain in gains), sign=True)}"
    if len(found) < len(FUSIONS):
        measured += f" for {listed(map(label, found))}"
    if any(one.note == FEW_SEEDS for one in found.values()):
        sentences.append(f"{measured}. Too few runs were repeated to tell all of that from luck.")
    else:
        margin = max(gain.high - gain.value for gain in gains)
        sentences.append(f"{measured}, with a margin of error of up to {margin:.1f}.")
    short = (Verdict.NOT_FOUND, Verdict.CONTRADICTED)
    excluded = [name for name, one in found.items() if one.verdict in short or one.note == SMALLER]
    if excluded:
        methods = "all three" if len(excluded) == len(FUSIONS) else listed(map(label, excluded))
        unclear = [label(name) for name, one in found.items() if one.verdict is Verdict.UNCLEAR]
        rest = f", but not for {listed(unclear)}" if unclear else ""
        sentences.append(f"That rules out a gain as large as the paper's for {methods}{rest}.")
    return sentences


def _set_up(results: Results, found: Mapping[str, Finding]) -> list[str]:
    groups: dict[Runs, list[str]] = {}
    for runs, name in (pair for pair in results.judged_models if pair[1] in found):
        groups.setdefault(runs, []).append(label(name))
    if len(groups) != 1:
        return [f"For {listed(own)}, w{training_in_words(r)[1:]}" for r, own in groups.items()]
    (runs,) = groups
    ours, papers = runs.values("base", "rouge2").mean(), reported.TABLE_2["base"][3] or 0
    scores = f"our plain BART scores {ours:.1f}, and the paper's {papers}."
    if all(one.verdict is Verdict.CONFIRMED and not one.note for one in found.values()):
        return [training_in_words(runs)]
    if round(ours, 1) > papers:
        return [
            training_in_words(runs),
            f"Part of the difference may lie in the baseline: {scores}",
        ]
    return [training_in_words(runs), f"For comparison, {scores}"]


def _counted(names: Sequence[str], noun: str) -> str:
    return f"{COUNTS[len(names)].capitalize()} {noun}{'s' if names[1:] else ''}"


def _further_tests(results: Results, outcomes: Mapping[str, Outcome | None]) -> str:
    sentences = [one.line for one in outcomes.values() if one and not one.is_only_named]
    if planted := planted_in_words(results):
        sentences.append(planted)
    if empty := [name for name, one in outcomes.items() if one and one.is_only_named]:
        tests = f"{_counted(empty, 'test')} of whether links matter in real chats"
        sentences.append(f"{tests} settled nothing: {listed(empty)}.")
    bullets = "\n".join(f"- {sentence}" for sentence in sentences)
    return bullets and f"We also tested objections to our study:\n\n{bullets}"


def _still_open(results: Results, outcomes: Mapping[str, Outcome | None]) -> list[str]:
    did = "did" if rescoring_claim(results).finding.verdict is Verdict.CONFIRMED else "did not"
    sentences = [
        f"The authors released a larger model's summaries, and scoring those {did} give the "
        "paper's figures for it."
    ]
    if not (ratings := results.ratings()):
        sentences.append("No person has rated our summaries yet.")
    elif not ratings["enough"]:
        sentences.append("Too few people have rated our summaries for a verdict.")
    else:
        sentences.append("People have rated our summaries; see the report's Tables 5 and 6.")
    if waiting := [name for name, one in outcomes.items() if not one]:
        state = f"{'are' if waiting[1:] else 'is'} not finished: {listed(waiting)}"
        sentences.append(f"{_counted(waiting, 'experiment')} that could change our answer {state}.")
    if not any(runs.is_full_scale and runs.others for runs in results.groups):
        sentences.append(
            f"The paper's full training, {reported.EPOCHS} epochs on all of SAMSum with the "
            "authors' links, needs a GPU. We have not run it, and it could still show a gain."
        )
    return sentences


def short_answer(results: Results) -> str:
    """In Markdown: what we found, how our training differed, and what is still open."""
    found = {name: one for name in FUSIONS if (one := trained(results, name)).measured}
    outcomes = {experiment.name: experiment.outcome(results) for experiment in EXPERIMENTS}
    runs = "main runs" if any(one and one.shows_gain for one in outcomes.values()) else "runs"
    paragraphs = (
        " ".join([f"**{_opening(found, runs)}**", *_evidence(found)]),
        " ".join(_set_up(results, found)),
        _further_tests(results, outcomes),
        " ".join(_still_open(results, outcomes)),
    )
    return "\n\n".join(filter(None, paragraphs))


def headline_table(results: Results) -> Table:
    """Each model's gain in ROUGE-2 and its verdict, beside the paper's gain."""

    def row(runs: Runs | None, name: str) -> list[Cell]:
        cells: list[Cell] = [None, len(runs.variants[name]) if runs else None, None, None]
        if name != "base":
            found = finding(runs, name)
            cells[0], cells[2:] = found.verdict, [found.measured, found.printed]
        ours = runs.values(name, "rouge2").mean() if runs else None
        printed = reported.TABLE_2[name][3] if name in reported.MODELS else None
        return [label(name), *cells, ours, printed, runs.source if runs else None]

    judged = results.judged_models
    largest = results.largest_with("base")  # shown even before any variant has joined it
    groups = list(dict.fromkeys([*filter(None, [largest]), *(runs for runs, _ in judged)]))
    rows = [
        row(runs, name)
        for runs in groups
        for name in runs.models
        if (runs, name) in judged or (name == "base" and runs is not results.outside)
    ]
    shown = {name for _, name in judged} | ({"base"} if groups else set())
    rows += [row(None, name) for name in reported.MODELS if name not in shown]
    gains = [gain_column("Gain, ours"), Column("Gain, paper", "+.1f", max)]
    scores = [score_column("R-2, ours", ".1f"), score_column("R-2, paper", ".1f")]
    columns: Columns = ["Model", "Verdict", "Seeds", *gains, *scores, "Source"]
    if len(groups) == 1:  # the note names it
        columns, rows = columns[:-1], [cells[:-1] for cells in rows]
    notes = [
        "R-2 is ROUGE-2 F1 on SAMSum's test dialogues, and a gain is over BART-base, which is "
        "plain BART. The Coref- models are the paper's three methods, and Named is ours: it writes "
        "a name beside each pronoun. Gains are safer to compare than scores, since we cannot tell "
        "which ROUGE program the paper used for these models.",
        *(runs.about for runs in groups),
        "Seeds counts a model's training runs. We assume that a model trained once would vary as "
        "much between runs as those trained several times.",
        intervals_note(runs for runs, _ in judged),
    ]
    return Table("The paper's gains, and ours", columns, rows, " ".join(notes).strip())
