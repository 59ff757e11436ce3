"""SAMSum, and the dialogues that ship with the package."""

import io
import json
import tempfile
from contextlib import redirect_stderr
from functools import cache
from pathlib import Path

import py7zr

from corefsum.data.dialogue import SPLITS, Dialogue
from corefsum.data.downloads import fetch
from corefsum.data.transcript import parse_turns

Corpus = dict[str, list[Dialogue]]


@cache
def samsum() -> Corpus:
    """Every dialogue of the official archive, the one with no turns included."""
    path = fetch("samsum/corpus.7z")
    # The reader's advice on four mistyped lines is no use for a file that nobody may edit.
    with tempfile.TemporaryDirectory() as folder, redirect_stderr(io.StringIO()):
        with py7zr.SevenZipFile(path) as archive:
            archive.extractall(folder)
        files = [Path(folder, name) for name in ("train.json", "val.json", "test.json")]
        return {
            split: [_samsum_dialogue(**row) for row in json.loads(file.read_bytes())]
            for split, file in zip(SPLITS, files, strict=True)
        }


def _samsum_dialogue(id: str, dialogue: str, summary: str) -> Dialogue:
    return Dialogue(id, parse_turns(dialogue, f"SAMSum {id}") if dialogue else (), summary.strip())


@cache
def bundled() -> Corpus:
    """Short model-written dialogues with summaries, for the demo and the tests."""
    corpus: Corpus = {split: [] for split in SPLITS}
    for heading, *lines, summary in _blocks("bundled.txt"):
        split, name = heading.split()
        corpus[split].append(Dialogue(name, parse_turns("\n".join(lines), name), summary))
    return corpus


def all_bundled() -> list[Dialogue]:
    return [dialogue for split in bundled().values() for dialogue in split]


def chats_to_resolve() -> list[Dialogue]:
    """The bundled dialogues, and a few harder chats that have no summaries."""
    hard = [Dialogue(n, parse_turns("\n".join(lines), n)) for n, *lines in _blocks("crowded.txt")]
    return all_bundled() + hard


def _blocks(name: str) -> list[list[str]]:
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return [block.splitlines() for block in text.strip().split("\n\n")[1:]]


def running_example() -> Dialogue:
    """The dialogue that every notebook follows. No model trains on it."""
    return bundled()["test"][0]
