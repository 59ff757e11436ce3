"""Figures 1 to 3: dialogues with their clusters in colour."""

import re
from typing import Any, NamedTuple

from matplotlib.patches import Rectangle

from corefsum.coref.clusters import Clusters, Span, from_lists, label
from corefsum.coref.colours import colour, numbered_like, pieces
from corefsum.coref.people import people_in
from corefsum.coref.repair import count_faults
from corefsum.data.corpora import chats_to_resolve, running_example
from corefsum.report.examples import bundled_examples
from corefsum.report.results import Results
from corefsum.report.style import COLUMN, GREY, INK, PAGE, Picture, picture, styled

FONT_SIZE, LINE = 7, 0.16  # points, inches
CHARACTER = 0.602 * FONT_SIZE / 72  # DejaVu Sans Mono's advance, in inches
CLUSTERS = "Words with one colour and number form a cluster: they mean the same person or thing."


class Block(NamedTuple):
    heading: str
    text: str
    clusters: Clusters
    marked: frozenset[Span] = frozenset()  # mentions to draw a frame around


def _clusters(results: Results, stage: str, dialogue_id: str) -> Clusters:
    return from_lists(results.analysis("bundled")[stage][dialogue_id])


def _write(axes: Any, block: Block, left: float, line: float, width: int) -> float:
    """Set a block in a fixed-width font, and return the line below it."""
    axes.text(left, line, block.heading, weight="bold", size=FONT_SIZE, va="center")
    line, column, position = line + 1, 0.0, 0
    for piece, cluster in pieces(block.text, block.clusters):
        tag = "" if cluster is None else str(cluster + 1)
        position += len(piece)
        is_marked = any(end == position for _, end in block.marked)
        for word in [piece] if tag else re.findall(r"\n|[^\s]+| ", piece):
            size = len(word) + len(tag)
            if word == "\n" or (column + size > width and re.search(r"\w\w|^\w", word)):
                line, column = line + 1, 0 if word == "\n" else 2
            x = left + column * CHARACTER
            if cluster is not None:
                box = Rectangle((x, line - 0.42), size * CHARACTER, 0.84, fc=colour(cluster), lw=0)
                box.set(edgecolor=INK, linewidth=1.1 * is_marked)
                axes.add_patch(box)
                axes.text(x + len(word) * CHARACTER, line + 0.32, tag, size=5)
            if word.strip():
                axes.text(x, line + 0.22, word, family="DejaVu Sans Mono", size=FONT_SIZE, c=INK)
            column += 0 if word == "\n" else size
    return line + 1.3


@styled
def panels(rows: list[list[list[Block]]], heading: str = "", note: str = "") -> Picture:
    """Rows of one or two panels, each a stack of blocks. A narrow picture has one in a row."""
    figure, line = picture(COLUMN if len(rows[0]) == 1 else PAGE, 1), 0.7
    figure.heading, figure.note, width = heading, note, figure.get_figwidth()
    figure.set_layout_engine("none")
    axes = figure.add_axes((0, 0, 1, 1))
    for index, row in enumerate([[sum(row, [])] for row in rows] if figure.is_narrow else rows):
        if index:
            axes.axhline(line - 0.5, color=GREY, linewidth=0.5)
            line += 0.3
        ends, share = [], width / len(row)
        for place, blocks in enumerate(row):
            end = line
            for block in blocks:
                end = _write(axes, block, 0.03 + place * share, end, int(share / CHARACTER) - 4)
            ends.append(end)
        line = max(ends)
    axes.set(xlim=(0, width), ylim=(line - 0.5, 0))
    axes.set_axis_off()
    figure.set_size_inches(width, (line - 0.5) * LINE)
    return figure


@styled
def figure1(results: Results) -> Picture | None:
    """The dialogues of Table 7, with each person in a colour."""
    cases, note = bundled_examples(results)
    stacks = []
    for kind, gain, dialogue, base, attention in cases:
        clusters = _clusters(results, "default", dialogue.id)
        stacks.append(
            [Block(f"{kind}: ROUGE-2 {gain:+.1f}", dialogue.text, clusters)]
            + [
                Block(model, summary, people_in(summary, dialogue, clusters))
                for model, summary in (("BART-base", base), ("Coref-Attention", attention))
            ]
        )
    note = (
        f"Each person has a colour. A heading gives Coref-Attention's gain over BART-base. {note}"
    )
    heading = "Figure 1. Two dialogues and their summaries, with the people in colour"
    return panels([stacks], heading, note) if stacks else None


def changed_mentions(before: Clusters, after: Clusters) -> frozenset[Span]:
    """Those that gained, lost or changed their cluster, when both are numbered alike."""
    return frozenset(span for span, _ in label(before).items() ^ label(after).items())


@styled
def figure2(results: Results) -> Picture:
    """For each kind of fault, the shortest bundled dialogue in which the scorer really makes it."""
    dialogues = sorted(chats_to_resolve(), key=lambda d: len(d.text))
    faults = {d.id: count_faults(d, _clusters(results, "before", d.id)) for d in dialogues}
    rows = []
    for kind in faults[dialogues[0].id]:
        heading = f"Before repair: {kind}"
        if dialogue := next((d for d in dialogues if faults[d.id][kind]), None):
            before, after = (
                _clusters(results, stage, dialogue.id) for stage in ("before", "after")
            )
            text, before = dialogue.text, numbered_like(after, before)
            changed = changed_mentions(before, after)
            sides = (
                Block(heading, text, before, changed),
                Block("After repair", text, after, changed),
            )
            rows.append([[side] for side in sides])
        else:
            rows.append([[Block(heading, "None in the bundled dialogues.", [])], []])
    note = (
        "The three faults that the paper repairs in SAMSum's coreference, as our resolver makes "
        f"them on model-written dialogues with its speaker rules off. {CLUSTERS} A frame marks "
        "each mention that repair linked, moved or unlinked."
    )
    return panels(rows, "Figure 2. Three faults, and their repair", note)


@styled
def figure3(results: Results) -> Picture:
    """A dialogue and its clusters."""
    example = running_example()
    clusters = _clusters(results, "default", example.id)
    note = "Our resolver's version of the paper's figure, on a model-written chat like SAMSum's."
    block = Block(f"{len(clusters)} clusters", example.text, clusters)
    return panels([[[block]]], "Figure 3. A dialogue and its clusters", f"{note} {CLUSTERS}")
