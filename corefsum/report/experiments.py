"""Five objections to the study, read by the rules that docs/experiments.md fixed beforehand."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from corefsum.report.claims import FEW_SEEDS, Finding, finding
from corefsum.report.planted_check import planted_in_words
from corefsum.report.positive_control import (
    FAILS,
    LINKED,
    MEASURES,
    UNCLEAR,
    WINS,
    clear_costs,
    recovery,
    with_yardstick,
)
from corefsum.report.reported import FUSIONS
from corefsum.report.results import Results
from corefsum.report.runs import CONTROLS, Runs, intervals_note, label
from corefsum.report.table import Column, Columns, Table, gain_column
from corefsum.report.verdicts import Verdict
from corefsum.report.wording import gain_in_words, listed, signed

RELEASED = ("attention-released", "transformer-released")


class Outcome(NamedTuple):
    line: str  # for the short answer
    detail: str
    shows_gain: bool = False  # on the paper's own task
    is_only_named: bool = False  # a control that settled nothing gets no sentence in the answer


def _method(variant: str) -> str:
    return label(CONTROLS.get(variant, variant))


def _gains(setting: str, found: Mapping[str, Finding]) -> Outcome:
    gained = [name for name, one in found.items() if one.verdict is Verdict.CONFIRMED]
    unclear = [name for name, one in found.items() if one.verdict is Verdict.UNCLEAR]
    which = f" for {listed(found)}" if len(found) == 1 else ""  # not to speak for all three
    if gained:
        line = f"{setting}, {listed(gained)} did improve on plain BART."
    elif not unclear:
        line = f"{setting}, we found no gain{which}."
    elif len(unclear) == len(found):
        line = f"{setting}, the result{which} was unclear."
    else:
        line = f"{setting}, no gain showed, but the result for {listed(unclear)} was unclear."
    return Outcome(line, " ".join(gain_in_words(*pair) for pair in found.items()), bool(gained))


def control_outcome(results: Results) -> Outcome | None:
    runs = with_yardstick(results)
    if not runs or not runs.has(*LINKED) or not runs.knows_seed_noise():
        return None
    if not (costs := clear_costs(runs)):
        line = (
            "Hiding who speaks in real chats did plain BART no clear harm, so that test left the "
            "links nothing to win back."
        )
        detail = "It says nothing about any model."
        if planted := planted_in_words(results):
            detail += f" We added another test after seeing that. {planted}"
        return Outcome(line, detail, is_only_named=True)
    sentences = {
        WINS: "{} won back part of the loss, so the links do get through",
        FAILS: "{} won back little or nothing, so our code may have a bug there",
        UNCLEAR: "the result for {} was unclear",
    }
    names = {r: [label(n) for n in LINKED if recovery(runs, n) == r] for r in sentences}
    clauses = (sentences[reading].format(listed(own)) for reading, own in names.items() if own)
    lost = listed(f"{cost.value:.1f} points ({MEASURES[m]})" for m, cost in costs.items())
    return Outcome(
        f"With speakers hidden, {'; '.join(clauses)}.", f"Hiding cost plain BART {lost}."
    )


def _released_runs(results: Results) -> Runs | None:
    runs = results.largest_with("base", *RELEASED)
    return runs if runs and runs.is_whole else None


def _authors_code(results: Results) -> Outcome | None:
    if not (runs := _released_runs(results)):
        return None
    found = {_method(name): finding(runs, name) for name in RELEASED}
    usual = "Our main runs follow the paper's equations, from which the authors' code differs."
    return _gains(f"{usual} When we followed the code instead", found)


def long_runs(results: Results) -> Runs | None:
    """The paper's own set-up if it has been run, or else the small study with its schedule."""
    for runs in results.groups:
        is_long = runs.is_full_scale or (runs.tests_paper and runs.profile == "converged")
        if is_long and runs.has("base", "attention") and runs.knows_seed_noise():
            return runs
    return None


def validation_curves(runs: Runs, name: str) -> np.ndarray:
    """ROUGE-2, with a row for each seed and a column for each epoch."""
    histories = (record.run["history"]["validation"] for record in runs.variants[name])
    return np.array([[epoch["rouge2"] for epoch in history] for history in histories])


def _longer_training(results: Results) -> Outcome | None:
    if not (runs := long_runs(results)):
        return None
    setting = f"After {runs.settings['epochs']} epochs on {runs.data}"
    found, plain = finding(runs, "attention"), runs.seed_means("rouge2")
    outcome = _gains(setting, {label("attention"): found})
    line, detail = outcome.line, outcome.detail
    if found.verdict is Verdict.UNCLEAR and len(plain) > 1:
        line += (
            f" We measured {signed(found.measured.value)}, but plain BART's own score differed "
            f"by {np.ptp(plain):.1f} from run to run."
        )
    curves = [validation_curves(runs, name).mean(axis=0) for name in ("base", "attention")]
    if any(curve.argmax() == len(curve) - 1 for curve in curves):
        line += " Validation scores were still rising, so longer training could change that."
    else:
        detail += " Validation scores had peaked before the last epoch."
    if not runs.is_full_scale:
        detail += " This tests the paper's schedule, and not its amount of training."
    return outcome._replace(line=line, detail=detail)


def _with_authors_links(results: Results) -> dict[tuple[Runs | None, str], Runs]:
    """For each model that was tested again in all its seeds, its study with those summaries."""
    found: dict[tuple[Runs | None, str], Runs] = {}
    for runs in (runs for runs in results.groups if runs.tests_paper):
        again = results.tested_again(runs, "*/*/authors_links")
        for name in runs.others:
            own = [record for record in again if record.variant == name]
            if len(own) == len(runs.variants[name]):
                found[runs, name] = Runs([*own, *(r for r in runs.records if r.variant != name)])
                found[runs, name].title = runs.title
    return found


def _authors_links(results: Results) -> Outcome | None:
    if (runs := long_runs(results)) and runs.is_full_scale:
        found = {label(name): finding(runs, name) for name in FUSIONS if runs.has(name)}
        return _gains("With the authors' own links", found)
    planned = {(_released_runs(results), name): "authors' code" for name in RELEASED}
    planned[runs, "attention"] = "longer training"
    if not (again := _with_authors_links(results)).keys() >= planned.keys():
        return None
    found = {
        f"{_method(name)} ({kind})": finding(again[study, name], name)
        for (study, name), kind in planned.items()
    }
    return _gains("When we trained with our links and tested with the authors' own", found)


def authors_links(results: Results) -> Table | None:
    """The gains of models that were tested again, with the links that the authors released."""
    if not (again := _with_authors_links(results)):
        return None
    found = [(name, finding(runs, name)) for (_, name), runs in again.items()]
    rows = [[_method(n) + " (authors' code)" * (n in RELEASED), *one[:5]] for n, one in found]
    columns: Columns = ["Model", "Verdict", "Seeds", Column("Reported", "+.1f")]
    note = (
        "Gains in ROUGE-2 F1 over BART-base. The models were trained on our resolver's links, and "
        f"tested with those that the authors released. {intervals_note(again.values())}"
    )
    if any(one.note == FEW_SEEDS for _, one in found):
        note += " With too few seeds, we call a result unclear whatever its interval shows."
    title = "Is there a gain with the authors' own links?"
    return Table(title, [*columns, gain_column("Measured"), "Source"], rows, note)


def _shuffled_links(results: Results) -> Outcome | None:
    if not (runs := results.largest_with("transformer", "transformer-shuffled")):
        return None
    found = {m: finding(runs, "transformer", m, "transformer-shuffled") for m in MEASURES}
    verdicts = {one.verdict for one in found.values()}
    clear = {
        (True, False): "Coref-Transformer did better with true links than with shuffled ones.",
        (False, True): "Coref-Transformer did better with shuffled links than with true ones.",
    }.get((Verdict.CONFIRMED in verdicts, Verdict.CONTRADICTED in verdicts))
    line = (
        clear or "we could not tell Coref-Transformer with true links from one with shuffled links."
    )
    leads = listed(f"{one.measured} ({MEASURES[m]})" for m, one in found.items() if one.measured)
    detail = f"The gain of true links over shuffled ones is {leads}."
    return Outcome(f"After training on {runs.data}, {line}", detail, is_only_named=not clear)


class Experiment(NamedTuple):
    name: str
    objection: str
    plan: str
    outcome: Callable[[Results], Outcome | None]  # None while it is open


EXPERIMENTS = (
    Experiment(
        "longer training",
        "One epoch is not twenty.",
        "Train for more epochs, on the paper's schedule.",
        _longer_training,
    ),
    Experiment(
        "the authors' code",
        "You ran the paper's equations, and not our code.",
        "Put the links into BART as the authors' code does, on all of SAMSum.",
        _authors_code,
    ),
    Experiment(
        "the authors' links",
        "You used your resolver, and not SpanBERT.",
        "Test with the links that the authors released.",
        _authors_links,
    ),
    Experiment(
        "hiding the speakers' names",
        "Your models may not carry the links at all.",
        "Hide who speaks, so that only the links say it, and see what each model wins back.",
        control_outcome,
    ),
    Experiment(
        "shuffling the links",
        "Is it the links that matter?",
        "Train Coref-Transformer on shuffled links.",
        _shuffled_links,
    ),
)


def objections(results: Results) -> str:
    """Each objection to the study, its experiment and the outcome, as a Markdown list."""
    lines = []
    for _, objection, plan, read in EXPERIMENTS:
        found = read(results)
        state = f"**{found.line}** {found.detail}" if found else "**Still open.**"
        lines.append(f'- *"{objection}"* {plan} {state}')
    return "\n".join(lines)
