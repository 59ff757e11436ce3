"""How far a difference could move: with other dialogues, and with other seeds."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from math import inf
from typing import NamedTuple

import numpy as np

RESAMPLES, ALPHA, SEED, SEEDS_NEEDED = 10_000, 0.05, 0, 3
POWER = 0.8


class Interval(NamedTuple):
    """A measured value, and the ends of its 95% interval."""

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


class Variance(NamedTuple):
    value: float
    freedom: float  # the degrees of freedom that it was measured with


def dialogue_variance(gains: np.ndarray) -> Variance:
    """Of the mean gain. This is what the paired bootstrap's spread tends to."""
    size = len(gains)
    return Variance(gains.var(ddof=1) / size, size - 1) if size > 1 else Variance(inf, 1)


def bootstrap_variance(interval: Interval, comparisons: int = 1) -> Variance:
    half_width = (interval.high - interval.low) / 2
    return Variance((half_width / _critical(inf, comparisons)) ** 2, inf)


def seed_variance(seed_means: Iterable[Sequence[float]]) -> Variance:
    """Of one run's score, pooled over the models. A model with k seeds gives k - 1 degrees."""
    repeated = [np.asarray(means) for means in seed_means if len(means) > 1]
    freedom = sum(len(means) - 1 for means in repeated)
    squares = sum(((means - means.mean()) ** 2).sum() for means in repeated)
    return Variance(squares / freedom if freedom else 0.0, freedom)


def _t_quantile(freedom: float, share: float) -> float:
    from scipy.special import stdtrit  # a plain install has only the bootstrap

    return float(stdtrit(freedom, share))


def _critical(freedom: float, comparisons: int) -> float:
    return _t_quantile(freedom, 1 - ALPHA / comparisons / 2)


class Estimate:
    """A value whose error has several independent sources."""

    def __init__(self, value: float, *sources: Variance) -> None:
        total = sum(source.value for source in sources)
        # Welch and Satterthwaite: a large source that few seeds measured leaves few degrees.
        doubt = sum(source.value**2 / source.freedom for source in sources if source.value)
        self.value, self.error = float(value), float(total**0.5)
        self.freedom = total**2 / doubt if 0 < doubt < inf else inf

    def interval(self, comparisons: int = 1) -> Interval:
        """Student's 95% interval, widened by Bonferroni's rule."""
        reach = self.error * _critical(self.freedom, comparisons)
        return Interval(self.value, self.value - reach, self.value + reach)

    def detectable(self, comparisons: int = 1) -> float:
        """The smallest true gain whose interval would lie above zero four times in five."""
        margin = _t_quantile(self.freedom, POWER)
        return self.error * (_critical(self.freedom, comparisons) + margin)
