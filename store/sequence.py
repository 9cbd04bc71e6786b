"""Reads the whole store's records in the order of their sequence numbers."""

from collections.abc import Sequence
from itertools import starmap

from sqlalchemy import bindparam, func, select

from ..errors import StoreError
from .record import Record
from .tables import forks, sequence, steps
from .transaction import Transaction

_NUMBER = sequence.c.sequence
# Numbers have no gaps, so a page is a range of them, which no query planner can get wrong.
_PAGE = select(sequence).where(_NUMBER.between(bindparam("first"), bindparam("last"))).order_by(_NUMBER)
_RECORDS = _PAGE.with_only_columns(sequence.c.duel_id, sequence.c.step, *list(steps.c)[2:]).outerjoin_from(
    sequence, steps, (steps.c.duel_id == sequence.c.duel_id) & (steps.c.step == sequence.c.step)
)
_FORK = select(forks).filter_by(duel_id=bindparam("duel"), step=bindparam("step"))
_OF_DUEL = select(sequence.c.step, _NUMBER).filter_by(duel_id=bindparam("duel")).order_by(_NUMBER.desc())
_LAST_STEP = select(func.max(sequence.c.step)).filter_by(duel_id=bindparam("duel"))
_LAST = select(func.max(_NUMBER))


def last(tx: Transaction) -> int:
    """The highest number so far, or 0."""
    number = tx.direct(_LAST).fetchone()[0] or 0
    if not isinstance(number, int):
        raise StoreError("The sequence numbers are damaged. Run duellog audit --all.")
    return number


def last_step(tx: Transaction, duel: str) -> int:
    """The duel's latest step that was given a number, or -1."""
    step = tx.direct(_LAST_STEP, duel=duel).fetchone()[0]
    return step if isinstance(step, int) else -1


def duels(tx: Transaction, after: int, last: int) -> set[str]:
    """The duels that gained a record between these numbers."""
    return {duel for _, duel, _ in tx.direct(_PAGE, first=after + 1, last=last).fetchall()}


def oldest_first(tx: Transaction) -> list[str]:
    """Every duel, in the order in which they were stored."""
    query = select(sequence.c.duel_id).group_by(sequence.c.duel_id).order_by(func.min(_NUMBER))
    return [duel for (duel,) in tx.rows(query)]


def of_duel(tx: Transaction, duel: str) -> dict[int, int]:
    """The number of each of the duel's own records, by step."""
    return dict(tx.direct(_OF_DUEL, duel=duel).fetchall())


def read(tx: Transaction, after: int, last: int) -> Sequence[Record]:
    """The records numbered `after` + 1 to `last`, as far as the first that is missing or fails its hash."""
    rows = tx.direct(_RECORDS, first=after + 1, last=last).fetchall()
    if len(rows) < last - after:
        numbers = [number for number, _, _ in tx.direct(_PAGE, first=after + 1, last=last).fetchall()]
        del rows[sum(number == due for due, number in enumerate(numbers, after + 1)) :]
    records = list(starmap(Record, rows))
    for index in [index for index, each in enumerate(records) if not each.is_sound]:
        # A fork's own record is not among the steps, so the join leaves it blank.
        row = tx.row(_FORK, duel=records[index].duel_id, step=records[index].step)
        if row is None or not (fork := Record.of_fork(row)).is_sound:
            del records[index:]
            break
        records[index] = fork
    if not records:
        raise StoreError(f"Record {after + 1} is missing or damaged. Run duellog audit --all.")
    return records
