"""Figure 6, and the study's plots."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

import numpy as np
import seaborn
from matplotlib.ticker import MaxNLocator

from corefsum.evaluation.records import Record
from corefsum.evaluation.significance import bootstrap
from corefsum.report import reported
from corefsum.report.results import LABELS, Results, Runs, label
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


def _look(variant: str) -> dict[str, Any]:
    """A model keeps its colour and marker in every plot, and its controls share them."""
    family = variant.split("-")[0]
    index = list(LABELS).index(family) if family in LABELS else len(LABELS)
    return {"color": COLOURS[index], "marker": MARKERS[index]}


def of_lead(draw: Callable[[Runs], Picture]) -> Callable[[Results], Picture | None]:
    """Draw the lead group of runs, if there is one, and say on the plot which it is."""

    @wraps(draw)
    def labelled(runs: Runs) -> Picture:
        figure = draw(runs)
        sizes = f"{runs.sizes['train']:,} train, {runs.sizes['test']:,} test"
        figure.suptitle(f"{runs.source}: {sizes}", size=6.5, color="#555555")
        return figure

    return lambda results: styled(labelled)(results.lead) if results.lead else None


@styled
def figure6(results: Results) -> Picture:
    shares = results.analysis("probe")
    figure = picture(COLUMN, 2.2)
    axes, looks = figure.subplots(), (("#DDDDDD", "////"), ("white", ""), (COLOURS[1], ""))
    heads = np.arange(len(shares["identity"][-1]))
    for place, (way, (face, hatch)) in enumerate(zip(shares, looks, strict=True)):
        x = heads + 0.28 * (place - 1)
        axes.bar(
            x, shares[way][-1], 0.28, label=f"ours, {way}", fc=face, hatch=hatch, ec=INK, lw=0.5
        )
    layer = len(shares["identity"])
    if layer in reported.HEADS:
        head, share = reported.HEADS[layer]
        axes.plot(head + 0.28, share, "v", color=COLOURS[2], label="reported")
    axes.set(xticks=heads, xlabel=f"Head of encoder layer {layer}", ylabel="Dialogues won (%)")
    figure.legend(loc="outside lower center", ncols=2, handlelength=1.2)
    return figure


@of_lead
def differences(runs: Runs) -> Picture:
    figure = picture(PAGE, 1.1 + 0.24 * len(runs.others))
    measures = {"rouge1": "ΔROUGE-1 F1", "rouge2": "ΔROUGE-2 F1", "swap_own": "ΔSwap test (%)"}
    panels = figure.subplots(1, 3, sharey=True)
    for axes, (metric, quantity) in zip(panels, measures.items(), strict=True):
        if spread := runs.seed_range(metric):
            axes.axvspan(-spread, spread, color="#E4E4E4", label="± BART-base's range over seeds")
        axes.axvline(0, color=GREY, linewidth=0.6)
        for row, name in enumerate(runs.others):
            if gain := runs.difference(name, metric):
                axes.plot([gain.low, gain.high], [row, row], color=INK)
                axes.plot(gain.value, row, "o", color=INK, label="ours, less BART-base (95%)")
            if (printed := reported.difference(metric, name)) is not None:
                axes.plot(printed, row - 0.22, "v", color=COLOURS[2], label="reported")
        axes.set_xlabel(quantity)
    panels[0].set_yticks(range(len(runs.others)), map(label, runs.others))
    panels[0].set_ylim(len(runs.others) - 0.5, -0.7)
    handles, names = panels[1].get_legend_handles_labels()
    legend = dict(zip(names, handles, strict=True))
    figure.legend(legend.values(), legend.keys(), loc="outside lower center", ncols=3)
    return figure


@of_lead
def lengths(runs: Runs) -> Picture:
    words = {"Reference": runs.column("reference_words")}
    words |= {
        label(n): runs.scores(n, "words").iloc[:, 0].to_numpy()
        for n in runs.variants
        if n in LABELS
    }
    figure = picture(COLUMN, 2.0)
    axes = figure.subplots()
    seaborn.boxplot(words, orient="h", color="#DDDDDD", linewidth=0.7, fliersize=1.5, ax=axes)
    axes.set(xlabel="Words in a summary", xlim=(0, None))
    return figure


@of_lead
def precision_recall(runs: Runs) -> Picture:
    figure = picture(COLUMN, 2.9)
    axes = figure.subplots()
    for name in filter(runs.has, LABELS):
        recall, precision = (runs.seed_means(f"rouge1-{part}", name) for part in "rp")
        axes.plot(recall, precision, linestyle="", label=label(name), **_look(name))
    axes.set(xlabel="ROUGE-1 recall (a point for each seed)", ylabel="ROUGE-1 precision")
    axes.margins(0.15)
    axes.xaxis.set_major_locator(MaxNLocator(5))
    figure.legend(loc="outside lower center", ncols=2, columnspacing=0.6, handletextpad=0.2)
    return figure


@of_lead
def gain_by_group(runs: Runs) -> Picture:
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
    figure, names = picture(PAGE, 2.4), [name for name in runs.others if name in LABELS]
    panels = figure.subplots(1, 2, sharey=True)
    for axes, (title, groups) in zip(panels, groupings.items(), strict=True):
        axes.axhline(0, color=GREY, linewidth=0.6)
        for place, name in enumerate(names):
            gain = runs.values(name, "rouge2") - runs.values("base", "rouge2")
            for x, members in enumerate(groups.values()):
                if members.sum() >= FEWEST_IN_GROUP:
                    value, low, high = bootstrap(gain[members])
                    at = x + 0.15 * (place - (len(names) - 1) / 2)
                    axes.plot([at, at], [low, high], color=_look(name)["color"])
                    axes.plot(at, value, **_look(name))
        axes.set_xticks(range(3), [f"{group}\nn = {own.sum()}" for group, own in groups.items()])
        axes.set(xlabel=title, xlim=(-0.5, 2.5))
    for name in names:
        panels[0].plot([], [], label=label(name), **_look(name))
    panels[0].set_ylabel("ROUGE-2 gain\n(uncorrected 95% interval)")
    figure.legend(loc="outside lower center", ncols=4)
    return figure


def _curves(records: Sequence[Record], key: str, quantity: str) -> Picture:
    shown = [record for record in records if record.run["history"][key]]
    figure = picture(COLUMN, 1.9 + 0.15 * ((len(shown) + 1) // 2))
    axes = figure.subplots()
    for place, record in enumerate(shown):
        curve, colour = record.run["history"][key], _look(record.variant)["color"]
        steps, dash = range(1, len(curve) + 1), DASHES[place % len(DASHES)]
        axes.plot(steps, curve, color=colour, linestyle=dash, label=label(record.variant))
    axes.set(xlabel="Training step", ylabel=quantity)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.ticklabel_format(axis="y", useOffset=False)
    if shown:
        figure.legend(loc="outside lower center", ncols=2)
    return figure


@styled
def loss_curve(record: Record) -> Picture:
    return _curves([record], "loss", "Training loss")


@of_lead
def lambda_curves(runs: Runs) -> Picture:
    return _curves([records[0] for records in runs.variants.values()], "lambda", "λ")
