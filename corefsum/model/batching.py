"""Batches of similar lengths, since padding costs as much as text."""

import random
from collections.abc import Iterable, Sequence

POOL_BATCHES = 100  # sorting only within a pool keeps the batches different from epoch to epoch


def training_batches(lengths: Sequence[int], size: int, seed: str) -> list[list[int]]:
    """One epoch of indices. It depends on the seed alone, so a resumed run can rebuild it."""
    shuffler = random.Random(seed)
    order = shuffler.sample(range(len(lengths)), len(lengths))
    batches = []
    for start in range(0, len(order), size * POOL_BATCHES):
        pool = sorted(order[start : start + size * POOL_BATCHES], key=lengths.__getitem__)
        batches += [pool[first : first + size] for first in range(0, len(pool), size)]
    return shuffler.sample(batches, len(batches))


def within_budget(
    indices: Iterable[int], lengths: Sequence[int], tokens: int, size: int
) -> list[list[int]]:
    """Batches, longest first, of at most `size` dialogues and `tokens` padded tokens."""
    batches: list[list[int]] = []
    for index in sorted(indices, key=lambda index: -lengths[index]):
        last = batches[-1] if batches else None
        if last and len(last) < size and (len(last) + 1) * lengths[last[0]] <= tokens:
            last.append(index)
        else:
            batches.append([index])
    return batches
