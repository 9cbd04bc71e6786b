"""The search bot, for any rule set: it races the legal moves through rollouts to the end of the round.

The greedy move stands unless another shows itself better. Effort is counted in rollouts and steps, and never
in seconds, so a seed gives the same move on any machine.
"""

from collections.abc import Mapping
from random import Random
from typing import Any

from ...commands.questions import MoveQuestion
from ...commands.ruleset import RuleSet
from ..playout import Bot
from .simple import Bans, options, simple_bots

# An endless duel must not be searched for ever: after this many searches in one, the bot plays greedily.
_SEARCHES_A_DUEL = 300


def search_bot(ruleset: RuleSet[Any], names: tuple[str, ...], bans: Bans) -> Bot:
    """A bot for one duel. In its rollouts everybody plays greedily, and keeps to their bans."""
    bots = simple_bots(ruleset, names, "greedy", bans)
    left = _SEARCHES_A_DUEL

    def choose(state: Any, question: MoveQuestion, random: Random) -> str:
        nonlocal left
        name = question.fighter
        usual = bots[name](state, question, random)
        moves = options(ruleset, question.moves, bans.get(name, ()))
        if set(moves) <= {usual} or not left:
            return usual
        left -= 1
        from .thinking import better_move  # It loads numpy, which the other bots do without.

        return better_move(ruleset, ruleset.view(state, name), name, usual, moves, bots, random) or usual

    return choose


def make_bots(ruleset: RuleSet[Any], kinds: Mapping[str, str], bans: Bans) -> dict[str, Bot]:
    """Each fighter's bot, for one duel."""
    names = tuple(kinds)
    return {
        name: search_bot(ruleset, names, bans)
        if kind == "search"
        else simple_bots(ruleset, (name,), kind, bans)[name]
        for name, kind in kinds.items()
    }
