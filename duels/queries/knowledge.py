"""What an analysis may start from: a state as one seat knows it."""

from typing import Any

from msgspec import Struct

from ...commands.decide import may_see
from ...commands.questions import MoveQuestion
from ...events.inputs import REFEREE, SPECTATOR
from ..decider.state import Standing
from .seat_view import Sight


class Known(Struct, frozen=True):
    state: Any
    #: `state` is a view, and may have blanks.
    hidden: bool


def known(sight: Sight, standing: Standing[Any]) -> Known:
    """A fighter's seat keeps to what they knew at that step, even once the duel is over and public."""
    onlooker = sight.seat in (REFEREE, SPECTATOR)
    if standing.exposed or (onlooker and sight.sees_all(standing)):
        return Known(standing.state, False)
    view = sight.line.ruleset.view(standing.state, None if onlooker else sight.seat)
    return Known(view, view != standing.state)


def open_questions(sight: Sight, standing: Standing[Any]) -> list[MoveQuestion]:
    """The awaited choices whose moves this seat may see."""
    seat = sight.seat if known(sight, standing).hidden else REFEREE
    questions = sight.line.ruleset.questions(standing.state)
    return [each for each in questions if isinstance(each, MoveQuestion) and may_see(each, seat)]
