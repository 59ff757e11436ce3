"""Random arguments for the exercises' functions. Each grows with `size`, from 0."""

import re
from itertools import accumulate
from random import Random
from typing import Any

import torch

from corefsum.coref.clusters import Clusters, group
from corefsum.model.links import NO_LINK, neighbour_mean, shuffle_clusters

Case = tuple[Any, ...]
NAMES = ("Ann", "Anna", "Leo")


def _links(draw: Random, size: int) -> list[int]:
    """Two unlinked tokens, which are no cluster, and from size 1 a second cluster."""
    links = [0, 0, NO_LINK, NO_LINK, *[1, 1][: 2 * size]]
    links += draw.choices([NO_LINK, 0, 1], k=max(size - 1, 0))
    return draw.sample(links, len(links))


def _clusters(draw: Random, size: int) -> Clusters:
    return group({(n, n + 1): link for n, link in enumerate(_links(draw, size)) if link != NO_LINK})


def _digits(draw: Random, rows: int, columns: int) -> torch.Tensor:
    return torch.tensor([draw.choices(range(10), k=columns) for _ in range(rows)]).float()


def line(draw: Random, size: int) -> Case:
    said = ["Hi", "See you", "Meet at 9:30", "PS: bring a pen"][: size + 1]
    return (f"{draw.choice([*NAMES, 'Dr Lee'])}: {draw.choice(said)}",)


def ends_and_position(draw: Random, size: int) -> Case:
    ends = list(accumulate([2, *draw.choices(range(4), k=size + 2)]))
    return ends, draw.randrange(ends[-1])


def two_clusterings(draw: Random, size: int) -> Case:
    return _clusters(draw, size), _clusters(draw, size)


def links(draw: Random, size: int) -> Case:
    return (_links(draw, size),)


def scores_and_links(draw: Random, size: int) -> Case:
    links = torch.tensor(_links(draw, size))
    return _digits(draw, len(links), len(links)) / 4, links


def head_and_links(draw: Random, size: int) -> Case:
    scores, links = scores_and_links(draw, size)
    return scores.softmax(dim=-1), links


def next_words(draw: Random, size: int) -> Case:
    """A word leads only to later ones, so that even a wrong search ends."""
    words = ["<s>", *draw.sample("abcdef", size + 2), "</s>"]
    table = {}
    for index, word in enumerate(words[:-1], 1):
        options = draw.sample(words[index:], min(3, len(words) - index))
        shares = [[1.0], [0.7, 0.3], [0.5, 0.3, 0.2]][len(options) - 1]
        table[word] = dict(zip(options, draw.sample(shares, len(shares)), strict=True))
    return (table,)


def graph_token_and_layers(draw: Random, size: int) -> Case:
    links = torch.tensor([_links(draw, size) + [0] * (size // 2)])
    G = neighbour_mean(torch.eye(links.shape[1])[None], links)[0].ceil()
    return G, draw.randrange(len(G)), draw.randint(1, 3)


def states_links_and_lambda(draw: Random, size: int) -> Case:
    links = torch.tensor(_links(draw, size))
    return _digits(draw, len(links), 2), links, draw.choice([0.2, 0.5, 0.7])


def words_and_names(draw: Random, size: int) -> Case:
    words = draw.choices(["he", "him", "she", "met", "and"], k=size + 3)
    pronouns = [index for index, word in enumerate(words) if "h" in word]
    return words, {index: draw.choice(NAMES) for index in pronouns}


def two_word_lists(draw: Random, size: int) -> Case:
    return tuple(draw.choices("abcd", k=size + draw.randint(2, 3)) for _ in range(2))


def two_lists_of_losses(draw: Random, size: int) -> Case:
    return tuple(draw.choices([1.0, 2.5, 4.0], k=size + 2) for _ in range(2))


def clusters_and_shuffled(draw: Random, size: int) -> Case:
    clusters = _clusters(draw, size + 1)
    return clusters, shuffle_clusters(clusters, str(draw.random()))


def text_clusters_and_name(draw: Random, size: int) -> Case:
    people = draw.sample(NAMES, 2)
    mentions = [(name, word) for name in people for word in (name, *["I", "you"][: size + 1])]
    draw.shuffle(mentions)
    text = " ".join(word for _, word in mentions)
    spans = (word.span() for word in re.finditer(r"\w+", text))
    owners = {span: name for span, (name, _) in zip(spans, mentions, strict=True)}
    return text, group(owners), draw.choice(NAMES)


def gain_and_spread(draw: Random, _size: int) -> Case:
    """No answer is a whole number before rounding, where a float's last digit would decide."""
    return draw.choice([0.3, 0.6, 0.9, 1.1, 1.3]), draw.choice([8.0, 10.0, 14.0, 16.0])
