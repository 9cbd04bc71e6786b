"""The search bot, for any rule set: it races the legal moves through rollouts to the end of the round.

Every move meets the same hidden cards and the same dice, and the greedy move stands unless another shows
itself better. Effort is counted in steps and never in seconds, so a seed gives the same move on any machine.
"""

from collections.abc import Mapping, Sequence
from math import sqrt
from random import Random
from typing import Any

from ...commands.questions import DrawQuestion, MoveQuestion, RollQuestion
from ...commands.ruleset import RuleSet
from ..playout import Bot, play_on
from .simple import Bans, options, simple_bots

# In steps of rollouts: so many for each legal move, up to the most.
_EFFORT_A_MOVE, _MOST_EFFORT = 250, 4_000
_HEAT = 6
_LONGEST_ROLLOUT = 200
_MOST_MOVES = 60
# In standard errors: how far behind a move drops out, and how far ahead one displaces the greedy one.
_DROP, _DISPLACE = 1.0, 0.8
# An endless duel must not be searched for ever: after this many searches in one, the bot plays greedily.
_SEARCHES_A_DUEL = 300


class _EvenLuck:
    """Dice for a heat of rollouts, across which a fighter's nth die falls once in each part of its range."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._columns: dict[tuple[str, int, int], list[list[float]]] = {}
        self._used: dict[tuple[str, int, int], int] = {}
        self.lane = 0

    def begin_round(self, round: int) -> None:
        self._used = {}

    def _uniforms(self, fighter: str, count: int, sides: int) -> list[float]:
        key = fighter, count, sides
        start = self._used.get(key, 0)
        end = self._used[key] = start + count
        columns = self._columns.setdefault(key, [])
        while len(columns) < end:
            offset = self._random.random()
            column = [(lane + offset) / _HEAT % 1 for lane in range(_HEAT)]
            self._random.shuffle(column)
            columns.append(column)
        return [column[self.lane] for column in columns[start:end]]

    def roll(self, question: RollQuestion) -> tuple[int, ...]:
        sides = question.sides
        return tuple(
            [int(each * sides) + 1 for each in self._uniforms(question.fighter, question.count, sides)]
        )

    def draw(self, question: DrawQuestion) -> tuple[str, ...]:
        deck = list(question.deck)
        uniforms = self._uniforms(question.fighter, question.count, 0)
        return tuple([deck.pop(int(each * len(deck))) for each in uniforms])


def _gap(ours: Sequence[float], theirs: Sequence[float]) -> tuple[float, float]:
    """The mean difference over the rollouts that both had, and its standard error."""
    gaps = [a - b for a, b in zip(ours, theirs, strict=False)]
    mean = sum(gaps) / len(gaps)
    return mean, sqrt(sum([(gap - mean) ** 2 for gap in gaps]) / (len(gaps) - 1) / len(gaps))


def race(
    ruleset: RuleSet[Any],
    view: Any,
    name: str,
    moves: Sequence[str],
    bots: Mapping[str, Bot],
    random: Random,
    effort: int,
) -> list[str]:
    """The moves that last the race, best first. The first move given is the one to beat, and always lasts."""
    from .appraisal import appraisal  # It loads numpy, which the other bots do without.

    worth = appraisal(ruleset, view.sheets, view.rules, view.side_of(name))
    holder, *rivals = moves
    if len(rivals) > _MOST_MOVES:
        rivals = random.sample(rivals, _MOST_MOVES)
    scores: dict[str, list[float]] = {move: [] for move in (holder, *rivals)}
    seconds: dict[str, list[float]] = {move: [] for move in scores}
    ranked, spent = list(scores), 0
    while rivals and spent < effort:
        luck = _EvenLuck(random)
        for luck.lane in range(_HEAT):
            state = ruleset.resample(view, random)
            for move in (holder, *rivals):
                end, steps = play_on(
                    ruleset,
                    state,
                    bots,
                    luck,
                    random,
                    first=(name, move),
                    steps=_LONGEST_ROLLOUT,
                    one_round=True,
                )
                opinion, second = worth(end)
                scores[move].append(opinion)
                seconds[move].append(second)
                spent += steps + 1
            if spent > 8 * effort and luck.lane:
                break
        merit = {holder: 0.0}
        for move in rivals:
            # It must be ahead in both of the appraisal's opinions.
            gaps = (_gap(each[move], each[holder]) for each in (scores, seconds))
            merit[move] = min(gap - _DISPLACE * error for gap, error in gaps)
        ranked = sorted(merit, key=lambda move: -merit[move])
        best = scores[ranked[0]]
        rivals = [move for move in rivals if _in_the_running(scores[move], best) or move == ranked[0]]
    return ranked


def _in_the_running(scores: Sequence[float], best: Sequence[float]) -> bool:
    gap, error = _gap(scores, best)
    return gap + _DROP * error > 0


def search_bot(ruleset: RuleSet[Any], names: tuple[str, ...], bans: Bans) -> Bot:
    """A bot for one duel. In its rollouts everybody plays greedily, and keeps to their bans."""
    bots = simple_bots(ruleset, names, "greedy", bans)
    left = _SEARCHES_A_DUEL

    def choose(state: Any, question: MoveQuestion, random: Random) -> str:
        nonlocal left
        name = question.fighter
        usual = bots[name](state, question, random)
        others = [move for move in options(ruleset, question.moves, bans.get(name, ())) if move != usual]
        if not others or not left:
            return usual
        left -= 1
        effort = min(_EFFORT_A_MOVE * (1 + len(others)), _MOST_EFFORT)
        return race(ruleset, ruleset.view(state, name), name, [usual, *others], bots, random, effort)[0]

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
