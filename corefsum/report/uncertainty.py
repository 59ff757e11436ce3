"""How far a difference between trained models could move, with other dialogues and other seeds."""

from collections.abc import Iterable, Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit as t_quantile

from corefsum.evaluation.significance import ALPHA, Interval

POWER = 0.8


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


def _critical(freedom: float, comparisons: int) -> float:
    return float(t_quantile(freedom, 1 - ALPHA / comparisons / 2))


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
        margin = float(t_quantile(self.freedom, POWER))
        return self.error * (_critical(self.freedom, comparisons) + margin)
