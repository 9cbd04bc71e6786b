"""Primary data that is no step: seeds, retry keys, names, tokens, standing orders and repairs."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct, json
from sqlalchemy import ColumnElement, FromClause, Table, bindparam, func, select

from ..errors import StoreError
from .backend import Row
from .record import checksum, now
from .tables import (
    charges,
    comments,
    holdings,
    labels,
    orders,
    published_duels,
    repairs,
    retry_keys,
    seed_owners,
    seeds,
    token_issuers,
    tokens,
)
from .transaction import Transaction

#: Locks for what belongs to no one duel.
IMPORTS, NAMES = "imports", "names"
#: Stands for the duel in a row that belongs to the whole store.
NO_DUEL = ""
#: The tables whose rows name a duel and have a checksum, with the word for one row.
KINDS = {
    labels: "name",
    orders: "standing order",
    retry_keys: "retry key",
    tokens: "token",
    token_issuers: "token's issuer",
    charges: "link's usage",
    comments: "comment",
    published_duels: "publication",
    seed_owners: "seed's owner",
    holdings: "held secret",
    repairs: "repair",
}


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
_ISSUED = select(tokens.c.seat).where(*_matching(tokens, "digest")).limit(1)
_SEATS = select(tokens.c.seat).where(*_matching(tokens, "duel_id"), tokens.c.digest != "", in_force(tokens))
_ORDERS = _latest(orders, "duel_id", "fighter")
_ORDERS_GIVEN = select(func.count()).where(*_matching(orders, "duel_id"))
_OWN = {table: select(table).where(*_matching(table, "duel_id")) for table in KINDS}


def keep(tx: Transaction, table: Table, *values: object) -> None:
    tx.bulk_insert(table, [(*values, checksum(*values))])


def is_sound(row: Row) -> bool:
    return bool(row[-1] == checksum(*row[:-1]))


def number(value: object) -> int:
    """SQLite lets a damaged column hold any type."""
    if not isinstance(value, int):
        raise StoreError("The store is damaged. Run duellog audit --all.")
    return value


def _next(row: Row | None, index: int) -> int:
    """The serial after this row's."""
    return number(row[index]) + 1 if row else 0


def damaged(tx: Transaction, duel: str) -> list[str]:
    """Which kinds of this duel's rows are not as they were written."""
    return [what for table, what in KINDS.items() if not all(map(is_sound, _own(tx, table, duel)))]


def _own(tx: Transaction, table: Table, duel: str) -> list[Row]:
    rows: list[Row] = tx.direct(_OWN[table], duel_id=duel).fetchall()
    return rows


def all_damaged(tx: Transaction) -> Iterator[tuple[str, str]]:
    """The kind of every such row in the store, with the duel that it claims."""
    for table, what in KINDS.items():
        yield from ((what, row[0]) for page in tx.pages(table) for row in page if not is_sound(row))


def last_step_noted(tx: Transaction, duel: str) -> int:
    """The latest step that a retry key, a standing order or a publication speaks of, or -1."""
    rows = _own(tx, retry_keys, duel) + _own(tx, orders, duel)
    published = map(read_published, _own(tx, published_duels, duel))
    return max((*(row[4] for row in rows if is_sound(row)), *published), default=-1)


def read_published(row: Row) -> int:
    """The step in a row of `published_duels`. A damaged one publishes nothing."""
    return int(row[1]) if row[0] and is_sound(row) else -1


def keep_repair(tx: Transaction, duel: str, what: str) -> None:
    keep(tx, repairs, duel, now(), what)


def repairs_of(tx: Transaction, duel: str) -> list[str]:
    rows = sorted(tuple(row) for row in _own(tx, repairs, duel) if is_sound(row))
    return [f"On {time[:10]} at {time[11:16]} UTC, {what}" for _, time, what, _ in rows]


def seed(tx: Transaction, commitment: str) -> str | None:
    row = tx.row(_SEED, commitment=commitment)
    return str(row[0]) if row else None


def keep_seed(tx: Transaction, commitment: str, secret: str) -> None:
    """Unless the seed is newly drawn, the writer must hold the lock `IMPORTS`."""
    if seed(tx, commitment) is None:
        tx.insert(seeds, [(commitment, secret)])


def retried(tx: Transaction, duel: str, seat: str, key: str) -> tuple[str, int] | None:
    """The fingerprint of what was first sent under this key, and the step that it led to."""
    row = tx.direct(_RETRY, duel_id=duel, seat=seat, key=key).fetchone()
    if row and not is_sound(row):
        raise StoreError(f"That retry key's record is damaged. Look at duel {duel} before sending again.")
    return (row[3], row[4]) if row else None


def keep_retry(tx: Transaction, duel: str, seat: str, key: str, fingerprint: str, step: int) -> None:
    keep(tx, retry_keys, duel, seat, key, fingerprint, step)


class Label(Struct, frozen=True):
    name: str | None = None
    #: What the name is looked up by.
    name_key: str | None = None
    archived: bool = False


def read_label(row: Row | None) -> Label:
    return Label(row[2], row[3], bool(row[4])) if row and is_sound(row) else Label()


def label(tx: Transaction, duel: str) -> Label:
    return read_label(tx.row(_LABEL, duel_id=duel))


def keep_label(tx: Transaction, duel: str, new: Label) -> None:
    row = tx.row(_LABEL, duel_id=duel)
    keep(tx, labels, duel, _next(row, 1), new.name, new.name_key, int(new.archived), now())


def keep_token(tx: Transaction, duel: str, seat: str, digest: str) -> None:
    """It takes the place of that seat's earlier token."""
    row = tx.row(_TOKEN, duel_id=duel, seat=seat)
    keep(tx, tokens, duel, seat, _next(row, 2), digest, now())


def seats_with_tokens(tx: Transaction, duel: str) -> list[str]:
    """An empty digest withdraws a token and gives none in its place."""
    return [seat for (seat,) in tx.rows(_SEATS, duel_id=duel)]


def holder(tx: Transaction, digest: str) -> tuple[str, str] | None:
    """The duel and seat whose present token has this digest."""
    row = tx.direct(_HOLDER, digest=digest).fetchone()
    return (row[0], row[1]) if row and is_sound(row) else None


def was_issued(tx: Transaction, digest: str) -> bool:
    return tx.row(_ISSUED, digest=digest) is not None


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
    keep(tx, orders, duel, fighter, _next(row, 2), moves, given.step, author, now())


def orders_given(tx: Transaction, duel: str) -> int:
    """Orders are no steps, so this, and not the head, tells that they have changed."""
    return int(tx.direct(_ORDERS_GIVEN, duel_id=duel).fetchone()[0])
