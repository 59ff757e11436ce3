"""The plain encoder. A variant is a subclass that changes it, the text it reads, or its loss."""

from typing import Any, ClassVar, NamedTuple

from torch import Tensor, nn

from corefsum.coref.clusters import Clusters
from corefsum.data.dialogue import Dialogue
from corefsum.model.recipe import Recipe

INITIAL_LAMBDA = 0.7


class Source(NamedTuple):
    """A padded batch of dialogues. Each tensor is (batch, n)."""

    ids: Tensor
    mask: Tensor
    links: Tensor


class Fusion(nn.Module):
    """How coreference enters BART. This class adds nothing; each variant is a subclass."""

    uses_links: ClassVar = False
    shuffles_links: ClassVar = False
    repairs_links: ClassVar = True
    picks_heads: ClassVar[str | None] = None  # "probed" or "random"
    head_layers: ClassVar = 2  # it picks one head in each of this many last layers

    def __init__(self, config: Any, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe

    def rewrite(self, dialogue: Dialogue, clusters: Clusters) -> tuple[str, Clusters]:
        """The text that the encoder reads, and the clusters in it."""
        return dialogue.text, clusters

    def forward(self, encoder: Any, source: Source) -> Tensor:
        """H, (batch, n, d), for the decoder."""
        return encoder(input_ids=source.ids, attention_mask=source.mask).last_hidden_state

    def false_summary(self, dialogue: Dialogue) -> str | None:
        """One that training should make less likely than the reference."""
        return None

    def fast_parameters(self) -> list[nn.Parameter]:
        """Those that learn at the graph layers' rate, and not at BART's."""
        return []

    def learned_lambda(self) -> float | None:
        """λ, if this variant has a parameter `lam`."""
        lam = getattr(self, "lam", None)
        return None if lam is None else round(lam.item(), 6)
