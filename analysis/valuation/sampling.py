"""Shares dice, deals and bots' whims out evenly among rollouts, so that few of them do the work of many."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from math import sqrt
from random import Random
from typing import Any

from ...commands.questions import DrawQuestion, MoveQuestion, RollQuestion
from ..playout import Bot

_MOST_THROWS, _MOST_WHIMS = 1_296, 64
# Multiples of these spread evenly between 0 and 1, each on its own and any two together.
_STRIDES = [sqrt(prime) % 1 for prime in (2, 3, 5, 7, 11, 13, 19, 23, 29, 31, 41, 43, 47, 53, 59, 61, 67, 71)]


class Lattice:
    """A number from 0 to 1 for each rollout at each chance event. The lattice is shifted at random."""

    def __init__(self, key: int) -> None:
        self._random = Random(key)
        self._lines: dict[object, tuple[float, float]] = {}

    def offset(self, event: object, rollout: int) -> float:
        if (line := self._lines.get(event)) is None:
            laps, at = divmod(len(self._lines), len(_STRIDES))
            line = self._lines[event] = self._random.random(), _STRIDES[at] * (1 + laps)
        return (line[0] + rollout * line[1]) % 1


class Whim(Random):
    """Randomness whose first number is given. `given` is None once that has been taken."""

    given: float | None = None

    def random(self) -> float:
        given, self.given = self.given, None
        return super().random() if given is None else given

    def getrandbits(self, k: int, /) -> int:
        self.given = None
        return super().getrandbits(k)

    def choice(self, seq: Any) -> Any:
        return seq[0] if len(seq) == 1 else seq[int(self.random() * len(seq))]

    def moves(self, bot: Bot, state: Any, question: MoveQuestion, count: int, offset: float) -> list[str]:
        """An even sample of what the bot would play, or the one move that it is sure to."""
        count, moves = min(count, _MOST_WHIMS), []
        for part in range(count):
            self.given = (part + offset) / count
            moves.append(bot(state, question, self))
            if self.given is not None:
                break
        return moves


@lru_cache(maxsize=64)
def _throws(count: int, sides: int) -> list[tuple[int, ...]]:
    return sorted(product(range(1, sides + 1), repeat=count), key=sum)


def falls(question: RollQuestion | DrawQuestion, count: int, offset: float) -> Sequence[tuple[Any, ...]]:
    """At most `count` ways for the dice or cards to fall, each with the same chance as the others."""
    if type(question) is RollQuestion and question.sides**question.count <= _MOST_THROWS:
        throws = _throws(question.count, question.sides)
        if count >= (ways := len(throws)):
            return throws
        return [throws[int((part + offset) / count * ways) % ways] for part in range(count)]
    random = Random(offset)
    if isinstance(question, DrawQuestion):
        return [tuple(random.sample(question.deck, question.count)) for _ in range(count)]
    return [tuple(random.choices(range(1, question.sides + 1), k=question.count)) for _ in range(count)]
