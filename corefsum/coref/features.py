"""What the learned scorer sees of each mention and each pair: frozen BART, and the turns."""

from bisect import bisect_left
from collections.abc import Iterator
from math import prod
from typing import Any, NamedTuple

import torch
from torch import Tensor

from corefsum.backbone.pretrained import bare_tokenizer
from corefsum.backbone.tokens import tokenize
from corefsum.coref.encoder import fastest_encoder, frozen_encoder, read_tokens
from corefsum.coref.mentions import FIRST, KINDS, NAME, OTHER, SECOND, TAG, Mention, find_mentions
from corefsum.coref.rules import other_speakers
from corefsum.data.dialogue import Dialogue
from corefsum.errors import progress

WINDOW, CONTEXT = 510, 128  # tokens read at once, and how many of them the last window also read
DISTANCES = torch.tensor([-3, -2, -1, 0, 1, 2, 3, 4, 6, 9, 15, 30])
YES_OR_NO, DISTANCE = 2, len(DISTANCES) + 1
# What is known of a mention and an earlier one, and how many values each fact takes. The scorer
# has a table for each group, with a row for each kind of mention and each combination of values.
# The order is that of the weights.
FACT_GROUPS = (
    {"earlier kind": KINDS, "same speaker": YES_OR_NO},
    {
        "more than two speakers": YES_OR_NO,
        "means someone whom this turn names": YES_OR_NO,
        "means the next speaker": YES_OR_NO,
        "means the last speaker": YES_OR_NO,
        "means this speaker": YES_OR_NO,
        "means a speaker": YES_OR_NO,
    },
    {"turns apart": DISTANCE},
    {"mentions apart": DISTANCE},
    {"both mean one speaker": YES_OR_NO, "same word": YES_OR_NO},
    {
        "this turn names a speaker": YES_OR_NO,
        "nobody else has spoken": YES_OR_NO,
        "said in reply to this speaker": YES_OR_NO,
        "said by the last speaker": YES_OR_NO,
        "means someone who is ever named": YES_OR_NO,
    },
)
TABLE_SIZES = [KINDS * prod(group.values()) for group in FACT_GROUPS]
DOCUMENT_FACTS = ("earlier kind", "mentions apart", "same word")  # these need no turns


class Window(NamedTuple):
    mentions: list[Mention]  # tags first, so that "you" can point to someone yet to speak
    states: Tensor  # (mentions, 3 · 768)
    pairs: Tensor  # (2, pairs): a mention, and an earlier one in `mentions`
    attention: Tensor  # (pairs, 2 · 72): every head's weight, in both directions
    facts: dict[str, Tensor]  # each of `FACT_GROUPS`, (pairs,)


def windows(dialogue: Dialogue, separator: str = "\n", exact: bool = False) -> Iterator[Window]:
    """Overlapping windows keep the cost linear in the dialogue's length. `exact` forgoes int8."""
    encoder = frozen_encoder() if exact else fastest_encoder()
    tokens, mentions = tokenize(bare_tokenizer(), dialogue.text, separator), find_mentions(dialogue)
    firsts = [tokens.at(mention.head[0]) for mention in mentions]
    speakers = [turn.speaker for turn in dialogue.turns]
    neighbours = speakers, other_speakers(speakers), other_speakers(speakers[::-1])[::-1]
    starts = range(0, max(len(tokens.ids) - CONTEXT, 1), WINDOW - CONTEXT)
    for start in progress(starts, "reading a long chat", leave=False):
        inside = mentions[bisect_left(firsts, start) : bisect_left(firsts, start + WINDOW)]
        if not inside:
            continue
        inside.sort(key=lambda mention: mention.kind != TAG)
        ids = tokens.ids[start : start + WINDOW]
        edges = torch.tensor([(tokens.at(m.head[0]), tokens.at(m.head[1] - 1)) for m in inside])
        chosen, places = (edges - start).clamp(max=len(ids) - 1).unique(return_inverse=True)
        first, last = places.T  # of each head's tokens, as places in `chosen`
        states, heads = read_tokens(encoder, ids, chosen)
        pairs, facts = _pair_facts(dialogue, inside, neighbours)
        i, j = first[pairs]
        both_ways = torch.stack([i * len(chosen) + j, j * len(chosen) + i], dim=1).flatten()
        attention = heads.flatten(1).T.contiguous().index_select(0, both_ways)
        attention = attention.view(len(i), 2 * len(heads))
        yield Window(inside, (states[first] + states[last]) / 2, pairs, attention, facts)


def _pair_facts(
    dialogue: Dialogue, mentions: list[Mention], neighbours: tuple[list[Any], ...]
) -> tuple[Tensor, dict[str, Tensor]]:
    codes: dict[str, int] = {}

    def coded(values: list[str | None]) -> Tensor:
        return torch.tensor([-1 if v is None else codes.setdefault(v, len(codes)) for v in values])

    kind, turn = torch.tensor([(m.kind, m.turn) for m in mentions]).T
    place = torch.tensor([m.head[0] for m in mentions]).argsort().argsort()
    word = coded([dialogue.text[slice(*m.head)].lower() for m in mentions])
    meant = coded([m.speaker_meant for m in mentions])
    speaker, before, after = (coded([side[m.turn] for m in mentions]) for side in neighbours)

    i, j = torch.tril_indices(len(mentions), len(mentions), -1)
    same_word = word[i] == word[j]
    could_be_speaker = torch.isin(kind[j], torch.tensor([TAG, FIRST, SECOND, NAME]))
    keep = torch.where(kind[i] == OTHER, same_word | (kind[j] == TAG), True)
    keep &= (kind[i] > SECOND) | could_be_speaker
    i, j, same_word = i[keep], j[keep], same_word[keep]

    means, this_speaker, last_speaker = meant[j], speaker[i], before[i]
    known = means >= 0
    same_turn = turn[:, None] == turn
    named = (kind == NAME) & (meant >= 0)
    # calls[a, b]: the turn of mention a names the speaker whom mention b means.
    calls = (same_turn & named).float() @ (meant[:, None] == meant).float() > 0
    is_ever_named = ((meant[:, None] == meant) & named).any(dim=1)
    return torch.stack([i, j]), {
        "earlier kind": kind[j],
        "same speaker": speaker[j] == this_speaker,
        "more than two speakers": torch.full_like(known, len(dialogue.speakers) > 2),
        "means someone whom this turn names": calls[i, j],
        "means the next speaker": known & (means == after[i]),
        "means the last speaker": known & (means == last_speaker),
        "means this speaker": known & (means == this_speaker),
        "means a speaker": known,
        "turns apart": torch.bucketize(turn[i] - turn[j], DISTANCES),
        "mentions apart": torch.bucketize(place[i] - place[j], DISTANCES),
        "both mean one speaker": known & (means == meant[i]),
        "same word": same_word,
        "this turn names a speaker": (same_turn & named).any(dim=1)[i],
        "nobody else has spoken": last_speaker < 0,
        "said in reply to this speaker": before[j] == this_speaker,
        "said by the last speaker": speaker[j] == last_speaker,
        "means someone who is ever named": is_ever_named[j],
    }


def without_speaker_facts(window: Window) -> Window:
    """As a resolver of documents sees it: nothing says who speaks, or to whom."""
    facts = {
        name: values if name in DOCUMENT_FACTS else torch.zeros_like(values)
        for name, values in window.facts.items()
    }
    return window._replace(facts=facts)


def table_rows(kinds: Tensor, facts: dict[str, Tensor]) -> Tensor:
    """Each pair's row in each group's table, with the tables end to end: (pairs, groups)."""
    rows = []
    for index, group in enumerate(FACT_GROUPS):
        row = kinds
        for name, size in group.items():
            row = row * size + facts[name]
        rows.append(sum(TABLE_SIZES[:index]) + row)
    return torch.stack(rows, dim=1)
