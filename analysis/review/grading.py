"""Grades one decision: was another move better, and by how much?"""

from collections import Counter
from random import Random
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ...commands.ruleset import RuleSet
from ..bots.search import make_bots, race
from ..bots.simple import options, simple_bots
from ..reports.data import Estimate
from ..simulation.intervals import paired, z_for
from ..simulation.trials import Endings, Trial, ending, is_endless, key_of
from .moments import Decision

# A duel has dozens of decisions, so one false alarm in forty would be too many.
_SURE = z_for(0.99)
# A smaller gap is not worth a player's attention, so the trial of a move stops once it cannot reach this.
_WORTH_TELLING = 0.05
_HOPEFUL = z_for(0.8)
_LOOK_EVERY = 20
_NOMINATION_EFFORT = 2_000


class Verdict(Struct, frozen=True):
    better: str | None
    gap: Estimate | None
    #: Where the mover could not see all: what the move gains each fighter over the bot's own.
    choice: dict[str, Estimate] | None


def grade(ruleset: RuleSet[Any], decision: Decision, trial: Trial, n: int) -> Verdict:
    choice = _against_the_bot(ruleset, decision, trial, n) if trial.hidden else None
    rival = _nominate(ruleset, decision, trial)
    gap = _try_rival(ruleset, decision, trial, n, rival) if rival else None
    return Verdict(rival if gap else None, gap, choice)


def _nominate(ruleset: RuleSet[Any], decision: Decision, trial: Trial) -> str | None:
    """The most promising other move, by a short search. None if the move made looks best."""
    name, view = decision.question.fighter, trial.state
    others = [move for move in options(ruleset, decision.question.moves) if move != decision.move]
    if not others:
        return None
    kind = "random" if trial.kinds[name] == "random" else "greedy"
    bots, random = simple_bots(ruleset, view.names, kind, {}), Random(key_of(trial.seed, "nominate"))
    best = race(ruleset, view, name, [decision.move, *others], bots, random, _NOMINATION_EFFORT)[0]
    return None if best == decision.move else best


def _try_rival(
    ruleset: RuleSet[Any], decision: Decision, trial: Trial, n: int, rival: str
) -> Estimate | None:
    """Both moves are played to the end, in pairs that share their luck. None of them picked the rival."""
    name, endings = decision.question.fighter, Endings()
    gaps: Counter[int] = Counter()
    for number in range(1, n + 1):
        ours, theirs = (
            ending(trial.play(ruleset, number, (name, move))[0]) for move in (decision.move, rival)
        )
        gaps[(name in (theirs or ())) - (name in (ours or ()))] += 1
        endings.update([ours, theirs])
        hopeless = (
            number % _LOOK_EVERY == 0
            and paired(gaps[1], gaps[-1], number, _HOPEFUL).interval[1] < _WORTH_TELLING
        )
        if hopeless or is_endless(endings):
            return None
    return paired(gaps[1], gaps[-1], n) if paired(gaps[1], gaps[-1], n, _SURE).interval[0] > 0 else None


def _against_the_bot(ruleset: RuleSet[Any], decision: Decision, trial: Trial, n: int) -> dict[str, Estimate]:
    name, endings = decision.question.fighter, Endings()
    trial = replace(trial, seed=f"{trial.seed} choice")
    gains: Counter[str] = Counter()
    losses: Counter[str] = Counter()
    for number in range(1, n + 1):
        state, _, random = trial.deal(ruleset, number)
        usual = make_bots(ruleset, trial.kinds, {})[name](state, decision.question, random)
        if usual != decision.move:
            ours, theirs = (
                ending(trial.play(ruleset, number, (name, move))[0]) for move in (decision.move, usual)
            )
            gains.update({*(ours or ())} - {*(theirs or ())})
            losses.update({*(theirs or ())} - {*(ours or ())})
            endings.update([ours, theirs])
            if is_endless(endings):
                break
    return {each: paired(gains[each], losses[each], number) for each in trial.state.names}
