"""A finding, and the training behind it, in plain sentences."""

from collections.abc import Iterable

from corefsum.report import reported
from corefsum.report.claims import FEW_SEEDS, SMALLER, Finding
from corefsum.report.runs import Runs, in_epochs
from corefsum.report.verdicts import Verdict

COUNTS = ("none", "one", "two", "three", "four", "five")
LINKS = {"released": "the authors' own coreference links", "allennlp": "links from SpanBERT"}


def listed(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)}{',' * (len(first) > 2)} and {last}" if first else last


def signed(value: float) -> str:
    return f"{value:+.1f}".replace("-", "−") if round(value, 1) else "0.0"


def span(values: Iterable[float], sign: bool = False) -> str:
    """From the least to the greatest, or one number if they round alike."""
    ordered = sorted(values)
    ends = (signed(x) if sign else f"{x:.1f}" for x in (ordered[0], ordered[-1]))
    return " to ".join(dict.fromkeys(ends))


def gain_in_words(model: str, found: Finding) -> str:
    value, low, high = map(signed, found.measured)
    papers = f"the paper's {signed(found.printed or 0)}"
    ending = {
        Verdict.CONFIRMED: "is above zero" + (f" but short of {papers}" * (found.note == SMALLER)),
        Verdict.CONTRADICTED: "is below zero",
        Verdict.NOT_FOUND: f"includes zero and excludes {papers}",
        Verdict.UNCLEAR: "includes zero"
        + (f" but does not rule out {papers}" * bool(found.printed)),
    }[found.verdict]
    opening = f"{model} changed ROUGE-2 by {value}"
    if found.note == FEW_SEEDS:
        return f"{opening}, but too few runs were repeated to tell that from luck."
    if found.verdict is Verdict.UNCLEAR and found.printed and found.measured.high < found.printed:
        least = signed(reported.least_size(found.printed))
        ending += f". The paper rounded its scores, so its gain may be as little as {least}"
    return f"{opening}. Its true effect is probably between {low} and {high}, which {ending}."


def training_in_words(runs: Runs) -> str:
    if not runs.tests_paper:
        return runs.about
    epochs, papers = runs.settings["epochs"], reported.EPOCHS
    if not runs.is_whole:
        amount = f"{runs.sizes['train']:,} dialogues for {in_epochs(epochs)}"
        amount += f", where the paper used all of SAMSum for {papers}"
    elif epochs == papers:
        amount = f"all of SAMSum for {papers} epochs, as the paper did"
    else:
        amount = f"all of SAMSum, but for {in_epochs(epochs)} where the paper used {papers}"
    links = LINKS.get(runs.settings["resolver"], "links from our own coreference resolver")
    return f"We trained on {amount}, and with {links}."
