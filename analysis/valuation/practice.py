"""Plays whole duels for a valuation to learn from."""

from collections import defaultdict
from collections.abc import Iterable
from math import sqrt
from typing import Any, NamedTuple

from msgspec import Struct

from ...commands.questions import DrawQuestion, MoveQuestion, Question, RollQuestion
from ...commands.ruleset import RuleSet
from ...duels.secrecy.seat_view import Known
from ..playout import LONGEST, Bot, Endings, NewBots, deal, ending, is_endless, play_on
from .features import Facts, facts_of

_FEWEST = 2
# This share begin with any move, since it will be asked about lines that no bot would play.
_EXPLORING = 0.35


class Origin(NamedTuple):
    """A position that duels begin from."""

    known: Known
    #: A round has just begun. It is then studied itself, as no bot may ever come to it.
    opens_round: bool


class Played(Struct, frozen=True):
    #: Which of the positions it began from.
    start: int
    #: The state as each round began, and that round's dice and cards, less what was to be expected.
    rounds: list[tuple[Facts, dict[str, float]]]
    winners: tuple[str, ...] | None


class _Fortune(defaultdict[str, float]):
    """Sums whose mean is 0 whatever the rules are, so that they can be taken out of a result."""

    def __call__(self, question: Question, answer: Any, events: object) -> None:
        if type(question) is RollQuestion and question.sides > 1:
            above = sum(answer) - question.count * (question.sides + 1) / 2
            spread = sqrt(question.count * (question.sides**2 - 1) / 12)
            self[f"{question.fighter} rolls {question.purpose}"] += above / spread
        elif type(question) is DrawQuestion:
            for card in question.deck:
                self[f"{question.fighter} draws {card}"] -= question.count / len(question.deck)
            for card in answer:
                self[f"{question.fighter} draws {card}"] += 1


def practise(
    ruleset: RuleSet[Any],
    duels: Iterable[tuple[int, Origin, int]],
    new_bots: NewBots,
    explorer: Bot,
    spare: int,
) -> list[Played]:
    """Each duel is a position's index, the position and a key to its luck. It stops after `spare` steps."""
    found, endings = list[Played](), Endings()
    for start, (known, opens_round), key in duels:
        state, luck, random = deal(ruleset, known.state, known.hidden, key)
        bots, first = new_bots(), None
        asked = next(iter(ruleset.questions(state)), None)
        if random.random() < _EXPLORING and type(asked) is MoveQuestion:
            first = asked.fighter, explorer(state, asked, random)
        steps = None
        if first or not opens_round:
            state, steps = play_on(ruleset, state, bots, luck, random, first=first, one_round=True)
        rounds, left = list[tuple[Facts, dict[str, float]]](), LONGEST - (steps or 0)
        while state.outcome is None and steps != 0 and left:
            facts, fortune = facts_of(state), _Fortune(float)
            state, steps = play_on(
                ruleset, state, bots, luck, random, steps=left, one_round=True, watch=fortune
            )
            rounds.append((facts, dict(fortune)))
            left -= steps
        found.append(Played(start, rounds, ending(state)))
        endings[ending(state)] += 1
        spare -= LONGEST - left
        if is_endless(endings) or (spare < 0 and len(found) >= _FEWEST):
            break
    return found
