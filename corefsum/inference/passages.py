"""A meeting or a long chat, cut into the short passages that notes are written from."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from corefsum.coref import words
from corefsum.coref.clusters import Clusters, Span
from corefsum.coref.resolvers import resolve_all
from corefsum.coref.rules import name_of, speaker_words
from corefsum.data.dialogue import Dialogue, Turn
from corefsum.inference.choosing import sentences
from corefsum.inference.parts import Piece, packed
from corefsum.inference.stand_ins import StandIns
from corefsum.model.named import write_names
from corefsum.model.reader import Example, Reader

I_AND_YOU = words.FIRST_PERSON | words.SECOND_PERSON
HE_AND_SHE = words.HE | words.SHE
CUE = "Take notes"  # opens a passage, so that the model writes notes and not a summary
NOISE = re.compile(
    r"\{\w+\}|[\[(](?:inaudible|crosstalk|laugh\w*|pause|music)[^\])]{0,12}[\])]", re.I
)
FILLER = re.compile(
    r"(?<![\w-])(?:[Uu]h(?:-huh)?|[Uu]m+|[Ee]rm|[Mm]m+-hmm|[Hh]mm+)(?![\w-])(?: ?[,.])?"
)
HUM = re.compile(r"(?<![\w-])(?<!\d )[Mm]m+(?![\w-])(?: ?[,.])?")  # but not "5 mm"
SPACED_MARK = re.compile(r" ([,.?!](?= |$)|['’](?:s|m|d|ll|ve|re)\b)")
STUTTER = re.compile(r"\b(I|a|an|and|but|it|of|the|this|to|we|you)(?: \1\b(?!['’]))+", re.I)


class Passage(NamedTuple):
    pieces: list[Piece]
    named: Dialogue  # the same turns with stand-in names, and a name beside each pronoun
    quotable: Dialogue  # with a name only beside "he" and "she", where the resolver is surest
    stand_ins: StandIns

    def example(self, model: Reader, notes: str | None = None) -> Example:
        turns = (Turn(CUE, ""), *self.named.turns)
        return model.example(Dialogue(self.named.id, turns, notes), [])


def without_fillers(text: str) -> str:
    """Empty if nothing else was said."""
    text = " ".join(HUM.sub("", FILLER.sub("", NOISE.sub("", text))).split())
    text = STUTTER.sub(r"\1", SPACED_MARK.sub(r"\1", text)).lstrip(" ,")
    return text if text.strip(" ,.-") else ""


def cut_into_passages(model: Reader, dialogue: Dialogue, tokens: int) -> Iterator[list[Piece]]:
    budget = min(tokens, model.recipe.source_tokens // 4)  # names lengthen the text
    held: list[Piece] = []
    for passage in packed(model, spoken_pieces(dialogue), budget):
        if sum(model.count_tokens(piece.turn.text) for piece in passage) < budget / 3 and held:
            yield held + passage  # alone, a scrap would make no sense
            held = []
        else:
            yield from filter(None, [held])
            held = passage
    yield from filter(None, [held])


def spoken_pieces(dialogue: Dialogue) -> Iterator[Piece]:
    for place, (speaker, text) in enumerate(dialogue.turns):
        if said := without_fillers(text):
            yield Piece(place, Turn(speaker, said))


def with_names(
    model: Reader, passages: Sequence[list[Piece]], earlier: Sequence[Piece] = ()
) -> list[Passage]:
    """Resolve these passages as one text, after the `earlier` turns, so a "he" finds its name."""
    pieces = [*earlier, *(piece for passage in passages for piece in passage)]
    said = Dialogue("passages", tuple(piece.turn for piece in pieces))
    stand_ins = StandIns(said)
    read = stand_ins.dialogue(said)
    # The ensemble would treble the time, since every reading of a long text mixes some cluster.
    [clusters] = resolve_all([read], model.recipe.any_chat_resolver, ("reassign", "merge")).clusters
    others = _named_others(read, clusters)
    named, quotable = (
        islice(_named_turns(read, *how), len(earlier), None)
        for how in ((clusters, model.recipe.name_format), (others, "{pronoun} [{name}?]"))
    )
    return [
        Passage(own, _next_turns(named, len(own)), _next_turns(quotable, len(own)), stand_ins)
        for own in passages
    ]


def _named_others(dialogue: Dialogue, clusters: Clusters) -> Clusters:
    """The clusters of people who have a name, with only the pronouns that need it beside them."""
    speaker_of, found = speaker_words(dialogue), []
    for cluster in clusters:
        name = name_of(dialogue, cluster, speaker_of) or ""
        if name.istitle() and name.lower() not in words.TITLES:
            found.append([span for span in cluster if not _is_better_bare(dialogue, span, name)])
    return found


def _is_better_bare(dialogue: Dialogue, span: Span, name: str) -> bool:
    """Whether a pronoun is clear without a name, or the name is likely to be the wrong one."""
    word, turn = dialogue.text[slice(*span)].lower(), dialogue.turn_at(span[0])
    if word not in HE_AND_SHE:
        return word in I_AND_YOU
    speaker, said = dialogue.turns[turn]
    before = said[: span[0] - dialogue.turn_starts[turn] - len(f"{speaker}: ")]
    sentence = sentences(f"{before}·")[-1]
    return (
        name == speaker
        or name in sentence
        or not HE_AND_SHE.isdisjoint(words.WORD.findall(sentence.lower()))
        or not words.ROLES.isdisjoint(
            words.WORD.findall(before.rpartition(name)[2])
        )  # "my brother"
    )


def _named_turns(dialogue: Dialogue, clusters: Clusters, name_format: str) -> Iterator[Turn]:
    lines = write_names(dialogue, clusters, name_format).split("\n")
    for (speaker, _), line in zip(dialogue.turns, lines, strict=True):
        yield Turn(speaker, line.removeprefix(f"{speaker}: "))


def _next_turns(turns: Iterator[Turn], count: int) -> Dialogue:
    return Dialogue("passage", tuple(islice(turns, count)))
