"""The store in a SQLite file."""

import errno
import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any, cast
from urllib.parse import quote

from sqlalchemy import Connection, Engine, Table

from . import lock_file, permissions
from .backend import BUSY, READ_ONLY, REFUSAL, Backend, Trespass, pooled
from .tables import OWN_NAMES

_FULL = "the disk is full"
DAMAGED = "the file is damaged; restore it from a backup"
_CAUSES: dict[str | int | None, str] = {
    "SQLITE_FULL": _FULL,
    "SQLITE_READONLY": READ_ONLY,
    "SQLITE_NOTADB": "it is not a duellog store, or its header is damaged",
    "SQLITE_CORRUPT": DAMAGED,
    "SQLITE_IOERR": "the disk failed to read or write, and may be full",
    "SQLITE_BUSY": BUSY,
    errno.ENOSPC: _FULL,
    errno.EROFS: READ_ONLY,
}
#: It makes a copy one file that stands alone, wherever it is put.
STAND_ALONE = "PRAGMA journal_mode = DELETE"
_NUMBER = """
    INSERT OR FAIL INTO duellog_sequence
    SELECT (SELECT coalesce(max(sequence), 0) + 1 FROM duellog_sequence), ?, ?
    WHERE NOT EXISTS (SELECT 1 FROM duellog_sequence WHERE duel_id = ? AND step = ?)"""
_READING = (sqlite3.SQLITE_READ, sqlite3.SQLITE_PRAGMA, sqlite3.SQLITE_SAVEPOINT)


def _may_write(path: Path) -> bool:
    return os.access(path, os.W_OK, effective_ids=os.access in os.supports_effective_ids)


def _uri(path: PurePath) -> str:
    # Not Path.as_uri, which makes a network share's server the authority. SQLite takes none.
    return f"file:{quote(os.fsencode(path), safe='')}"


def read_only_url(path: Path) -> str:
    return f"sqlite:///{quote(os.fsencode(path))}?mode=ro"


def _code(error: BaseException) -> str:
    return "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])


def _journal_mode(path: PurePath) -> str:
    # WAL needs memory that is shared, which machines on a network have not.
    return "DELETE" if path.drive.startswith("\\\\") else "WAL"


class _AtRest(sqlite3.Connection):
    """Reads a file that nobody is writing, without the side files that WAL mode would leave beside it."""


class SQLite(Backend):
    error = sqlite3.Error
    catalogue = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite_%'"
    working_triggers = "SELECT name FROM sqlite_master WHERE type = 'trigger'"
    drop_trigger = "DROP TRIGGER IF EXISTS {name}"
    events_view = """
        CREATE VIEW events AS
        SELECT duel_id, step, each.key AS number, json_extract(each.value, '$.type') AS type,
               each.value AS event, author, time, origin
        FROM steps, json_each(steps.events) AS each"""
    _rows = "CREATE VIEW event_rows AS " + " UNION ALL ".join(
        f"""
        SELECT (SELECT min(sequence) FROM duellog_sequence WHERE duel_id = r.duel_id AND step = r.step)
                   AS sequence,
               r.duel_id, r.step, each.key AS number, f.ruleset, f.round, f.undone, f.simulated,
               json_extract(each.value, '$.type') AS type, json_extract(each.value, '$.fighter') AS fighter,
               json_extract(each.value, '$.damage') AS damage,
               json_extract(made.value, '$[0]') AS move_step, json_extract(made.value, '$[1]') AS move,
               made.key AS move_by, r.author, r.time, r.origin, each.value AS event
        FROM {records} AS r
        LEFT JOIN step_facts AS f ON f.duel_id = r.duel_id AND f.step = r.step
        CROSS JOIN json_each(r.events) AS each
        LEFT JOIN json_each(f.moves) AS made ON json_extract(made.value, '$[2]') = f.round
            AND made.key = CASE WHEN json_type(each.value, '$.by') = 'text'
                THEN coalesce(nullif(json_extract(each.value, '$.by'), ''), f.fighter) ELSE f.fighter END"""
        for records in ("steps", "forks")
    )
    rows_view = ("DROP VIEW IF EXISTS event_rows", _rows)
    shared = False

    def __init__(self, path: Path, mode: str, patience: float) -> None:
        """`mode` is SQLite's: `ro` only reads, `rw` writes too, and `rwc` also makes the file."""
        # Not Path.resolve, which raises on a loop of links.
        self.path = Path(os.path.realpath(path))
        self.address = read_only_url(self.path) if mode == "ro" else str(self.path)
        self.name, self.mode, self._patience = str(path), mode, patience
        # One pool, since a commit empties the page cache of every connection but its own. It has no upper
        # limit, since its queue is unfair: busy readers would keep a move waiting for ever.
        engine: Any = pooled("sqlite://", 9, patience, max_overflow=-1, creator=self._connect)
        # SQLAlchemy leaves BEGIN to the driver, and this one would send none before the first write.
        engine.dialect.do_begin = lambda connection: connection.dbapi_connection.execute(
            connection.info["begin"]
        )
        self.readers = self.writers = cast(Engine, engine)
        self._writing = threading.Lock()

    @contextmanager
    def writers_turn(self) -> Iterator[None]:
        if not self._writing.acquire(timeout=self._patience):
            raise sqlite3.OperationalError(BUSY)
        try:
            yield
        finally:
            self._writing.release()

    def _is_at_rest(self) -> bool:
        path = self.path
        if not os.path.isfile(path) or (_may_write(path) and _may_write(path.parent)):
            return False
        return not any(os.path.exists(f"{path}-{side}") for side in ("wal", "journal"))

    def _connect(self) -> sqlite3.Connection:
        if self.mode == "rwc":
            # SQLite will fail too, and say why.
            with suppress(OSError):
                permissions.create(self.path)
        at_rest = self._is_at_rest()
        immutable = "&immutable=1" if at_rest else ""
        driver = sqlite3.connect(
            f"{_uri(self.path)}?mode={self.mode}{immutable}",
            uri=True,
            timeout=self._patience,
            isolation_level=None,
            check_same_thread=False,
            factory=_AtRest if at_rest else sqlite3.Connection,
        )
        try:
            driver.execute("PRAGMA synchronous = FULL")
            # On macOS a plain fsync stops at the drive's cache.
            driver.execute("PRAGMA fullfsync = ON")
        except (sqlite3.Error, UnicodeDecodeError) as error:
            driver.close()
            # The driver cannot decode SQLite's complaint when that quotes a damaged schema.
            raise error if isinstance(error, sqlite3.Error) else sqlite3.DatabaseError(DAMAGED) from None
        return driver

    def begin(self, connection: Connection, locks: Sequence[str] | None) -> AbstractContextManager[object]:
        driver: object = connection.connection.dbapi_connection
        if isinstance(driver, _AtRest):
            # Its owner may write to the file later, and a pooled connection would never notice.
            connection.detach()
        if locks is not None and (self.mode == "ro" or isinstance(driver, _AtRest)):
            raise sqlite3.OperationalError(READ_ONLY)
        # A deferred writer would fail at its first write, without waiting.
        connection.info["begin"] = "BEGIN" if locks is None else "BEGIN IMMEDIATE"
        return connection.begin() if locks is None else self._write(connection)

    @contextmanager
    def _write(self, connection: Connection) -> Iterator[None]:
        with ExitStack() as held:
            try:
                # Not the database itself: closing any descriptor of that would drop SQLite's own locks.
                held.enter_context(lock_file.locked(f"{self.path}-lock", self._patience))
            except OSError as error:
                cause = self.explain(error) if _may_write(self.path) else READ_ONLY
                raise sqlite3.OperationalError(cause) from None
            if "journal" not in connection.info:
                permissions.match(f"{self.path}-lock", self.path)
                # Before SQLite 3.51.3, a checkpoint that overlaps another's write can lose commits.
                # Checkpoints happen within a commit, so the lock file keeps them apart from writes.
                mode = _journal_mode(self.path)
                connection.connection.cursor().execute(f"PRAGMA journal_mode = {mode}")
                connection.info["journal"] = mode
            with connection.begin():
                yield

    def guards(self, tables: Sequence[Table]) -> Iterator[str]:
        abort, fail = (f"BEGIN SELECT RAISE({how}, '{REFUSAL}'); END" for how in ("ABORT", "FAIL"))
        for table in tables:
            name = table.name
            yield f"CREATE TRIGGER {name}_no_update BEFORE UPDATE ON {name} {abort}"
            yield f"CREATE TRIGGER {name}_no_delete BEFORE DELETE ON {name} {abort}"
            # REPLACE deletes the old row without firing the trigger above.
            same = " AND ".join(f'"{column.name}" = NEW."{column.name}"' for column in table.primary_key)
            taken = f"EXISTS (SELECT 1 FROM {name} WHERE {same})"
            yield f"CREATE TRIGGER {name}_no_replace BEFORE INSERT ON {name} WHEN {taken} {fail}"

    def number(self, driver: Any, records: Sequence[tuple[str, int]]) -> None:
        # There is one writer at a time, so numbers are committed in the order in which they are given.
        driver.executemany(_NUMBER, [(*each, *each) for each in records])

    def identity(self, connection: Connection) -> str:
        # It outlasts a rename, and is the same from a container. A device's number may change at a restart.
        try:
            return f"inode {self.path.stat().st_ino}"
        except OSError as error:
            raise sqlite3.OperationalError(self.explain(error)) from None

    def is_unused_backup(self, connection: Connection) -> bool:
        """A backup leaves WAL mode, and its first write puts it back."""
        mode: str = connection.exec_driver_sql("PRAGMA journal_mode").scalar_one()
        return mode.upper() != _journal_mode(self.path)

    def make_private(self) -> None:
        permissions.shut_out_readers(self.path)
        for side in ("wal", "shm", "lock"):
            permissions.match(f"{self.path}-{side}", self.path)

    @contextmanager
    def fenced(self, connection: Connection) -> Iterator[None]:
        driver: Any = connection.connection.dbapi_connection
        denied = []

        def authorize(action: int, first: str | None, second: str | None, *_: object) -> int:
            # Of an UPDATE, the second is a column. Of an index, a trigger or an ALTER, it is the table.
            named = {first} if action == sqlite3.SQLITE_UPDATE else {first, second}
            ours = action not in _READING and not OWN_NAMES.isdisjoint(named)
            if ours or action == sqlite3.SQLITE_TRANSACTION:
                denied.append(action)
                return sqlite3.SQLITE_DENY
            return sqlite3.SQLITE_OK

        driver.set_authorizer(authorize)
        try:
            yield
        finally:
            driver.set_authorizer(None)
            if denied:
                raise Trespass

    def explain(self, error: BaseException) -> str:
        if isinstance(error, OSError):
            return _CAUSES.get(error.errno) or error.strerror or str(error)
        if (code := _code(error)) == "SQLITE_CANTOPEN":
            return self._why_unopened()
        # The driver would quote the broken text, which may be somebody's secret.
        return DAMAGED if "Could not decode" in str(error) else _CAUSES.get(code, str(error))

    def outage(self, driver: Any, error: BaseException) -> str | None:
        return _CAUSES.get(_code(error))

    def faults(self, connection: Connection) -> list[str]:
        said = connection.exec_driver_sql("PRAGMA integrity_check(1)").scalar_one()
        return [] if said == "ok" else [f"SQLite finds the file damaged: {said.splitlines()[-1]}."]

    def _why_unopened(self) -> str:
        if os.path.isdir(self.path):
            return "it is a folder, not a file"
        if not os.path.isdir(self.path.parent):
            return "its folder does not exist"
        if self.mode != "rwc" and not os.path.exists(self.path):
            return "there is no such file"
        if not _may_write(self.path.parent):
            return "its folder is read-only"
        return "the file cannot be opened"
