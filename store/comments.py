"""Comments on steps. They are outside the chain, and a later row replaces or retracts an earlier one."""

from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import astuple
from sqlalchemy import bindparam, func, select, tuple_

from . import checksums
from .backend import Row
from .tables import comments
from .transaction import Transaction

_OWN = comments.c.duel_id == bindparam("duel")
_ANY_OF = comments.c.duel_id.in_(bindparam("duels", expanding=True))
_COUNT = select(func.coalesce(func.max(comments.c.serial) + 1, 0)).where(_OWN)
_COUNTS = select(comments.c.duel_id, func.count()).where(_ANY_OF).group_by(comments.c.duel_id)
_OF_DUEL = select(comments).where(_OWN)
_LATEST = select(comments.c.id).where(_OWN).order_by(comments.c.serial.desc()).limit(1)
_BY_ID = _OF_DUEL.where(comments.c.id == bindparam("id"))
# Asked for the whole rows at once, SQLite passes over the index of steps, and reads all the duel's.
_KEYS = select(*comments.primary_key).where(_ANY_OF, comments.c.step == bindparam("step")).correlate(None)
_ON_STEP = select(comments).where(tuple_(*comments.primary_key).in_(_KEYS))
_STEPS = (
    select(comments.c.step)
    .where(_ANY_OF, comments.c.step.between(bindparam("first"), bindparam("last")))
    .distinct()
)


class CommentRow(Struct, frozen=True):
    #: The duel in which it was made. The step may be one that this duel shares with an ancestor.
    duel: str
    id: str
    step: int
    author: str
    time: str
    #: comment, speech or private.
    kind: str
    #: Who speaks, if it is speech.
    fighter: str | None
    #: Empty in a retraction.
    text: str
    #: The id of the comment whose text this one takes the place of.
    replaces: str | None


def _read(rows: Iterable[Row]) -> list[CommentRow]:
    # A damaged one might be anybody's, and private. The audit reports it.
    sound = sorted(filter(checksums.is_sound, rows), key=lambda row: checksums.number(row[1]))
    return [CommentRow(row[0], *row[2:-1]) for row in sound]


def count(tx: Transaction, duel: str) -> int:
    return checksums.number(tx.direct(_COUNT, duel=duel).fetchone()[0])


def counts(tx: Transaction, duels: Sequence[str]) -> set[tuple[str, int]]:
    """Each of these duels that has any rows, with how many."""
    return {(duel, rows) for duel, rows in tx.rows(_COUNTS, duels=duels)}


def add(tx: Transaction, duel: str, rows: Sequence[CommentRow]) -> None:
    """The writer must hold the duel's lock."""
    for serial, row in enumerate(rows, count(tx, duel) if rows else 0):
        checksums.keep(tx, comments, duel, serial, *astuple(row)[1:])


def of_duel(tx: Transaction, duel: str) -> list[CommentRow]:
    return _read(tx.rows(_OF_DUEL, duel=duel))


def by_id(tx: Transaction, duel: str, id: str) -> CommentRow | None:
    return next(iter(_read(tx.rows(_BY_ID, duel=duel, id=id))), None)


def on_step(tx: Transaction, duels: Sequence[str], step: int) -> list[CommentRow]:
    return _read(tx.rows(_ON_STEP, duels=duels, step=step))


def steps_with_any(tx: Transaction, duels: Sequence[str], first: int, last: int) -> set[int]:
    return {step for (step,) in tx.rows(_STEPS, duels=duels, first=first, last=last)}


def latest(tx: Transaction, duel: str, *, private_too: bool) -> str:
    """The id of the last row, which tells a follower that something has changed, and no more."""
    row = tx.row(_LATEST if private_too else _LATEST.where(comments.c.kind != "private"), duel=duel)
    return str(row[0]) if row else ""
