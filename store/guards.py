"""Finds the triggers that have been dropped or switched off, and puts them back."""

import re

from . import tables
from .backend import Backend
from .transaction import Transaction

_NAMED = re.compile(r"CREATE TRIGGER (\w+) .*? ON (\w+)", re.DOTALL)


def missing(tx: Transaction, backend: Backend) -> dict[str, str]:
    """Each such trigger's table, by its name."""
    working = set(tx.connection.exec_driver_sql(backend.working_triggers).scalars())
    named = filter(None, map(_NAMED.match, backend.guards(tables.PRIMARY)))
    return {each[1]: each[2] for each in named if each[1] not in working}


def restore(tx: Transaction, backend: Backend) -> None:
    gone = missing(tx, backend)
    for statement in backend.guards(tables.PRIMARY):
        named = _NAMED.match(statement)
        if named and named[1] in gone:
            tx.connection.exec_driver_sql(backend.drop_trigger.format(name=named[1], table=named[2]))
        # The other statements make the functions that the triggers call.
        if not named or named[1] in gone:
            tx.connection.exec_driver_sql(statement)
