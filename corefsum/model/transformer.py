"""Coref-Transformer (§4.3.2), and its controls."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from torch import Tensor

from corefsum.model.fusion import Fusion, Source
from corefsum.model.links import cluster_mean, neighbour_mean


@contextmanager
def replaced_head(
    attention: Any, head: int, links: Tensor, attend: Callable[..., Tensor] = cluster_mean
) -> Iterator[None]:
    """Make one head of a self-attention layer give A^c V in place of Softmax(QK^T/√d_k) V."""
    columns = slice(head * attention.head_dim, (head + 1) * attention.head_dim)
    values: list[Tensor] = []

    def keep_V(_module: Any, _inputs: Any, V: Tensor) -> None:
        values.append(V[..., columns])

    def replace(_module: Any, inputs: tuple[Tensor]) -> Tensor:
        heads = inputs[0].clone()  # Eq. 10's concatenation, (batch, n, d)
        heads[..., columns] = attend(values.pop(), links)
        return heads

    with (
        attention.v_proj.register_forward_hook(keep_V),
        attention.out_proj.register_forward_pre_hook(replace),
    ):
        yield


class CorefTransformer(Fusion):
    """Replaces the probed heads' attention with A^c (§4.3.2)."""

    uses_links = True
    picks_heads = "probed"

    def attend(self, V: Tensor, links: Tensor) -> Tensor:
        return cluster_mean(V, links)  # A^c V

    def forward(self, encoder: Any, source: Source) -> Tensor:
        with ExitStack() as hooks:
            for layer, head in self.recipe.heads:
                attention = encoder.layers[layer].self_attn
                hooks.enter_context(replaced_head(attention, head, source.links, self.attend))
            return super().forward(encoder, source)


class RandomHeads(CorefTransformer):
    picks_heads = "random"


class ShuffledTransformer(CorefTransformer):
    shuffles_links = True


class ReleasedTransformer(CorefTransformer):
    """The authors' code: four heads, in which a mention attends to itself and its neighbours."""

    head_layers = 4

    def attend(self, V: Tensor, links: Tensor) -> Tensor:
        return neighbour_mean(V, links, with_self=True)
