"""The one loop that runs a model over batches."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from corefsum.backbone.precision import autocast

Work = Callable[[list[list[Any]]], Iterator[list[Any]]]  # from batches, to each one's results


def each_batch(
    work: Work, items: Sequence[Any], batches: list[list[int]], precision: str = "auto"
) -> Iterator[dict[int, Any]]:
    """Each batch's results as soon as they are done, by their places in `items`."""
    results = work([[items[place] for place in batch] for batch in batches])
    for batch in batches:
        with torch.no_grad(), autocast(precision):
            found = next(results)
        yield dict(zip(batch, found, strict=True))
