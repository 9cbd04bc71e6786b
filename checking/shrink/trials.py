"""Plays candidate duels, keeps the best that fails in the same way, and counts the effort."""

import time
from collections.abc import Callable, Iterable
from math import inf
from random import Random

from ...errors import Refusal
from ...events.inputs import Input, Ruling
from ..generate.player import Player, fitted
from ..laws.enforce import Broken, Failure, check_claim, open_duel, play
from ..laws.general import Law
from ..playout import Case, Playout

#: Given a duel and whether it has had a ruling, raises Broken if its last step fails. Gives its own cost.
Judge = Callable[[Playout, bool], int]
_OPENING_COST = 20


class Trials:
    """Effort is counted in steps of play and not in seconds, so that a seed always gives the same duel."""

    def __init__(self, failure: Failure, random: Random, judge: Judge | None, deadline: float) -> None:
        self.best, self.random = failure, random
        self.judge = judge or self._by_its_claim
        self.inputs = failure.inputs
        #: The steps up to this one are a stored duel's, and stay.
        self.floor = len(failure.duel.case.opening)
        self.spent = 0
        self._stop, self._deadline = inf, deadline

    def allow(self, effort: int) -> None:
        self._stop = self.spent + effort

    @property
    def out_of_budget(self) -> bool:
        return self.spent >= self._stop or time.time() > self._deadline

    def _by_its_claim(self, duel: Playout, ruled: bool) -> int:
        check_claim(claim := self.best.claim, duel, ruled)
        return claim.cost // 2 if isinstance(claim, Law) else 0

    def player(self) -> Player:
        player = Player(self.best.duel.ruleset, self.random.choice, yields=False, rulings=False)
        player.short_draws = 1
        return player

    def opened(self, case: Case) -> Playout | None:
        """None if the set-up is refused, or fails at once."""
        self.spent += _OPENING_COST + len(case.opening)
        try:
            duel = open_duel(case)
            self.spent += self.judge(duel, duel.ruled)
        except Refusal:
            return None
        except Broken as broken:
            self._keep(broken.failure)
            return None
        return duel

    def step(self, duel: Playout, given: Input, ruled: bool) -> bool:
        """Play a legal input, and say whether play can go on from it."""
        self.spent += 1
        try:
            if play(duel, given):
                self.spent += self.judge(duel, ruled or isinstance(given, Ruling))
        except Broken as broken:
            self._keep(broken.failure)
            return False
        return duel.state.outcome is None

    def attempt(self, duel: Playout, inputs: Iterable[Input], longest: int) -> bool:
        """Play on with those of the inputs that still fit, and say whether that gave a better failure."""
        before, ruled = self.best, duel.ruled
        self.spent += 1 + len(duel.steps) // 20
        for number, given in enumerate(inputs if duel.state.outcome is None else ()):
            if len(duel.steps) > longest:
                break
            if (fitting := fitted(duel, given)) is None:
                self.spent += number % 4 == 0
            elif self.step(duel, fitting, ruled):
                ruled = ruled or isinstance(duel.steps[-1].input, Ruling)
            else:
                break
        return self.best is not before

    def _keep(self, failure: Failure) -> None:
        if failure.name == self.best.name and _size(failure) <= _size(self.best):
            self.best, self.inputs = failure, failure.inputs


def _size(failure: Failure) -> tuple[int, int]:
    return len(failure.duel.case.fighters), len(failure.duel.steps) + bool(failure.failed_input)
