"""Matrices over tokens, as SVG images: the browser draws any script, and labels keep their size."""

import base64
import html
from collections.abc import Iterator, Sequence

import torch
from IPython.display import HTML
from torch import Tensor

from corefsum.backbone.tokens import Tokens
from corefsum.coref.clusters import Clusters, longest_first
from corefsum.coref.colours import colour, escape
from corefsum.model.links import NO_LINK, attention_matrix, chain_edges

CELL, NUMBERED_CELL, LETTER, ARCS = 16, 38, 7, 64  # pixels
LONGEST_LABEL = 24  # letters
MOST_NUMBERED = 9  # a matrix of up to this many tokens has room for its numbers
FAINTEST = 0.06


def token_texts(text: str, tokens: Tokens) -> list[str]:
    """Each token's characters. An emoji or ’ takes several tokens, and "…" stands for its rest."""
    return [
        text[start:end] or "…" for start, end in zip([0, *tokens.ends], tokens.ends, strict=False)
    ]


def mention_texts(text: str, tokens: Tokens, clusters: Clusters) -> list[str]:
    """Like `token_texts`, but a mention's first token is labelled with the whole mention."""
    whole = {tokens.at(start): text[start:end] for (start, end), _ in longest_first(clusters)}
    return [whole.get(token, own) for token, own in enumerate(token_texts(text, tokens))]


def matrix(
    weights: Tensor, words: Sequence[str], links: Sequence[int], title: str, arcs: bool = False
) -> str:
    """Row i shows what token i attends to. With `arcs`, the graph G is drawn to the left."""
    cell = NUMBERED_CELL if len(words) <= MOST_NUMBERED else CELL
    words = [_drawable(word) for word in words]
    margin = LETTER * (max(map(len, words)) + 5)  # with room for a cluster's number
    left, size = margin + ARCS * arcs, len(words) * cell
    parts = [*_cells(weights, cell), *_labels(words, links, cell, margin)]
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + size + 2}" '
        f'height="{margin + size + 2}" font-family="sans-serif" font-size="12">'
        f'<rect width="100%" height="100%" fill="#fff"/><g transform="translate({left} {margin})">'
        f"{''.join([*parts, *(_arcs(links, cell, margin) if arcs else ())])}"
        f'<rect width="{size}" height="{size}" fill="none" stroke="#888"/></g></svg>'
    )
    return (
        '<div style="display:inline-block;vertical-align:top;margin:6px 16px 6px 0">'
        f"<b>{escape(title)}</b> <small>(darkest: {weights.max():.2g})</small><br>"
        f'<img alt="{html.escape(title)}" style="max-width:none" '
        f'src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"></div>'
    )


def show_links(
    words: Sequence[str],
    links: Sequence[int] | Tensor,
    heads: dict[str, Tensor] | None = None,
    only_mentions: bool = False,
) -> HTML:
    """The graph G and the matrix A^c, and beside them any other matrices, by their titles."""
    links = torch.as_tensor(links)
    kept = [i for i, link in enumerate(links) if link != NO_LINK or not only_mentions]
    if not kept:
        return HTML("<p>No token has a link.</p>")
    shown = [words[i] for i in kept], links[kept].tolist()
    pictures = [matrix(attention_matrix(links[kept]), *shown, "G and Aᶜ", arcs=True)]
    pictures += [matrix(A[kept][:, kept], *shown, title) for title, A in (heads or {}).items()]
    return HTML(f'<div style="overflow:auto">{"".join(pictures)}</div>')


def _cells(weights: Tensor, cell: int) -> Iterator[str]:
    # A head spreads its attention thin, so shades follow the root of a share of the largest weight.
    shades = (weights / weights.max().clamp(min=1e-9)).sqrt()
    for row, column in (shades > FAINTEST).nonzero().tolist():
        x, y, shade = column * cell, row * cell, float(shades[row, column])
        yield (
            f'<rect x="{x}" y="{y}" width="{cell}" height="{cell}" fill="#123a63" '
            f'opacity="{shade:.2f}"/>'
        )
        if cell == NUMBERED_CELL:
            yield (
                f'<text x="{x + cell / 2}" y="{y + cell / 2 + 4}" text-anchor="middle" '
                f'fill="{"#fff" if shade > 0.55 else "#000"}">{weights[row, column]:.2f}</text>'
            )


def _drawable(word: str) -> str:
    word = word.strip(" ").replace("\n", "↵")
    word = "".join(filter(str.isprintable, word)) or "␣"  # XML bans the others
    return word if len(word) <= LONGEST_LABEL else f"{word[: LONGEST_LABEL - 1]}…"


def _labels(words: Sequence[str], links: Sequence[int], cell: int, margin: int) -> Iterator[str]:
    for index, (word, link) in enumerate(zip(words, links, strict=True)):
        fill, number = ("none", "") if link == NO_LINK else (colour(link), link + 1)
        label = (
            f'<rect x="{2 - margin}" y="-7.5" width="{margin - 4}" height="15" fill="{fill}"/>'
            f'<text x="{5 - margin}" y="4">{html.escape(word)}'
            f'<tspan dx="1" dy="2" font-size="10">{number}</tspan></text>'
        )
        middle = (index + 0.5) * cell
        yield f'<g transform="translate(0 {middle})">{label}</g>'
        yield f'<g transform="translate({middle} {-margin}) rotate(-90)">{label}</g>'


def _arcs(links: Sequence[int], cell: int, margin: int) -> Iterator[str]:
    sources, targets = chain_edges(torch.tensor([links]))
    for a, b in zip(sources.tolist(), targets.tolist(), strict=True):
        if a < b:
            reach, drop = min(ARCS - 4, 6 + 5 * (b - a)), (b - a) * cell
            arc = f"M{-margin} {(a + 0.5) * cell}a{reach} {drop / 2} 0 0 0 0 {drop}"
            for shade, width in (("#444", 3), (colour(links[a]), 2)):
                yield f'<path d="{arc}" fill="none" stroke="{shade}" stroke-width="{width}"/>'
