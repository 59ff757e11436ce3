"""The functions that the exercises ask for. A reader's must give the same answers."""

import math
from itertools import combinations

import torch
from torch import Tensor

from corefsum.coref.clusters import Clusters, Span
from corefsum.model.links import NO_LINK, attention_matrix


def pairs(clusters: Clusters) -> set[tuple[Span, Span]]:
    return {pair for cluster in clusters for pair in combinations(sorted(cluster), 2)}


def pair_f1(found: Clusters, trusted: Clusters) -> float:
    return 2 * len(pairs(found) & pairs(trusted)) / (len(pairs(found)) + len(pairs(trusted)))


def star_edges(links: list[int]) -> list[tuple[int, int]]:
    edges = [(links.index(link), token) for token, link in enumerate(links) if link != NO_LINK]
    return [(first, token) for first, token in edges if first != token]


def weight_on_cluster(A_o: Tensor, links: Tensor) -> Tensor:
    others = attention_matrix(links).fill_diagonal_(0) > 0
    return A_o[others].sum() / (links != NO_LINK).sum()


def greedy(table: dict[str, dict[str, float]], word: str = "<s>") -> list[str]:
    best = max(table[word], key=table[word].__getitem__)
    return [best] if best == "</s>" else [best, *greedy(table, best)]


def heard_by(G: Tensor, token: int, layers: int) -> Tensor:
    return torch.matrix_power(G + torch.eye(len(G)), layers)[token].nonzero().flatten()


def mix_with_first(h: Tensor, links: Tensor, lam: float) -> Tensor:
    first = attention_matrix(links).argmax(dim=1)
    return lam * h + (1 - lam) * h[first]


def within_clusters(scores: Tensor, links: Tensor) -> Tensor:
    return scores.masked_fill(attention_matrix(links) == 0, -torch.inf).softmax(dim=-1)


def name_once(words: list[str], names: dict[int, str]) -> str:
    first = {min(i for i in names if names[i] == name) for name in names.values()}
    return " ".join(f"{word} {names[i]}" if i in first else word for i, word in enumerate(words))


def longest_shared(a: list[str], b: list[str]) -> int:
    if not a or not b:
        return 0
    if a[0] == b[0]:
        return 1 + longest_shared(a[1:], b[1:])
    return max(longest_shared(a[1:], b), longest_shared(a, b[1:]))


def swap_score(true_losses: list[float], false_losses: list[float]) -> float:
    passed = [true < false for true, false in zip(true_losses, false_losses, strict=True)]
    return 100 * sum(passed) / len(passed)


def share_kept(clusters: Clusters, shuffled: Clusters) -> float:
    return len(pairs(clusters) & pairs(shuffled)) / len(pairs(clusters))


def mentions_of(text: str, clusters: Clusters, name: str) -> list[str]:
    worded = ([text[start:end] for start, end in cluster] for cluster in clusters)
    return next((words for words in worded if name in words), [])


def dialogues_needed(gain: float, spread: float) -> int:
    return math.ceil((1.96 * spread / gain) ** 2)
