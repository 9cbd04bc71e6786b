"""Looks for another, shorter way to the values that a failure hangs on.

Deleting steps cannot turn five light wounds into two heavy ones. This keeps the shortest line to each mixture
of those values, and plays on from the lines that have come furthest for their length.
"""

from heapq import heappop, heappush
from itertools import count
from typing import Any

from msgspec import Struct

from ...commands.questions import DrawQuestion, MoveQuestion
from ...events.inputs import Draw, Input, Move, Ruling
from ..aims import Aim, distance
from ..generate.player import Player, fitted
from ..playout import Playout
from .trials import Trials

#: How many steps the whole distance is taken to be worth. Each has a queue, and they take turns.
_WORTH = (15, 30, 60, 150)
#: What each try from a line adds to its length.
_WEAR = 0.4
_RUN, _RETRIES, _VARIANTS = 8, 5, 2


class _Node(Struct):
    duel: Playout
    step: int
    distance: float
    tries: int = 0


class Shortcut:
    def __init__(self, trials: Trials, start: Playout, aims: list[Aim]) -> None:
        self.trials, self.random = trials, trials.random
        self.aims = [aim for aim in aims if aim.fighter in ("", *start.state.names)]
        self.fewer = len(start.case.fighters) < len(trials.best.duel.case.fighters)
        self.ruled = start.ruled
        #: The failure's own inputs are the likeliest to be of use.
        self.hints = trials.inputs[trials.floor :]
        self.nodes: dict[object, _Node] = {}
        self.queues: list[list[tuple[float, int, object, _Node]]] = [[] for _ in _WORTH]
        self.order = count()
        self._note(start)

    @property
    def longest(self) -> int:
        length = len(self.trials.inputs)
        return max(length, self.trials.floor + 60) if self.fewer else length - 1

    def search(self, patience: int) -> None:
        """Until it has gone this long without a better failure. With fewer fighters, any will do."""
        trials = self.trials
        trials.allow(patience)
        for turn in count():
            best = trials.best
            if trials.out_of_budget or not (node := self._next(turn % len(_WORTH))):
                return
            self._go_on_from(node)
            if trials.best is not best:
                if self.fewer:
                    return
                trials.allow(patience)

    def _next(self, queue: int) -> _Node | None:
        while self.queues[queue]:
            *_, key, node = heappop(self.queues[queue])
            if self.nodes[key] is node and node.step < self.longest:
                node.tries += 1
                self._queue(queue, key, node)
                return node
        return None

    def _queue(self, queue: int, key: object, node: _Node) -> None:
        cost = node.step + _WORTH[queue] * node.distance + _WEAR * node.tries
        heappush(self.queues[queue], (cost, next(self.order), key, node))

    def _values(self, state: Any) -> list[Any]:
        return [aim.of(state) for aim in self.aims]

    def _note(self, duel: Playout) -> None:
        state, step = duel.state, len(duel.steps) - 1
        values = self._values(state)
        asked = [
            (each.fighter, each.answer if isinstance(each, MoveQuestion) else getattr(each, "purpose", ""))
            for each in duel.ruleset.questions(state)
        ]
        # The shortest line may have spent what the rest of the way needs, so a few are kept.
        key = (*values, *asked, self.random.randrange(_VARIANTS))
        known = self.nodes.get(key)
        if known and step == known.step:
            known.duel = duel
        elif not known or step < known.step:
            node = self.nodes[key] = _Node(duel, step, distance(self.aims, values))
            for queue in range(len(_WORTH)):
                self._queue(queue, key, node)

    def _go_on_from(self, node: _Node) -> None:
        trials, random = self.trials, self.random
        back = random.randint(1, 4) if random.random() < 0.2 else 0
        duel = node.duel.until(max(node.step - back, trials.floor))
        if random.random() < 0.15:
            trials.attempt(duel, self.hints[-random.randint(1, 12) :], self.longest)
            return
        player = trials.player()
        trials.spent += 2
        for _ in range(_RUN):
            if len(duel.steps) > self.longest or not (further := self._step(duel, player)):
                return
            self._note(duel := further)

    def _step(self, duel: Playout, player: Player) -> Playout | None:
        """Where chance changes a value that matters, it gets a few tries, and the nearest is taken."""
        trials, state, number = self.trials, duel.state, len(duel.steps) - 1
        given = self._hint(duel) or player.choose(state)
        tries = [duel] if trials.step(duel, given, self.ruled) else []
        if type(given) is not Move and self._values(duel.state) != self._values(state):
            for other in {player.choose(state): None for _ in range(_RETRIES)}:
                if other != given and trials.step(fork := duel.until(number), other, self.ruled):
                    tries.append(fork)
            return min(tries, key=lambda each: distance(self.aims, self._values(each.state)), default=None)
        return tries[0] if tries else None

    def _hint(self, duel: Playout) -> Input | None:
        if self.random.random() < 0.3:
            for given in self.random.choices(self.hints, k=3):
                if not isinstance(given, Ruling) and (fitting := fitted(duel, given)):
                    return self._shortened(duel, fitting)
        return None

    def _shortened(self, duel: Playout, given: Input) -> Input:
        """To draw only the cards that are kept saves the step of choosing them."""
        if isinstance(given, Draw):
            asked = duel.ruleset.question_for(duel.state, given.fighter)
            if isinstance(asked, DrawQuestion) and asked.short:
                return Draw(given.fighter, tuple(self.random.sample(given.cards, asked.short)))
        return given
