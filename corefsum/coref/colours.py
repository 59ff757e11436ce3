"""A dialogue's clusters in colour, for Jupyter and the terminal. Users' text stays text."""

import html
import re
from collections import Counter
from collections.abc import Iterator

from corefsum.coref.clusters import Clusters, label
from corefsum.errors import printable

# Paul Tol's light scheme, made for black text and for colour blindness. Since colours repeat and
# print grey, each mention also bears its cluster's number.
PALETTE = ("#77AADD", "#EEDD88", "#EE8866", "#44BB99", "#FFAABB", "#99DDFF", "#BBCC33", "#DDDDDD")
Piece = tuple[str, int | None]  # a stretch of text, and its cluster


def colour(cluster: int) -> str:
    return PALETTE[cluster % len(PALETTE)]


def pieces(text: str, clusters: Clusters) -> Iterator[Piece]:
    """Where mentions overlap, the first and shortest shows whole, and the other shows its rest."""
    position = 0
    for (start, end), cluster in sorted(label(clusters).items()):
        if end > position:
            start = max(start, position)
            start += text.startswith(" ", start)
            yield from ((text[position:start], None), (text[start:end], cluster))
            position = end
    yield text[position:], None


def numbered_like(reference: Clusters, clusters: Clusters) -> Clusters:
    """Move each cluster to the place, and so the colour, of the one that it overlaps most."""
    place_of = label(reference)
    shared = Counter((own, place_of[m]) for m, own in label(clusters).items() if m in place_of)
    placed: Clusters = [[] for _ in reference]
    left = dict(enumerate(clusters))
    for (own, place), _ in shared.most_common():
        if own in left and not placed[place]:
            placed[place] = left.pop(own)
    return [*placed, *left.values()]


def escape(text: str) -> str:
    """Jupyter typesets `$…$` even in HTML output, unless the signs sit in separate elements."""
    return re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(text))


def as_html(text: str, clusters: Clusters) -> str:
    """A mention's colour reaches below its number, which a dark theme would otherwise swallow."""
    body = "".join(
        escape(piece)
        if cluster is None
        else f'<span style="background:{colour(cluster)};color:#000;border-radius:3px;'
        f'padding:0 2px 3px">{escape(piece)}<sub>{cluster + 1}</sub></span>'
        for piece, cluster in pieces(text, clusters)
    )
    style = "white-space:pre-wrap;line-height:1.8;text-align:left"
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{body}</div>'


def as_terminal(text: str, clusters: Clusters, in_colour: bool) -> str:
    def shown(piece: str, cluster: int | None) -> str:
        piece = printable(piece)
        if cluster is None:
            return piece
        marked = f"[{piece}]{cluster + 1}"
        red, green, blue = bytes.fromhex(colour(cluster)[1:])
        return f"\x1b[30;48;2;{red};{green};{blue}m{marked}\x1b[0m" if in_colour else marked

    return "".join(shown(*piece) for piece in pieces(text, clusters))
