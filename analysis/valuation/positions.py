"""A transposition table: the positions of one round that rollouts have met, and where each answer led.

Runs of rollouts from one round pass through much the same positions, so the rules are asked only once.
"""

from typing import Any

from msgspec import Struct

from ...commands.questions import MoveQuestion, Question, RollQuestion
from ...commands.ruleset import RuleSet
from ...commands.turn import Turn
from ...errors import IllegalMove
from .features import Array


class Position(Struct, eq=False, gc=False):
    state: Any
    #: None where rollouts stop.
    question: Question | None
    #: Who is asked, and for what. Rollouts with one number meet the same luck at their nth of a kind.
    kind: str
    #: For each answer tried, a place in the table. References could make a cycle, which is never freed.
    places: dict[object, int]
    #: The bot's move, once it is known to leave nothing to chance.
    sure: str | None = None
    #: Where rollouts stop, once it has been valued.
    value: Array | None = None


class Positions:
    def __init__(self, ruleset: RuleSet[Any], round: int | None) -> None:
        """Rollouts stop when `round` is over, or with None, when the duel is."""
        self._ruleset, self._round = ruleset, round
        self._table: list[Position] = []
        self._places: dict[Any, int] = {}

    def __len__(self) -> int:
        return len(self._table)

    def of(self, state: Any) -> Position:
        return self._table[self._place(state)]

    def after(self, position: Position, answer: Any) -> Position:
        """`answer` is to its question."""
        if (place := position.places.get(answer)) is None:
            question, ruleset = position.question, self._ruleset
            if type(question) is MoveQuestion:
                state = self._judged(position.state, ruleset.on_move, question.fighter, answer)
            else:
                judge = ruleset.on_roll if type(question) is RollQuestion else ruleset.on_draw
                state = self._judged(position.state, judge, question, answer)
            place = position.places[answer] = self._place(state)
        return self._table[place]

    def after_move(self, position: Position, fighter: str, move: str) -> Position:
        """Where several are to choose at once, this need not be the fighter whom its question asks."""
        if (place := position.places.get((fighter, move))) is None:
            state = self._judged(position.state, self._ruleset.on_move, fighter, move)
            place = position.places[fighter, move] = self._place(state)
        return self._table[place]

    def _judged(self, state: Any, judge: Any, asked: object, answer: object) -> Any:
        """None if the step ran on with nobody asked, so that the duel can go no further."""
        turn = Turn(self._ruleset.evolve, state)
        try:
            judge(turn, asked, answer)
        except IllegalMove:
            return None
        return turn.state

    def _place(self, state: Any) -> int:
        place = self._places.setdefault(state, len(self._table))
        if place == len(self._table):
            stops = state is None or self._round not in (None, state.round)
            if stops or not (questions := self._ruleset.questions(state)):
                self._table.append(Position(state, None, "", {}))
            else:
                question = questions[0]
                kind = f"{question.fighter} {getattr(question, 'purpose', type(question).__name__)}"
                self._table.append(Position(state, question, kind, {}))
        return place
