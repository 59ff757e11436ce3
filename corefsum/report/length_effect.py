"""Why the paper may have seen a gain: precision rises whenever a model writes less."""

from typing import Any, NamedTuple

import numpy as np

from corefsum.evaluation.records import Record, read_records
from corefsum.report import reported
from corefsum.report.plots import REPORTED, legend_below
from corefsum.report.reported import FUSIONS, MODELS
from corefsum.report.results import EQUAL_LENGTH, Results
from corefsum.report.runs import Runs
from corefsum.report.style import COLUMN, GREY, Picture, picture, styled
from corefsum.report.wording import span

PLAIN = "Chen and Yang's BART-base"  # among the rescored systems
LONGEST = 40  # words; longer summaries would squeeze every other point into a corner
LABEL_OFFSETS = {"base": (-4, 0), "gnn": (0, -8), "attention": (5, 0), "transformer": (9, 0)}


class Point(NamedTuple):
    words: float
    precision: float
    f1: float


def _ours(record: Record) -> Point:
    return Point(record.column("words").mean(), *(record.scores("rouge1", p).mean() for p in "pf"))


def _papers(name: str) -> Point:
    f1, precision = reported.TABLE_2[name][:2]
    return Point(reported.TABLE_4[name][0], precision or 0, f1 or 0)


def _decodings(results: Results) -> tuple[Runs | None, list[Record]]:
    """The largest study whose plain model was decoded in several ways, on the same dialogues."""
    stored = [r for r in read_records(results.folder, "validation/*/base-*") if r.variant == "base"]
    for runs in (runs for runs in results.groups if runs.tests_paper and runs.has("base")):
        history = runs.variants["base"][0].run["history"]["validation"]  # tells the weights
        own = [record for record in stored if record.run.get("validation_history") == history]
        alike = ([r for r in own if r.run["data_sha256"] == one.run["data_sha256"]] for one in own)
        if len(most := max(alike, key=len, default=[])) > 1:
            return runs, sorted(most, key=_ours)
    return results.largest_with("base"), []


@styled
def precision_by_length(results: Results) -> Picture | None:
    """Precision against length for one plain model, with the paper's four models laid over it."""
    runs, decodings = _decodings(results)
    if not runs:
        return None
    figure, released = picture(1.5 * COLUMN, 2.9), results.analysis("rescored")[PLAIN]
    axes: Any = figure.subplots()
    curve = [p for p in map(_ours, decodings) if p.words <= LONGEST]

    def mark(name: str, at: tuple[float, ...], offset: tuple[int, int] = (-4, 0)) -> None:
        side = "left" if offset[0] > 0 else "right" if offset[0] else "center"
        axes.annotate(
            name, at[:2], offset, textcoords="offset points", ha=side, va="center", size="small"
        )

    if curve:
        words, precision, _ = zip(*curve, strict=True)
        axes.plot(words, precision, "o-", color=GREY, mfc="white", label="ours, validation")
    first = runs.variants["base"][0]
    axes.plot(*_ours(first)[:2], "o", color="C0", label="ours, test")
    for record in results.tested_again(Runs([first]), f"{EQUAL_LENGTH}/*/*"):
        axes.plot(*_ours(record)[:2], "o", color="C0")
        mark("forced length", _ours(record))
    for name, text in MODELS.items():
        axes.plot(*_papers(name)[:2], **REPORTED | {"label": "reported, test"})
        mark(text.removeprefix("Coref-"), _papers(name), LABEL_OFFSETS[name])
    point = released["words"], released["rouge-score"]["rouge1"]["p"]
    axes.plot(*point, "s", color="C1", label="rescored, test")
    mark("Chen and Yang", point)
    axes.set(xlabel="Words in a summary", ylabel="ROUGE-1 precision")
    axes.margins(x=0.1)
    legend_below(figure, axes)
    figure.heading = "Shorter summaries have higher precision, with or without coreference"
    figure.note = (
        f"Circles are one plain BART-base with no coreference ({runs.source}). Filled ones are on "
        "SAMSum's test dialogues; forcing one length on every summary cuts some off in "
        "mid-sentence. Triangles are the paper's BART-base and its three Coref- models, whose "
        "scorer is uncertain. The square is the plain BART-base of Chen and Yang (2020)."
    )
    if decodings:
        figure.note += (
            f" The line is our model on {len(decodings[0].predictions)} validation dialogues, "
            "decoded with different length settings; other dialogues give other heights, so "
            f"compare its slope. Settings that write over {LONGEST} words are not shown."
        )
    return figure


def _by_length_alone(curve: list[Point]) -> str:
    papers, base = [_papers(name) for name in FUSIONS], _papers("base")
    if not curve or curve[0].words > min(papers).words or curve[-1].words < base.words:
        return "We have not decoded a plain model at the paper's lengths, to see what length does."
    words, precision, f1 = zip(*curve, strict=True)
    along = np.interp([point.words for point in (base, *papers)], words, precision)
    return (
        "The figure shows how precision depends on length, with no links at all. On validation "
        "dialogues, shortening our baseline's summaries by as much as the paper's methods do "
        f"changes its precision by {span(along[1:] - along[0], sign=True)} points, where the paper "
        f"reports {span((p.precision - base.precision for p in papers), sign=True)}. Its ROUGE-1 "
        f"F1, which balances precision against what is left out, is {span(f1)} at those settings."
    )


def baselines_in_words(results: Results) -> str:
    """In Markdown: what length and the baseline explain of the paper's gain, and what not."""
    if not (runs := results.largest_with("base")):
        return ""
    words, precision, f1, rouge2 = (
        runs.values("base", m).mean() for m in ("words", "rouge1-p", "rouge1", "rouge2")
    )
    papers, base = [_papers(name) for name in FUSIONS], _papers("base")
    is_alike = precision >= min(p.precision for p in papers) and words <= max(papers).words
    opening = "is already as brief and as precise as" if is_alike else "does not look like"
    lead = round(rouge2, 1) - (reported.TABLE_2["base"][3] or 0)
    largest = max(reported.difference("rouge2", name) or 0 for name in FUSIONS)
    released = results.analysis("rescored")[PLAIN]
    is_below = f1 < min(p.f1 for p in papers)
    paragraphs = [
        f"Our plain BART {opening} the paper's coreference models. It writes {words:.1f} words, "
        f"and its ROUGE-1 precision, the share of them that the reference has too, is "
        f"{precision:.1f}. They write {span(p.words for p in papers)} words, with a precision of "
        f"{span(p.precision for p in papers)}. The paper's own baseline writes {base.words:.1f}, "
        f"with {base.precision}. Our baseline's ROUGE-2 is {abs(lead):.1f} "
        f"{'above' if lead > 0 else 'below'} the paper's, whose largest gain is {largest:.1f}.",
        _by_length_alone([p for p in map(_ours, _decodings(results)[1]) if p.words <= LONGEST]),
        ("This does not explain everything. " if is_below else "")
        + f"The ROUGE-1 F1 of the paper's coreference models is {span(p.f1 for p in papers)}, and "
        f"{'that is still above our' if is_below else 'that of our'} baseline"
        + (f"'s {f1:.1f}. " if is_below else f" is {f1:.1f}. ")
        + f"Chen and Yang's plain BART-base writes {released['words']:.1f} words and has a ROUGE-2 "
        f"of {released['rouge-score']['rouge2']['f']:.1f}, so others have had a baseline like the "
        "paper's. Nothing here suggests that the paper's figures are wrong.",
    ]
    return "\n\n".join(paragraphs)
