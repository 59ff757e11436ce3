"""Clusters over words, in the two formats that most coreference tools read."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import accumulate
from typing import Any

from corefsum.coref.clusters import Clusters, Span, group, label
from corefsum.coref.words import CLITICS
from corefsum.data.dialogue import Dialogue

# "I'll" is two words, since only the "I" is a mention.
TOKEN = re.compile(rf"(?<=\w)['’](?i:{'|'.join(sorted(CLITICS))})\b|\w+|[^\w\s]+")


def as_jsonlines(dialogue: Dialogue, clusters: Clusters) -> dict[str, Any]:
    """A sentence for each turn, and each mention as its first and last word in the dialogue."""
    turns = _words_by_turn(dialogue)
    starts, ends = ([span[side] for turn in turns for span in turn] for side in (0, 1))
    turn_ends = list(accumulate(map(len, turns)))
    labels: dict[Span, int] = {}
    for (start, end), cluster in label(clusters).items():
        after = min(bisect_left(starts, end), turn_ends[dialogue.turn_at(start)])
        if (first := bisect_right(ends, start)) < after:
            labels.setdefault((first, after - 1), cluster)
    speakers = (turn.speaker for turn in dialogue.turns)
    return {
        "doc_key": dialogue.id,
        "sentences": [[dialogue.text[start:end] for start, end in turn] for turn in turns],
        "speakers": [[speaker] * len(turn) for speaker, turn in zip(speakers, turns, strict=True)],
        "clusters": [[list(mention) for mention in cluster] for cluster in group(labels)],
    }


def as_conll(dialogue: Dialogue, clusters: Clusters) -> str:
    """One document in CoNLL-2012's twelve columns, ending with a line break."""
    document, name = as_jsonlines(dialogue, clusters), re.sub(r"[^\w.-]", "_", dialogue.id) or "_"
    marks: dict[int, list[str]] = defaultdict(list)
    for number, cluster in enumerate(document["clusters"]):
        for first, last in cluster:
            if first == last:
                marks[first].append(f"({number})")
            else:
                marks[first].insert(0, f"({number}")
                marks[last].append(f"{number})")
    lines, before = [f"#begin document ({name}); part 000"], 0
    for sentence, turn in zip(document["sentences"], dialogue.turns, strict=True):
        speaker = "_".join(turn.speaker.split()) or "-"
        for place, word in enumerate(sentence):
            mentions = "|".join(marks.get(before + place, "-"))
            lines.append(f"{name}\t0\t{place}\t{word}\t-\t*\t-\t-\t-\t{speaker}\t*\t{mentions}")
        lines.append("")
        before += len(sentence)
    return "\n".join([*lines, "#end document", ""])


def _words_by_turn(dialogue: Dialogue) -> list[list[Span]]:
    """They depend on the text alone, so two resolvers' files can be scored against each other."""
    turns = []
    for start, (speaker, said) in zip(dialogue.turn_starts, dialogue.turns, strict=True):
        colon = start + len(speaker)
        parts = (start, colon), (colon, colon + len(": ") + len(said))
        turns.append([w.span() for part in parts for w in TOKEN.finditer(dialogue.text, *part)])
    return turns
