"""Every model that can be trained, by the name that its run record bears."""

from corefsum.messages import CorefsumError
from corefsum.model import attention, fusion, gnn, named, transformer

VARIANTS: dict[str, type[fusion.Fusion]] = {
    "base": fusion.Fusion,
    "gnn": gnn.CorefGNN,
    "attention": attention.CorefAttention,
    "transformer": transformer.CorefTransformer,
    "named": named.Named,
    "attention-shuffled": attention.ShuffledAttention,
    "attention-released": attention.ReleasedAttention,
    "attention-unrepaired": attention.UnrepairedAttention,
    "transformer-random": transformer.RandomHeads,
}


def variant(name: str) -> type[fusion.Fusion]:
    if name not in VARIANTS:
        raise CorefsumError(f"Unknown variant {name!r}; choose from {', '.join(VARIANTS)}")
    return VARIANTS[name]
