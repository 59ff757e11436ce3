"""Coref-Attention (§4.2), and its controls."""

from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor, nn

from corefsum.model.fusion import INITIAL_LAMBDA, Fusion, Source
from corefsum.model.links import cluster_mean, neighbour_mean
from corefsum.model.recipe import Recipe


class CorefAttention(Fusion):
    """Moves each mention's state toward its cluster's mean (§4.2)."""

    uses_links = True

    def __init__(self, config: Any, recipe: Recipe) -> None:
        super().__init__(config, recipe)
        self.lam = nn.Parameter(torch.tensor(INITIAL_LAMBDA))

    def mix(self, h: Tensor, links: Tensor) -> Tensor:
        a = cluster_mean(h, links)  # Eq. 5
        return self.lam * h + (1 - self.lam) * a  # Eq. 6

    def forward(self, encoder: Any, source: Source) -> Tensor:
        return self.mix(super().forward(encoder, source), source.links)


class ShuffledAttention(CorefAttention):
    shuffles_links = True


class UnrepairedAttention(CorefAttention):
    repairs_links = False


class ReleasedAttention(Fusion):
    """The authors' code: a mention and its chain neighbours, after three layers, with λ fixed."""

    uses_links = True

    def forward(self, encoder: Any, source: Source) -> Tensor:
        def mix(_layer: nn.Module, _inputs: Any, h: Tensor) -> Tensor:
            a = neighbour_mean(h, source.links, with_self=True)
            return INITIAL_LAMBDA * h + (1 - INITIAL_LAMBDA) * a

        with ExitStack() as hooks:
            for layer in encoder.layers[-3:]:
                hooks.enter_context(layer.register_forward_hook(mix))
            return super().forward(encoder, source)
