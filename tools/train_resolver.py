"""Train the antecedent scorers. `make resolver` runs this, and rewrites the packaged weights."""

import random
from collections.abc import Hashable
from typing import NamedTuple

import torch
from safetensors.torch import save_file
from torch import Tensor

from corefsum.coref import friends, words
from corefsum.coref.agreement import against_gold, against_links
from corefsum.coref.authors_links import released_clusters
from corefsum.coref.clusters import Clusters, label
from corefsum.coref.features import Window, windows
from corefsum.coref.mentions import PHRASE, Mention
from corefsum.coref.repair import resolve_and_repair
from corefsum.coref.scorer import AntecedentScorer, decode, seen_by
from corefsum.coref.weights import WEIGHTS
from corefsum.data.corpora import samsum
from corefsum.data.dialogue import Dialogue
from corefsum.errors import notice, progress
from corefsum.storage import replacing

HELD_BACK = 118  # the last of the 818 validation dialogues, kept for tuning
EPOCHS, WINDOWS_A_STEP, LEARNING_RATE, SEED = 8, 4, 3e-3, 0


class LabelledWindow(NamedTuple):
    window: Window
    right: Tensor  # (mentions, mentions): the right antecedents, or the diagonal for none
    labelled: Tensor  # (mentions,): whose answer is known


def read(dialogue: Dialogue) -> list[Window]:
    """Half precision lets the features of every dialogue stay in memory."""
    return [
        window._replace(states=window.states.half(), attention=window.attention.half())
        for window in windows(dialogue, exact=True)
    ]


def example(window: Window, entities: list[Hashable | None], all_labelled: bool) -> LabelledWindow:
    codes = torch.tensor([-1 if e is None else entities.index(e) for e in entities])
    i, j = window.pairs
    right = torch.zeros(len(codes), len(codes), dtype=torch.bool)
    right[i, j] = (codes[i] == codes[j]) & (codes[i] >= 0)
    return LabelledWindow(
        window, right | torch.diag(~right.any(dim=1)), (codes >= 0) | all_labelled
    )


def link_examples(dialogue: Dialogue, links: Clusters, read: list[Window]) -> list[LabelledWindow]:
    chain_at = {start: chain for (start, _), chain in label(links).items()}

    def chain(mention: Mention) -> int | None:
        """The authors mark a two-word phrase at its article, and others also at their end."""
        start, head = mention.span[0], mention.head[0]
        opening = dialogue.text[start:head].lower().split()
        if mention.kind == PHRASE and len(opening) == 1 and opening[0] not in words.POSSESSIVES:
            return chain_at.get(head, chain_at.get(start))
        return chain_at.get(head)

    return [example(window, list(map(chain, window.mentions)), True) for window in read]


def scene_examples(scene: friends.Scene, read: list[Window]) -> list[LabelledWindow]:
    """Only people are labelled in Friends, so other mentions teach nothing."""
    person_at = {start: person for (start, _), person in scene.people.items()}
    return [example(w, [person_at.get(m.head[0]) for m in w.mentions], False) for w in read]


def fit(examples: list[LabelledWindow]) -> AntecedentScorer:
    """Maximise the total probability of each mention's right antecedents."""
    torch.manual_seed(SEED)
    scorer, shuffler = AntecedentScorer(), random.Random(SEED)
    order = [e for _ in range(EPOCHS) for e in shuffler.sample(examples, len(examples))]
    starts = range(0, len(order), WINDOWS_A_STEP)
    optimizer = torch.optim.AdamW(scorer.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, total_steps=len(starts), pct_start=0.1
    )
    for start in progress(starts, "training the scorer"):
        for window, right, labelled in order[start : start + WINDOWS_A_STEP]:
            likelihood = scorer(window).masked_fill(~right, -torch.inf).logsumexp(dim=1)
            (-likelihood[labelled].sum()).backward()
        torch.nn.utils.clip_grad_norm_(scorer.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    return scorer.eval()


def train(name: str, features: dict[str, list[Window]]) -> None:
    """Write one scorer's weights, and print its scores on the data that is kept for tuning."""
    dialogues, tuning = samsum()["validation"], friends.scenes(friends.TUNING_EPISODES, whole=True)
    links = [released_clusters(dialogue, ("val",)) or [] for dialogue in dialogues]
    seen = {key: list(seen_by(name, own)) for key, own in features.items()}
    examples = []
    for dialogue, clusters in zip(dialogues[:-HELD_BACK], links, strict=False):
        examples += link_examples(dialogue, clusters, seen[dialogue.id])
    for scene in friends.scenes(friends.TRAINING_EPISODES, whole=True):
        examples += scene_examples(scene, seen[scene.dialogue.id])
    scorer = fit(examples)
    with replacing(WEIGHTS[name]) as scratch:
        save_file(scorer.state_dict(), scratch)

    def resolve(dialogue: Dialogue) -> Clusters:
        return resolve_and_repair(lambda *_: decode(scorer, seen[dialogue.id]), dialogue)

    held_back = dialogues[-HELD_BACK:]
    on_links = against_links(held_back, list(map(resolve, held_back)), links[-HELD_BACK:])
    on_gold = against_gold(tuning, [resolve(scene.dialogue) for scene in tuning])
    notice(f"{name}\n  Held-back links: {on_links}\n  Tuning episode: {on_gold}")


def main() -> None:
    scenes = friends.scenes(friends.TRAINING_EPISODES + friends.TUNING_EPISODES, whole=True)
    everything = samsum()["validation"] + [scene.dialogue for scene in scenes]
    features = {dialogue.id: read(dialogue) for dialogue in progress(everything, "reading")}
    for name in WEIGHTS:
        train(name, features)


if __name__ == "__main__":
    main()
