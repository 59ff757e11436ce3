"""The default resolver's learned part: a small antecedent scorer on frozen BART-base."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

import torch
from safetensors.torch import load_file
from torch import Tensor, nn

from corefsum.coref.clusters import Clusters, group
from corefsum.coref.features import FACT_SIZES, LAYERS, Window, windows, without_speaker_facts
from corefsum.coref.mentions import KINDS, Mention
from corefsum.coref.weights import WEIGHTS
from corefsum.data.dialogue import Dialogue

STATE_SIZE, ATTENTION_SIZE, WIDTH = 768 * len(LAYERS), 2 * 72, 96
LINK_THRESHOLD = 0.4  # a mention is linked when "no antecedent" is less likely than this


class AntecedentScorer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.mention = nn.Sequential(
            nn.LayerNorm(STATE_SIZE), nn.Dropout(0.4), nn.Linear(STATE_SIZE, WIDTH), nn.GELU()
        )
        self.kind = nn.Embedding(KINDS, WIDTH)
        self.roles = nn.Sequential(nn.Dropout(0.2), nn.Linear(WIDTH, 4 * WIDTH))
        self.attention = nn.Sequential(nn.Linear(ATTENTION_SIZE, WIDTH))
        self.facts = nn.ModuleList(nn.Embedding(size, WIDTH) for size in FACT_SIZES)
        self.pair = nn.Sequential(nn.GELU(), nn.Linear(WIDTH, 48), nn.GELU(), nn.Linear(48, 1))
        self.no_antecedent = nn.Linear(WIDTH, 1)
        for table in (self.kind, *self.facts):
            nn.init.normal_(table.get_parameter("weight"), std=0.1)

    def forward(self, window: Window) -> Tensor:
        """Log-probabilities (mentions, mentions) of antecedents; the diagonal stands for none."""
        kinds = torch.tensor([mention.kind for mention in window.mentions])
        mention = self.mention(window.states.float()) + self.kind(kinds)
        anaphor, antecedent, query, key = self.roles(mention).chunk(4, dim=-1)
        i, j = window.pairs
        pair = anaphor[i] + antecedent[j] + query[i] * key[j]
        pair = pair + self.attention((window.attention.float() + 1e-4).log() / 3 + 2)
        for table, values in zip(self.facts, window.facts.T, strict=True):
            pair = pair + table(values)
        scores = torch.full((len(kinds), len(kinds)), -torch.inf)
        scores[i, j] = self.pair(pair)[:, 0]
        return scores.diagonal_scatter(self.no_antecedent(mention)[:, 0]).log_softmax(dim=-1)


@torch.no_grad()
def decode(
    scorer: nn.Module, read: Iterable[Window], threshold: float = LINK_THRESHOLD
) -> Clusters:
    """Each mention joins the cluster whose members together are its likeliest antecedent."""
    cluster_of: dict[Mention, int] = {}
    for window in read:
        for index, row in enumerate(scorer(window).exp().tolist()):
            if window.mentions[index] in cluster_of:
                continue
            support: dict[int, float] = defaultdict(float)
            for earlier, probability in zip(window.mentions[:index], row, strict=False):
                support[cluster_of[earlier]] += probability
            linked = row[index] < threshold
            best = max(support, key=support.__getitem__) if linked else len(cluster_of)
            cluster_of[window.mentions[index]] = best
    # "that" and "that band" in one cluster are one mention, so the longer replaces the shorter.
    spans = {(m.span[0], cluster_of[m]): m.span for m in sorted(cluster_of, key=lambda m: m.span)}
    return group({span: cluster for (_, cluster), span in spans.items()})


@cache
def trained_scorer(name: str) -> AntecedentScorer:
    scorer = AntecedentScorer()
    scorer.load_state_dict(load_file(WEIGHTS[name]))
    return scorer.eval()


def seen_by(name: str, read: Iterable[Window]) -> Iterable[Window]:
    return map(without_speaker_facts, read) if name == "document" else read


def resolve_by_scorer(dialogue: Dialogue, separator: str = "\n", name: str = "default") -> Clusters:
    return decode(trained_scorer(name), seen_by(name, windows(dialogue, separator)))
