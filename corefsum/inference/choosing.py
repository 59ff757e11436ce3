"""From the beams of a search, the text to show: whole sentences that the chat bears out."""

import re
from collections.abc import Sequence

from corefsum.coref.people import strangers_in
from corefsum.data.dialogue import Dialogue
from corefsum.inference.notes import POINT, Note, evidence
from corefsum.inference.refusals import is_refused
from corefsum.model.reader import Reader

ABBREVIATION = (
    r"(?<!\bMr\.)(?<!\bMs\.)(?<!\bDr\.)(?<!\bSt\.)(?<!\bMrs\.)(?<!\bProf\.)(?<!\b[A-Z]\.)"
)
SENTENCE_END = re.compile(rf"(?<=[.!?]){ABBREVIATION} (?=[^a-z])")
NUMBER = re.compile(r"\d+(?:[.,:/-]\d+)*")
SPECIAL_TOKENS = 4  # BART's three, and one by which a text's tokens may differ when read again


def sentences(text: str) -> list[str]:
    return [sentence for sentence in SENTENCE_END.split(text) if sentence]


def whole_sentences(model: Reader, text: str) -> list[str]:
    """Less any that the search repeated, and the last if the limit may have cut it."""
    found = sentences(text)
    reached_limit = model.count_tokens(text) >= model.recipe.max_tokens - SPECIAL_TOKENS
    if reached_limit and not re.search(rf"(?<!\d)[.!?]{ABBREVIATION}$", text):
        found = found[:-1]
    return list(dict.fromkeys(found))


def inventions(text: str, read: Dialogue) -> int:
    """How many of a text's numbers, names and plans the dialogue that was read lacks or denies."""
    numbers = set(NUMBER.findall(read.text))
    numbers |= {part for number in numbers for part in re.split("[:/-]", number)}  # 5, of 5:00
    refused = sum(is_refused(sentence, read) for sentence in sentences(text))
    return len(set(NUMBER.findall(text)) - numbers) + len(strangers_in(text, read)) + refused


def best_summary(model: Reader, beams: Sequence[str], read: Dialogue) -> str:
    """The likeliest of the beams that invent least. Empty if none has a whole sentence."""
    texts = filter(None, (" ".join(whole_sentences(model, beam)) for beam in beams))
    best = min(texts, key=lambda text: inventions(text, read), default="")
    return " ".join(one for one in sentences(best) if not is_refused(one, read)) or best


def points_of(summary: str, dialogue: Dialogue) -> list[Note]:
    """A summary's sentences, as notes."""
    return [Note(text, POINT, evidence(text, dialogue)) for text in sentences(summary)]
