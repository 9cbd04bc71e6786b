"""Asks a claim what would break it, by showing it real steps with some values made up.

A made-up step proves nothing, since no play may lead to it. It only gives the search something to steer for.
"""

from collections.abc import Sequence
from random import Random
from typing import Any

from msgspec.structs import replace

from ...commands.invariants import Invariant, Transition, first_broken
from ..aims import Aim, moves_one_way
from ..playout import Playout
from .focus import Focus

_TRIES = 1_500
_FAR = 30
MadeUp = dict[Aim, Any]


class GoalFinder:
    def __init__(self, claim: Invariant, focus: Focus, lines: Sequence[Playout], random: Random) -> None:
        """`lines` are of one set-up."""
        self._claim, self._focus, self._random = claim, focus, random
        opening = lines[0].steps[len(lines[0].case.opening)].after
        self._steps = [step for line in lines for step in line.steps[1:][-100:] if step.events_of(claim.on)]
        self._ends = [step for step in self._steps if step.after.outcome] or self._steps
        #: Each value that the claim looks at, with what it has been seen to be.
        self._seen: dict[Aim, list[Any]] = {}
        for name, key in focus.fields(opening):
            aim = Aim(name, key, None, None)
            runs = [[aim.of(step.after) for step in line.steps[-300:]] for line in lines]
            seen = list(dict.fromkeys(value for run in runs for value in run))
            if all(map(_is_simple, seen)):
                # It takes a few changes, of anybody's, to tell.
                alike = [Aim(other, key, None, None) for other in (opening.names if name else [""])]
                runs = [
                    [each.of(step.after) for step in line.steps[-300:]] for line in lines for each in alike
                ]
                one_way = all(map(moves_one_way, runs)) and len({each for run in runs for each in run}) > 3
                self._seen[Aim(name, key, aim.of(opening), None, one_way)] = seen

    def goal(self) -> tuple[Aim, ...]:
        """The fewest and mildest values that were found to break it, if any were."""
        random = self._random
        for _ in range(_TRIES if self._steps and self._seen else 0):
            step = random.choice(random.choice((self._steps, self._ends)))
            bold, both = random.choice((0.4, 0.8, 1)), random.random() < 0.5
            made_up = {
                aim: self._value(aim) if random.random() < bold else aim.of(step.after) for aim in self._seen
            }
            if self._breaks(step, made_up, both):
                return self._needed(step, made_up, both)
        return ()

    def _value(self, aim: Aim) -> Any:
        random, seen, focus = self._random, self._seen[aim], self._focus
        if random.random() < 0.25:
            return random.choice((aim.first, random.choice(seen)))
        if type(aim.first) is bool:
            return random.random() < 0.7
        if isinstance(aim.first, tuple):
            items = sorted({item for each in seen for item in each})
            named = [item for item in items if item in focus.words]
            return tuple(item for item in named or items if random.random() < 0.8)
        if any(type(each) is int for each in seen):
            return int(random.choice(focus.numbers)) + random.choice((0, 0, 0, 0, 0, 0, 1, -1))
        return random.choice(seen)

    def _breaks(self, step: Transition[Any], made_up: MadeUp, both: bool) -> bool:
        before, after = step.before, step.after
        for aim, value in made_up.items():
            before, after = aim.put(before, value) if both else before, aim.put(after, value)
        try:
            shown = replace(step, before=before, after=after).following(step.history[-1])
            return first_broken([self._claim], shown) is not None
        except Exception:
            return False

    def _needed(self, step: Transition[Any], made_up: MadeUp, both: bool) -> tuple[Aim, ...]:
        def breaks(aim: Aim, value: Any) -> bool:
            return self._breaks(step, made_up | {aim: value}, both)

        aims = []
        for aim, seen in self._seen.items():
            while (
                milder := next((v for v in _milder(aim, made_up[aim]) if breaks(aim, v)), _NONE)
            ) is not _NONE:
                made_up[aim] = milder
            last = made_up[aim]
            if last != aim.first or not all(breaks(aim, value) for value in seen[:20]):
                further = _further(aim, last, seen)
                beyond = further != last and breaks(aim, further)
                also = frozenset(value for value in self._near(aim, last) if breaks(aim, value))
                # A number that may pass one value may still have a limit.
                if type(last) is type(aim.first) is int:
                    beyond = beyond and breaks(aim, last + (further - last) * _FAR)
                aims.append(replace(aim, last=last, or_beyond=beyond, also=also))
        return tuple(aims)

    def _near(self, aim: Aim, last: Any) -> list[Any]:
        return [*self._seen[aim][:_FAR], *(range(last - _FAR, last + _FAR) if type(last) is int else ())]


_NONE = object()


def _is_simple(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(isinstance(each, str) for each in value)
    return value is None or type(value) in (bool, int, str)


def _milder(aim: Aim, value: Any) -> list[Any]:
    if value == aim.first:
        return []
    if type(value) is type(aim.first) is int:
        gap = value - aim.first
        return [aim.first, aim.first + int(gap / 2), value - (1 if gap > 0 else -1)]
    fewer = [value[:at] + value[at + 1 :] for at in range(len(value))] if isinstance(value, tuple) else []
    return [aim.first, *fewer]


def _further(aim: Aim, value: Any, seen: list[Any]) -> Any:
    if type(value) is type(aim.first) is int:
        return value + (value > aim.first) - (value < aim.first)
    if type(value) is int:
        return value + 1
    if isinstance(value, tuple):
        return tuple(sorted({*value, *(item for each in seen for item in each or ())}))
    return value
