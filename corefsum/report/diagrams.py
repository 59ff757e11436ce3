"""Figures 4, 5 and 7: the three architectures, with a real dialogue's graph and matrix."""

from collections.abc import Sequence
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
FUSED = (
    "The paper's model for summarizing SAMSum's chats. Orange parts are added to BART. H is the "
    "encoder's output, λ is a learned weight, and the equations are the paper's."
)


def _opening(tokens: Sequence[str], turns: int) -> int:
    """The number of tokens in the first turns. More would not be legible in print."""
    breaks = [index for index, token in enumerate(tokens) if token == "\n"]
    return breaks[turns - 1] if len(breaks) >= turns else len(tokens)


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
    _label_tokens(axes.xaxis, tokens, links, min(7, 190 / len(tokens)))


def _matrix(axes: Any, tokens: Sequence[str], links: Sequence[int]) -> None:
    weights = attention_matrix(torch.tensor(links)).numpy()
    edges = np.arange(len(tokens) + 1) - 0.5
    mesh = axes.pcolormesh(edges, edges, weights, cmap="Greys", vmin=0, vmax=1)
    axes.set(aspect="equal", ylim=(edges[-1], edges[0]))
    axes.spines[:].set_visible(True)
    for axis in (axes.xaxis, axes.yaxis):
        _label_tokens(axis, tokens, links, min(7, 135 / len(tokens)))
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
    """Upward from the encoder's H through `steps`, to a state that is mixed with H again."""
    boxes = ["BART encoder", *steps, "+", "BART decoder"]
    heights = np.array([0.24, *[0.36] * len(steps), 0.2, 0.24])
    gaps = np.array([0, 0.4, *[0.16] * (len(steps) - 1), 0.36, 0.18])
    tops = np.cumsum(heights + gaps)
    middles = tops - heights / 2
    for place, text in enumerate(boxes):
        size = (0.22 if text == "+" else 1.7, heights[place])
        _box(axes, 0, middles[place], size, text, added=0 < place < len(boxes) - 1)
        if place:
            _arrow(axes, (0, tops[place - 1]), (0, tops[place] - heights[place]))
    fork = tops[0] + 0.16
    _route(axes, (0, fork), (-1.05, fork), (-1.05, middles[-2]), (-0.11, middles[-2]))
    _box(axes, 1.45, middles[-3], (0.6, 0.36), links, added=True)
    _arrow(axes, (1.15, middles[-3]), (0.85, middles[-3]))
    words = [(0.05, fork, "H"), (-0.7, middles[-2] + 0.08, "λH")]
    for x, y, text in [*words, (0.05, tops[-3] + 0.19, f"(1 − λ){state}")]:
        axes.text(x, y, text, va="center", size=7)
    if len(steps) > 1:
        low = tops[1] - heights[1] - 0.07
        height = tops[-3] - low + 0.07
        axes.add_patch(Rectangle((-0.93, low), 1.86, height, fill=False, ec=INK, lw=0.6, ls="--"))
        axes.text(0.98, middles[1], "one layer,\nof a stack", va="center", size=7)
    axes.set(xlim=(-1.1, 1.8), ylim=(-0.03, tops[-1] + 0.03))
    axes.set_axis_off()


def _halves(figure: Picture) -> list[Any]:
    """Unlike two panels, they do not line up their margins."""
    if figure.is_narrow:
        figure.set_figheight(2 * figure.get_figheight())
    halves: Any = figure.subfigures(2, 1) if figure.is_narrow else figure.subfigures(1, 2)
    return [half.subplots() for half in halves]


@styled
def gnn_figure(tokens: Sequence[str], links: Sequence[int]) -> Picture:
    """Coref-GNN's architecture, and the graph of these tokens' opening turns."""
    figure, n = picture(PAGE, 2.4), _opening(tokens, 3)
    flow, graph = _halves(figure)
    steps = ["Feed-forward,\nadd and norm (Eq. 1–2)", "Neighbours' mean,\nadd and norm (Eq. 3–4)"]
    _fusion(flow, steps, "Graph G", "Hᴳ")
    _graph(graph, tokens[:n], links[:n])
    figure.heading = "Figure 4. Coref-GNN: its layers, and the graph that they read"
    figure.note = (
        f"{FUSED} The arcs are G for the opening turns of a model-written dialogue. They join the "
        "first token of each mention to that of the one before it, in both directions."
    )
    return figure


@styled
def attention_figure(tokens: Sequence[str], links: Sequence[int]) -> Picture:
    """Coref-Attention's architecture, and the matrix A^c of these tokens' opening turns."""
    figure, n = picture(PAGE, 2.6), _opening(tokens, 2)
    flow, matrix = _halves(figure)
    _fusion(flow, ["Each cluster's mean,\nAᶜH (Eq. 5)"], "Matrix\nAᶜ", "AᶜH")
    _matrix(matrix, tokens[:n], links[:n])
    figure.heading = "Figure 5. Coref-Attention: its layer, and the matrix that it reads"
    figure.note = (
        f"{FUSED} The grid is Aᶜ for the opening turns of a model-written dialogue. A token "
        "attends equally to all that mean the same as it does, or with no link to itself."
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
    figure.heading = "Figure 7. Coref-Transformer: the attention heads that it replaces"
    figure.note = (
        "The paper's model for summarizing SAMSum's chats. Small boxes are attention heads, "
        "counted from zero. In the orange ones, the coreference matrix Aᶜ replaces the attention "
        "weights."
    )
    return figure


@styled
def figure4(results: Results) -> Picture:
    """Coref-GNN."""
    return gnn_figure(*map(results.analysis("bundled").get, ("tokens", "links")))


@styled
def figure5(results: Results) -> Picture:
    """Coref-Attention."""
    return attention_figure(*map(results.analysis("bundled").get, ("tokens", "links")))


@styled
def figure7(results: Results) -> Picture:
    """Coref-Transformer."""
    shares = results.analysis("probe")
    return transformer_figure(choose_heads(shares), len(shares["identity"][0]))
