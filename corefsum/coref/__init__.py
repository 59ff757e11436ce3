"""From a dialogue to its clusters, and their repair (§3)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "colours": ["numbered_like"],
        "exchange": ["swap_names"],
        "repair": ["STEPS", "count_faults", "merge_chains"],
        "word_formats": ["as_conll", "as_jsonlines"],
    },
)
