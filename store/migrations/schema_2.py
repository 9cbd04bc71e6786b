"""Adds sequence numbers, comments, publications and notifications."""

from sqlalchemy import insert, select

from .. import numbering, tables
from ..backend import Progress
from ..ddl import create
from ..tables import imported, steps
from ..transaction import Transaction


def migrate(tx: Transaction, progress: Progress) -> None:
    create(tx, (*tables.PRIMARY, *tables.NOTIFYING, *tables.DERIVED))
    numbering.number_the_rest(tx, progress)
    _note_older_imports(tx)


def _note_older_imports(tx: Transaction) -> None:
    """Schema 1 kept no note of them. Only a `.duel` file stores a typed step together with the opening."""
    later = steps.alias()
    typed = select(later.c.time).where(later.c.duel_id == steps.c.duel_id, later.c.origin == "typed")
    first = typed.where(later.c.step > 0).order_by(later.c.step).limit(1).scalar_subquery()
    found = select(steps.c.duel_id).where(steps.c.step == 0, steps.c.time == first)
    tx.connection.execute(insert(imported).from_select([imported.c.duel_id], found))
