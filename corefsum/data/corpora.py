"""SAMSum, and the dialogues that ship with the package."""

import json
import re
import tempfile
import unicodedata
from functools import cache
from pathlib import Path

import py7zr

from corefsum.data.dialogue import SPLITS, Dialogue, Turn
from corefsum.data.downloads import fetch

Corpus = dict[str, list[Dialogue]]
INVISIBLE = re.compile("[\u200e\u200f\u202a-\u202e\ufeff]")
# A few of SAMSum's lines are mistyped, and continue the turn above: "Ann :(", "Ann; hi :D".
TURN = re.compile(r"(?!Time:|[^:]*\s:['-]?([()*/|]|[DPpOo3]\b))(?P<speaker>[^:!?;]+):(?P<text>.*)")


@cache
def samsum() -> Corpus:
    """Every dialogue of the official archive, the one with no turns included."""
    path = fetch("samsum/corpus.7z")
    with tempfile.TemporaryDirectory() as folder:
        with py7zr.SevenZipFile(path) as archive:
            archive.extractall(folder)
        files = [Path(folder, name) for name in ("train.json", "val.json", "test.json")]
        return {
            split: [_samsum_dialogue(**row) for row in json.loads(file.read_bytes())]
            for split, file in zip(SPLITS, files, strict=True)
        }


def _samsum_dialogue(id: str, dialogue: str, summary: str) -> Dialogue:
    plain = INVISIBLE.sub("", unicodedata.normalize("NFC", dialogue)).replace("\xa0", " ")
    return Dialogue(id, _turns(plain.splitlines()), summary.strip())


def _turns(lines: list[str]) -> tuple[Turn, ...]:
    """Run records hold a hash of these turns, so the readers of users' files never touch them."""
    turns: list[Turn] = []
    for line in filter(None, map(str.strip, lines)):
        if start := TURN.fullmatch(line):
            turns.append(Turn(start["speaker"].strip(), start["text"].strip()))
        else:
            turns[-1] = Turn(turns[-1].speaker, f"{turns[-1].text} {line}".strip())
    return tuple(turns)


@cache
def bundled() -> Corpus:
    """Short model-written dialogues with summaries, for the demo and the tests."""
    corpus: Corpus = {split: [] for split in SPLITS}
    for heading, *lines, summary in _blocks("bundled.txt"):
        split, name = heading.split()
        corpus[split].append(Dialogue(name, _turns(lines), summary))
    return corpus


def all_bundled() -> list[Dialogue]:
    return [dialogue for split in bundled().values() for dialogue in split]


def chats_to_resolve() -> list[Dialogue]:
    """The bundled dialogues, and a few harder chats that have no summaries."""
    hard = [Dialogue(n, _turns(lines)) for n, *lines in _blocks("crowded.txt")]
    return all_bundled() + hard


def _blocks(name: str) -> list[list[str]]:
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return [block.splitlines() for block in text.strip().split("\n\n")[1:]]


def running_example() -> Dialogue:
    """The dialogue that every notebook follows. No model trains on it."""
    return bundled()["test"][0]
