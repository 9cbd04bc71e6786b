"""Fighters' standing orders."""

from msgspec import Struct, json
from sqlalchemy import func, select

from .checksums import is_sound, keep, latest, matching, next_serial
from .record import now
from .tables import orders
from .transaction import Transaction

_ORDERS = latest(orders, "duel_id", "fighter")
_ORDERS_GIVEN = select(func.count()).where(*matching(orders, "duel_id"))


class StandingOrders(Struct, frozen=True):
    moves: tuple[str, ...] = ()
    #: The duel's last step when they were given.
    step: int = 0


def standing_orders(tx: Transaction, duel: str, fighter: str) -> StandingOrders:
    row = tx.row(_ORDERS, duel_id=duel, fighter=fighter)
    # Damaged orders are not obeyed: the fighter is asked instead.
    if row is None or not is_sound(row):
        return StandingOrders()
    return StandingOrders(json.decode(row[3], type=tuple[str, ...]), row[4])


def keep_orders(tx: Transaction, duel: str, fighter: str, given: StandingOrders, author: str) -> None:
    row = tx.row(_ORDERS, duel_id=duel, fighter=fighter)
    moves = json.encode(given.moves).decode()
    keep(tx, orders, duel, fighter, next_serial(row, 2), moves, given.step, author, now())


def orders_given(tx: Transaction, duel: str) -> int:
    """Orders are no steps, so this, and not the head, tells that they have changed."""
    return int(tx.direct(_ORDERS_GIVEN, duel_id=duel).fetchone()[0])
