"""Which attention heads already follow coreference? (§4.3.1)"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from corefsum.coref.authors_links import released_rows
from corefsum.errors import progress
from corefsum.model.links import NO_LINK, attention_matrix

WAYS = ("as written", "identity", "no diagonal")
# What the probe finds on the authors' validation rows, as (layer, head) from zero. It is kept
# here so that training needs no corpus; notebook 04 and the tests fail if the probe disagrees.
BART_BASE_HEADS = ((4, 7), (5, 5))
RELEASED_HEADS = ((2, 0), (3, 9), *BART_BASE_HEADS)  # the authors' code takes two layers more
Linked = tuple[list[int], list[int]]  # token ids and their links


def targets(links: Tensor) -> Tensor:
    """The matrix that each way compares heads with, (3, n, n)."""
    A_c, identity = attention_matrix(links), torch.eye(len(links), device=links.device)
    return torch.stack([A_c, identity, A_c * (1 - identity)])


def similarity(A_o: Tensor, A_c: Tensor) -> Tensor:
    """Eq. 7's cosine for each head. A_o is (heads, n, n); the result is (ways, heads)."""
    normalize = torch.nn.functional.normalize
    return normalize(A_c.flatten(1)) @ normalize(A_o.flatten(1)).T


@torch.no_grad()
def probe_heads(encoder: Any, dialogues: Sequence[Linked]) -> dict[str, list[list[float]]]:
    """For each way, layer and head: the percentage of dialogues on which that head wins."""
    config = encoder.config
    wins = torch.zeros(len(WAYS), config.encoder_layers, config.encoder_attention_heads)
    for ids, links in progress(dialogues, "probing"):
        A_c = targets(torch.tensor(links, device=encoder.device))
        defined = A_c.flatten(1).any(dim=1).cpu()  # with no link, the third matrix is all zeros
        output = encoder(torch.tensor([ids], device=encoder.device), output_attentions=True)
        for layer, A_o in enumerate(output.attentions):
            wins[range(len(WAYS)), layer, similarity(A_o[0], A_c).argmax(dim=1).cpu()] += defined
    shares = 100 * wins / wins.sum(dim=-1, keepdim=True).clamp(min=1)
    return dict(zip(WAYS, shares.double().round(decimals=2).tolist(), strict=True))


def choose_heads(
    shares: dict[str, list[list[float]]], last: int = 2
) -> tuple[tuple[int, int], ...]:
    """The winners of the last layers, without the diagonal."""
    layers = list(enumerate(shares["no diagonal"]))[-last:]
    return tuple((layer, heads.index(max(heads))) for layer, heads in layers)


def authors_validation_rows() -> list[Linked]:
    """The validation dialogues as the authors tokenized and linked them."""
    return [
        (row.ids, [row.chains.get(token, NO_LINK) for token in range(len(row.ids))])
        for row in released_rows("val")
    ]
