"""Plays many positions of one round on to the next round's start, all at once, and values them there.

The rollouts go a step at a time, together. Those that reach the same state go on as one, so the rules are
asked once. Where many wait for one roll, they share out its throws evenly, and enough of them try every
throw. Rollouts with the same number meet the same cards and dice, so two lines differ by little but play.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import product
from math import sqrt
from random import Random
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from ...commands.questions import DrawQuestion, MoveQuestion, RollQuestion
from ...commands.ruleset import RuleSet
from ...commands.turn import Turn
from ...duels.secrecy.seat_view import Known
from ...errors import IllegalMove
from ..bots.search import make_bots
from ..playout import Bot, Endings, ending, first_seen, is_endless, key_of
from ..simulation.trials import Trial
from .features import Array
from .valuation import DOUBTS, Valuation, columns

# After this many steps with no new round, each rollout is played to the end by itself.
_LONGEST_ROUND = 100
_MOST_THROWS, _MOST_WHIMS = 1_296, 64
# Multiples of these spread evenly between 0 and 1, each on its own and any two together.
_STRIDES = [sqrt(prime) % 1 for prime in (2, 3, 5, 7, 11, 13, 19, 23, 29, 31, 41, 43, 47, 53, 59, 61, 67, 71)]


class Start(NamedTuple):
    known: Known
    step: int
    rollouts: float
    #: A fighter and their move, to be made first.
    first: tuple[str, str] | None = None


class Whim(Random):
    """A bot's randomness. Its first number is given, and it notes whether the bot took it."""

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


class _Node(Struct, eq=False, gc=False):
    """The rollouts that are at one state. `number` is the first one's, and `past` is what it has rolled."""

    number: int
    past: tuple[object, ...]
    arrived: float = 0
    wanted: float = 0
    children: "tuple[_Node, ...]" = ()
    value: Any = None


@lru_cache(maxsize=64)
def _throws(count: int, sides: int) -> list[tuple[int, ...]]:
    return sorted(product(range(1, sides + 1), repeat=count), key=sum)


def _falls(question: RollQuestion | DrawQuestion, count: int, offset: float) -> Iterator[tuple[Any, ...]]:
    """Each has the same chance as the others."""
    if type(question) is RollQuestion and question.sides**question.count <= _MOST_THROWS:
        throws = _throws(question.count, question.sides)
        count = min(count, len(throws))
        yield from (throws[int((part + offset) / count * len(throws)) % len(throws)] for part in range(count))
        return
    random = Random(offset)
    for _ in range(count):
        if isinstance(question, DrawQuestion):
            yield tuple(random.sample(question.deck, question.count))
        else:
            yield tuple(random.choices(range(1, question.sides + 1), k=question.count))


class _Rollouts:
    def __init__(
        self, ruleset: RuleSet[Any], kinds: Mapping[str, str], valuation: Valuation | None, seed: str
    ) -> None:
        self._ruleset, self._kinds, self._valuation, self._seed = ruleset, dict(kinds), valuation, seed
        self._whim = Whim(key_of(seed))
        self._steps: defaultdict[int, dict[Any, _Node]] = defaultdict(dict)
        self._ends: dict[Any, _Node] = {}
        self._lattice: dict[object, tuple[float, float]] = {}
        self._deals: defaultdict[Known, list[Any]] = defaultdict(list)
        self._round = 0

    def run(self, starts: Sequence[Start]) -> Array:
        self._round = starts[0].known.state.round
        roots = [self._begin(start) for start in starts]
        last, passed = max(start.step for start in starts) + _LONGEST_ROUND, list[_Node]()
        while self._steps and (step := min(self._steps)) <= last:
            # A search bot tires, so each step has new ones.
            bots = make_bots(self._ruleset, self._kinds, {})
            for state, node in self._steps.pop(step).items():
                self._advance(state, node, step, bots)
                passed.append(node)
        self._finish_long_rounds()
        self._value_ends()
        for node in [*reversed(passed), *roots]:
            if len(children := node.children) == 1:
                node.value = children[0].value
            elif children:
                node.value = np.add.reduce([child.value for child in children]) / len(children)
        return np.array([root.value for root in roots])

    def _begin(self, start: Start) -> _Node:
        view, root = start.known.state, _Node(0, ())
        states = [replace(view, rules=first_seen(view.rules))]
        if start.known.hidden:
            deals, count = self._deals[start.known], max(round(start.rollouts), 1)
            for number in range(len(deals), count):
                deals.append(self._ruleset.resample(states[0], Random(key_of(self._seed, number))))
            states = deals[:count]
        root.children = tuple(
            self._after(state, start.step + 1, number, (), self._ruleset.on_move, *start.first)
            if start.first
            else self._reach(state, start.step, number, ())
            for number, state in enumerate(states)
        )
        for node, count in Counter(root.children).items():
            node.wanted = max(node.wanted, start.rollouts * count / len(states))
        return root

    def _reach(self, state: Any, step: int, number: int, past: tuple[object, ...]) -> _Node:
        stops = state.outcome is not None or (state.round != self._round and self._valuation)
        return (self._ends if stops else self._steps[step]).setdefault(state, _Node(number, past))

    def _after(
        self, state: Any, step: int, number: int, past: tuple[object, ...], judge: Any, *given: object
    ) -> _Node:
        turn = Turn(self._ruleset.evolve, state)
        try:
            judge(turn, *given)
        except IllegalMove:
            # The step ran on with nobody asked, so the duel can go no further.
            stuck = _Node(number, past)
            stuck.value = self._ended(None)
            return stuck
        return self._reach(turn.state, step, number, past)

    def _advance(self, state: Any, node: _Node, step: int, bots: Mapping[str, Bot]) -> None:
        ruleset, rollouts = self._ruleset, max(node.arrived, node.wanted)
        if not (questions := ruleset.questions(state)):
            node.value = self._ended(None)
            return
        question, count = questions[0], max(round(rollouts), 1)
        name, past = question.fighter, node.past
        judge: Callable[..., None] | None
        answers: Sequence[object]
        asked: object
        if isinstance(question, MoveQuestion):
            judge, asked, offset = ruleset.on_move, name, self._offset((name, past.count(name)), node.number)
            answers = self._whim.moves(bots[name], state, question, count, offset)
            kind: object = name
        else:
            judge = ruleset.on_roll if type(question) is RollQuestion else ruleset.on_draw
            kind = name, getattr(question, "purpose", None)
            offset = self._offset((kind, past.count(kind)), node.number)
            answers = list(_falls(question, count, offset))
            asked = question
        past, share = (*past, kind), rollouts / len(answers)
        reached: dict[object, _Node] = {}
        children = []
        for part, answer in enumerate(answers):
            if (child := reached.get(answer)) is None:
                number = node.number + int(part * share)
                child = reached[answer] = self._after(state, step + 1, number, past, judge, asked, answer)
            child.arrived += share
            children.append(child)
        node.children = tuple(children)

    def _offset(self, roll: object, number: int) -> float:
        """A number from 0 to 1 for this rollout at this roll: a lattice, shifted at random."""
        if (line := self._lattice.get(roll)) is None:
            stride = _STRIDES[len(self._lattice) % len(_STRIDES)] * (1 + len(self._lattice) // len(_STRIDES))
            line = self._lattice[roll] = Random(key_of(self._seed, roll)).random(), stride
        return (line[0] + number * line[1]) % 1

    def _ended(self, winners: tuple[str, ...] | None) -> Array:
        return _certain(tuple(self._kinds), winners)

    def _finish_long_rounds(self) -> None:
        endings = Endings()
        for state, node in (each for nodes in self._steps.values() for each in nodes.items()):
            trial, results = Trial(state, False, self._kinds, self._seed), []
            for number in range(node.number, node.number + max(round(node.arrived), 1)):
                winners = None if is_endless(endings) else ending(trial.play(self._ruleset, number)[0])
                endings[winners] += 1
                results.append(self._ended(winners))
            node.value = np.mean(results, axis=0)

    def _value_ends(self) -> None:
        going = [state for state in self._ends if state.outcome is None]
        if going and self._valuation:
            for state, value in zip(going, self._valuation(going), strict=True):
                self._ends[state].value = value
        for state, node in self._ends.items():
            if state.outcome is not None:
                node.value = self._ended(ending(state))


@lru_cache(maxsize=256)
def _certain(names: tuple[str, ...], winners: tuple[str, ...] | None) -> Array:
    return np.array(columns(names, winners))[:, None].repeat(1 + DOUBTS, axis=1)


def roll_out(
    ruleset: RuleSet[Any],
    starts: Sequence[Start],
    kinds: Mapping[str, str],
    valuation: Valuation | None,
    seed: str,
) -> Array:
    """For each start, each column's chance, and the same under each of the valuation's doubts."""
    return _Rollouts(ruleset, kinds, valuation, seed).run(starts)
