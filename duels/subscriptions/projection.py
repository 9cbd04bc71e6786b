"""Runs a user's projection: their own tables in the store's database, kept up with its records."""

import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from inspect import isasyncgenfunction, iscoroutinefunction, isgeneratorfunction

from msgspec.structs import replace
from sqlalchemy import Connection, Enum, MetaData, Table, inspect
from sqlalchemy.exc import CompileError, InternalError, InvalidRequestError, StatementError
from sqlalchemy.schema import sort_tables

from ...errors import Conflict, MalformedInput, ProjectionError, StoreError, quote
from ...store import checkpoints
from ...store.backend import Progress, Trespass
from ...store.checkpoints import Checkpoint
from ...store.database import Store
from ...store.tables import OWN_NAMES
from ...store.transaction import Transaction
from ..notation.text import storable
from .follow import Follower, Recorded
from .tail import Tail

#: Seconds after which a batch commits, since on SQLite play waits for it.
_BATCH = 0.05


class Projection(ABC):
    """Subclass it, and give it to `DuelLog.project`."""

    #: What its checkpoint is kept under.
    name: str
    #: Change it when the tables or the handler change, and the tables are made again from the first record.
    version: int = 1
    tables: Sequence[Table] = ()

    @abstractmethod
    def handle(self, record: Recorded, connection: Connection) -> None:
        """Write what this record means to the tables. It commits with the checkpoint, or not at all."""


def _check(projection: Projection) -> None:
    if not isinstance(projection, Projection):
        raise TypeError(f"a projection must be an instance of a Projection, not {projection!r}")
    name, tables = getattr(projection, "name", None), projection.tables
    if not isinstance(name, str) or not 1 <= len(storable(name)) <= 200:
        raise MalformedInput(f"{type(projection).__name__} needs a name, of 1 to 200 characters.")
    # Calling one of these runs none of it, and the checkpoint would move on all the same.
    if any(
        test(projection.handle) for test in (iscoroutinefunction, isgeneratorfunction, isasyncgenfunction)
    ):
        raise MalformedInput(f"The handler of {quote(name)} must be a plain method, with no async or yield.")
    if type(projection.version) is not int or not 0 <= projection.version < 2**31:
        raise MalformedInput(f"The version of {quote(name)} must be a whole number, such as 1.")
    if not isinstance(tables, list | tuple) or not all(isinstance(each, Table) for each in tables):
        raise MalformedInput(f"The tables of {quote(name)} must be a list of SQLAlchemy's Table.")
    for table in tables:
        if table.name.lower() in OWN_NAMES:
            raise Conflict(f"{quote(table.name)} is one of the log's own tables.", "Give yours another name.")
        if table.schema is not None:
            raise MalformedInput(
                f"{quote(table.fullname)} names a schema; it must lie beside the log's tables."
            )


def _drop_enums(connection: Connection, tables: Sequence[Table]) -> None:
    """On PostgreSQL each is a type, which outlives its table and would keep its old values."""
    for column in (column for table in tables for column in table.columns):
        kind = getattr(column.type, "item_type", column.type)
        if isinstance(kind, Enum) and getattr(kind, "create_type", True):
            # One that another table uses stays as it is.
            with suppress(InternalError), connection.begin_nested():
                kind.drop(connection, checkfirst=True)


def _set_up(tx: Transaction, schema: str | None, projection: Projection) -> int:
    """Its checkpoint, once its tables are those of this version."""
    # Another schema on the search path may have tables of the same names.
    connection = tx.connection.execution_options(schema_translate_map={None: schema})
    tables = sort_tables(projection.tables)
    found, names = checkpoints.read(tx, projection.name), [str(table.name) for table in tables]
    own = found.tables if found else []
    present = [name for name in {*names, *own} if inspect(connection).has_table(name, schema)]
    if found and found.version == projection.version and {*names} == {*own} == {*present}:
        return found.sequence
    if taken := sorted({*present} - {*own}):
        raise Conflict(
            f"There is a table {quote(taken[0])} already, which was not made for {quote(projection.name)}.",
            "A projection's tables are made and dropped for it. Give yours another name, or drop that one.",
        )
    for name in reversed(own):
        Table(name, MetaData()).drop(connection, checkfirst=True)
    if own:
        _drop_enums(connection, tables)
    for table in tables:
        table.create(connection, checkfirst=True)
    checkpoints.keep(tx, projection.name, Checkpoint(projection.version, 0, names))
    return 0


def _handle(store: Store, tx: Transaction, projection: Projection, page: Sequence[Recorded]) -> int:
    """The number of the last record that there was time for."""
    deadline, record = time.monotonic() + _BATCH, page[0]
    try:
        with store.fenced(tx):
            for record in page:
                projection.handle(record, tx.connection)
                if time.monotonic() > deadline:
                    break
    except Trespass as error:
        raise ProjectionError(
            f"The projection {quote(projection.name)} may not commit, roll back or write to the log's tables."
        ) from error
    except StoreError:
        raise
    except Exception as error:
        raise ProjectionError(
            f"The projection {quote(projection.name)} fails at record {record.sequence}, "
            f"step {record.step} of duel {record.duel}: {_described(error)}"
        ) from error
    return record.sequence


def _described(error: Exception) -> str:
    """With the handler's line, which says more than one deep in SQLAlchemy would."""
    frames = traceback.extract_tb(error.__traceback__)
    own = next((each for each in frames if each.name == "handle"), frames[-1])
    cause = error.orig if isinstance(error, StatementError) and error.orig else error
    said = str(cause).partition("\n")[0]
    return f"{type(cause).__name__}: {said} ({own.filename}, line {own.lineno})."


def project(store: Store, tail: Tail, projection: Projection, wait: bool, progress: Progress | None) -> int:
    _check(projection)
    follower, name = Follower(store), projection.name
    lock = f"projection {name}"
    try:
        with store.writing(lock) as tx:
            at = _set_up(tx, store.backend.schema, projection)
    except (CompileError, InvalidRequestError) as error:
        raise ProjectionError(f"The tables of {quote(name)} cannot be made. {error.args[0]}") from error
    follower.check(at)
    while (page := follower.page(at)) or wait:
        if not page:
            tail.wait(at)
            continue
        with store.writing(lock) as tx:
            found = checkpoints.read(tx, name)
            if found is None or found.version != projection.version:
                raise Conflict(f"Another version of the projection {quote(name)} has taken this one's place.")
            # Another process may be running it too, and have handled these already.
            if found.sequence == at:
                found = replace(found, sequence=_handle(store, tx, projection, page))
                checkpoints.keep(tx, name, found)
            at = found.sequence
        if progress:
            progress(at, follower.last())
        if at < page[-1].sequence:
            # A slow handler must not keep the other writers from their turn.
            time.sleep(_BATCH / 10)
    return at
