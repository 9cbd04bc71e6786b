"""Estimates that carry their errors through any sum or difference.

A figure is the last axis of an array: the value, then some likely errors of its rollouts, then some likely
errors of the valuation. Errors that two figures share cancel when one is taken from the other.
"""

from collections.abc import Sequence
from math import hypot, sqrt

import numpy as np

from ..reports.data import Estimate
from ..simulation.intervals import z_for
from ..valuation.features import Array
from ..valuation.valuation import DOUBTS

CHECKS = 4
#: The normal quantile, and Student's for as many degrees of freedom as there are checks.
USUAL, SURE = (z_for(0.95), 2.776), (z_for(0.99), 4.604)


def checked(main: Array, checks: Sequence[Array], share: float) -> Array:
    """From the results of some rollouts, and of checks that each had this share of their number.

    Error is taken to fall with the root of the number. Where dice are shared out it falls faster than that.
    """
    value = main[..., :1]
    strays = (np.stack([check[..., 0] for check in checks], axis=-1) - value) * sqrt(share / (1 + share))
    # The last digits vary with the processor and its threads.
    return np.concatenate([value, strays, main[..., 1:] - value], axis=-1).round(7)


def margin_of(figure: Array, rollouts: float | None = None, level: tuple[float, float] = USUAL) -> float:
    """With the number of `rollouts`, it allows for an outcome too rare for any of them to have met."""
    z, t = level
    strays, doubts = figure[1 : 1 + CHECKS], figure[1 + CHECKS :]
    sampling = sqrt(float(strays @ strays) / CHECKS)
    unmet = z * z / (rollouts + z * z) if rollouts else 0
    return hypot(t * sampling, z * sqrt(float(doubts @ doubts) / DOUBTS), unmet)


def estimate(figure: Array, rollouts: float, least: float = -1) -> Estimate:
    value, margin = float(figure[0]), margin_of(figure, rollouts)
    return Estimate(value, (max(value - margin, least), min(value + margin, 1.0)))


def is_sure(figure: Array, rollouts: float) -> bool:
    """A duel has dozens of steps, so one false alarm in twenty would be too many."""
    return abs(float(figure[0])) > margin_of(figure, rollouts, SURE)
