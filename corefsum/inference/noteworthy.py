"""How likely a note is to rest on a sentence: a logistic regression on the sentence's words.

The summarizer writes about two notes on a passage, however much or little it holds. This finds the
small talk among them, and the sentences that they missed.
"""

import re
import zlib
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor

from corefsum.inference.changes import WHEN
from corefsum.inference.notes import ACTION, DECISION, POINT, stems_of

WEIGHTS = Path(__file__).with_name("noteworthy.safetensors")
KINDS = (ACTION, DECISION, POINT)  # after a first column, for sentences that no note rests on
ROWS = 2**15  # features are hashed into these, so the weights hold nobody's words
RECENT = 4  # sentences, in which a word is no longer news
# The training examples seldom announce a decision in so many words, so the weights miss it.
ANNOUNCEMENT = re.compile(
    r"(?:^|[,:] )(?:(?:so|and|then|but|ok|okay) )?"
    r"(?:we(?:['’]ve|['’]re| have| are)?(?: all| now| finally)? (?:decided|agreed)"
    r"|(?:it|that)(?:['’]s| is| was) (?:decided|agreed)|(?:the |our )?(?:final )?decision(?: is|:)"
    r"|(?:we['’]ll|we will|let['’]s) go with)[,:]? [^?]*$",
    re.I,
)
ANNOUNCING = 3  # stems. Fewer, as in "we agreed on that", do not say what was decided.


def feature_rows(sentences: Sequence[str]) -> list[list[int]]:
    """For consecutive sentences: words, pairs of words, and how much each says that is new."""
    rows, stems = [], [stems_of(sentence) for sentence in sentences]
    for place, sentence in enumerate(sentences):
        plain = re.sub(r"\d+", "0", sentence.lower().replace("’", "'"))
        said = ["<", *re.findall(r"[\w']+|[?!]", plain), ">"]
        recent = set[str]().union(*stems[max(place - RECENT, 0) : place])
        features = {
            *said,
            *map(" ".join, pairwise(said)),
            *(f"over {count} stems" for count in range(min(len(stems[place]), 12))),
            f"{min(len(stems[place] & recent), 3)} old stems",
            f"has a date: {bool(WHEN.search(sentence))}",
        }
        rows.append(sorted(zlib.crc32(feature.encode()) % ROWS for feature in features))
    return rows


def chances(sentences: Sequence[str]) -> list[dict[str, float]]:
    """For each sentence, the probability that a note of each kind rests on it."""
    scores = (_weights()[torch.tensor(rows)].sum(dim=0) for rows in feature_rows(sentences))
    learned = (dict(zip(KINDS, own.softmax(dim=0)[1:].tolist(), strict=True)) for own in scores)
    return [
        {kind: float(kind == DECISION) for kind in KINDS} if _announces(sentence) else chance
        for sentence, chance in zip(sentences, learned, strict=True)
    ]


def _announces(sentence: str) -> bool:
    return bool(ANNOUNCEMENT.search(sentence)) and len(stems_of(sentence)) >= ANNOUNCING


@cache
def _weights() -> Tensor:
    return load_file(WEIGHTS)["weights"].float()  # (ROWS, 1 + kinds)
