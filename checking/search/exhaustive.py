"""Plays every input in every state of one set-up, nearest first. If that ends, nothing was left out."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from ...commands.invariants import Transition
from ...events.inputs import Move
from ..generate.player import every_input
from ..laws.enforce import Broken, check_invariants, check_laws, open_duel, play, still_unasked
from ..laws.general import LAWS
from ..playout import Playout
from .features import digest
from .plan import Findings, Plan
from .worker import pack_failure

MOST_STATES = 150_000


class _Watched(Transition[Any], frozen=True):
    """A step that notes whether its history is read."""

    @property
    def history(self) -> Sequence[Transition[Any]]:
        self.__dict__["read"] = True
        return super().history


class ExhaustiveSearch:
    def __init__(self, plan: Plan, wanted: list[int]) -> None:
        """`wanted` is the search's own list of the `sometimes` claims that have no example yet."""
        self._plan, self._wanted = plan, wanted
        self._claims = {at: each.as_invariant() for at, each in plan.declared.items()}
        self._laws = [law for law in LAWS if law.cost == 1]
        self._found, self._unasked = Findings(), plan.always
        self._walk = self._steps()
        self.done = self.too_large = False
        #: A state is visited by one line only, which proves nothing of a claim that looks back along it.
        self.look_back: set[int] = set()

    def advance(self, steps: int) -> Findings:
        found = self._found = Findings()
        try:
            while found.steps < steps and next(self._walk, False):
                found.steps += 1
        except Broken as broken:
            found.failure = pack_failure(self._plan, broken.failure)
        found.asked = self._plan.always.keys() - self._unasked
        return found

    def _steps(self) -> Iterator[bool]:
        first = open_duel(self._plan.fixed)
        ruled, seen, queue = first.ruled, {first.state}, deque([first.steps[-1]])
        while queue:
            last = queue.popleft()
            steps = [*last.history, last]
            for given in every_input(first.ruleset, last.after):
                play(duel := Playout(first.case, steps.copy()), given)
                self._check(duel, ruled)
                if duel.state not in seen:
                    seen.add(duel.state)
                    self._found.states.add(digest(duel.state))
                    queue.append(duel.steps[-1])
                if len(seen) > MOST_STATES:
                    self.too_large = True
                    return
                yield True
        self.done = True

    def _check(self, duel: Playout, ruled: bool) -> None:
        step, found = duel.steps[-1], self._found
        found.events.update(type(event).__name__ for event in step.events)
        if isinstance(step.input, Move):
            found.moves[duel.ruleset.kind(step.input.move)] += 1
        check_laws(self._laws, duel)
        self._unasked = self._unasked and still_unasked(self._unasked, duel, ruled)
        watched = _Watched(step.before, step.input, step.events, step.after).following(duel.steps[-2])
        shown = Playout(duel.case, [*duel.steps[:-1], watched])
        for at, claim in self._claims.items():
            sometimes = self._plan.declared[at].sometimes
            if sometimes and (at not in self._wanted or any(each.claim == at for each in found.examples)):
                continue
            try:
                check_invariants([claim], shown, ruled)
            except Broken as broken:
                if not sometimes:
                    raise
                found.examples.append(pack_failure(self._plan, broken.failure, at))
            if watched.__dict__.pop("read", False):
                self.look_back.add(at)
