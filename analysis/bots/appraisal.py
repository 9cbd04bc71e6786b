"""Guesses a side's chance at the start of a round, so that a search can stop its rollouts there.

It knows no rule set. It watches random bots play this set-up for a moment, and fits a straight line
from the fighters' values to the result, by least-squares temporal differences (LSTD).
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import accumulate
from random import Random
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import astuple, fields
from numpy.typing import NDArray

from ...commands.ruleset import RuleSet
from ...commands.setup import begin
from ...events.sheets import HouseRules, Sheet
from ...projections.state import Fighter, Outcome, State
from ..playout import Luck, play_on
from .simple import simple_bots

STUDY_STEPS = 20_000
_LONGEST_STUDIED = 1_500
# How far a round's worth is judged by all that followed it, and not by the next round alone.
_TRACE = 0.3
# Shrinks each weight as this many rounds of contrary evidence would.
_RIDGE = 1.0
_MOST_FEATURES = 40
_PARTS = 8
# A weight within two standard errors of nothing counts for nothing.
_DOUBT = 4

Features = dict[str, float]
#: Each feature's mean, and half of its range.
Spreads = dict[str, tuple[float, float]]
Array = NDArray[np.floating[Any]]


def score(outcome: Outcome | None, name: str) -> float:
    """A duel that would not end counts as a draw."""
    return float(name in outcome.winners) if outcome and outcome.winners else 0.5


@cache
def _optional(kind: type[Fighter]) -> set[str]:
    return {field.name for field in fields(kind) if field.default is None}


@lru_cache(maxsize=8192)
def _features(fighter: Fighter) -> tuple[tuple[str, float], ...]:
    """Each number, and each word such as a condition."""
    if fighter.out:
        return (("out", 1),)
    found: list[tuple[str, float]] = []
    for key, value in zip(fighter.__struct_fields__, astuple(fighter), strict=True):
        if isinstance(value, int | float):
            # An optional number, such as the round in which a weapon fell, marks a condition.
            found.append((key, 1 if key in _optional(type(fighter)) else value))
        elif isinstance(value, tuple | frozenset):
            found += [(f"{key}={each}", 1) for each in sorted(v for v in value if isinstance(v, str))]
        elif isinstance(value, str) and value and key != "name":
            found.append((f"{key}={value}", 1))
    return tuple(found)


def _lead(state: Any, side: tuple[str, ...]) -> Features:
    """By how much this side's values exceed the others'."""
    lead: Features = {}
    for fighter in state.fighters:
        sign = 1 if fighter.name in side else -1
        for key, value in _features(fighter):
            lead[key] = lead.get(key, 0) + sign * value
    for key in state.__struct_fields__:
        # Such as who has the initiative.
        if type(holder := getattr(state, key)) is str and holder in state.names:
            lead[f"has {key}"] = 1 if holder in side else -1
    return lead


class Line(NamedTuple):
    base: float
    weights: Features

    def at(self, lead: Features) -> float:
        weight = self.weights.get
        guess = self.base + sum([weight(key, 0) * value for key, value in lead.items()])
        # The line runs past 0 and 1. Bend it, so that more is still better but nothing beats a win.
        if abs(excess := guess - 0.5) > 0.35:
            over = abs(excess) - 0.35
            return 0.5 + (0.35 + over / (1 + over / 0.15)) * (1 if excess > 0 else -1)
        return guess


class Appraisal(NamedTuple):
    """Two opinions. A search would chase the noise in `full`, and spend freely whatever `sure` leaves out."""

    side: tuple[str, ...]
    sure: Line
    full: Line

    def __call__(self, state: State) -> tuple[float, float]:
        if state.outcome is not None:
            result = score(state.outcome, self.side[0])
            return result, result
        lead = _lead(state, self.side)
        return self.sure.at(lead), self.full.at(lead)


@lru_cache(maxsize=8)
def _study(ruleset: RuleSet[Any], sheets: tuple[Sheet, ...], rules: HouseRules) -> list[list[Any]]:
    """For each of some duels, its state as each round begins, and then its last."""
    opening = begin(ruleset, sheets, rules).state
    bots, random = simple_bots(ruleset, opening.names, "random", {}), Random(0)
    duels: list[list[Any]] = []
    spent = 0
    while spent < STUDY_STEPS:
        states, luck, left = [opening], Luck(random.getrandbits(60)), _LONGEST_STUDIED
        while states[-1].outcome is None and left:
            state, steps = play_on(ruleset, states[-1], bots, luck, random, steps=left, one_round=True)
            states.append(state)
            left = left - steps if steps else 0
        spent += max(_LONGEST_STUDIED - left, 1)
        duels.append(states)
    return duels


@lru_cache(maxsize=64)
def appraisal(
    ruleset: RuleSet[Any], sheets: tuple[Sheet, ...], rules: HouseRules, side: tuple[str, ...]
) -> Appraisal:
    """The same for the same arguments, whatever was asked before."""
    duels = [
        ([_lead(state, side) for state in states[:-1]], score(states[-1].outcome, side[0]))
        for states in _study(ruleset, sheets, rules)
    ]
    spreads = _spreads([lead for leads, _ in duels for lead in leads])
    parts = np.zeros((_PARTS, len(spreads) + 1, len(spreads) + 2))
    for number, (leads, result) in enumerate(duels):
        if leads:
            parts[number % _PARTS] += _equations(leads, result, spreads)
    whole = parts.sum(axis=0)
    base, *weights = _fit(whole, spreads).tolist()
    # The jackknife: how much the weights change when each part in turn is left out.
    variances = np.var([_fit(whole - part, spreads)[1:] for part in parts], axis=0) * (_PARTS - 1)
    shrunk = [
        weight and weight * max(0.0, 1 - _DOUBT * variance / weight**2)
        for weight, variance in zip(weights, variances.tolist(), strict=True)
    ]

    def line(slopes: list[float]) -> Line:
        kept = {key: slope for key, slope in zip(spreads, slopes, strict=True) if slope}
        return Line(0.5 + base - sum(slope * spreads[key][0] for key, slope in kept.items()), kept)

    return Appraisal(side, line(shrunk), line(weights))


def _equations(leads: Sequence[Features], result: float, spreads: Spreads) -> Array:
    """From one duel's leads, round by round. Each row ends in its right-hand side, and duels add up."""
    rounds = np.array([[1.0, *(lead.get(key, 0) - spreads[key][0] for key in spreads)] for lead in leads])
    traces = np.array(list(accumulate(rounds, lambda trace, values: _TRACE * trace + values)))
    drops = -np.diff(rounds, axis=0, append=0)
    return np.column_stack([traces.T @ drops, traces[-1] * (result - 0.5)])


def _fit(equations: Array, spreads: Spreads) -> Array:
    ridge = _RIDGE * np.diag([1.0, *(size**2 for _, size in spreads.values())])
    # The last digits vary with the processor, and would break ties between moves differently on each.
    return np.linalg.solve(equations[:, :-1] + ridge, equations[:, -1]).round(9)


def _spreads(rounds: Sequence[Features]) -> Spreads:
    """Only of the features that vary most often."""
    found = {}
    for key in dict.fromkeys(key for lead in rounds for key in lead):
        values = [lead.get(key, 0) for lead in rounds]
        if unusual := len(values) - values.count(values[0]):
            found[key] = unusual, sum(values) / len(values), (max(values) - min(values)) / 2
    kept = sorted(found, key=lambda key: -found[key][0])[:_MOST_FEATURES]
    return {key: found[key][1:] for key in kept}
