"""Read the model-written examples. Those of real meetings hold places in QMSum, not its text."""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from corefsum.chats.dialogues import read_dialogues
from corefsum.data.dialogue import Dialogue, Turn
from corefsum.data.downloads import fetch

FOLDER = Path(__file__).parent


class Written(NamedTuple):
    dialogue: Dialogue
    notes: list[dict[str, Any]]  # each has a `kind`, a `text`, and `turns` of this dialogue
    is_real: bool


def written_examples(pattern: str) -> list[Written]:
    """`pattern` names files in this folder, such as `training/meetings-*`."""
    paths = sorted(FOLDER.glob(f"{pattern}.jsonl"))
    rows = [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]
    return [_real(row) if "meeting" in row else _invented(row) for row in rows]


def written_chats(split: str) -> list[Dialogue]:
    """Short chats with their summaries. In most of them a plan changes."""
    return [
        d for path in sorted(FOLDER.glob(f"{split}/chats*.jsonl")) for d in read_dialogues(path)
    ]


def _invented(row: dict[str, Any]) -> Written:
    turns = tuple(Turn(**turn) for turn in row["turns"])
    return Written(Dialogue(row["id"], turns), row["notes"], is_real=False)


def _real(row: dict[str, Any]) -> Written:
    """A passage runs from a character of one turn to a character of another."""
    (first, start), (last, end) = row["start"], row["end"]
    turns = meetings(row["file"])[row["meeting"]][first : last + 1]
    turns[-1] = turns[-1]._replace(text=turns[-1].text[:end])
    turns[0] = turns[0]._replace(text=turns[0].text[start:])
    notes = [note | {"turns": [turn - first for turn in note["turns"]]} for note in row["notes"]]
    return Written(Dialogue(row["id"], tuple(turns)), notes, is_real=True)


@cache
def meetings(file: str) -> list[list[Turn]]:
    rows = map(json.loads, fetch(f"qmsum/{file}.jsonl").read_bytes().splitlines())
    return [[Turn(t["speaker"], t["content"]) for t in row["meeting_transcripts"]] for row in rows]
