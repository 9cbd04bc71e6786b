"""Values to steer a duel towards, and how far a state is from them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from msgspec import Struct
from msgspec.structs import replace


class Aim(Struct, frozen=True):
    """One value, on its way from what it is at the start to what it is at a failure."""

    #: Empty for a value of the state itself.
    fighter: str
    key: str
    first: Any
    last: Any
    #: It only ever moves one way, so to pass it is to miss it.
    one_way: bool = False
    #: To pass it does as well.
    or_beyond: bool = False
    #: Other values that do as well, as any round does up to a claim's last.
    also: frozenset[Any] = frozenset()

    def of(self, state: Any) -> Any:
        return getattr(state.fighter(self.fighter) if self.fighter else state, self.key)

    def put(self, state: Any, value: Any) -> Any:
        change = {self.key: value}
        return state.with_fighter(self.fighter, **change) if self.fighter else replace(state, **change)

    def distance(self, value: Any) -> float:
        """1 at the start, and 0 at the failure."""
        last = self.last
        if value == last or value in self.also:
            return 0
        if type(value) is type(last) is type(self.first) is int:
            left = (last - value) / (last - self.first) if last != self.first else -abs(last - value) / 4
            if left < 0 and (self.one_way or self.or_beyond):
                return 0 if self.or_beyond else 2
            # Even the nearest miss takes a whole move to mend.
            return 0.4 + 0.6 * abs(left)
        if isinstance(value, tuple | frozenset) and isinstance(last, tuple | frozenset) and last:
            missing = sum(each not in value for each in last)
            surplus = 0 if self.or_beyond else len(value) - len(last) + missing
            return (missing + 0.2 * surplus) / len(last)
        return 0 if self.or_beyond and value != self.first else 1


def distance(aims: Sequence[Aim], values: Sequence[Any]) -> float:
    return sum(map(Aim.distance, aims, values)) / (len(aims) or 1)


def moves_one_way(values: Sequence[Any]) -> bool:
    moves = [(a, b) for a, b in pairwise(values) if a != b]
    return len({a < b for a, b in moves} if all(type(each) is int for each in values) else moves) <= 1
