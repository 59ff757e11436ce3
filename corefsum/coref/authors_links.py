"""The authors' own SpanBERT links, found and aligned by text."""

import json
import re
from bisect import bisect_left
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from tokenizers.decoders import ByteLevel

from corefsum.coref.clusters import Clusters, Span, group
from corefsum.coref.rules import speaker_tags
from corefsum.data.dialogue import Dialogue
from corefsum.data.downloads import fetch

LETTER = re.compile(r"[^\W_]")
REST_OF_WORD = re.compile(r"\w+|.")


class LinkedRow(NamedTuple):
    tokens: list[str]
    ids: list[int]
    chains: dict[int, int]  # each linked token, and the first token of its chain

    @property
    def text(self) -> str:
        return ByteLevel().decode(self.tokens)


def parse_row(line: str) -> LinkedRow:
    tokens, ids, sources, targets, _ = line.rsplit(" ##### ", 4)
    chains: dict[int, int] = {}
    for source, target in sorted(zip(json.loads(sources), json.loads(targets), strict=True)):
        chains[source] = chains.setdefault(target, target)
    return LinkedRow(tokens.split(" "), json.loads(ids), chains)


@cache
def released_rows(split: str) -> list[LinkedRow]:
    """The rows of `val`, `test` or `train`."""
    lines = fetch(f"coref_dial_summ/{split}.source").read_text(encoding="utf-8").split("\n")
    return [parse_row(line) for line in lines if line]


def released_clusters(
    dialogue: Dialogue, splits: tuple[str, ...] = ("val", "test", "train")
) -> Clusters | None:
    """None if no row has this dialogue's text. The large training file is opened last."""
    letters = _letters(dialogue.text)
    for split in splits:
        if row := _rows_by_letters(split).get(letters):
            return align(row, dialogue)
    return None


def align(row: LinkedRow, dialogue: Dialogue) -> Clusters:
    """Place the row's links in a text with the same letters, whatever lies between them."""
    theirs, ours = row.text, dialogue.text
    their_letters = [match.start() for match in LETTER.finditer(theirs)]
    our_letters = [-1, *(match.start() for match in LETTER.finditer(ours)), len(ours)]
    byte_starts = list(accumulate(map(len, row.tokens), initial=0))  # a token character is a byte
    encoded, tag_ends = theirs.encode(), dict(speaker_tags(dialogue).keys())
    labels: dict[Span, int] = {}
    for token, chain in row.chains.items():
        start = len(encoded[: byte_starts[token]].decode(errors="ignore"))
        start += theirs.startswith(" ", start)
        before = bisect_left(their_letters, start)
        position = our_letters[before + 1]
        if not LETTER.match(theirs, start):  # punctuation: look between the letters around it
            position = ours.find(theirs[start : start + 1], our_letters[before] + 1, position)
        if position >= 0 and (word := REST_OF_WORD.match(ours, position)):
            labels.setdefault((position, tag_ends.get(position, word.end())), chain)
    return group(labels)


@cache
def _rows_by_letters(split: str) -> dict[str, LinkedRow]:
    return {_letters(row.text): row for row in released_rows(split)}


def _letters(text: str) -> str:
    """The authors changed capitals, emoji and punctuation, but no letter."""
    return "".join(LETTER.findall(text)).lower()
