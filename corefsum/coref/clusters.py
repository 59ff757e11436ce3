"""Clusters: groups of character spans in a dialogue's text that name the same thing."""

from collections.abc import Callable, Hashable, Iterable, Mapping

Span = tuple[int, int]  # the end is exclusive
Clusters = list[list[Span]]


def group(labels: Mapping[Span, Hashable]) -> Clusters:
    """Clusters in the order of the text, from a label for each mention. Lone mentions go."""
    clusters: dict[Hashable, list[Span]] = {}
    for span in sorted(labels):
        clusters.setdefault(labels[span], []).append(span)
    return [cluster for cluster in clusters.values() if len(cluster) > 1]


def label(clusters: Iterable[Iterable[Span]]) -> dict[Span, int]:
    """The cluster of each mention. One that stands in several keeps the first."""
    labels: dict[Span, int] = {}
    for index, cluster in enumerate(clusters):
        for span in cluster:
            labels.setdefault(span, index)
    return labels


def from_lists(stored: Iterable[Iterable[list[int]]]) -> Clusters:
    """JSON stores each span as a list."""
    return [[(start, end) for start, end in cluster] for cluster in stored]


def longest_first(clusters: Clusters) -> list[tuple[Span, int]]:
    """Each mention and its cluster, so ordered that in a dict the shorter overwrites the longer."""
    return sorted(label(clusters).items(), key=lambda item: item[0][0] - item[0][1])


def first_tokens(clusters: Clusters, token_at: Callable[[int], int]) -> dict[int, int]:
    """The cluster whose mention starts on each token. Of two such mentions, the shorter wins."""
    return {token_at(start): cluster for (start, _), cluster in longest_first(clusters)}
