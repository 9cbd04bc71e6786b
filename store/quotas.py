"""What each fighter's or spectator's link has stored, as running totals."""

from msgspec import Struct
from sqlalchemy import bindparam, select

from . import checksums
from .tables import charges
from .transaction import Transaction

#: A link's duel and seat. A token that replaces another goes on with its totals.
Account = tuple[str, str]

_LATEST = (
    select(charges.c.serial, charges.c.forks, charges.c.kilobytes)
    .filter_by(duel_id=bindparam("duel"), seat=bindparam("seat"))
    .order_by(charges.c.serial.desc())
    .limit(1)
)
_MAKER = select(charges.c.duel_id, charges.c.seat).filter_by(fork=bindparam("fork"))


class Totals(Struct, frozen=True):
    serial: int = -1
    forks: int = 0
    kilobytes: int = 0


def totals(tx: Transaction, account: Account) -> Totals:
    row = tx.row(_LATEST, duel=account[0], seat=account[1])
    return Totals(*map(checksums.number, row or ()))


def lock_of(account: Account) -> str:
    return "charges " + " ".join(account)


def add(tx: Transaction, account: Account, before: Totals, kilobytes: int, fork: str | None) -> None:
    """The writer must have held `lock_of(account)` since it read `before`."""
    forks = before.forks + (fork is not None)
    checksums.keep(tx, charges, *account, before.serial + 1, fork, forks, before.kilobytes + kilobytes)


def maker_of(tx: Transaction, fork: str) -> Account | None:
    """The link that this fork was charged to."""
    row = tx.row(_MAKER, fork=fork)
    return (row[0], row[1]) if row else None
