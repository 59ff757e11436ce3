"""The `Dialogue`, and the public corpora."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__,
    submod_attrs={"corpora": ["bundled", "running_example", "samsum"]},
)
