"""Confidence intervals."""

from math import sqrt
from statistics import NormalDist

Z_95 = NormalDist().inv_cdf(0.975)


def wilson_interval(proportion: float, n: int) -> tuple[float, float]:
    """The 95% score interval. The proportion may be a mean over repeats, and so no whole count out of n."""
    weight = Z_95**2 / n
    centre = (proportion + weight / 2) / (1 + weight)
    radius = sqrt(weight * proportion * (1 - proportion) + weight**2 / 4) / (1 + weight)
    return max(0.0, min(centre - radius, proportion)), min(1.0, max(centre + radius, proportion))
