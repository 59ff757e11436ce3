"""Token links, and the graph (§4.1.1) and attention matrix (§4.2) that follow from them.

`links` holds one integer a token: the cluster whose mention starts there, or NO_LINK.
"""

import random

import torch
from torch import Tensor

from corefsum.backbone.tokens import Tokens
from corefsum.coref.clusters import Clusters, first_tokens

NO_LINK = -1


def token_links(tokens: Tokens, clusters: Clusters, length: int | None = None) -> list[int]:
    """Links for the first `length` tokens, with clusters numbered as they first appear."""
    links = [NO_LINK] * len(tokens.ids[:length])
    numbers: dict[int, int] = {}
    for token, cluster in sorted(first_tokens(clusters, tokens.at).items()):
        if token < len(links):
            links[token] = numbers.setdefault(cluster, len(numbers))
    return links


def attention_matrix(links: Tensor) -> Tensor:
    """A^c: uniform over each cluster, and an unlinked token attends to itself. (n,) → (n, n)"""
    together = (links[:, None] == links) & (links != NO_LINK)  # (n, n)
    together |= torch.eye(len(links), dtype=torch.bool, device=links.device)
    return together / together.sum(dim=1, keepdim=True)


def cluster_mean(H: Tensor, links: Tensor) -> Tensor:
    """A^c H without the n×n matrix. H and the result are (batch, n, d); links is (batch, n)."""
    batch, n, d = H.shape
    h = H.reshape(batch * n, d)
    linked = (links != NO_LINK).flatten().nonzero()[:, 0]  # (mentions,): rows of h
    dialogue = linked // n
    cluster = dialogue * n + links.flatten()[linked]  # (mentions,): distinct across the batch
    _, cluster, sizes = cluster.unique(return_inverse=True, return_counts=True)  # now from 0
    sums = torch.zeros(len(sizes), d, device=H.device).index_add(0, cluster, h[linked].float())
    means = (sums / sizes[:, None]).to(H.dtype)  # (clusters, d)
    return h.index_copy(0, linked, means.index_select(0, cluster)).view(batch, n, d)


def chain_edges(links: Tensor) -> tuple[Tensor, Tensor]:
    """The graph G: each mention and its antecedent, both ways.

    links is (batch, n). The sources and the targets are each (edges,), and count tokens through
    the whole batch.
    """
    batch, n = links.shape
    cluster, token = links.sort(dim=-1, stable=True)  # (batch, n): each chain lies together
    token = token + n * torch.arange(batch, device=links.device)[:, None]
    adjacent = (cluster[:, 1:] == cluster[:, :-1]) & (cluster[:, 1:] != NO_LINK)  # (batch, n - 1)
    antecedent, mention = token[:, :-1][adjacent], token[:, 1:][adjacent]
    return torch.cat([antecedent, mention]), torch.cat([mention, antecedent])


def neighbour_mean(H: Tensor, links: Tensor, with_self: bool = False) -> Tensor:
    """The mean of H over each token's neighbours in G, or zero. Shapes as in `cluster_mean`."""
    source, target = chain_edges(links)
    h = H.flatten(0, 1)  # (batch · n, d)
    sums = (h if with_self else torch.zeros_like(h)).index_add(0, target, h.index_select(0, source))
    sizes = torch.bincount(target, minlength=len(h)) + int(with_self)  # (batch · n,)
    return (sums / sizes.clamp(min=1)[:, None]).view_as(H)


def shuffle_clusters(clusters: Clusters, seed: str) -> Clusters:
    """Deal the same mentions out at random to clusters of the same sizes."""
    mentions = [span for cluster in clusters for span in cluster]
    random.Random(seed).shuffle(mentions)
    return [sorted(mentions.pop() for _ in cluster) for cluster in clusters]
