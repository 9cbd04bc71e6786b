"""Scores a state by how many seldom seen values it holds at once, for a search with no claim to go by.

Faults hide where rare conditions meet. Random play is seldom there, and soon leaves again.
"""

from collections.abc import Iterable, Mapping
from random import Random
from typing import Any

#: A lasting value that is not as it began: its name, and its `level`.
Mark = tuple[str, Any]

_NEAR_ZERO, _FAR_UP = 4, 8


def level(value: Any, first: Any) -> Any:
    """What a changed value has in common with those of fighters who began with another."""
    if type(value) is not int:
        return value
    if type(first) is not int:
        return "set"
    return max(-1, min(value, _NEAR_ZERO)) if value < first else ("up", min(value - first, _FAR_UP))


class RarityScorer:
    """Each has its own weights for the values, or else every climb would end on the same peak."""

    def __init__(self, rarity: Mapping[Mark, float], unseen: Mapping[str, float], random: Random) -> None:
        self._rarity, self._unseen = rarity, unseen
        self._weights = {key: random.random() ** 2 for key in sorted(unseen)}
        self._second = random.random()

    def score(self, fighters: Iterable[Iterable[Mark]]) -> float:
        """Only two fighters count, or a crowd would always win."""
        *_, second, first = sorted([0, 0, *(sum(map(self._worth, marks)) for marks in fighters)])
        return first + self._second * second

    def _worth(self, mark: Mark) -> float:
        key = mark[0]
        return self._weights[key] * self._rarity.get(mark, self._unseen[key])
