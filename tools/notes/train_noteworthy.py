"""Fit the scorer of sentences to the training examples: which did their notes rest on?"""

from itertools import accumulate, chain

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn.functional import cross_entropy, embedding_bag

from corefsum.data.dialogue import Dialogue, Turn
from corefsum.inference.notes import evidence, stems_of
from corefsum.inference.noteworthy import KINDS, ROWS, WEIGHTS, feature_rows
from corefsum.inference.passages import without_fillers
from corefsum.inference.quoting import split_turns
from corefsum.storage import replacing
from tools.notes.lessons import training_order
from tools.notes.written_examples import Written

PENALTY = 5.0  # on the squared weights, against the summed loss
FEWEST_SHARED = 2  # words that a sentence must share with a note, other than names


def labelled(example: Written) -> tuple[list[str], list[int]]:
    """A passage's sentences, and each one's column in the weights."""
    spoken = tuple(Turn(who, without_fillers(text)) for who, text in example.dialogue.turns)
    said = split_turns(Dialogue("", spoken))
    names, kinds = stems_of(" ".join(example.dialogue.speakers)), [0] * len(said)
    for note in example.notes:
        cited = Dialogue("", tuple(Turn("", t if p in note["turns"] else "") for p, t in said))
        for index in evidence(note["text"], cited):
            if len(stems_of(note["text"]) & stems_of(said[index][1]) - names) >= FEWEST_SHARED:
                kinds[index] = 1 + KINDS.index(note["kind"])
    return [text for _, text in said], kinds


def fit(examples: list[Written]) -> Tensor:
    passages = [labelled(example) for example in examples]
    rows = [own for sentences, _ in passages for own in feature_rows(sentences)]
    flat = torch.tensor([*chain(*rows)])
    starts = torch.tensor([0, *accumulate(map(len, rows[:-1]))])
    labels = torch.tensor([kind for _, kinds in passages for kind in kinds])
    weights = torch.zeros(ROWS, 1 + len(KINDS), requires_grad=True)
    optimizer = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        scores = embedding_bag(flat, weights, starts, mode="sum")
        total = cross_entropy(scores, labels, reduction="sum") + PENALTY * weights.square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    return weights.detach()


def main() -> None:
    with replacing(WEIGHTS) as scratch:
        save_file({"weights": fit(training_order()).half()}, scratch)
    print(WEIGHTS)


if __name__ == "__main__":
    main()
