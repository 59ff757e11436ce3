"""Coref-GNN (§4.1)."""

from typing import Any

import torch
from torch import Tensor, nn

from corefsum.model.fusion import INITIAL_LAMBDA, Fusion, Source
from corefsum.model.links import neighbour_mean
from corefsum.model.recipe import Recipe


class GraphLayer(nn.Module):
    """One coreference graph encoding layer."""

    def __init__(self, d: int, dropout: float) -> None:
        super().__init__()
        self.W0, self.W1, self.W2 = nn.Linear(d, d), nn.Linear(d, d), nn.Linear(d, d)
        self.norm_v, self.norm_h = nn.LayerNorm(d), nn.LayerNorm(d)
        self.dropout = nn.Dropout(dropout)

    def forward(self, h: Tensor, links: Tensor) -> Tensor:
        u = self.W1(self.W0(h).relu())  # Eq. 1
        v = self.norm_v(h + self.dropout(u))  # Eq. 2
        w = self.W2(neighbour_mean(v, links)).relu()  # Eq. 3: W2 is linear, so the mean goes first
        return self.norm_h(self.dropout(w) + v)  # Eq. 4


class CorefGNN(Fusion):
    """Passes states along the coreference graph, and mixes them with BART's (§4.1)."""

    uses_links = True

    def __init__(self, config: Any, recipe: Recipe) -> None:
        super().__init__(config, recipe)
        self.layers = nn.ModuleList(
            GraphLayer(config.d_model, config.dropout) for _ in range(recipe.graph_layers)
        )
        self.lam = nn.Parameter(torch.tensor(INITIAL_LAMBDA))

    def forward(self, encoder: Any, source: Source) -> Tensor:
        H = H_G = super().forward(encoder, source)
        for layer in self.layers:
            H_G = layer(H_G, source.links)
        return self.lam * H + (1 - self.lam) * H_G

    def fast_parameters(self) -> list[nn.Parameter]:
        return list(self.layers.parameters())


class IdentityGNN(CorefGNN):
    """Ours: it starts as BART, at λ = 1, so untrained layers cannot scramble BART's states."""

    def __init__(self, config: Any, recipe: Recipe) -> None:
        super().__init__(config, recipe)
        nn.init.ones_(self.lam)

    def fast_parameters(self) -> list[nn.Parameter]:
        """At BART's rate, λ could move only about 0.05 in an epoch of SAMSum."""
        return list(self.parameters())
