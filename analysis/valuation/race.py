"""Finds a better move by successive halving: each heat has fewer moves, and more rollouts of each."""

from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from ...duels.secrecy.seat_view import Known
from ..playout import key_of
from .features import Array
from .rollouts import Rollouts, Start

# Each heat's rollouts as a share of the last one's, and how many rivals go on from it.
_HEATS = ((1 / 8, 8), (3 / 8, 3), (1, 1))
_MOST_RIVALS = 60
# The share of the valuation's doubt that is held against a rival, or the most overrated one would win.
_WARINESS = 0.5


class Contest(NamedTuple):
    """A fighter's choice: the move to beat, and all their options."""

    known: Known
    step: int
    fighter: str
    move: str
    options: tuple[str, ...]


class _Field:
    """The rivals that are still in one contest, best first."""

    def __init__(self, contest: Contest, random: Random, draw: float) -> None:
        self._contest, self._draw = contest, draw
        others = [move for move in contest.options if move != contest.move]
        self.rivals = random.sample(others, min(len(others), _MOST_RIVALS))
        #: Each rival's gain in each heat so far, and the rollouts that those had.
        self._gains: dict[str, list[Array]] = {move: [] for move in self.rivals}
        self._counts: list[float] = []

    def starts(self, count: float) -> list[Start]:
        known, step, fighter, move, _ = self._contest
        return [Start(known, step, count, (fighter, each)) for each in (move, *self.rivals)]

    def narrow(self, values: Sequence[Array], count: float, going_on: int) -> None:
        """`values` are those of its `starts`."""
        names = self._contest.known.state.names
        own, drawn = names.index(self._contest.fighter), len(names)
        held, *others = (each[own] + self._draw * each[drawn] for each in values)
        self._counts.append(count)
        for move, worth in zip(self.rivals, others, strict=True):
            self._gains[move].append(worth - held)
        self.rivals = sorted(self.rivals, key=self.merit, reverse=True)[:going_on]

    def merit(self, move: str) -> float:
        gain = np.average(self._gains[move], axis=0, weights=self._counts)
        doubt = np.sqrt(np.mean((gain[1:] - gain[0]) ** 2))
        # The last digits vary with the processor, and would break ties differently on each.
        return round(float(gain[0] - _WARINESS * doubt), 6)


def race(
    rollouts: Rollouts, contests: Sequence[Contest], seed: str, *, effort: float, least: float, draw: float
) -> list[str | None]:
    """For each contest, the best rival, if it gains more than `least` on the move to beat.

    `effort` is the rollouts of each move in the last heat, and `draw` is what a draw is worth beside a win.
    """
    random = Random(key_of(seed, "rivals"))
    fields = [_Field(contest, random, draw) for contest in contests]
    for share, going_on in _HEATS:
        # A heat that would drop nobody is skipped, but the last also measures the winner's gain.
        racing = [each for each in fields if len(each.rivals) > (going_on if going_on > 1 else 0)]
        count = effort * share
        if starts := [start for each in racing for start in each.starts(count)]:
            values = iter(rollouts.values(starts, f"{seed} heat {going_on}"))
            for each in racing:
                each.narrow([next(values) for _ in range(1 + len(each.rivals))], count, going_on)
    return [next((move for move in each.rivals if each.merit(move) > least), None) for each in fields]
