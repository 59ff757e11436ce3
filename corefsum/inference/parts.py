"""Summaries of chats of any length, from any model."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from corefsum.coref.clusters import Clusters
from corefsum.data.dialogue import Dialogue, Turn
from corefsum.errors import CorefsumError, notice, progress
from corefsum.inference.batch_loop import each_batch
from corefsum.model.batching import within_budget
from corefsum.model.reader import Example, Reader, clusters_for

BATCH_TOKENS = 2048
DIALOGUES_AT_ONCE = 64  # enough to sort into even batches, few enough to print results early


class Part(NamedTuple):
    """As much of a dialogue as the model reads at once."""

    dialogue: Dialogue
    example: Example
    clusters: Clusters


def summarize_in_parts(
    dialogues: Sequence[Dialogue], model: Reader
) -> Iterator[tuple[Dialogue, tuple[str, ...], Clusters]]:
    """Each dialogue, a summary for each of its parts, and its clusters if it was read whole."""
    if model.recipe.resolver == "released" and model.fusion.uses_links:
        notice(
            "This model learned from the authors' links; the default resolver stands in for them"
        )
    characters = sum(len(dialogue.text) for dialogue in dialogues)
    with progress(None, "summarizing", total=characters, unit="char", unit_scale=True) as bar:
        for start in range(0, len(dialogues), DIALOGUES_AT_ONCE):
            group = dialogues[start : start + DIALOGUES_AT_ONCE]
            parts_of = [list(fitting_parts(model, dialogue)) for dialogue in group]
            written = iter(_generate(model, [part for parts in parts_of for part in parts], bar))
            for dialogue, parts in zip(group, parts_of, strict=True):
                first, *further = parts
                if further:
                    notice(
                        f"Dialogue {dialogue.id} is too long to read at once: {len(parts)} parts"
                    )
                summaries = tuple(islice(written, len(parts)))
                yield dialogue, summaries, [] if further else first.clusters


def _generate(model: Reader, parts: list[Part], bar: Any) -> list[str]:
    examples = [part.example for part in parts]
    lengths = [len(example.ids) for example in examples]
    batches = within_budget(range(len(parts)), lengths, BATCH_TOKENS, model.batch_size)
    written: dict[int, str] = {}
    for found in each_batch(model.generate_batches, examples, batches):
        written |= found
        bar.update(sum(len(parts[place].dialogue.text) for place in found))
    return [written[place] for place in range(len(parts))]


def fitting_parts(model: Reader, dialogue: Dialogue, budget: int | None = None) -> Iterator[Part]:
    """Consecutive parts that together hold all of the dialogue, none of them cut by the model."""
    recipe = model.recipe
    budget = budget or recipe.source_tokens - 2
    parts = list(_pack(model, dialogue, budget))
    resolved = clusters_for(recipe.variant, recipe.any_chat_resolver, parts).clusters
    for part, clusters in zip(parts, resolved, strict=True):
        example = model.example(part, clusters)
        if example.source_cut:  # the variant lengthened the text
            yield from fitting_parts(model, part, budget * 2 // 3)
        else:
            yield Part(part, example, clusters)


def _pack(model: Reader, dialogue: Dialogue, budget: int) -> Iterator[Dialogue]:
    turns: list[Turn] = []
    used = 0
    for whole in dialogue.turns:
        for turn, size in split_turn(model, whole, budget):
            if turns and used + size > budget:
                yield Dialogue(dialogue.id, tuple(turns))
                turns, used = [], 0
            turns.append(turn)
            used += size + 1  # and the separator
    yield Dialogue(dialogue.id, tuple(turns))


def split_turn(model: Reader, turn: Turn, budget: int) -> Iterator[tuple[Turn, int]]:
    """Halve a huge turn, between sentences or words if it can, until each piece fits."""
    speaker, text = turn
    hopeless = len(text) > 20 * budget  # not tokenizing these keeps the work linear
    size = budget + 1 if hopeless else model.count_tokens(f"{speaker}: {text}")
    if size <= budget:
        yield turn, size
    elif len(text) < 2:
        raise CorefsumError(f"The name {speaker[:30]!r} alone fills the model's window")
    else:
        quarter, middle = len(text) // 4, len(text) // 2
        if (stop := text.rfind(". ", quarter, middle + quarter)) > 0:
            middle = stop + 1
        elif (space := text.rfind(" ", quarter + 1, middle + 1)) > 0:
            middle = space
        for half in (text[:middle], text[middle:]):
            yield from split_turn(model, Turn(speaker, half.strip()), budget)
