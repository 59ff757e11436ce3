"""Every model that can be trained, by the name that its run record bears."""

from pkgutil import resolve_name

from corefsum.errors import CorefsumError
from corefsum.model.fusion import Fusion

# A module of this package, and a class in it.
VARIANTS = {
    "base": "fusion:Fusion",
    "gnn": "gnn:CorefGNN",
    "attention": "attention:CorefAttention",
    "transformer": "transformer:CorefTransformer",
    "named": "named:Named",
    "attention-shuffled": "attention:ShuffledAttention",
    "attention-released": "attention:ReleasedAttention",
    "attention-unrepaired": "attention:UnrepairedAttention",
    "transformer-random": "transformer:RandomHeads",
}


def variant(name: str) -> type[Fusion]:
    if name not in VARIANTS:
        raise CorefsumError(f"Unknown variant {name!r}; choose from {', '.join(VARIANTS)}")
    return resolve_name(f"{__package__}.{VARIANTS[name]}")
