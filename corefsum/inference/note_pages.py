"""Notes as plain text, Markdown and HTML. Users' text stays text."""

import re
from collections import defaultdict
from collections.abc import Sequence

from corefsum.coref.clusters import Clusters
from corefsum.coref.colours import as_html, escape
from corefsum.data.dialogue import Dialogue
from corefsum.inference.notes import ACTION, DECISION, POINT, Note

CAUTION = (
    "A language model wrote these notes, and some will be wrong. Check each against its turns."
)
STYLE = """<style>
.corefsum-notes { max-width: 46em; line-height: 1.5; overflow-wrap: anywhere }
.corefsum-notes summary { cursor: pointer; padding: 0.35em 0 }
.corefsum-notes blockquote { margin: 0.4em 1em; padding: 0 0.7em; border-left: 3px solid #888 }
.corefsum-notes small { opacity: 0.75 }
</style>"""
PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="color-scheme" content="light dark"><title>Notes</title></head>
<body style="font-family: system-ui, sans-serif; margin: 1em auto; padding: 0 1em; max-width: 46em">
<h1>Notes</h1>"""
PAGE_END = "</body></html>"


def source(note: Note, dialogue: Dialogue) -> str:
    """Where a note comes from. Turns are counted from 0, as in JSON."""
    turns = f"turn{'s' * (len(note.turns) > 1)} {', '.join(map(str, note.turns))}"
    time = dialogue.times[note.turns[0]] if dialogue.times and note.turns else ""
    return ", ".join(filter(None, [time, turns if note.turns else "no turn found"]))


def remark(note: Note, notes: Sequence[Note], dialogue: Dialogue) -> str:
    if note.changed_by is None:
        return f"({source(note, dialogue)})"
    later = source(notes[note.changed_by], dialogue)
    return f"({source(note, dialogue)}; MAY HAVE CHANGED LATER: see {later})"


def notes_as_text(notes: Sequence[Note], dialogue: Dialogue) -> list[str]:
    """A line for each note, in the order of the dialogue."""
    marks = {ACTION: "Action: ", DECISION: "Decision: ", POINT: ""}
    return [f"{marks[n.kind]}{n.text} {remark(n, notes, dialogue)}" for n in notes]


def _sections(notes: Sequence[Note]) -> dict[str, list[Note]]:
    """Decisions, each owner's actions, and the rest. Within each, the dialogue's order stays."""
    sections: dict[str, list[Note]] = defaultdict(list)
    for note in sorted(notes, key=lambda note: (DECISION, ACTION, POINT).index(note.kind)):
        headings = {
            DECISION: "Decisions",
            ACTION: f"Actions: {note.owner or 'owner unclear'}",
            POINT: "Other points" if sections.keys() - {"Points"} else "Points",
        }
        sections[headings[note.kind]].append(note)
    return sections


def notes_as_markdown(notes: Sequence[Note], dialogue: Dialogue) -> str:
    lines = []
    for heading, own in _sections(notes).items():
        items = (markdown_literal(f"{note.text} {remark(note, notes, dialogue)}") for note in own)
        lines += [f"## {markdown_literal(heading)}", "", *(f"- {item}" for item in items), ""]
    return "\n".join(lines)


def markdown_literal(text: str) -> str:
    text = re.sub(r"[\\`*_|$~\[\]#]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]", r"\\\g<0>", text)
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def notes_as_html(notes: Sequence[Note], dialogue: Dialogue, clusters: Clusters) -> str:
    """A click on a note opens its turns, in which each of these clusters has its colour."""
    in_turn: dict[int, dict[int, list[tuple[int, int]]]] = defaultdict(lambda: defaultdict(list))
    for number, cluster in enumerate(clusters):
        for start, end in cluster:
            offset = dialogue.turn_starts[turn := dialogue.turn_at(start)]
            in_turn[turn][number].append((start - offset, end - offset))

    def quoted(turn: int) -> str:
        spans = [in_turn[turn].get(n, []) for n in range(max(in_turn[turn], default=-1) + 1)]
        place = escape(source(Note("", POINT, [turn]), dialogue))
        said = as_html("{}: {}".format(*dialogue.turns[turn]), spans)
        return f"<blockquote><small>{place}</small>{said}</blockquote>"

    body = []
    for heading, own in _sections(notes).items():
        body.append(f"<h3>{escape(heading)}</h3>")
        for note in own:
            text = escape(note.text) if note.changed_by is None else f"<i>{escape(note.text)}</i>"
            body.append(
                f"<details><summary>{text} <small>{escape(remark(note, notes, dialogue))}</small>"
                f"</summary>{''.join(map(quoted, note.turns))}</details>"
            )
    classes = "corefsum-notes tex2jax_ignore mathjax_ignore"
    return f'{STYLE}<div class="{classes}"><p><small>{CAUTION}</small></p>{"".join(body)}</div>'
