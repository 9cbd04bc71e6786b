"""The duels that a sweep stored before their openings said so."""

from sqlalchemy import bindparam, select

from .checksums import is_sound, keep
from .tables import simulated
from .transaction import Transaction

_ONE = select(simulated).filter_by(duel_id=bindparam("duel"))


def has(tx: Transaction, duel: str) -> bool:
    row = tx.direct(_ONE, duel=duel).fetchone()
    return row is not None and is_sound(row)


def add(tx: Transaction, duel: str) -> None:
    if tx.direct(_ONE, duel=duel).fetchone() is None:
        keep(tx, simulated, duel)
