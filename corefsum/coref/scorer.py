"""The default resolver's learned part: a small antecedent scorer on frozen BART-base."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from corefsum.coref.clusters import Clusters, group
from corefsum.coref.encoder import LAYERS
from corefsum.coref.features import TABLE_SIZES, Window, table_rows, windows, without_speaker_facts
from corefsum.coref.mentions import KINDS, Mention
from corefsum.coref.referents import Referents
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
        self.facts = nn.ModuleList(nn.Embedding(size, WIDTH) for size in TABLE_SIZES)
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
        tables = torch.cat([table.get_parameter("weight") for table in self.facts])
        pair = embedding_bag(table_rows(kinds[i], window.facts), tables, mode="sum")
        pair += anaphor.index_select(0, i)
        pair += antecedent.index_select(0, j)
        pair.addcmul_(query.index_select(0, i), key.index_select(0, j))
        pair += self.attention((window.attention.float() + 1e-4).log_().div_(3).add_(2))
        scores = torch.full((len(kinds), len(kinds)), -torch.inf)
        scores[i, j] = self.pair(pair)[:, 0]
        return scores.diagonal_scatter(self.no_antecedent(mention)[:, 0]).log_softmax(dim=-1)


@torch.inference_mode()
def decode(
    scorer: nn.Module, read: Iterable[Window], threshold: float = LINK_THRESHOLD
) -> Clusters:
    """Each mention joins the cluster whose members together are its likeliest antecedent.

    Clusters that name someone else are passed over.
    """
    cluster_of: dict[Mention, int] = {}
    referents = Referents()
    for window in read:
        rows = scorer(window).exp().tolist()
        for index, (mention, row) in enumerate(zip(window.mentions, rows, strict=True)):
            if mention in cluster_of:
                continue
            cluster, unlinked = len(cluster_of), row[index]  # a new cluster, unless one takes it
            support: dict[int, float] = defaultdict(float)
            if unlinked < threshold:
                for earlier, probability in zip(window.mentions[:index], row, strict=False):
                    support[cluster_of[earlier]] += probability
            for candidate in sorted(support, key=support.__getitem__, reverse=True):
                if referents.allows(mention, candidate):
                    cluster = candidate if unlinked < threshold else cluster
                    break
                unlinked += support[candidate]
            cluster_of[mention] = cluster
            referents.add(mention, cluster)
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
