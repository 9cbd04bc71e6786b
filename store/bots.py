"""Finds the duels in which a bot may be awaited, without reading them."""

from collections.abc import Collection

from sqlalchemy import bindparam, select

from .tables import steps, summaries
from .transaction import Transaction

_ID = summaries.c.duel_id
_SEATED = select(_ID).where(summaries.c.outcome.is_(None), summaries.c.bots == 1)
_AMONG = _SEATED.where(_ID.in_(bindparam("duels", expanding=True)))
_PAGE = _SEATED.where(bindparam("after") < _ID).order_by(_ID).limit(200)
_LAST_TYPED = (
    select(steps.c.step).filter_by(duel_id=bindparam("duel"), origin="typed").order_by(steps.c.step.desc())
).limit(1)


def among(tx: Transaction, duels: Collection[str]) -> list[str]:
    """Those of these duels that are unfinished and have a bot."""
    return [duel for (duel,) in tx.rows(_AMONG, duels=[*duels])]


def unfinished(tx: Transaction, after: str) -> list[str]:
    """The next page of the unfinished duels with a bot, by id."""
    return [duel for (duel,) in tx.rows(_PAGE, after=after)]


def last_typed(tx: Transaction, duel: str) -> int:
    """The last of the duel's own steps that a person made, or else -1."""
    row = tx.row(_LAST_TYPED, duel=duel)
    return int(row[0]) if row else -1
