"""A promise that a chat's likeliest summary leaves out, and another beam of the search has."""

from collections.abc import Sequence

from corefsum.data.dialogue import Dialogue
from corefsum.inference.changes import CHANGE
from corefsum.inference.choosing import SPECIAL_TOKENS, inventions, whole_sentences
from corefsum.inference.notes import ACTION, stems_of
from corefsum.inference.quoting import Sentence, sentences_of
from corefsum.inference.taking_notes import IN_ONE_SENTENCE
from corefsum.model.reader import Reader

PROMISE = 0.25  # chance of being an action. Below it were requests and questions, on validation.


def with_missed_promises(model: Reader, summary: str, beams: Sequence[str], read: Dialogue) -> str:
    promises, names = _standing_promises(read), stems_of(" ".join(read.speakers))
    for text in (text for beam in beams for text in whole_sentences(model, beam)):
        matter, longer = stems_of(text) - names, f"{summary} {text}"
        if (
            len(matter - stems_of(summary)) > len(matter) / 2
            and any(_restates(text, promise) for promise in promises)
            and not inventions(text, read)
            and model.count_tokens(longer) <= model.recipe.max_tokens - SPECIAL_TOKENS
        ):
            summary = longer
    return summary


def _standing_promises(read: Dialogue) -> list[Sentence]:
    """Those after the chat's last word of change, which may have withdrawn any before it."""
    said = sentences_of(read)
    last_change = max((n for n, one in enumerate(said) if CHANGE.search(one.text)), default=0)
    return [one for one in said[last_change:] if one.kinds[ACTION] > PROMISE]


def _restates(text: str, promise: Sentence) -> bool:
    wanted = stems_of(text)
    shared = wanted & stems_of(f"{promise.speaker} {promise.text}")
    is_theirs = text.startswith(f"{promise.speaker} will ")
    return is_theirs and len(shared) >= IN_ONE_SENTENCE * len(wanted)
