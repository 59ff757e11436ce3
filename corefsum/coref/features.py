"""What the learned scorer sees of each mention and each pair: frozen BART, and the turns."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import torch
from torch import Tensor

from corefsum.coref.mentions import FIRST, KINDS, NAME, OTHER, SECOND, TAG, Mention, find_mentions
from corefsum.coref.rules import other_speakers
from corefsum.data.backbone import load_bart, load_tokenizer, tokenize
from corefsum.data.dialogue import Dialogue
from corefsum.errors import progress

WINDOW, CONTEXT = 510, 128  # tokens read at once, and how many of them the last window also read
LAYERS = (0, 3, 6)
DISTANCES = torch.tensor([-3, -2, -1, 0, 1, 2, 3, 4, 6, 9, 15, 30])
# The number of values of each categorical pair feature, in the order of `_pair_facts`.
FACT_SIZES = (KINDS * KINDS * 2, KINDS * 64, KINDS * 13, KINDS * 13, KINDS * 4, KINDS * 32)


class Window(NamedTuple):
    mentions: list[Mention]  # tags first, so that "you" can point to someone yet to speak
    states: Tensor  # (mentions, 3 · 768)
    pairs: Tensor  # (2, pairs): a mention, and an earlier one in `mentions`
    attention: Tensor  # (pairs, 2 · 72): every head's weight, in both directions
    facts: Tensor  # (pairs, 6)


@cache
def frozen_encoder() -> Any:
    encoder = load_bart(attention="eager").get_encoder().eval().requires_grad_(False)
    return encoder.to("cuda" if torch.cuda.is_available() else "cpu")


def windows(dialogue: Dialogue, separator: str = "\n") -> Iterator[Window]:
    """Overlapping windows keep the cost linear in the dialogue's length."""
    tokenizer, encoder = load_tokenizer(), frozen_encoder()
    tokens, mentions = tokenize(tokenizer, dialogue.text, separator), find_mentions(dialogue)
    firsts = [tokens.at(mention.head[0]) for mention in mentions]
    speakers = [turn.speaker for turn in dialogue.turns]
    neighbours = speakers, other_speakers(speakers), other_speakers(speakers[::-1])[::-1]
    starts = range(0, max(len(tokens.ids) - CONTEXT, 1), WINDOW - CONTEXT)
    for start in progress(starts, "reading a long chat", leave=False):
        inside = mentions[bisect_left(firsts, start) : bisect_left(firsts, start + WINDOW)]
        if not inside:
            continue
        inside.sort(key=lambda mention: mention.kind != TAG)
        ids = [tokenizer.bos_token_id, *tokens.ids[start : start + WINDOW], tokenizer.eos_token_id]
        output = encoder(
            torch.tensor([ids], device=encoder.device),
            output_attentions=True,
            output_hidden_states=True,
        )
        first = torch.tensor([tokens.at(m.head[0]) for m in inside]) - start + 1
        last = torch.tensor([tokens.at(m.head[1] - 1) for m in inside]) - start + 1
        hidden = torch.cat([output.hidden_states[layer][0] for layer in LAYERS], dim=-1).cpu()
        states = (hidden[first] + hidden[last.clamp(max=len(ids) - 2)]) / 2
        pairs, facts = _pair_facts(dialogue, inside, neighbours)
        heads = torch.cat([layer[0][:, first][:, :, first] for layer in output.attentions]).cpu()
        i, j = pairs
        attention = torch.cat([heads[:, i, j], heads[:, j, i]]).T
        yield Window(inside, states, pairs, attention, facts)


def _pair_facts(
    dialogue: Dialogue, mentions: list[Mention], neighbours: tuple[list[Any], ...]
) -> tuple[Tensor, Tensor]:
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

    known = meant[j] >= 0
    same_turn = turn[:, None] == turn
    named = (kind == NAME) & (meant >= 0)
    # calls[a, b]: the turn of mention a names the speaker whom mention b means.
    calls = (same_turn & named).float() @ (meant[:, None] == meant).float() > 0
    is_ever_named = ((meant[:, None] == meant) & named).any(dim=1)
    roles = _bits(
        known,
        known & (meant[j] == speaker[i]),
        known & (meant[j] == before[i]),
        known & (meant[j] == after[i]),
        calls[i, j],
        torch.full_like(known, len(dialogue.speakers) > 2),
    )
    situation = _bits(
        is_ever_named[j],
        speaker[j] == before[i],
        before[j] == speaker[i],
        before[i] < 0,
        (same_turn & named).any(dim=1)[i],
    )
    facts = [
        (kind[i] * KINDS + kind[j]) * 2 + (speaker[i] == speaker[j]),
        kind[i] * 64 + roles,
        kind[i] * 13 + torch.bucketize(turn[i] - turn[j], DISTANCES),
        kind[i] * 13 + torch.bucketize(place[i] - place[j], DISTANCES),
        kind[i] * 4 + _bits(same_word, known & (meant[i] == meant[j])),
        kind[i] * 32 + situation,
    ]
    return torch.stack([i, j]), torch.stack(facts, dim=1)


def without_speaker_facts(window: Window) -> Window:
    """As a resolver of documents sees it: nothing says who speaks, or to whom."""
    kinds, roles, turns, places, matches, situation = window.facts.T
    facts = [kinds & ~1, roles & ~63, turns - turns % 13, places, matches & ~2, situation & ~31]
    return window._replace(facts=torch.stack(facts, dim=1))


def _bits(*flags: Tensor) -> Tensor:
    return torch.stack([flag.long() << bit for bit, flag in enumerate(flags)]).sum(dim=0)
