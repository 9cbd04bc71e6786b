"""Opens a store, and hands out its transactions."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

from sqlalchemy import exc

from ..errors import StoreError
from . import schema, tables
from .address import sqlite_file
from .backend import BUSY, EVERYTHING, PATIENCE, READ_ONLY, Backend, Progress, Trespass
from .sqlite import SQLite
from .transaction import Transaction

_UNKNOWN = (
    "the connection was lost during the commit, so this was stored either whole or not at all. "
    "Look, or send it again with the same retry key"
)


def backend_of(where: str | os.PathLike[str], patience: float = PATIENCE) -> Backend:
    if file := sqlite_file(where):
        return SQLite(*file, patience)
    from .postgres import PostgreSQL

    return PostgreSQL(os.fspath(where), patience)


class Store:
    """Threads may share one. A thread must end one transaction before it begins another."""

    def __init__(
        self,
        where: str | os.PathLike[str],
        *,
        patience: float = PATIENCE,
        progress: Progress | None = None,
        upgrade: schema.Upgrade = lambda tx, version, progress: None,
    ) -> None:
        """`progress` is told how a migration is going."""
        self.backend = backend_of(where, patience)
        #: What the database's own failures look like, until their transaction ends.
        self.failures = (exc.DBAPIError, exc.TimeoutError, self.backend.error)
        #: Each is called after every commit of this process, on the thread that made it.
        self.on_commit: list[Callable[[], object]] = []
        #: It has an older schema and is read-only, so it is read as it is.
        self.outdated = False
        self._fenced: set[int] = set()
        try:
            with self.reading() as tx:
                ready = schema.is_ready(tx, self.backend)
            if not ready:
                self._prepare(progress or (lambda done, total: None), upgrade)
        except BaseException:
            self.close()
            raise

    def _prepare(self, progress: Progress, upgrade: schema.Upgrade) -> None:
        try:
            with self.writing(EVERYTHING) as tx:
                schema.prepare(tx, self.backend, progress, upgrade)
        except StoreError as error:
            if not self.is_read_only(error):
                raise
            with self.reading() as tx:
                self.outdated = 0 < schema.version_of(tx, self.backend) < schema.current_version()
            if not self.outdated:
                raise
            self.backend.stand_in(tables.NEEDED_TO_READ)

    def is_read_only(self, error: StoreError) -> bool:
        """Whether that is why a write failed."""
        return error.__cause__ is not None and self.backend.is_read_only(self._first(error.__cause__))

    def require_current(self) -> None:
        if self.outdated:
            raise StoreError(
                f"{self.backend.name} must be upgraded for that, and {READ_ONLY}. "
                "Open it, or a copy of it, where it can be written."
            )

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
        """For a user's code: this thread may neither write to the log nor end the transaction."""
        self._fenced.add(threading.get_ident())
        try:
            with self.backend.fenced(tx.connection):
                yield
        except BaseException:
            # Whatever state that code left the connection in, nobody else will meet it.
            tx.connection.invalidate()
            raise
        finally:
            self._fenced.discard(threading.get_ident())

    @contextmanager
    def _transaction(self, locks: Sequence[str] | None) -> Iterator[Transaction]:
        backend, committing = self.backend, False
        try:
            engine = backend.readers if locks is None else backend.writers
            with engine.connect() as connection, backend.begin(connection, locks):
                yield Transaction(backend, connection, locks is not None)
                committing = locks is not None
        except self.failures as error:
            unknown = committing and getattr(error, "connection_invalidated", False)
            verb, cause = "read" if locks is None else "write to", _UNKNOWN if unknown else self._cause(error)
            raise StoreError(f"Cannot {verb} the store {backend.name}: {cause}.") from error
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

    def is_reachable(self) -> bool:
        """Tells one damaged row from a database that has gone away."""
        try:
            with self.reading() as tx:
                schema.is_ready(tx, self.backend)
        except StoreError:
            return False
        return True

    def close(self) -> None:
        self.backend.readers.dispose()
        self.backend.writers.dispose()
