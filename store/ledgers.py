"""Primary data that is no step: seeds, retry keys, names, tokens and standing orders."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, json
from sqlalchemy import ColumnElement, FromClause, Table, bindparam, func, select

from ..errors import StoreError
from .backend import Row
from .record import checksum, now
from .tables import labels, orders, retry_keys, seeds, tokens
from .transaction import Transaction

#: Locks for what belongs to no one duel.
IMPORTS, NAMES = "imports", "names"
_WORDS = {labels: "name", orders: "standing order", retry_keys: "retry key", tokens: "token"}


def in_force(table: FromClause) -> ColumnElement[bool]:
    """No later row of the same owner has taken this one's place."""
    other = table.alias()
    owner = [other.c[column.name] == column for column in table.primary_key if column.name != "serial"]
    return table.c.serial == select(func.max(other.c.serial)).where(*owner).scalar_subquery()


def _matching(table: Table, *names: str) -> list[ColumnElement[bool]]:
    return [table.c[name] == bindparam(name) for name in names]


def _latest(table: Table, *owner: str) -> Any:
    return select(table).where(*_matching(table, *owner)).order_by(table.c.serial.desc()).limit(1)


_SEED = select(seeds.c.seed).where(*_matching(seeds, "commitment"))
_RETRY = select(retry_keys).where(*_matching(retry_keys, "duel_id", "seat", "key"))
_LABEL = _latest(labels, "duel_id")
_TOKEN = _latest(tokens, "duel_id", "seat")
_HOLDER = select(tokens).where(*_matching(tokens, "digest"), in_force(tokens))
_SEATS = select(tokens.c.seat).where(*_matching(tokens, "duel_id"), tokens.c.digest != "", in_force(tokens))
_ORDERS = _latest(orders, "duel_id", "fighter")
_OWN = {table: select(table).where(*_matching(table, "duel_id")) for table in _WORDS}


def _keep(tx: Transaction, table: Table, *values: object) -> None:
    tx.insert(table, [(*values, checksum(*values))])


def _sound(row: Row) -> bool:
    return bool(row[-1] == checksum(*row[:-1]))


def _next(row: Row | None, index: int) -> int:
    """The serial after this row's."""
    if row and not isinstance(row[index], int):
        raise StoreError("The store is damaged. Run duellog audit --all.")
    return row[index] + 1 if row else 0


def damaged(tx: Transaction, duel: str) -> list[str]:
    """Which kinds of this duel's rows are not as they were written."""
    return [
        what for table, what in _WORDS.items() if not all(map(_sound, tx.rows(_OWN[table], duel_id=duel)))
    ]


def all_damaged(tx: Transaction) -> Iterator[tuple[str, str]]:
    """The kind of every such row in the store, with the duel that it claims."""
    for table, what in _WORDS.items():
        yield from ((what, row[0]) for page in tx.pages(table) for row in page if not _sound(row))


def last_step_noted(tx: Transaction, duel: str) -> int:
    """The latest step that a retry key or a standing order speaks of, or -1."""
    rows = [*tx.rows(_OWN[retry_keys], duel_id=duel), *tx.rows(_OWN[orders], duel_id=duel)]
    return max((row[4] for row in rows if _sound(row)), default=-1)


def seed(tx: Transaction, commitment: str) -> str | None:
    row = tx.row(_SEED, commitment=commitment)
    return str(row[0]) if row else None


def keep_seed(tx: Transaction, commitment: str, secret: str) -> None:
    """Unless the seed is newly drawn, the writer must hold the lock `IMPORTS`."""
    if seed(tx, commitment) is None:
        tx.insert(seeds, [(commitment, secret)])


def retried(tx: Transaction, duel: str, seat: str, key: str) -> tuple[str, int] | None:
    """The fingerprint of what was first sent under this key, and the step that it led to."""
    row = tx.row(_RETRY, duel_id=duel, seat=seat, key=key)
    if row and not _sound(row):
        raise StoreError(f"That retry key's record is damaged. Look at duel {duel} before sending again.")
    return (row[3], row[4]) if row else None


def keep_retry(tx: Transaction, duel: str, seat: str, key: str, fingerprint: str, step: int) -> None:
    _keep(tx, retry_keys, duel, seat, key, fingerprint, step)


class Label(Struct, frozen=True):
    name: str | None = None
    #: What the name is looked up by.
    name_key: str | None = None
    archived: bool = False


def read_label(row: Row | None) -> Label:
    return Label(row[2], row[3], bool(row[4])) if row and _sound(row) else Label()


def label(tx: Transaction, duel: str) -> Label:
    return read_label(tx.row(_LABEL, duel_id=duel))


def keep_label(tx: Transaction, duel: str, new: Label) -> None:
    row = tx.row(_LABEL, duel_id=duel)
    _keep(tx, labels, duel, _next(row, 1), new.name, new.name_key, int(new.archived), now())


def keep_token(tx: Transaction, duel: str, seat: str, digest: str) -> None:
    """It takes the place of that seat's earlier token."""
    row = tx.row(_TOKEN, duel_id=duel, seat=seat)
    _keep(tx, tokens, duel, seat, _next(row, 2), digest, now())


def seats_with_tokens(tx: Transaction, duel: str) -> list[str]:
    """An empty digest withdraws a token and gives none in its place."""
    return [seat for (seat,) in tx.rows(_SEATS, duel_id=duel)]


def holder(tx: Transaction, digest: str) -> tuple[str, str] | None:
    """The duel and seat whose present token has this digest."""
    row = tx.row(_HOLDER, digest=digest)
    return (row[0], row[1]) if row and _sound(row) else None


class StandingOrders(Struct, frozen=True):
    moves: tuple[str, ...] = ()
    #: The duel's last step when they were given.
    step: int = 0


def standing_orders(tx: Transaction, duel: str, fighter: str) -> StandingOrders:
    row = tx.row(_ORDERS, duel_id=duel, fighter=fighter)
    # Damaged orders are not obeyed: the fighter is asked instead.
    if row is None or not _sound(row):
        return StandingOrders()
    return StandingOrders(json.decode(row[3], type=tuple[str, ...]), row[4])


def keep_orders(tx: Transaction, duel: str, fighter: str, given: StandingOrders, author: str) -> None:
    row = tx.row(_ORDERS, duel_id=duel, fighter=fighter)
    moves = json.encode(given.moves).decode()
    _keep(tx, orders, duel, fighter, _next(row, 2), moves, given.step, author, now())
