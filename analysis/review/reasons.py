"""Says why a move was a mistake, in the game's terms.

Both moves are played to the round's end with the same luck. The reason is whichever of the things that
happened differs beyond chance and accounts for most of the gap. It reads only what every rule set has:
its wounds, its rolls, and the values that it shows for a fighter.
"""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ...commands.questions import MoveQuestion, Question, RollQuestion
from ...commands.ruleset import RuleSet
from ...duels.game import Game, after
from ...duels.queries.position import describe, status
from ...errors import Refusal
from ...events.common import DiceRolled, Event, Wound
from ...events.inputs import Move
from ..bots.search import make_bots
from ..playout import ending, play_on
from ..reports.wording import percent
from ..simulation.trials import Trial, sides_of
from ..valuation.valuation import Valuation
from .moments import Decision

_MOST_ROLLOUTS, _LONGEST_ROUND = 200, 200
# In standard errors.
_BEYOND_CHANCE = 2.5


class _Fact(NamedTuple):
    words: str
    #: How readily a player would take it for a reason.
    plainness: float
    #: For an amount, the words after it. A yes or no has none.
    unit: str | None = None
    #: It can be compared only if it came up in every rollout.
    always: bool = False
    #: 1 if more of it is good for the mover, -1 if it is bad, and 0 if only the results can tell.
    welcome: int = 0


class _Sequels:
    """What happens in the rest of the round after one move, rollout by rollout."""

    def __init__(self, ruleset: RuleSet[Any], name: str, move: str, trial: Trial, count: int) -> None:
        self._ruleset, self._name = ruleset, name
        side = next(side for side in sides_of(trial.state.sheets) if name in side)
        self._harm = {each: -1 if each in side else 1 for each in trial.state.names}
        self.facts: list[dict[_Fact, float]] = []
        self.ends: list[Any] = []
        #: By kind: the mover's later answers, each with the roll it led to, and all that were open to them.
        self.answers, self.offered = Counter[tuple[str, str]](), Counter[str]()
        for number in range(count):
            state, luck, random = trial.deal(ruleset, number)
            self.facts.append({})
            self._answer, self._first = "", True
            bots, moved = make_bots(ruleset, trial.kinds, {}), Game(ruleset, state)
            with suppress(Refusal):
                moved = after(moved, Move(name, move))
            self._wounds(moved.events)
            end = moved.state
            if end.round == state.round:
                end, _ = play_on(
                    ruleset, end, bots, luck, random, steps=_LONGEST_ROUND, one_round=True, watch=self._watch
                )
            self._ended(end)

    def _watch(self, question: Question, answer: Any, events: Sequence[Event]) -> None:
        own, kind = question.fighter == self._name, self._ruleset.kind
        if own and type(question) is RollQuestion:
            if self._answer:
                self.answers[self._answer, question.purpose] += 1
            rolled = next((each for each in events if isinstance(each, DiceRolled)), None)
            if self._first and rolled and rolled.success is not None:
                succeeds = _Fact(f"{self._name}'s roll succeeds", 0.9, always=True, welcome=1)
                self.facts[-1][succeeds] = rolled.success
        self._answer, self._first = "", False
        if own and type(question) is MoveQuestion and question.answer:
            self._answer = kind(answer)
            self.offered.update(map(kind, question.moves))
        self._wounds(events)

    def _wounds(self, events: Sequence[Event]) -> None:
        facts = self.facts[-1]
        for wound in events:
            if isinstance(wound, Wound) and wound.damage > 0:
                harm = self._harm[wound.fighter]
                facts[_Fact(f"{wound.fighter} is wounded this round", 1, welcome=harm)] = 1
                taken = _Fact(f"{wound.fighter} takes", 0.6, "damage this round", welcome=harm)
                facts[taken] = facts.get(taken, 0) + wound.damage

    def _ended(self, state: Any) -> None:
        self.ends.append(state)
        facts, view = self.facts[-1], self._ruleset.view(state, self._name)
        for fighter in view.fighters:
            name = fighter.name
            facts[_Fact(f"{name} is out by the round's end", 0.9, welcome=self._harm[name])] = bool(
                fighter.out
            )
            for key, value in describe(self._ruleset, view, name).items():
                words = key.replace("_", " ")
                if key == "conditions" and isinstance(value, list):
                    facts |= {_Fact(f"{name} ends the round {each}", 0.5): 1 for each in value}
                elif type(value) is int and not key.startswith("max_"):
                    facts[_Fact(f"{name} ends the round with", 0.25, words)] = value
        for key, holder in self._ruleset.scene(view).items():
            if holder == self._name:
                facts[_Fact(f"{holder} ends the round with the {key}", 0.4)] = 1


def _worth(
    ruleset: RuleSet[Any], ends: Sequence[Any], name: str, trial: Trial, valuation: Valuation | None
) -> list[float]:
    """The mover's chance after each rollout."""
    going = [state for state in ends if state.outcome is None and state.round != trial.state.round]
    column = trial.state.names.index(name)
    valued = dict(zip(going, valuation(going)[:, column, 0], strict=True)) if going and valuation else {}
    if not valuation:
        seed = f"{trial.seed} on"
        ends = [Trial(end, False, trial.kinds, seed).play(ruleset, at)[0] for at, end in enumerate(ends)]
    return [float(valued.get(state, name in (ending(state) or ()))) for state in ends]


def _effect(made: _Sequels, better: _Sequels, worth: Sequence[float]) -> str:
    count, best, told = len(made.facts), 0.0, ""
    rollouts, values = [*made.facts, *better.facts], np.array(worth) - np.mean(worth)
    for fact in dict.fromkeys(fact for facts in rollouts for fact in facts):
        if fact.always and not all(fact in facts for facts in rollouts):
            continue
        amounts = np.array([facts.get(fact, 0) for facts in rollouts], float)
        gaps = amounts[count:] - amounts[:count]
        if abs(gaps.mean()) <= _BEYOND_CHANCE * np.sqrt((gaps.var() + 1 / count) / count):
            continue
        # What is nearly certain after one move alone would seem to explain the gap, whichever way it cuts.
        if fact.welcome * gaps.mean() < 0:
            continue
        slope = amounts @ values / amounts.var() / len(amounts)
        if (merit := round(float(fact.plainness * slope * gaps.mean()), 6)) > best:
            best, ours, theirs = merit, float(amounts[:count].mean()), float(amounts[count:].mean())
            if fact.unit is None:
                told = f"{fact.words} {percent(ours)} of the time, against {percent(theirs)}"
            else:
                told = f"{fact.words} {ours:.1f} {fact.unit} on average, against {theirs:.1f}"
    return told


def _lost_answer(made: _Sequels, better: _Sequels) -> str:
    for (kind, roll), _ in better.answers.most_common():
        if not made.offered[kind]:
            # A roll's name is a verb, but `retreat avoid` or an added move's name need not be.
            return f" to {kind}" if kind == roll else f" to answer with {kind}"
    return ""


def _cause(
    ruleset: RuleSet[Any], decision: Decision, move: str, trial: Trial, lines: Sequence[_Sequels]
) -> str:
    """What the move made leaves the mover less of, at once."""
    name, game = decision.question.fighter, Game(ruleset, trial.deal(ruleset, 0)[0])
    try:
        ours, theirs = (ruleset.view(after(game, Move(name, m)).state, name) for m in (decision.move, move))
    except Refusal:
        return ""
    if ours.fighter(name).out or not ours.round == theirs.round == game.state.round:
        return ""
    had, kept = describe(ruleset, game.state, name), describe(ruleset, theirs, name)
    for key, left in describe(ruleset, ours, name).items():
        # The status line has the game's own spelling, and only the values that matter.
        spelt = re.search(rf"\b{re.escape(key)}\b", status(ruleset, game.state, name), re.IGNORECASE)
        if not spelt or any(type(each) is not int for each in (left, kept.get(key), had.get(key))):
            continue
        if 0 < left < min(kept[key], had[key]):
            return f"leaves {left} {spelt[0]}, not {kept[key]}"
        if left == 0 < min(kept[key], had[key]):
            return f"leaves no {spelt[0]}{_lost_answer(*lines)}"
    return ""


def reason(
    ruleset: RuleSet[Any],
    decision: Decision,
    better: str,
    chances: tuple[float, float],
    trial: Trial,
    valuation: Valuation | None,
    n: int,
) -> str:
    """`The move made leaves no CP: Koll is wounded this round 55% of the time, against 30% after "wait".`"""
    name, count = decision.question.fighter, min(n, _MOST_ROLLOUTS)
    lines = [_Sequels(ruleset, name, move, trial, count) for move in (decision.move, better)]
    worth = [value for line in lines for value in _worth(ruleset, line.ends, name, trial, valuation)]
    ours, theirs = map(percent, chances)
    effect = (
        _effect(lines[0], lines[1], worth) or f"{name} goes on to win {ours} of the time, against {theirs}"
    )
    cause = _cause(ruleset, decision, better, trial, lines)
    opening = f"The move made {cause}:" if cause else f'After "{decision.move}",'
    return f'{opening} {effect} after "{better}".'
