"""Narrows down the duels in which a bot may be awaited, without reading them."""

from sqlalchemy import bindparam, case, exists, func, or_, select

from .tables import forks, sequence, steps, summaries
from .transaction import Transaction

_ID, _LIVE = summaries.c.duel_id, summaries.c.outcome.is_(None)
_SEATS_ONE = steps.c.input.like('{"type":"bot"%')
_OPENS_WITH_ONE = (steps.c.step == 0) & steps.c.events.like('%"bots":{%')
_MOVED = (
    select(_ID, func.max(case((_SEATS_ONE, 1), else_=0)))
    .join_from(sequence, summaries, sequence.c.duel_id == _ID)
    .outerjoin(steps, (steps.c.duel_id == _ID) & (steps.c.step == sequence.c.step))
    .where(sequence.c.sequence.between(bindparam("first"), bindparam("last")))
    # A seat that is given in a finished duel counts once an undo or an amendment takes the ending back.
    .where(_LIVE | _SEATS_ONE)
    .group_by(_ID)
)
_UNFINISHED = (
    select(
        _ID,
        or_(
            exists().where(forks.c.duel_id == _ID),
            exists().where(steps.c.duel_id == _ID, _SEATS_ONE | _OPENS_WITH_ONE),
        ),
    )
    .where(_LIVE, bindparam("after") < _ID)
    .order_by(_ID)
    .limit(200)
)
_LAST_TYPED = (
    select(steps.c.step).filter_by(duel_id=bindparam("duel"), origin="typed").order_by(steps.c.step.desc())
).limit(1)


def moved(tx: Transaction, after: int, last: int) -> dict[str, bool]:
    """The duels that went on, or changed a seat, between these numbers, and whether they changed one."""
    return {duel: bool(seats) for duel, seats in tx.rows(_MOVED, first=after + 1, last=last)}


def unfinished(tx: Transaction, after: str) -> dict[str, bool]:
    """The next page of them by id, and whether each can have a bot."""
    return {duel: bool(can) for duel, can in tx.rows(_UNFINISHED, after=after)}


def last_typed(tx: Transaction, duel: str) -> int:
    """The last of the duel's own steps that a person made, or else -1."""
    row = tx.row(_LAST_TYPED, duel=duel)
    return int(row[0]) if row else -1
