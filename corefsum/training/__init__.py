"""From a model and its examples to a checkpoint (§5)."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "building": ["build_model"],
        "checkpoint": ["load_checkpoint"],
        "trainer": ["Trainer"],
    },
)
