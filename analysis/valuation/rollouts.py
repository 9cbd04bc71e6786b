"""Plays many positions of one round on to the next round's start, all at once, and values them there.

The rollouts go a step at a time, together. Those that reach the same state go on as one. Where many wait for
one roll, they share out its throws evenly, and enough of them try every throw. Rollouts with the same number
meet the same cards and dice, so two lines differ by little but play.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...commands.questions import MoveQuestion
from ...commands.ruleset import RuleSet
from ...duels.secrecy.seat_view import Known
from ..playout import (
    LONGEST,
    Bot,
    Ending,
    Endings,
    NewBots,
    deal,
    ending,
    first_seen,
    is_endless,
    key_of,
    play_on,
)
from .features import Array
from .positions import Position, Positions
from .sampling import Lattice, Whim, falls
from .valuation import DOUBTS, Valuation, columns

# After this many steps with no new round, each rollout is played to the end by itself.
_LONGEST_ROUND = 100
_MOST_REMEMBERED = 50_000


class Start(NamedTuple):
    known: Known
    step: int
    rollouts: float
    #: A fighter and their move, to be made first.
    first: tuple[str, str] | None = None


class Rollouts:
    """For positions of one round and one set-up. With no valuation, rollouts go on to the duel's end."""

    def __init__(
        self,
        ruleset: RuleSet[Any],
        new_bots: NewBots,
        valuation: Valuation | None,
        round: int,
        longest: int = LONGEST,
    ) -> None:
        """A duel whose round will not end is given up after `longest` more steps."""
        self.ruleset, self.new_bots, self.valuation, self.longest = ruleset, new_bots, valuation, longest
        self.round = round if valuation else None
        self.positions = Positions(ruleset, self.round)

    def values(self, starts: Sequence[Start], seed: str) -> Array:
        """For each start, each column's chance, and the same under each of the valuation's doubts."""
        if len(self.positions) > _MOST_REMEMBERED:
            self.positions = Positions(self.ruleset, self.round)
        return _Run(self, starts[0].known.state.names, seed).values(starts)


class _Node(Struct, eq=False, gc=False):
    """The rollouts that are at one position. `number` is the first one's, and `past` is what it has met."""

    number: int
    past: tuple[str, ...]
    arrived: float = 0
    wanted: float = 0
    children: "tuple[_Node, ...]" = ()
    value: Any = None


class _Run:
    def __init__(self, rollouts: Rollouts, names: tuple[str, ...], seed: str) -> None:
        self._rollouts, self._positions, self._names, self._seed = rollouts, rollouts.positions, names, seed
        self._whim = Whim(key_of(seed))
        # Most moves leave nothing to chance, and would only use up the best lines of the dice's lattice.
        self._luck, self._whims = Lattice(key_of(seed, "luck")), Lattice(key_of(seed, "whims"))
        self._steps: defaultdict[int, dict[Position, _Node]] = defaultdict(dict)
        self._ends: dict[Position, _Node] = {}
        self._deals: defaultdict[Known, list[Position]] = defaultdict(list)

    def values(self, starts: Sequence[Start]) -> Array:
        roots = [self._begin(start) for start in starts]
        last, passed = max(start.step for start in starts) + _LONGEST_ROUND, list[_Node]()
        while self._steps and (step := min(self._steps)) <= last:
            bots, nodes = self._rollouts.new_bots(), self._steps.pop(step)
            for position, node in nodes.items():
                self._advance(position, node, step, bots)
            passed += nodes.values()
        self._finish_long_rounds()
        self._value_ends()
        for node in [*reversed(passed), *roots]:
            if len(children := node.children) == 1:
                node.value = children[0].value
            else:
                node.value = sum([child.value for child in children]) / len(children)
        return np.array([root.value for root in roots])

    def _begin(self, start: Start) -> _Node:
        positions, step = self._dealt(start.known, max(round(start.rollouts), 1)), start.step
        if start.first:
            positions, step = [self._positions.after_move(each, *start.first) for each in positions], step + 1
        children = tuple(self._reach(position, step, number, ()) for number, position in enumerate(positions))
        for node, count in Counter(children).items():
            node.wanted = max(node.wanted, start.rollouts * count / len(children))
        return _Node(0, (), children=children)

    def _dealt(self, known: Known, count: int) -> list[Position]:
        """With any blanks filled, once for each rollout."""
        view = replace(known.state, rules=first_seen(known.state.rules))
        if not known.hidden:
            return [self._positions.of(view)]
        deals = self._deals[known]
        for number in range(len(deals), count):
            whim = Whim(key_of(self._seed, number))
            whim.given = self._luck.offset("deal", number)
            deals.append(self._positions.of(self._rollouts.ruleset.resample(view, whim)))
        return deals[:count]

    def _reach(self, position: Position, step: int, number: int, past: tuple[str, ...]) -> _Node:
        nodes = self._ends if position.question is None else self._steps[step]
        return nodes.setdefault(position, _Node(number, past))

    def _advance(self, position: Position, node: _Node, step: int, bots: Mapping[str, Bot]) -> None:
        rollouts, past = max(node.arrived, node.wanted), node.past
        answers = self._answers(position, node, round(rollouts) or 1, bots)
        past, share, children = (*past, position.kind), rollouts / len(answers), []
        for part, answer in enumerate(answers):
            after = self._positions.after(position, answer)
            child = self._reach(after, step + 1, node.number + int(part * share), past)
            child.arrived += share
            children.append(child)
        node.children = tuple(children)

    def _answers(
        self, position: Position, node: _Node, count: int, bots: Mapping[str, Bot]
    ) -> Sequence[object]:
        """Those that the rollouts at a node share out equally."""
        if position.sure:
            return (position.sure,)
        question, event = position.question, (position.kind, node.past.count(position.kind))
        assert question is not None
        if not isinstance(question, MoveQuestion):
            return falls(question, count, self._luck.offset(event, node.number))
        offset = self._whims.offset(event, node.number)
        moves = self._whim.moves(bots[question.fighter], position.state, question, count, offset)
        if self._whim.given is not None:
            position.sure = moves[0]
        return moves

    def _finish_long_rounds(self) -> None:
        ruleset, endings = self._rollouts.ruleset, Endings()
        for position, node in (each for nodes in self._steps.values() for each in nodes.items()):
            results = []
            for number in range(node.number, node.number + max(round(node.arrived), 1)):
                winners = None
                if not is_endless(endings):
                    state, luck, random = deal(ruleset, position.state, False, key_of(self._seed, number))
                    bots, steps = self._rollouts.new_bots(), self._rollouts.longest
                    winners = ending(play_on(ruleset, state, bots, luck, random, steps=steps)[0])
                endings[winners] += 1
                results.append(_certain(self._names, winners))
            node.value = np.mean(results, axis=0)

    def _value_ends(self) -> None:
        going, valuation = [], self._rollouts.valuation
        for position in (each for each in self._ends if each.value is None):
            state = position.state
            if valuation and state and state.outcome is None and state.round != self._rollouts.round:
                going.append(position)
            else:
                position.value = _certain(self._names, ending(state) if state else None)
        if going and valuation:
            for position, value in zip(going, valuation([each.state for each in going]), strict=True):
                position.value = value
        for position, node in self._ends.items():
            node.value = position.value


@lru_cache(maxsize=256)
def _certain(names: tuple[str, ...], winners: Ending) -> Array:
    return np.array(columns(names, winners))[:, None].repeat(1 + DOUBTS, axis=1)
