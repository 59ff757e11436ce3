"""From a checkpoint to summaries, on either engine; and the shipped weights."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={"loading": ["load_model"]},
)
