"""What differs between the databases that a store can live in."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from sqlalchemy import Connection, Engine, QueuePool, Table, create_engine

Row = Sequence[Any]
#: Told how much is done, and of how much.
Progress = Callable[[int, int], object]

REFUSAL = "the log is append-only"
#: The lock that excludes every other writer, whatever locks they name.
EVERYTHING = "\0everything"
#: Locks for what belongs to no one duel.
IMPORTS, NAMES = "imports", "names"
#: How many seconds a transaction waits for its turn.
PATIENCE = 60.0
BUSY = "another writer has kept it busy for too long; try again"
READ_ONLY = "it is read-only"


def untold(done: int, total: int) -> None:
    """Progress that nobody asked for."""


def pooled(url: str, size: int, patience: float, **options: Any) -> Engine:
    pool = {"pool_size": size, "max_overflow": 0, "pool_timeout": patience, "pool_use_lifo": True}
    # A statement's values may be somebody's hand, so they stay out of errors.
    return create_engine(url, poolclass=QueuePool, hide_parameters=True, **pool | options)


class Trespass(Exception):
    """A projection reached beyond its own tables, or tried to end the transaction."""


class Backend(ABC):
    #: A queue of writers must never keep a reader waiting.
    readers: Engine
    writers: Engine
    #: What another process opens the same store by.
    address: str
    #: For messages. It holds no password.
    name: str
    #: The driver's base exception.
    error: type[Exception]
    #: A statement that lists the tables and views in the database.
    catalogue: str
    #: A statement that makes the view `events`.
    events_view: str
    #: Statements that make `event_rows`, in place of any older one.
    rows_view: Sequence[str]
    #: One that lists the triggers which are switched on, and one that drops `{name}` from `{table}`.
    working_triggers: str
    drop_trigger: str
    #: Whether other programs' tables may lie beside ours.
    shared: bool
    #: The one that holds the store, where a database has several. Others may be on the search path.
    schema: str | None = None

    @abstractmethod
    def begin(self, connection: Connection, locks: Sequence[str] | None) -> AbstractContextManager[object]:
        """A transaction that holds these locks. A reader's are None."""

    def writers_turn(self) -> AbstractContextManager[object]:
        """What a writer holds before it takes a connection."""
        return nullcontext()

    def lock(self, connection: Connection, locks: Sequence[str]) -> bool:
        """Exclude every other writer that names one of these. False where a writer excludes all anyway."""
        return False

    def insert_many(self, cursor: Any, table: Table, sql: str, rows: Sequence[Row]) -> None:
        cursor.executemany(sql, rows)

    @abstractmethod
    def guards(self, tables: Sequence[Table]) -> Iterator[str]:
        """Statements by which the database itself refuses to change these tables' rows."""

    @abstractmethod
    def number(self, driver: Any, records: Sequence[tuple[str, int]]) -> None:
        """Give the next sequence numbers to these duels' steps, as a transaction's last act.

        Numbers become visible in order. A lost record that comes back keeps the one that it had.
        """

    @abstractmethod
    def identity(self, connection: Connection) -> str:
        """What tells this store from a copy of it, whichever program made that."""

    @abstractmethod
    def fenced(self, connection: Connection) -> AbstractContextManager[None]:
        """Within it, a commit or a write to the log's tables raises `Trespass`, by its end at the latest."""

    @abstractmethod
    def explain(self, error: BaseException) -> str:
        """The cause of a driver's error, in a user's words."""

    def is_read_only(self, error: BaseException) -> bool:
        """Whether a driver's error means that we may not write."""
        return self.explain(error) == READ_ONLY

    @abstractmethod
    def outage(self, driver: Any, error: BaseException) -> str | None:
        """The cause, if the database itself has failed, rather than refused a statement."""

    def faults(self, connection: Connection) -> list[str]:
        """What the database's own check of its pages and indexes finds, where it has one."""
        return []
