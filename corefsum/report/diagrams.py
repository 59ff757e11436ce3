"""Figures 4, 5 and 7: the three architectures, with a real dialogue's graph and matrix."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from matplotlib.patches import Arc, FancyBboxPatch, Rectangle

from corefsum.coref.colours import colour
from corefsum.model.links import NO_LINK, attention_matrix, chain_edges
from corefsum.model.probe import choose_heads
from corefsum.report.results import Results
from corefsum.report.style import COLUMN, INK, PAGE, Picture, picture, styled

ADDED, STOCK = "#FFE9C7", "#F2F2F2"
SHOWN_TURNS = 2  # of the example, in the matrix; more would not be legible in print


def _label_tokens(axis: Any, tokens: Sequence[str], links: Sequence[int], size: float) -> None:
    labels = [token.strip(" ").replace("\n", "↵") for token in tokens]
    axis.set_ticks(range(len(tokens)), labels, size=size, rotation=90 * (axis.axis_name == "x"))
    axis.set_tick_params(length=0, pad=2)
    for text, cluster in zip(axis.get_ticklabels(), links, strict=True):
        if cluster != NO_LINK:
            text.set_bbox({"fc": colour(cluster), "lw": 0, "pad": 0.4})


def _graph(axes: Any, tokens: Sequence[str], links: Sequence[int]) -> None:
    edges = zip(*(side.tolist() for side in chain_edges(torch.tensor([links]))), strict=True)
    widths = [4]
    for a, b in edges:
        if a < b:
            for shade, thickness in ((INK, 1.7), (colour(links[a]), 1.2)):
                axes.add_patch(
                    Arc(((a + b) / 2, 0), b - a, b - a, theta2=180, ec=shade, lw=thickness)
                )
            widths.append(b - a)
    axes.set(xlim=(-1, len(tokens)), ylim=(0, max(widths) / 2 + 1), yticks=[])
    axes.spines["left"].set_visible(False)
    _label_tokens(axes.xaxis, tokens, links, min(7, 380 / len(tokens)))


def _matrix(
    axes: Any, tokens: Sequence[str], links: Sequence[int], weights: Any, title: str
) -> None:
    edges = np.arange(len(tokens) + 1) - 0.5
    mesh = axes.pcolormesh(edges, edges, weights, cmap="Greys", vmin=0, vmax=1)
    axes.set(title=title, aspect="equal", ylim=(edges[-1], edges[0]))
    axes.spines[:].set_visible(True)
    for axis in (axes.xaxis, axes.yaxis):
        _label_tokens(axis, tokens, links, min(7, 165 / len(tokens)))
    axes.figure.colorbar(mesh, ax=axes, shrink=0.6, aspect=25, pad=0.02, ticks=[0, 0.5, 1])


def _box(axes: Any, x: float, y: float, size: tuple[float, float], text: str, added: bool) -> None:
    corner, shape = (x - size[0] / 2, y - size[1] / 2), "round,pad=0,rounding_size=0.02"
    face, edge = (ADDED, 1.4) if added else (STOCK, 0.6)
    axes.add_patch(FancyBboxPatch(corner, *size, shape, fc=face, ec=INK, lw=edge))
    axes.text(x, y, text, ha="center", va="center", size=7)


def _arrow(axes: Any, start: tuple[float, float], end: tuple[float, float]) -> None:
    style = {"arrowstyle": "-|>", "color": INK, "lw": 0.7, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=style)


def _route(axes: Any, *corners: tuple[float, float]) -> None:
    """An arrow that may turn corners."""
    axes.plot(*zip(*corners[:-1], strict=True), color=INK, lw=0.7)
    _arrow(axes, *corners[-2:])


def _fusion(axes: Any, steps: Sequence[str], links: str, state: str) -> None:
    """From the encoder's H through `steps` to a state that is mixed with H again.

    The links enter the last step from below, and H goes round above.
    """
    boxes = ["BART\nencoder", *steps, "+", "BART\ndecoder"]
    widths = np.array([0.65, *[2.3 / len(steps)] * len(steps), 0.22, 0.65])
    gaps = np.array([0, 0.5, *[0.2] * (len(steps) - 1), 0.8, 0.4])
    rights = np.cumsum(widths + gaps)
    lefts, middles = rights - widths, rights - widths / 2
    for place, text in enumerate(boxes):
        size = (widths[place], 0.22 if text == "+" else 0.5)
        _box(axes, middles[place], 0, size, text, added=0 < place < len(boxes) - 1)
    for (_, start), (end, _) in pairwise(zip(lefts, rights, strict=True)):
        _arrow(axes, (start, 0), (end, 0))
    fork = rights[0] + 0.22
    _route(axes, (fork, 0), (fork, 0.58), (middles[-2], 0.58), (middles[-2], 0.11))
    _box(axes, middles[-3], -0.62, (1.3, 0.24), links, added=True)
    _arrow(axes, (middles[-3], -0.5), (middles[-3], -0.25))
    words = [(fork - 0.11, 0.05, "H"), (middles[-2] - 0.4, 0.62, "λH")]
    for x, y, text in [*words, (rights[-3] + 0.42, 0.05, f"(1 − λ){state}")]:
        axes.text(x, y, text, ha="center", va="bottom", size=7)
    if len(steps) > 1:
        corner, width = (lefts[1] - 0.08, -0.33), rights[-3] - lefts[1] + 0.16
        axes.add_patch(Rectangle(corner, width, 0.66, fill=False, ec=INK, lw=0.6, ls="--"))
        axes.text(corner[0] + width / 2, 0.37, "one graph layer, of a stack", ha="center", size=7)
    axes.set(xlim=(-0.03, rights[-1] + 0.03), ylim=(-0.78, 0.78))
    axes.set_axis_off()


@styled
def gnn_figure(tokens: Sequence[str], links: Sequence[int]) -> Picture:
    """Coref-GNN's architecture, and the graph of these tokens."""
    figure = picture(PAGE, 2.9)
    top, bottom = figure.subplots(2, height_ratios=[1.7, 1])
    steps = ["Feed-forward,\nadd and norm\n(Eq. 1–2)", "Neighbours' mean,\nadd and norm\n(Eq. 3–4)"]
    _fusion(top, steps, "Coreference graph G", "Hᴳ")
    _graph(bottom, tokens, links)
    figure.caption = (
        "Orange parts are added to BART. Below is G for a model-written dialogue: it joins the "
        "first token of each mention to that of its antecedent, in both directions."
    )
    return figure


@styled
def attention_figure(tokens: Sequence[str], links: Sequence[int]) -> Picture:
    """Coref-Attention's architecture, and the matrix A^c of these tokens."""
    breaks = [index for index, token in enumerate(tokens) if token == "\n"]
    n = breaks[SHOWN_TURNS - 1] if len(breaks) >= SHOWN_TURNS else len(tokens)
    figure = picture(PAGE, 4.4)
    grid = figure.add_gridspec(2, height_ratios=[1, 1.8])
    above, below = map(figure.add_subfigure, (grid[0], grid[1]))
    step = "Coreference-guided attention:\nAᶜH, each cluster's mean (Eq. 5)"
    _fusion(above.subplots(), [step], "Weight matrix Aᶜ", "AᶜH")
    weights = attention_matrix(torch.tensor(links[:n])).numpy()
    _matrix(below.subplots(1, 3, width_ratios=[1, 4, 1.6])[1], tokens[:n], links[:n], weights, "")
    for margin in (below.axes[0], below.axes[2]):
        margin.set_axis_off()
    figure.caption = (
        "Orange parts are added to BART, and the sum is Eq. 6. Below is Aᶜ for the opening turns "
        "of a model-written dialogue. A token with no link attends to itself."
    )
    return figure


@styled
def transformer_figure(heads: Sequence[tuple[int, int]], count: int) -> Picture:
    """`heads` are (layer, head), both from zero, and `count` is the heads in a layer."""
    figure = picture(COLUMN, 2.5)
    axes, middle = figure.subplots(), (count - 1) / 2
    _box(axes, middle, 0, (count, 0.55), f"Encoder layers 1 to {heads[0][0]}", False)
    for row, (layer, chosen) in enumerate(heads, 1):
        for head in range(count):
            text = "Aᶜ" if head == chosen else str(head)
            _box(axes, head, 1.7 * row - 0.7, (0.86, 0.55), text, head == chosen)
        text = f"Layer {layer + 1}: concatenate heads, then feed-forward"
        _box(axes, middle, 1.7 * row, (count, 0.55), text, False)
        _arrow(axes, (middle, 1.7 * row - 1.42), (middle, 1.7 * row - 1.0))
    top = 1.7 * len(heads) + 1
    _box(axes, middle, top, (count, 0.55), "BART decoder", False)
    _arrow(axes, (middle, top - 0.72), (middle, top - 0.28))
    axes.set(xlim=(-0.6, count - 0.4), ylim=(-0.4, top + 0.4))
    axes.set_axis_off()
    figure.caption = (
        "In the orange heads, Aᶜ takes the place of the attention weights. Heads count from zero."
    )
    return figure


def figure4(results: Results) -> Picture:
    return gnn_figure(*map(results.analysis("bundled").get, ("tokens", "links")))


def figure5(results: Results) -> Picture:
    return attention_figure(*map(results.analysis("bundled").get, ("tokens", "links")))


def figure7(results: Results) -> Picture:
    shares = results.analysis("probe")
    return transformer_figure(choose_heads(shares), len(shares["identity"][0]))
