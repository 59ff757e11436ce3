"""The paired bootstrap, and the rule that turns a difference into a verdict."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

RESAMPLES, ALPHA, SEED, SEEDS_NEEDED = 10_000, 0.05, 0, 3


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return "{:+.2f} [{:+.2f}, {:+.2f}]".format(*self)


@lru_cache(maxsize=4)
def _times_drawn(size: int) -> np.ndarray:
    """How often each of `size` rows is in each resample."""
    draws = np.random.RandomState(SEED)  # unlike Generator, its stream is frozen across versions
    counts = np.empty((RESAMPLES, size), dtype=np.uint8)
    for resample in counts:
        resample[:] = np.bincount(draws.randint(size, size=size), minlength=size)
    return counts


def resampled_means(rows: np.ndarray) -> np.ndarray:
    """The columns' means in each resample. Going by blocks keeps memory small."""
    blocks = np.array_split(_times_drawn(len(rows)), 100)
    return np.concatenate([block.astype(float) @ rows for block in blocks]) / len(rows)


def bootstrap(
    rows: np.ndarray, comparisons: int = 1, statistic: Callable[..., np.ndarray] = lambda m: m
) -> Interval:
    """A 95% interval, widened by Bonferroni's rule, for a statistic of the columns' means.

    Each row is one dialogue, so resampling rows keeps the systems paired.
    """
    rows = np.asarray(rows, dtype=float).reshape(len(rows), -1)
    tail = ALPHA / comparisons / 2
    low, high = np.nanquantile(statistic(*resampled_means(rows).T), [tail, 1 - tail])
    return Interval(float(statistic(*rows.mean(0))), float(low), float(high))


def gain_at_equal_length(gain: np.ndarray, extra_words: np.ndarray, comparisons: int) -> Interval:
    """The intercept of a line through each dialogue's gain against its change in length."""

    def intercept(x: np.ndarray, y: np.ndarray, xx: np.ndarray, xy: np.ndarray) -> np.ndarray:
        return y - x * (xy - x * y) / np.maximum(xx - x * x, 1e-12)

    columns = [extra_words, gain, extra_words**2, extra_words * gain]
    return bootstrap(np.stack(columns, axis=1), comparisons, intercept)


def verdict(gain: Interval, seed_range: float = 0.0) -> str:
    """A gain must exclude zero, and exceed what BART-base's seeds differ by."""
    if gain.low > 0 and gain.value > seed_range:
        return "supported"
    if gain.high < 0 and -gain.value > seed_range:
        return "contradicted"
    return "inconclusive"
