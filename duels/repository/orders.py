"""Whether a fighter's standing orders are in force."""

from collections.abc import Callable

from msgspec import Struct

from ...events.inputs import FighterInput
from ...store.orders import StandingOrders
from ...store.record import Record
from ..decider.state import DuelState
from .codec import decode_input


class Orders(Struct, frozen=True):
    """A fighter's standing orders."""

    moves: tuple[str, ...]
    #: By an undo, until their owner next acts.
    suspended: bool


def in_force(name: str, given: StandingOrders, state: DuelState, step_at: Callable[[int], Record]) -> Orders:
    undone = bool(given.moves) and given.step < state.undone_at
    since = map(step_at, range(state.step, state.undone_at, -1))
    return Orders(given.moves, suspended=undone and not any(_is_own_act(each, name) for each in since))


def _is_own_act(record: Record, name: str) -> bool:
    given = decode_input(record.input)
    return record.origin != "seeded" and isinstance(given, FighterInput) and given.fighter == name
