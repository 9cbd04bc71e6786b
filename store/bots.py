"""Finds the duels in which a bot may be awaited, without reading them."""

from sqlalchemy import bindparam, select

from .tables import sequence, steps, summaries
from .transaction import Transaction

_ID = summaries.c.duel_id
_SEATED = select(_ID).where(summaries.c.outcome.is_(None), summaries.c.bots == 1)
_MOVED = _SEATED.where(
    _ID.in_(
        select(sequence.c.duel_id).where(sequence.c.sequence.between(bindparam("first"), bindparam("last")))
    )
)
_PAGE = _SEATED.where(bindparam("after") < _ID).order_by(_ID).limit(200)
_LAST_TYPED = (
    select(steps.c.step).filter_by(duel_id=bindparam("duel"), origin="typed").order_by(steps.c.step.desc())
).limit(1)


def moved(tx: Transaction, after: int, last: int) -> list[str]:
    """The unfinished duels with a bot that gained a record between these numbers."""
    return [duel for (duel,) in tx.rows(_MOVED, first=after + 1, last=last)]


def unfinished(tx: Transaction, after: str) -> list[str]:
    """The next page of the unfinished duels with a bot, by id."""
    return [duel for (duel,) in tx.rows(_PAGE, after=after)]


def last_typed(tx: Transaction, duel: str) -> int:
    """The last of the duel's own steps that a person made, or else -1."""
    row = tx.row(_LAST_TYPED, duel=duel)
    return int(row[0]) if row else -1
