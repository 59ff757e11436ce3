"""A companion to "Coreference-Aware Dialogue Summarization".

The names below are the public interface. Submodules serve the notebooks, and may change.
"""

import os

# Read by torch when it first allocates: on Linux, huge pages save a fifth of a CPU training step.
os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")

from corefsum.api import Resolution, Summary, resolve, summarize
from corefsum.data.dialogue import Dialogue, Turn
from corefsum.data.reading import read_dialogues
from corefsum.errors import CorefsumError
from corefsum.moved import forward_moved_modules

forward_moved_modules()

__all__ = [
    "CorefsumError",
    "Dialogue",
    "Resolution",
    "Summary",
    "Turn",
    "read_dialogues",
    "resolve",
    "summarize",
]
