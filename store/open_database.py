"""Hands out transactions on a database, whatever schema it has."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext

from sqlalchemy import exc

from ..errors import Outage, StoreError
from .backend import BUSY, PATIENCE, Backend, Trespass
from .sqlite import SQLite
from .transaction import Transaction
from .url import sqlite_file

_NO_TURN = nullcontext()
_UNKNOWN = (
    "the connection was lost during the commit, so this was stored either whole or not at all. "
    "Look, or send it again with the same retry key"
)


def _backend_of(where: str | os.PathLike[str], patience: float) -> Backend:
    if file := sqlite_file(where):
        return SQLite(*file, patience)
    from .postgres import PostgreSQL

    return PostgreSQL(os.fspath(where), patience)


class OpenDatabase:
    """Threads may share one. A thread must end one transaction before it begins another."""

    def __init__(self, where: str | os.PathLike[str], patience: float = PATIENCE) -> None:
        self.backend = _backend_of(where, patience)
        #: Each is called after every commit of this process, on the thread that made it.
        self.on_commit: list[Callable[[], object]] = []
        self._fenced: set[int] = set()

    @property
    def failures(self) -> tuple[type[Exception], ...]:
        """What the database's own failures look like, until their transaction ends."""
        return exc.DBAPIError, exc.TimeoutError, self.backend.error

    def is_read_only(self, error: StoreError) -> bool:
        """Whether that is why a write failed."""
        return error.__cause__ is not None and self.backend.is_read_only(self._first(error.__cause__))

    def reading(self) -> AbstractContextManager[Transaction]:
        """One consistent view of the store."""
        return self._transaction(None)

    def writing(self, *locks: str) -> AbstractContextManager[Transaction]:
        """Durable once it ends, or else not stored at all. Writers that name the same lock take turns."""
        if threading.get_ident() in self._fenced:
            raise Trespass
        return self._transaction(locks)

    @contextmanager
    def fenced(self, tx: Transaction) -> Iterator[None]:
        """For a user's code: this thread may neither write to the log nor end the transaction.

        If the database fails under that code, it is a `StoreError`, whatever the code made of it.
        """
        backend, driver = self.backend, tx.driver
        self._fenced.add(threading.get_ident())
        try:
            with backend.fenced(tx.connection):
                yield
        except BaseException as error:
            outage = isinstance(error, Exception) and backend.outage(driver, self._first(error))
            # Whatever state that code left the connection in, nobody else will meet it.
            tx.connection.invalidate()
            if outage:
                raise StoreError(f"Cannot write to the store {backend.name}: {outage}.") from error
            raise
        finally:
            self._fenced.discard(threading.get_ident())

    @contextmanager
    def _transaction(self, locks: Sequence[str] | None) -> Iterator[Transaction]:
        backend, committing = self.backend, False
        try:
            engine = backend.readers if locks is None else backend.writers
            turn = _NO_TURN if locks is None else backend.writers_turn()
            with turn, engine.connect() as connection, backend.begin(connection, locks):
                yield (tx := Transaction(backend, connection, locks is not None))
                committing = locks is not None
                if tx.appended:
                    backend.number(tx.driver, tx.appended)
        except self.failures as error:
            unknown = committing and getattr(error, "connection_invalidated", False)
            verb, cause = "read" if locks is None else "write to", _UNKNOWN if unknown else self._cause(error)
            raise Outage(f"Cannot {verb} the store {backend.name}: {cause}.") from error
        for listener in self.on_commit if committing else ():
            listener()

    def _first(self, error: BaseException) -> BaseException:
        # The first failure is the one to tell. The rollback after it may fail too.
        while isinstance(error.__context__, self.failures):
            error = error.__context__
        return error

    def _cause(self, error: BaseException) -> str:
        error = self._first(error)
        return BUSY if isinstance(error, exc.TimeoutError) else self.backend.explain(error)

    def close(self) -> None:
        self.backend.readers.dispose()
        self.backend.writers.dispose()
