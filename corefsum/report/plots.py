"""Figure 6, and the study's plots. Each carries a caption that says which runs it shows."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator, NullLocator

from corefsum.evaluation.intervals import Interval
from corefsum.evaluation.records import Record
from corefsum.report import reported
from corefsum.report.analysis_tables import probe_label
from corefsum.report.grouping import what_differs
from corefsum.report.results import Results
from corefsum.report.runs import CONTROLS, LABELS, Runs, in_order, intervals_of, label
from corefsum.report.style import (
    COLOURS,
    COLUMN,
    DASHES,
    GREY,
    INK,
    MARKERS,
    PAGE,
    Picture,
    picture,
    styled,
)

FEWEST_IN_GROUP = 5
REPORTED: dict[str, Any] = {"marker": "v", "color": COLOURS[2], "ls": "", "label": "reported"}


def _look(variant: str, among: Sequence[str]) -> dict[str, Any]:
    """Our models keep their colour and marker in every plot, and their controls share them."""
    index = list(dict.fromkeys([*LABELS, *among])).index(CONTROLS.get(variant, variant))
    marker = MARKERS[(index + index // len(COLOURS)) % len(MARKERS)]
    return {"color": COLOURS[index % len(COLOURS)], "marker": marker}


def _legend(figure: Picture, axes: Any) -> None:
    """Below the plot, which grows to make room for any number of names."""
    lines = {line.get_label(): line for line in axes.lines if line.get_label()[:6] != "_child"}
    width, height = figure.get_size_inches()
    columns = max(1, int(width / (0.3 + 0.05 * max(map(len, lines)))))
    figure.set_size_inches(width, height + 0.16 * -(-len(lines) // columns))
    spacing = {"columnspacing": 0.8, "handletextpad": 0.4, "handlelength": 1.6}
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=columns, **spacing)


def of_group(draw: Callable[[Runs], Picture | None]) -> Callable[..., Picture | None]:
    """Draw a group of runs, by default the lead one, and add it to the caption."""

    @wraps(draw)
    def captioned(results: Results, runs: Runs | None = None) -> Picture | None:
        if not (runs := runs or results.lead) or not (figure := styled(draw)(runs)):
            return None
        figure.caption += f" Source: {runs.source}, {runs.amount}."
        return figure

    return captioned


@styled
def figure6(results: Results) -> Picture:
    """How often each head of the last layer wins the probe."""
    shares = results.analysis("probe")
    figure = picture(COLUMN, 2.3)
    axes, looks = figure.subplots(), (("#DDDDDD", "////"), ("white", ""), (COLOURS[1], ""))
    heads = np.arange(len(shares["identity"][-1]))
    for place, (way, (face, hatch)) in enumerate(zip(shares, looks, strict=True)):
        x, name = heads + 0.28 * (place - 1), probe_label(way)
        axes.bar(x, shares[way][-1], 0.28, label=name, fc=face, hatch=hatch, ec=INK, lw=0.5)
    layer = len(shares["identity"])
    if layer in reported.HEADS:
        head, share = reported.HEADS[layer]
        axes.plot(head + 0.28, share, **REPORTED)
    axes.set(xticks=heads, xlabel=f"Head of encoder layer {layer}", ylabel="Dialogues won (%)")
    figure.legend(loc="outside lower center", ncols=2, handlelength=1.2, columnspacing=1)
    figure.caption = (
        "Bars are ours (no profile): the pretrained encoder on the authors' validation rows, "
        "with three target matrices. Heads count from zero."
    )
    return figure


def _forest(axes: Any, rows: Sequence[tuple[Runs, str]], measure: str, quantity: str) -> None:
    """Each variant's gain over its baseline, and the paper's."""
    axes.axvline(0, color=GREY, linewidth=0.6)
    for row, (runs, name) in enumerate(rows):
        if gain := runs.difference(name, measure):
            axes.plot([gain.low, gain.high], [row, row], color=INK)
            axes.plot(gain.value, row, "o", color=INK, label="ours")
        if runs.tests_paper and (printed := reported.difference(measure, name)) is not None:
            axes.plot(printed, row - 0.2, **REPORTED)
    is_mixed = len({runs.name for runs, _ in rows}) > 1
    names = [runs.label(name) + (f", {runs.name}" if is_mixed else "") for runs, name in rows]
    axes.set_yticks(range(len(rows)), names)
    axes.set(xlabel=quantity, ylim=(len(rows) - 0.5, -0.7))


@styled
def headline_gains(results: Results) -> Picture | None:
    """The paper's gains in ROUGE-2, beside ours."""
    if not (rows := results.judged_models):
        return None
    figure = picture(PAGE, 0.55 + 0.22 * len(rows))
    axes = figure.subplots()
    _forest(axes, rows, "rouge2", "ROUGE-2 gain over BART-base")
    _legend(figure, axes)
    groups = dict.fromkeys(runs for runs, _ in rows)
    sources = (
        f"{runs.source} for {', '.join(label(name) for own, name in rows if own is runs)}"
        if len(groups) > 1
        else runs.source
        for runs in groups
    )
    figure.caption = f"Bars are corrected {intervals_of(groups)}. Source: {'; '.join(sources)}."
    return figure


@of_group
def gains_plot(runs: Runs) -> Picture | None:
    """Each variant's difference from plain BART, with its interval."""
    if not runs.others:
        return None
    figure = picture(PAGE, 0.8 + 0.24 * len(runs.others))
    measures = {"rouge1": "ΔROUGE-1 F1", "rouge2": "ΔROUGE-2 F1", "swap_own": "ΔSwap test (%)"}
    panels = figure.subplots(1, 3, sharey=True)
    for axes, (measure, quantity) in zip(panels, measures.items(), strict=True):
        _forest(axes, [(runs, name) for name in runs.others], measure, quantity)
    _legend(figure, panels[1])
    figure.caption = (
        f"Each variant, less {runs.label('base')}. Bars are corrected {intervals_of([runs])}."
    )
    return figure


@of_group
def lengths(runs: Runs) -> Picture:
    """The spread of each model's summary lengths."""
    words = {"Reference": runs.column("reference_words")}
    words |= {runs.label(n): runs.scores(n, "words").to_numpy().ravel() for n in runs.models}
    figure = picture(COLUMN, 0.6 + 0.24 * len(words))
    axes = figure.subplots()
    look: Any = {"medianprops": {"color": INK}, "flierprops": {"markersize": 1.5}, "widths": 0.6}
    axes.boxplot(list(words.values()), orientation="horizontal", tick_labels=list(words), **look)
    axes.invert_yaxis()
    axes.set(xlabel="Words in a summary", xlim=(0, None))
    figure.caption = "Every seed's test summaries."
    return figure


@of_group
def precision_recall(runs: Runs) -> Picture | None:
    """ROUGE-1 precision against recall, for each run."""
    if not runs.models:
        return None
    figure = picture(COLUMN, 2.3)
    axes = figure.subplots()
    for name in runs.models:
        recall, precision = (runs.seed_means(f"rouge1-{part}", name) for part in "rp")
        axes.plot(recall, precision, ls="", label=runs.label(name), **_look(name, runs.models))
    axes.set(xlabel="ROUGE-1 recall", ylabel="ROUGE-1 precision")
    axes.margins(0.15)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    _legend(figure, axes)
    figure.caption = "A point for each seed."
    return figure


def _gain_bar(axes: Any, x: float, gain: Interval, name: str, look: dict[str, Any]) -> None:
    axes.plot([x, x], [gain.low, gain.high], color=look["color"])
    axes.plot(x, gain.value, ls="", label=name, **look)


def _offsets(count: int) -> np.ndarray:
    """From -0.5 to 0.5, so that bars at one place stand side by side."""
    return (np.arange(count) - (count - 1) / 2) / max(count, 4)


@of_group
def gain_by_group(runs: Runs) -> Picture | None:
    """The gain in ROUGE-2, by number of speakers and by dialogue length."""
    speakers, words = runs.column("speakers"), runs.column("dialogue_words")
    short, long = np.quantile(words, [1 / 3, 2 / 3]).round()
    groupings = {
        "Speakers": {"2 or fewer": speakers <= 2, "3": speakers == 3, "4 or more": speakers > 3},
        "Words in the dialogue": {
            f"up to {short:.0f}": words <= short,
            f"{short + 1:.0f} to {long:.0f}": (words > short) & (words <= long),
            f"over {long:.0f}": words > long,
        },
    }
    names = [name for name in runs.others if name in runs.models]
    if not names or max(own.sum() for own in groupings["Speakers"].values()) < FEWEST_IN_GROUP:
        return None
    figure = picture(PAGE, 2.2)
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (title, groups) in zip(panels, groupings.items(), strict=True):
        axes.axhline(0, color=GREY, linewidth=0.6)
        for name, offset in zip(names, _offsets(len(names)), strict=True):
            for x, members in enumerate(groups.values()):
                if members.sum() >= FEWEST_IN_GROUP and (
                    gain := runs.estimate(name, among=members)
                ):
                    look = _look(name, runs.models)
                    _gain_bar(axes, x + 0.6 * offset, gain.interval(), label(name), look)
        axes.set_xticks(range(3), [f"{group}\nn = {own.sum()}" for group, own in groups.items()])
        axes.set(xlabel=title, xlim=(-0.5, 2.5))
    panels[0].set_ylabel("ROUGE-2 gain")
    _legend(figure, panels[0])
    figure.caption = f"Exploratory: bars are uncorrected {intervals_of([runs])}."
    return figure


@styled
def gain_by_size(results: Results) -> Picture | None:
    """Needs a model that was compared with the same backbone at two sizes of training set."""
    points: dict[tuple[str, int], Runs] = {}
    for runs, name in results.compared:
        if name in runs.models and (runs.tests_paper or results.is_own_corpus):
            points.setdefault((name, runs.sizes["train"]), runs)
    names = sorted({name for name, _ in points}, key=in_order)
    if len(points) == len(names):
        return None
    figure, sizes = picture(COLUMN, 2.1), sorted({size for _, size in points})
    axes, stretch = figure.subplots(), (sizes[-1] / sizes[0]) ** 0.3
    axes.axhline(0, color=GREY, linewidth=0.6)
    for name, offset in zip(names, _offsets(len(names)), strict=True):
        own = {
            size: points[name, size].difference(name) for size in sizes if (name, size) in points
        }
        gains, look = {s * stretch**offset: g for s, g in own.items() if g}, _look(name, names)
        axes.plot(list(gains), [gain.value for gain in gains.values()], ":", color=look["color"])
        for x, gain in gains.items():
            _gain_bar(axes, x, gain, label(name), look)
    axes.set(xscale="log", xlabel="Training dialogues", ylabel="ROUGE-2 gain")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.xaxis.set_minor_locator(NullLocator())
    _legend(figure, axes)
    groups = list(dict.fromkeys(points.values()))
    differing = what_differs([runs.records for runs in groups])[0].keys()
    also = sorted(differing - {"study", "name", "data_sha256", "train_size"})
    sources = "; ".join(f"{runs.source}, {runs.amount}" for runs in groups)
    figure.caption = f"Bars are corrected {intervals_of(groups)}. Source: {sources}."
    figure.caption += f" These studies also differ in {', '.join(also)}." if also else ""
    return figure


def _curves(records: dict[str, Record], key: str, quantity: str) -> Picture:
    figure = picture(COLUMN, 1.9)
    axes, variants = figure.subplots(), [record.variant for record in records.values()]
    for place, (name, record) in enumerate(records.items()):
        curve, colour = record.run["history"][key], _look(record.variant, variants)["color"]
        steps, dash = range(1, len(curve) + 1), DASHES[place % len(DASHES)]
        axes.plot(steps, curve, color=colour, linestyle=dash, label=name)
    axes.set(xlabel="Training step", ylabel=quantity)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.ticklabel_format(axis="y", useOffset=False)
    _legend(figure, axes)
    return figure


@styled
def loss_curve(record: Record) -> Picture:
    """One run's training loss at each step."""
    runs = Runs([record])
    figure = _curves({runs.label(record.variant): record}, "loss", "Training loss")
    figure.caption = f"Source: {runs.source}."
    return figure


@of_group
def lambda_curves(runs: Runs) -> Picture | None:
    """How λ moves during training."""
    first = {label(name): records[0] for name, records in runs.variants.items()}
    if not (
        learning := {n: record for n, record in first.items() if record.run["history"]["lambda"]}
    ):
        return None
    figure = _curves(learning, "lambda", "λ")
    figure.caption = "The first seed of each model that learns λ."
    return figure
