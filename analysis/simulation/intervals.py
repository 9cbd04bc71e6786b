"""95% intervals for shares, means and differences."""

from math import hypot, sqrt
from statistics import NormalDist

from ..reports.data import Estimate, Interval


def z_for(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


Z = z_for(0.95)


def wilson(count: int, n: int, z: float = Z) -> Interval:
    """Wilson's score interval, which stays honest near 0 and 1."""
    centre = (count + z * z / 2) / (n + z * z)
    half = z * sqrt(count * (n - count) / n + z * z / 4) / (n + z * z)
    return (0.0 if count == 0 else centre - half, 1.0 if count == n else centre + half)


def share(count: int, n: int) -> Estimate:
    return Estimate(count / n, wilson(count, n))


def margin(estimate: Estimate) -> float:
    """The farther end's distance."""
    return max(estimate.value - estimate.interval[0], estimate.interval[1] - estimate.value)


def difference(a: Estimate, b: Estimate) -> Estimate:
    """Newcombe's interval for a - b. Where both met the same luck, it errs on the wide side."""
    gap = a.value - b.value
    below = hypot(a.value - a.interval[0], b.interval[1] - b.value)
    above = hypot(a.interval[1] - a.value, b.value - b.interval[0])
    return Estimate(gap, (gap - below, gap + above))


def mean(total: int, squares: int, n: int) -> Estimate:
    value = total / n
    half = Z * sqrt((n * squares - total * total) / (n - 1)) / n if n > 1 else value
    return Estimate(value, (value - half, value + half))


def paired(better: int, worse: int, n: int, z: float = Z) -> Estimate:
    """The gap between two shares, from n pairs of which these many differ each way (Bonett and Price)."""
    up, down = (better + 1) / (n + 2), (worse + 1) / (n + 2)
    half = z * sqrt((up + down - (up - down) ** 2) / (n + 2))
    return Estimate((better - worse) / n, (max(up - down - half, -1.0), min(up - down + half, 1.0)))
