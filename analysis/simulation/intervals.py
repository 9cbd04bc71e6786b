"""95% intervals for shares, means and differences."""

from math import hypot, sqrt
from statistics import NormalDist

from ..reports.data import Estimate, Interval


def z_for(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


Z = z_for(0.95)
_FIRST_T = (12.7062, 4.3027, 3.1824, 2.7764)


def t_for(freedom: int) -> float:
    """Student's 95% quantile. From 5 degrees of freedom, Fisher's expansion is right to three decimals."""
    if freedom <= len(_FIRST_T):
        return _FIRST_T[freedom - 1]
    terms = (
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return Z + sum(term * (1 / freedom) ** power for power, term in enumerate(terms, 1))


def wilson(count: int, n: int, z: float = Z) -> Interval:
    """Wilson's score interval, which stays honest near 0 and 1."""
    centre = (count + z * z / 2) / (n + z * z)
    half = z * sqrt(count * (n - count) / n + z * z / 4) / (n + z * z)
    return (0.0 if count == 0 else centre - half, 1.0 if count == n else centre + half)


def share(count: int, n: int) -> Estimate:
    return Estimate(count / n, wilson(count, n))


def difference(a: Estimate, b: Estimate) -> Estimate:
    """Newcombe's interval for a - b, where they come from separate duels."""
    gap = a.value - b.value
    below = hypot(a.value - a.interval[0], b.interval[1] - b.value)
    above = hypot(a.interval[1] - a.value, b.value - b.interval[0])
    return Estimate(gap, (gap - below, gap + above))


def mean(total: int, squares: int, n: int, most: int) -> Estimate:
    """Of counts from 0 to `most`. One alone says nothing of their spread."""
    value = total / n
    half = t_for(n - 1) * sqrt((n * squares - total * total) / (n - 1)) / n if n > 1 else most
    return Estimate(value, (max(value - half, 0.0), min(value + half, max(value, float(most)))))


def paired(better: int, worse: int, n: int, z: float = Z) -> Estimate:
    """The gap between two shares, from n pairs of which these many differ each way (Bonett and Price)."""
    up, down = (better + 1) / (n + 2), (worse + 1) / (n + 2)
    half = z * sqrt((up + down - (up - down) ** 2) / (n + 2))
    return Estimate((better - worse) / n, (max(up - down - half, -1.0), min(up - down + half, 1.0)))
