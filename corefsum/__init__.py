"""A companion to "Coreference-Aware Dialogue Summarization".

`__init__.pyi` lists the names that may be used from here. Each is loaded when first used.
"""

import os

import lazy_loader

# Read by torch when it first allocates: on Linux, huge pages save a fifth of a CPU training step.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
