"""Every model that can be trained, by the name that its run record bears."""

import inspect
import re
import sys
from pathlib import Path
from pkgutil import resolve_name

from corefsum.errors import CorefsumError, first_line
from corefsum.model.fusion import Fusion
from corefsum.storage import digest, home

# A module of this package, and a class in it.
VARIANTS = {
    "base": "fusion:Fusion",
    "gnn": "gnn:CorefGNN",
    "attention": "attention:CorefAttention",
    "transformer": "transformer:CorefTransformer",
    "named": "named:Named",
    "gnn-identity": "gnn:IdentityGNN",
    "named-addressed": "remedies:Addressed",
    "named-margin": "remedies:Margin",
    "attention-shuffled": "attention:ShuffledAttention",
    "attention-released": "attention:ReleasedAttention",
    "attention-unrepaired": "attention:UnrepairedAttention",
    "transformer-random": "transformer:RandomHeads",
    "transformer-shuffled": "transformer:ShuffledTransformer",
    "transformer-released": "transformer:ReleasedTransformer",
}


def variant(name: str) -> type[Fusion]:
    """One of ours, or the user's own as `module:Class`, which imports that module."""
    if name in VARIANTS:
        return resolve_name(f"{__package__}.{VARIANTS[name]}")
    if not re.fullmatch(r"\w[\w.]*:\w+", name):
        raise CorefsumError(
            f"Unknown variant {name!r}; choose from {', '.join(VARIANTS)}, "
            "or name your own as module:Class"
        )
    sys.path += {str(Path.cwd()), str(home())} - set(sys.path)
    try:
        found = resolve_name(name)
    except (ImportError, AttributeError, SyntaxError, ValueError) as error:
        raise CorefsumError(f"Could not load the variant {name}: {first_line(error)}") from None
    if not (isinstance(found, type) and issubclass(found, Fusion)):
        raise CorefsumError(f"{name} is not a subclass of corefsum.model.fusion.Fusion")
    try:
        inspect.signature(found).bind("config", "recipe")
    except TypeError:
        raise CorefsumError(
            f"{name} needs the constructor __init__(self, config, recipe)"
        ) from None
    return found


def code_digest(name: str) -> str | None:
    """Editing a user's module makes another model. For ours, `METHOD_VERSION` says so."""
    found = variant(name)
    file = None if name in VARIANTS else getattr(inspect.getmodule(found), "__file__", None)
    return digest(Path(file).read_bytes().hex()) if file else None
