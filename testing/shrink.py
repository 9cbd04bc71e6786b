"""Cuts a failing duel down, until no shorter or plainer one is found that fails in the same way.

Deleting a step of a duel changes whose turn all the later ones are, so deletion alone gets stuck. This also
plays fresh openings and fresh endings, and keeps any that fail sooner.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from random import Random
from typing import Any

from ..commands.invariants import Invariant
from ..commands.moves import split_target
from ..commands.questions import DrawQuestion, MoveQuestion, RollQuestion
from ..errors import Refusal
from ..events.inputs import Draw, FighterInput, Input, Move, Roll, Ruling, Yield
from .generate.player import Player
from .laws.enforce import Broken, Failure, check_invariants, check_laws, open_duel, play
from .laws.general import Law, waits
from .playout import Case, Playout

# Counted in steps of play and not in seconds, so that a seed always gives the same duel.
_EFFORT, _PATIENCE = 120_000, 20_000
_OPENING_COST = 20


class Shrinker:
    def __init__(self, failure: Failure, random: Random, fixed: Case) -> None:
        """The sheets and house rules in `fixed` are the user's own, and stay."""
        self.best, self.random, self.fixed = failure, random, fixed
        self.spent = 0

    def shrink(self) -> Failure:
        while self.spent < _EFFORT and self.best.duel.steps:
            before = self.best
            self._delete_steps()
            self._simplify_case()
            self._play_afresh()
            if self.best is before:
                break
        self.spent = _EFFORT - _PATIENCE
        self._simplify_case()
        self._simplify_moves()
        return self.best

    @property
    def inputs(self) -> list[Input]:
        last = self.best.failed_input
        return self.best.duel.inputs + ([last] if last else [])

    def _delete_steps(self) -> None:
        size = len(inputs := self.inputs) // 2 or 1
        while size:
            start = 0
            while start + size <= len(inputs) and self.spent < _EFFORT:
                if self._try(self.best.duel.until(start), inputs[start + size :], len(inputs) - 1):
                    inputs = self.inputs
                else:
                    start += size if size > 4 else 1
            size = size // 2 if size > 8 else size - 1

    def _play_afresh(self) -> None:
        random, stop = self.random, self.spent + _PATIENCE
        while self.spent < min(stop, _EFFORT) and len(inputs := self.inputs) > 1:
            length = len(inputs)
            kept = random.choice((0, random.randrange(length - 1)))
            fresh = random.choice((length, random.randrange(min(length, 20))))
            ending = inputs[-random.randint(1, min(length, 12)) :]
            duel = self.best.duel.until(kept)
            if self._try(duel, chain(islice(_random_play(duel, random), fresh), ending), length - 1):
                return

    def _simplify_case(self) -> None:
        tried = 0
        while self.spent < _EFFORT and (case := next(islice(self._plainer_cases(), tried, None), None)):
            self.spent += _OPENING_COST
            try:
                duel = open_duel(case)
                self._check_step(duel, ruled=False)
                tried += not self._try(duel, self.inputs, len(self.inputs))
            except Refusal:
                tried += 1
            except Broken as broken:
                tried += not self._keep(broken.failure)

    def _plainer_cases(self) -> Iterator[Case]:
        case = self.best.duel.case
        fighters = list(case.fighters)
        for index in () if self.fixed.fighters else range(len(fighters)):
            yield replace(case, fighters=fighters[:index] + fighters[index + 1 :])
        for key in case.rules:
            if key not in self.fixed.rules:
                yield replace(case, rules=_without(case.rules, key))
        for index, sheet in () if self.fixed.fighters else enumerate(fighters):
            for key in sheet:
                yield replace(
                    case, fighters=[*fighters[:index], _without(sheet, key), *fighters[index + 1 :]]
                )

    def _simplify_moves(self) -> None:
        """Prefer the moves that are listed first, such as `push 0`."""
        for index in range(len(self.best.duel.steps) - 1):
            inputs = self.inputs
            if index >= len(inputs) or self.spent >= _EFFORT:
                return
            given, duel = inputs[index], self.best.duel
            if isinstance(given, Move):
                question: Any = duel.ruleset.question_for(duel.steps[index].after, given.fighter)
                for move in question.moves[: question.moves.index(given.move)]:
                    plainer = [Move(given.fighter, move), *inputs[index + 1 :]]
                    if self._try(duel.until(index), plainer, len(inputs)):
                        break

    def _try(self, duel: Playout, inputs: Iterable[Input], longest: int) -> bool:
        """Play on with those of the inputs that still fit, and keep the duel if it fails soon enough."""
        self.spent += 1 + len(duel.steps) // 20
        ruled = any(isinstance(step.input, Ruling) for step in duel.steps)
        try:
            for given in inputs:
                if len(duel.steps) > longest or duel.state.outcome is not None:
                    break
                self.spent += 1
                if (fitting := _fitted(duel, given)) and play(duel, fitting):
                    ruled = ruled or isinstance(fitting, Ruling)
                    self._check_step(duel, ruled)
        except Broken as broken:
            return self._keep(broken.failure)
        return False

    def _check_step(self, duel: Playout, ruled: bool) -> None:
        claim = self.best.claim
        check_laws([waits], duel)
        if isinstance(claim, Law):
            self.spent += claim.cost // 2
            check_laws([claim], duel)
        elif isinstance(claim, Invariant):
            check_invariants([claim], duel, ruled)

    def _keep(self, failure: Failure) -> bool:
        if same := failure.name == self.best.name:
            self.best = failure
        return same


def _without(keys: dict[str, Any], key: str) -> dict[str, Any]:
    return {name: value for name, value in keys.items() if name != key}


def _random_play(duel: Playout, random: Random) -> Iterator[Input]:
    player = Player(duel.ruleset, random.choice, yields=False, rulings=False)
    while duel.state.outcome is None:
        yield player.choose(duel.state)


def _fitted(duel: Playout, given: Input) -> Input | None:
    """The input as the duel would now take it, if it would."""
    if not isinstance(given, FighterInput):
        return given
    match given, duel.ruleset.question_for(duel.state, given.fighter):
        case Yield(fighter=name), _ if name in duel.state.standing():
            return given
        case Move(fighter=name, move=move), MoveQuestion(moves=moves):
            return next((Move(name, each) for each in (move, split_target(move)[0]) if each in moves), None)
        case Roll(fighter=name, dice=dice), RollQuestion(count=count, sides=sides):
            return Roll(name, tuple([min(die, sides) for die in (dice * count)[:count]]))
        case Draw(cards=cards), DrawQuestion(count=count, short=short, deck=deck):
            return given if len(cards) in (count, short) and set(cards) <= set(deck) else None
    return None
