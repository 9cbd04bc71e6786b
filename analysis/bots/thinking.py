"""How the search bot weighs its moves: it studies the set-up once, and then holds a race at each move."""

from collections.abc import Mapping
from functools import lru_cache
from random import Random
from typing import Any

from ...commands.ruleset import RuleSet
from ...commands.setup import begin
from ...duels.secrecy.seat_view import Known
from ...events.sheets import HouseRules, Sheet
from ..playout import Bot, key_of
from ..valuation.practice import Origin, practise
from ..valuation.race import Contest, race
from ..valuation.rollouts import Rollouts
from ..valuation.valuation import Valuation, learn
from .simple import random_bot, simple_bots

_STUDY_STEPS, _STUDY_DUELS = 8_000, 1_000
# The rollouts of each move in a race's last heat, and the least gain that displaces the greedy move.
_EFFORT, _LEAST_GAIN = 32, 0.003
_LONGEST_ROLLOUT = 200


@lru_cache(maxsize=64)
def study(ruleset: RuleSet[Any], sheets: tuple[Sheet, ...], rules: HouseRules) -> Valuation | None:
    """The same for the same arguments, whatever was asked before."""
    opening = begin(ruleset, sheets, rules).state
    bots, origin = simple_bots(ruleset, opening.names, "greedy", {}), Origin(Known(opening, False), True)
    duels = ((0, origin, key_of("study", number)) for number in range(_STUDY_DUELS))
    return learn(practise(ruleset, duels, lambda: bots, random_bot(ruleset), _STUDY_STEPS), sheets, 0)


def better_move(
    ruleset: RuleSet[Any],
    view: Any,
    name: str,
    usual: str,
    moves: tuple[str, ...],
    bots: Mapping[str, Bot],
    random: Random,
) -> str | None:
    """One that beats `usual`, when `bots` play on from this fighter's view."""
    valuation = study(ruleset, view.sheets, view.rules)
    rollouts = Rollouts(ruleset, lambda: bots, valuation, view.round, _LONGEST_ROLLOUT)
    contest = Contest(Known(view, True), 0, name, usual, moves)
    seed = str(random.getrandbits(64))
    return race(rollouts, [contest], seed, effort=_EFFORT, least=_LEAST_GAIN, draw=0.5)[0]
