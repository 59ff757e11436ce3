"""From a user's file to dialogues."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={"dialogues": ["as_dialogue", "read_dialogues"]},
)
