"""Figure 6, and the study's plots. Each carries a caption that says which runs it shows."""

from collections.abc import Callable, Sequence
from functools import wraps
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator, NullLocator

from corefsum.evaluation.intervals import Interval
from corefsum.evaluation.records import Record
from corefsum.report import reported
from corefsum.report.analysis_tables import PROBE, probe_label
from corefsum.report.claims import finding
from corefsum.report.experiments import long_runs, validation_curves
from corefsum.report.grouping import what_differs
from corefsum.report.positive_control import with_yardstick
from corefsum.report.results import Results
from corefsum.report.runs import CONTROLS, LABELS, Runs, in_order, intervals_note, label
from corefsum.report.style import COLUMN, DASHES, GREY, INK, MARKERS, PAGE, Picture, picture, styled

FEWEST_IN_GROUP = 5
REPORTED: dict[str, Any] = {"marker": "v", "color": "C2", "ls": "", "label": "reported"}


def _look(variant: str, among: Sequence[str]) -> dict[str, Any]:
    """Our models keep their colour and marker in every plot, and their controls share them."""
    index = list(dict.fromkeys([*LABELS, *among])).index(CONTROLS.get(variant, variant))
    return {"color": f"C{index}", "marker": MARKERS[(index + index // len(MARKERS)) % len(MARKERS)]}


def legend_below(figure: Picture, axes: Any) -> None:
    """Below the plot, which grows to make room for any number of names."""
    lines = {line.get_label(): line for line in axes.lines if line.get_label()[:6] != "_child"}
    width, height = figure.get_size_inches()
    columns = max(1, int(width / (0.3 + 0.052 * max(map(len, lines)))))
    figure.set_size_inches(width, height + 0.16 * -(-len(lines) // columns))
    spacing = {"columnspacing": 0.8, "handletextpad": 0.4, "handlelength": 1.6}
    figure.legend(lines.values(), lines, loc="outside lower center", ncols=columns, **spacing)


def of_group(draw: Callable[[Runs], Picture | None]) -> Callable[..., Picture | None]:
    """Draw a group of runs, by default the lead one, and add it to the caption."""

    @styled
    @wraps(draw)
    def captioned(results: Results, runs: Runs | None = None) -> Picture | None:
        if not (runs := runs or results.lead) or not (figure := draw(runs)):
            return None
        figure.note += f" {runs.about}"
        return figure

    return captioned


@styled
def figure6(results: Results) -> Picture:
    """How often each head of the last layer wins the probe."""
    shares = results.analysis("probe")
    figure = picture(COLUMN, 2.3)
    axes, looks = figure.subplots(), (("#DDDDDD", "////"), ("white", ""), ("C1", ""))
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
    figure.heading = "Figure 6. Which head is most like the target matrix"
    figure.note = f"{PROBE} Bars are ours, and give the share of dialogues that each head wins."
    return figure


def _forest(axes: Any, rows: Sequence[tuple[Runs, str]], measure: str, quantity: str) -> None:
    """Each variant's gain over its baseline, and the paper's. Several studies get headings."""
    axes.axvline(0, color=GREY, linewidth=0.6)
    groups = list(dict.fromkeys(runs for runs, _ in rows))
    names: dict[int, str] = {}
    for place, (runs, name) in enumerate(rows):
        row = place + (groups.index(runs) + 1 if groups[1:] else 0)
        names[row], found = runs.label(name), finding(runs, name, measure)
        if groups[1:] and row - 1 not in names and axes.get_subplotspec().is_last_col():
            where = {"transform": axes.get_yaxis_transform(), "ha": "right", "va": "center"}
            look = {"style": "italic", "size": "small", "backgroundcolor": axes.get_facecolor()}
            axes.text(1, row - 1, runs.source, in_layout=False, **where, **look)
        if gain := found.measured:
            axes.plot([gain.low, gain.high], [row, row], color="C0")
            axes.plot(gain.value, row, "o", color="C0", label="measured")
        if found.printed is not None:
            axes.plot(found.printed, row - 0.2, **REPORTED)
    axes.set_yticks(
        list(names), [fill(name, 25, break_on_hyphens=False) for name in names.values()]
    )
    axes.set(xlabel=quantity, ylim=(max(names) + 0.5, -0.7))


def _forests(rows: Sequence[tuple[Runs, str]], quantities: dict[str, str], heading: str) -> Picture:
    groups = list(dict.fromkeys(runs for runs, _ in rows))
    figure = picture(PAGE, 0.35 + 0.24 * (len(rows) + len(groups)))
    panels = figure.pair(sharey=True) if len(quantities) > 1 else [figure.subplots()]
    for axes, (measure, quantity) in zip(panels, quantities.items(), strict=True):
        _forest(axes, rows, measure, quantity)
    legend_below(figure, panels[0])
    figure.heading = heading
    notes = [
        "A dot is a model's score less that of plain BART, and its line is the interval.",
        intervals_note(groups),
    ]
    figure.note = " ".join([*notes, *(runs.about for runs in groups)])
    return figure


@styled
def headline_gains(results: Results) -> Picture | None:
    """The paper's gains in ROUGE-2, beside ours."""
    rows, heading = results.judged_models, "Each model's gain in ROUGE-2, with its interval"
    return _forests(rows, {"rouge2": "Gain in ROUGE-2"}, heading) if rows else None


@styled
def controls_plot(results: Results) -> Picture | None:
    """Each control under its model, and the positive control, as gains over plain BART."""
    rows = [
        (runs, name)
        for runs in results.groups
        for model in runs.others
        if (own := [name for name in runs.others if CONTROLS.get(name) == model])
        for name in (model, *own)
    ]
    if hidden := with_yardstick(results):
        rows += [(hidden, name) for name in hidden.variants if name != "base"]
    quantities = {"rouge2": "Gain in ROUGE-2", "swap_own": "Gain on the swap test (%)"}
    return _forests(rows, quantities, "Each model beside its controls") if rows else None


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
    figure.heading = "The spread of summary lengths"
    figure.note = (
        "Every seed's summaries, and the references that people wrote. A box holds the middle "
        "half, its line is the median, and dots lie over 1.5 boxes away."
    )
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
    panels = figure.pair(sharey=True)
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
        axes.set(xlabel=title, ylabel="ROUGE-2 gain", xlim=(-0.5, 2.5))
    legend_below(figure, panels[0])
    figure.heading = "The gain over plain BART, by speakers and by dialogue length"
    figure.note = (
        "n counts the test dialogues. This is exploratory: the lines are 95% intervals over "
        "dialogues and any repeated seeds, with no correction for their number."
    )
    return figure


@styled
def gain_by_size(results: Results) -> Picture | None:
    """Needs a model that was compared with the baseline at two sizes, for equally many epochs."""
    by_epochs: dict[int, dict[tuple[str, int], Runs]] = {}
    for runs, name in (pair for pair in results.compared if pair[0] is not results.outside):
        if name in runs.models and (runs.tests_paper or results.is_own_corpus):
            alike = by_epochs.setdefault(runs.settings["epochs"], {})
            alike.setdefault((name, runs.sizes["train"]), runs)
    points = max(by_epochs.values(), key=lambda own: len({size for _, size in own}), default={})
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
    legend_below(figure, axes)
    groups = list(dict.fromkeys(points.values()))
    differing = what_differs([runs.records for runs in groups])[0].keys()
    also = sorted(differing - {"study", "name", "data_sha256", "train_size"})
    figure.heading = "Does the gain over plain BART grow with the training set?"
    figure.note = " ".join([intervals_note(groups), *(runs.about for runs in groups)])
    if also:
        figure.note += f" The studies also differ in {', '.join(also).replace('_', ' ')}."
    return figure


@styled
def gain_by_epoch(results: Results) -> Picture | None:
    """Validation ROUGE-2 after each epoch, and Coref-Attention's gain in it."""
    if not (runs := long_runs(results)):
        return None
    figure = picture(PAGE, 1.9)
    scores, gains = figure.pair(sharex=True)
    curves = {name: validation_curves(runs, name) for name in ("base", "attention")}
    epochs = np.arange(curves["base"].shape[1]) + 1
    for name, seeds in curves.items():
        look = _look(name, [])
        scores.plot(epochs, seeds.T, color=look["color"], linewidth=0.4)
        scores.plot(epochs, seeds.mean(axis=0), label=label(name), **look)
    gains.axhline(0, color=GREY, linewidth=0.6)
    claimed = reported.difference("rouge2", "attention") or 0
    gains.axhline(claimed, color=look["color"], linestyle="--")
    gains.annotate("reported", (1, claimed), (0, -3), textcoords="offset points", va="top")
    gains.plot(epochs, curves["attention"].mean(axis=0) - curves["base"].mean(axis=0), **look)
    scores.set(xlabel="Epoch", ylabel="Validation ROUGE-2")
    gains.set(xlabel="Epoch", ylabel="Coref-Attention's gain")
    gains.xaxis.set_major_locator(MaxNLocator(8, integer=True))
    legend_below(figure, scores)
    figure.heading = "Does a gain appear with longer training?"
    figure.note = (
        f"On {runs.sizes['validation']} validation dialogues, after each pass over the training "
        "set. Thin lines are single seeds, and thick ones their means. The dashed line is the gain "
        f"that the paper reports on the test dialogues. {runs.about}"
    )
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
    legend_below(figure, axes)
    return figure


@styled
def loss_curve(record: Record) -> Picture:
    """One run's training loss at each step."""
    runs = Runs([record])
    figure = _curves({runs.label(record.variant): record}, "loss", "Training loss")
    figure.heading, figure.note = "The training loss at each step", runs.about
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
    figure.heading = "λ over training"
    figure.note = (
        "λ is the weight that a model gives to BART's own states, and 1 − λ goes to the links. "
        f"The paper's ends at {reported.LAMBDA} for Coref-Attention. Each line is a first seed."
    )
    return figure
