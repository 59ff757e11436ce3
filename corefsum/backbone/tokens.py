"""The one way in which a dialogue's text becomes BART's input."""

from bisect import bisect_right
from typing import Any, NamedTuple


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
    backend = getattr(tokenizer, "backend_tokenizer", tokenizer)
    backend.no_padding()
    backend.no_truncation()
    backend.encode_special_tokens = True
    texts = [*(f" {line}" for line in lines), separator]
    *encodings, between = backend.encode_batch(texts, add_special_tokens=False)
    tokens, start = Tokens([], []), 0
    for line, encoding in zip(lines, encodings, strict=True):
        if start:
            tokens.ids.extend(between.ids)
            tokens.ends.extend([start] * len(between.ids))
        tokens.ids.extend(encoding.ids)
        tokens.ends.extend(start + end - 1 for _, end in encoding.offsets)
        start += len(line) + 1
    return tokens
