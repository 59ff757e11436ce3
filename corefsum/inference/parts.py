"""A dialogue of any length, cut into parts that each fit a model's window."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from corefsum.coref.clusters import Clusters
from corefsum.data.dialogue import Dialogue, Turn
from corefsum.errors import CorefsumError
from corefsum.model.reader import Example, Reader, clusters_for


class Part(NamedTuple):
    """As much of a dialogue as the model reads at once."""

    dialogue: Dialogue
    example: Example
    clusters: Clusters
    places: list[int]  # of its turns, in the whole dialogue


class Piece(NamedTuple):
    """A turn, or part of a long one."""

    place: int  # of the turn, in the whole dialogue
    turn: Turn


def fitting_parts(model: Reader, dialogue: Dialogue) -> Iterator[Part]:
    """Consecutive parts that together hold all of the dialogue, none of them cut by the model."""
    pieces = [Piece(*one) for one in enumerate(dialogue.turns)]
    return _fitting(model, dialogue.id, pieces, model.recipe.source_tokens - 2)


def _fitting(model: Reader, name: str, pieces: list[Piece], budget: int) -> Iterator[Part]:
    groups = list(packed(model, pieces, budget))
    parts = [Dialogue(name, tuple(piece.turn for piece in group)) for group in groups]
    resolved = clusters_for(model.recipe.variant, model.recipe.any_chat_resolver, parts).clusters
    for group, part, clusters in zip(groups, parts, resolved, strict=True):
        example = model.example(part, clusters)
        if example.source_cut:  # the variant lengthened the text
            yield from _fitting(model, name, group, budget * 2 // 3)
        else:
            yield Part(part, example, clusters, [piece.place for piece in group])


def packed(model: Reader, pieces: Iterable[Piece], budget: int) -> Iterator[list[Piece]]:
    """Consecutive groups of at most `budget` tokens."""
    group: list[Piece] = []
    used = 0
    for place, whole in pieces:
        for turn, size in _split_turn(model, whole, budget):
            if group and used + size > budget:
                yield group
                group, used = [], 0
            group.append(Piece(place, turn))
            used += size + 1  # and the line break
    if group:
        yield group


def _split_turn(model: Reader, turn: Turn, budget: int) -> Iterator[tuple[Turn, int]]:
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
            yield from _split_turn(model, Turn(speaker, half.strip()), budget)
