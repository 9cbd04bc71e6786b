"""Makes tables."""

from collections.abc import Sequence

from sqlalchemy import Table

from . import tables
from .transaction import Transaction


def execute(tx: Transaction, *statements: str) -> None:
    for statement in statements:
        tx.connection.exec_driver_sql(statement)


def create(tx: Transaction, wanted: Sequence[Table]) -> None:
    """Those that are missing, and the guards of the primary ones."""
    present = tx.tables()
    missing = [table for table in wanted if table.name not in present]
    # SQLAlchemy's own check would count the tables of every schema on the search path.
    tables.metadata.create_all(tx.connection, missing, checkfirst=False)
    if primary := [table for table in missing if table in tables.PRIMARY]:
        execute(tx, *tx.backend.guards(primary))
