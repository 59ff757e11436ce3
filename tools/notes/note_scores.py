"""Measure notes on the validation examples, by a blind reading. docs/notes.md has the method.

Each model named writes its notes. Lists of notes that nobody has labelled go on a sheet, with no
model's name. Once the labels are in `labels.jsonl`, a second call prints the measures.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np

from corefsum.api import WORDINGS
from corefsum.errors import exit_on_mistakes, progress
from corefsum.evaluation.intervals import bootstrap
from corefsum.inference.passages import without_fillers
from corefsum.inference.summaries import Style, blank_summary, note_tasks
from corefsum.inference.writing import in_order
from corefsum.storage import digest, home, read_json, write_json
from tools.notes.blind_reading import ask_for_labels, read_labels, with_shipped_rules
from tools.notes.written_examples import Written, written_examples

Notes = list[dict[str, Any]]
INSTRUCTIONS = """Each dialogue is followed by lists of notes. For each list, write a line of JSON:
{"list": CODE, "wrong": [...], "uncited": [...], "facts": [...]}
wrong: the numbers of the notes that say anything which the dialogue does not bear out, such as a
  wrong person, number or date, a suggestion given as settled, or something that makes no sense.
  A quotation is wrong if it misleads: by what it leaves out, a name in brackets, or its kind.
uncited: the numbers of the notes, among those not wrong, whose cited turns lack their evidence.
facts: the numbers of the listed facts whose substance is in the list, and is right there."""


def write_notes(name: str, examples: list[Written], style: Style) -> dict[str, Notes]:
    model = (loaded := with_shipped_rules(name)).model
    tasks = (
        task
        for one in examples
        for task in note_tasks(model, blank_summary(model, one.dialogue), style)
    )
    with progress(None, "notes", total=sum(len(one.dialogue.text) for one in examples)) as bar:
        return {
            summary.dialogue.id: [vars(note) for note in summary.notes]
            for summary in filter(None, in_order(loaded, tasks, bar))
        }


def code_of(example: Written, notes: Notes) -> str:
    """Labels belong to these very notes, and say nothing of who wrote them."""
    return digest([example.dialogue.id, [(n["kind"], n["text"], n["turns"]) for n in notes]])[:8]


def sheet_page(example: Written, lists: dict[str, Notes]) -> str:
    said = ((who, without_fillers(text)) for who, text in example.dialogue.turns)
    lines = [f"{place} {who}: {text}" for place, (who, text) in enumerate(said) if text]
    lines += [f"Fact {number}: {fact['text']}" for number, fact in enumerate(example.notes)]
    for code, notes in sorted(lists.items()):
        lines.append(f"List {code}")
        lines += ["  {} {kind}: {text} {turns}".format(n, **note) for n, note in enumerate(notes)]
    return "\n".join(lines)


def measures(examples: list[Written], written: dict[str, Notes], labels: Any) -> dict[str, Any]:
    """Percentages, with 95% intervals over the examples."""
    counts = []
    for example in examples:
        notes = written[example.dialogue.id]
        label = (
            labels[code_of(example, notes)] if notes else {"wrong": [], "uncited": [], "facts": []}
        )
        right = len(notes) - len(label["wrong"])
        said = sum(len(turn.text.split()) for turn in example.dialogue.turns)
        counts.append(
            {
                "facts kept": (len(label["facts"]), len(example.notes)),
                "words": (sum(len(note["text"].split()) for note in notes), said),
                "wrong": (len(label["wrong"]), len(notes)),
                "well cited": (right - len(label["uncited"]), right),
            }
        )
    return {
        name: bootstrap(np.array([one[name] for one in counts]), statistic=lambda a, b: 100 * a / b)
        for name in counts[0]
    }


def main(args: argparse.Namespace) -> None:
    folder = home() / "results/validation/notes"
    examples = written_examples("validation/conversations") + written_examples(
        "validation/meetings"
    )
    for name in args.models:
        for wording in args.wordings:
            style = Style(wording=wording, passage_tokens=args.passage_tokens)
            file = f"notes-{Path(name).name}-{args.passage_tokens}-{wording}.json"
            write_json(folder / file, {"notes": write_notes(name, examples, style)})
    systems = {path.stem: read_json(path)["notes"] for path in sorted(folder.glob("notes-*.json"))}
    labels, pages = read_labels(folder), []
    for example in examples:
        lists = {
            code_of(example, own := notes[example.dialogue.id]): own for notes in systems.values()
        }
        if unlabelled := {code: own for code, own in lists.items() if own and code not in labels}:
            pages.append(sheet_page(example, unlabelled))
    if pages:
        ask_for_labels(folder, [INSTRUCTIONS, *pages])
        return
    for name, notes in systems.items():
        for kind, is_real in (("invented", False), ("real", True)):
            found = measures([one for one in examples if one.is_real == is_real], notes, labels)
            shown = ("{} {:.0f}% [{:.0f}, {:.0f}]".format(what, *found[what]) for what in found)
            print(f"{name}, {kind}: {'; '.join(shown)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", help="checkpoints that have learned to take notes")
    parser.add_argument("--wordings", nargs="+", choices=WORDINGS, default=[Style().wording])
    parser.add_argument("--passage-tokens", type=int, default=Style().passage_tokens)
    exit_on_mistakes(lambda: main(parser.parse_args()))
