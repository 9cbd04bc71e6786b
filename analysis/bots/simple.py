"""The random and greedy bots, and the moves that any bot may choose among."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from random import Random
from typing import Any

from msgspec.structs import replace

from ...commands.moves import is_disabled
from ...commands.questions import MoveQuestion
from ...commands.ruleset import RuleSet
from ...errors import DuellogError, MalformedInput, quote
from ...projections.narration import listed
from ..playout import Bot
from ..reports.results import BOTS

Moves = tuple[str, ...]
#: Each fighter's forbidden moves, spelt as `disabled_moves` are.
Bans = Mapping[str, Moves]


def read_bot(ruleset: RuleSet[Any], typed: str) -> str:
    """The kind of bot that will play. A rule set with no policy has no greedy bot, so random stands in."""
    kind = str(typed).strip().lower()
    if kind not in BOTS:
        raise MalformedInput(f"{quote(typed)} is not a bot.", f"A bot is {listed(BOTS, 'or')}.")
    return "random" if kind == "greedy" and ruleset.policy is None else kind


def _spelt_out(ruleset: RuleSet[Any], banned: Moves) -> Moves:
    """A ban on a trick, say, is one on keeping its card and on playing it."""
    named = (moves for name, moves in ruleset.named_plays.items() if is_disabled(name, banned))
    return (*banned, *(move.lower() for moves in named for move in moves))


@lru_cache(maxsize=64)
def _allowing(ruleset: RuleSet[Any], banned: Moves) -> Callable[[str], bool]:
    quitting = {info.name for info in ruleset.moves if info.quits}
    barred = _spelt_out(ruleset, banned)

    @lru_cache(maxsize=16_384)
    def allowed(move: str) -> bool:
        return ruleset.kind(move) not in quitting and not is_disabled(move, barred)

    return allowed


def options(ruleset: RuleSet[Any], moves: Moves, banned: Moves = ()) -> Moves:
    """The moves that neither quit nor are forbidden; or, where that leaves none, the nearest thing."""
    if allowed := tuple(filter(_allowing(ruleset, banned), moves)):
        return allowed
    staying, barred = tuple(filter(_allowing(ruleset, ()), moves)) or moves, _spelt_out(ruleset, banned)
    breaches = [sum(is_disabled(move, (entry,)) for entry in barred) for move in staying]
    fewest = min(breaches, default=0)
    return tuple(move for move, count in zip(staying, breaches, strict=True) if count == fewest)


def random_bot(ruleset: RuleSet[Any], banned: Moves = ()) -> Bot:
    allowed = _allowing(ruleset, banned)

    def choose(state: Any, question: MoveQuestion, random: Random) -> str:
        moves = question.moves
        move = moves[int(random.random() * len(moves))]
        # Picking again among the allowed is still uniform, and spares most picks the sifting.
        return move if allowed(move) else random.choice(options(ruleset, moves, banned))

    return choose


def greedy_bot(ruleset: RuleSet[Any], banned: Moves = ()) -> Bot:
    policy, view = ruleset.policy, ruleset.view
    if policy is None:
        return random_bot(ruleset, banned)

    def choose(state: Any, question: MoveQuestion, random: Random) -> str:
        asked = replace(question, moves=options(ruleset, question.moves, banned)) if banned else question
        if len(asked.moves) == 1:
            return asked.moves[0]
        move = policy(view(state, question.fighter), asked, random)
        if move in asked.moves:
            return move
        if move in question.moves or is_disabled(move, state.rules.disabled_moves):
            # The policy took no notice of the ban.
            return random.choice(asked.moves)
        raise DuellogError(f"The {ruleset.name} rules' policy chose {quote(move)}, which is not legal there.")

    return choose


def simple_bots(ruleset: RuleSet[Any], names: Moves, kind: str, bans: Bans) -> dict[str, Bot]:
    make = random_bot if kind == "random" else greedy_bot
    return {name: make(ruleset, bans.get(name, ())) for name in names}
