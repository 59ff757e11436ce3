"""Pretrained BART, and the one way in which a dialogue becomes its input."""

from bisect import bisect_right
from functools import cache
from typing import Any, NamedTuple

from transformers import AutoTokenizer, BartForConditionalGeneration

from corefsum.messages import CorefsumError, first_line

BART_BASE = "facebook/bart-base"
REVISIONS = {BART_BASE: "aadd2ab0ae0c8268c7c9693540e9904811f36177"}
INPUT_FORMAT = 1  # of `tokenize`; a change voids every run and checkpoint


class Tokens(NamedTuple):
    ids: list[int]  # without <s> and </s>
    ends: list[int]  # where each token ends in the text

    def at(self, position: int) -> int:
        """The index of the first token that covers this character."""
        return bisect_right(self.ends, position)


def tokenize(tokenizer: Any, text: str, separator: str = "\n") -> Tokens:
    """Tokenize each line after a space, and put the separator between lines.

    The space gives a name the same tokens as a speaker tag, in an utterance and in a summary.
    A user's `</s>` or `<pad>` is split like any other text.
    """
    lines = text.split("\n")
    *encodings, between = tokenizer(
        [*(f" {line}" for line in lines), separator],
        add_special_tokens=False,
        split_special_tokens=True,
        verbose=False,
    ).encodings
    tokens, start = Tokens([], []), 0
    for line, encoding in zip(lines, encodings, strict=True):
        if start:
            tokens.ids.extend(between.ids)
            tokens.ends.extend([start] * len(between.ids))
        tokens.ids.extend(encoding.ids)
        tokens.ends.extend(start + end - 1 for _, end in encoding.offsets)
        start += len(line) + 1
    return tokens


@cache
def load_tokenizer(name: str = BART_BASE) -> Any:
    return _pretrained(AutoTokenizer, name)


def load_bart(name: str = BART_BASE, attention: str = "sdpa") -> Any:
    """Only `eager` attention returns its weights; `sdpa` is the fused kind."""
    return _pretrained(
        BartForConditionalGeneration, name, attn_implementation=attention, dtype="float32"
    )


def _pretrained(kind: Any, name: str, **options: Any) -> Any:
    try:
        return kind.from_pretrained(name, revision=REVISIONS.get(name, "main"), **options)
    except (OSError, ValueError) as error:
        raise CorefsumError(f"Could not load the model {name}: {first_line(error)}") from None
