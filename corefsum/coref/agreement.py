"""How far predicted clusters agree with the authors' links, or with gold mentions."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import combinations, pairwise
from typing import Any

from corefsum.backbone.pretrained import bare_tokenizer
from corefsum.backbone.tokens import tokenize
from corefsum.coref import words
from corefsum.coref.clusters import Clusters, first_tokens, longest_first
from corefsum.coref.friends import Scene
from corefsum.data.dialogue import Dialogue

Pairs = set[tuple[Any, Any]]
Scores = dict[str, float]


def pairs(labels: Mapping[Any, Hashable], adjacent: bool = False) -> Pairs:
    chains: dict[Hashable, list[Any]] = {}
    for mention in sorted(labels):
        chains.setdefault(labels[mention], []).append(mention)
    return {
        pair
        for chain in chains.values()
        for pair in (pairwise(chain) if adjacent else combinations(chain, 2))
    }


def pair_scores(predicted_and_gold: Iterable[tuple[Pairs, Pairs]]) -> Scores:
    """F1 over the pairs of all dialogues, and the count of wrong and missing pairs."""
    right = errors = 0
    for predicted, gold in predicted_and_gold:
        right += len(predicted & gold)
        errors += len(predicted ^ gold)
    return {"f1": 200 * right / max(2 * right + errors, 1), "errors": errors}


def against_links(
    dialogues: Sequence[Dialogue], predicted: Sequence[Clusters], links: Sequence[Clusters]
) -> dict[str, Scores]:
    """Compare over first tokens, which is all that the authors' links record."""
    sides = []
    for dialogue, ours, theirs in zip(dialogues, predicted, links, strict=True):
        token_at = tokenize(bare_tokenizer(), dialogue.text).at
        sides.append((first_tokens(ours, token_at), first_tokens(theirs, token_at)))
    return {
        name: pair_scores((pairs(a, adjacent), pairs(b, adjacent)) for a, b in sides)
        for name, adjacent in (("all pairs", False), ("adjacent pairs", True))
    }


def against_gold(scenes: Sequence[Scene], predicted: Sequence[Clusters]) -> dict[str, Scores]:
    """A gold mention takes the cluster of the shortest predicted span that overlaps it."""
    everyone, third_person = [], []
    for (dialogue, people), clusters in zip(scenes, predicted, strict=True):
        labels = {
            gold: cluster
            for (start, end), cluster in longest_first(clusters)
            for gold in people
            if start < gold[1] and gold[0] < end
        }
        he_she = {(a, b) for a, b in people if dialogue.text[a:b].lower() in words.HE | words.SHE}
        ours, gold_pairs = pairs(labels), pairs(people)
        everyone.append((ours, gold_pairs))
        with_he_she = {pair for pair in ours | gold_pairs if he_she.intersection(pair)}
        third_person.append((ours & with_he_she, gold_pairs & with_he_she))
    return {"all pairs": pair_scores(everyone), "he/she pairs": pair_scores(third_person)}
