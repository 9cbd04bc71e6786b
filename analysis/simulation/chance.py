"""The exact chance that a roll succeeds, from putting every throw of its dice to the rules."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from itertools import combinations_with_replacement, product
from math import comb, factorial, prod
from random import Random
from typing import Any

from ...commands.decide import decide
from ...commands.questions import RollQuestion
from ...commands.ruleset import RuleSet
from ...duels.queries.knowledge import Known
from ...errors import IllegalMove
from ...events.common import DiceRolled
from ...events.inputs import Roll

_MOST_THROWS = 10_000
# How many ways a view's blanks are filled, to see that the chance does not hang on them.
_GUESSES = 16


def _throws(count: int, sides: int) -> Iterable[tuple[tuple[int, ...], int]]:
    """Each throw, with the number of ways that it falls. A large pool is taken to have no order."""
    faces = range(1, sides + 1)
    if sides**count <= _MOST_THROWS:
        return ((dice, 1) for dice in product(faces, repeat=count))
    return (
        (dice, factorial(count) // prod(map(factorial, Counter(dice).values())))
        for dice in combinations_with_replacement(faces, count)
    )


def _chance(ruleset: RuleSet[Any], state: Any, question: RollQuestion) -> Fraction | None:
    name, count, sides = question.fighter, question.count, question.sides
    if comb(sides + count - 1, count) > _MOST_THROWS:
        return None
    successes = 0
    for dice, ways in _throws(count, sides):
        try:
            events = decide(ruleset, state, Roll(name, dice)).events
        except IllegalMove:
            return None
        success = next((event.success for event in events if isinstance(event, DiceRolled)), None)
        if success is None:
            return None
        successes += ways * success
    return Fraction(successes, sides**count)


def chance(ruleset: RuleSet[Any], known: Known, question: RollQuestion) -> float | None:
    """None for a roll with no success or failure, too many dice, or a chance that hangs on a secret."""
    random = Random(0)
    guesses = (ruleset.resample(known.state, random) for _ in range(_GUESSES))
    found, *others = {
        _chance(ruleset, each, question) for each in (set(guesses) if known.hidden else [known.state])
    }
    return None if found is None or others else float(found)
