"""Copies a store as it stood at one moment. Only its owner can read a copy, and its addresses are paused."""

import filecmp
import os
import sqlite3
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from sqlalchemy import Table

from ..errors import Conflict, StoreError
from . import ddl, log, notifications, permissions, schema, tables
from .backend import EVERYTHING, Progress, untold
from .open_database import OpenDatabase
from .sqlite import STAND_ALONE, SQLite, read_only_url
from .transaction import Transaction

_PAGES = 4_096
_COPIED = (*tables.PRIMARY, *tables.DERIVED, *tables.NOTIFYING)


def copy_pages(source: OpenDatabase, path: Path, progress: Progress) -> int:
    """From SQLite to a new file, which keeps the schema that it had. Returns how many duels there are."""
    permissions.create(path)
    with closing(sqlite3.connect(path, isolation_level=None)) as copy:
        with source.reading() as tx:
            # This first read fixes the moment, so that later writes do not make the copy start again.
            has_addresses, duels = tables.addresses.name in tx.tables(), _count(tx)
            try:
                tx.driver.backup(copy, pages=_PAGES, progress=lambda _, left, of: progress(of - left, of))
            except sqlite3.Error as error:
                # As it is, it would blame the store for the copy's full disk.
                raise OSError(source.backend.explain(error)) from error
        copy.execute(STAND_ALONE)
        # A damaged store is copied as it is, since the copy may be all that there is to salvage from.
        if not (sound := _is_sound(copy)):
            with source.reading() as tx:
                if _is_sound(tx.driver):
                    raise OSError("the copy fails SQLite's integrity check, though the store passes")
        with suppress(*[] if sound else [sqlite3.DatabaseError]):
            for statement in notifications.pausing(source.backend) if has_addresses else ():
                copy.execute(statement)
    return duels


def _count(tx: Transaction) -> int:
    """The summaries are quicker to count, but may have been dropped."""
    return (tables.summaries.name in tx.tables() and log.count(tx)) or len(log.recorded(tx))


def _is_sound(file: sqlite3.Connection) -> bool:
    try:
        return bool(file.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok")
    except sqlite3.DatabaseError:
        return False


def copy_rows(source: OpenDatabase, target: OpenDatabase, progress: Progress) -> int:
    """From a store with the current schema to an empty database or store."""
    wanted = [table for table in _COPIED if table is not tables.schema_versions]
    with source.reading() as rows, target.writing(EVERYTHING) as tx:
        if not (older := schema.is_older(tx)):
            schema.complete(tx)
        if older or any(next(tx.pages(table), None) for table in wanted):
            raise Conflict(f"{target.backend.name} is not empty, and a backup never adds to a store.")
        return _fill(rows, tx, wanted, progress)


def _fill(source: Transaction, tx: Transaction, wanted: Sequence[Table], progress: Progress) -> int:
    present, duels, done = source.tables(), _count(source), 0
    for table in (table for table in wanted if table.name in present):
        for page in source.pages(table, *source.columns(table)):
            tx.bulk_insert(table, page)
            if table is tables.steps:
                done += sum(row[1] == 0 for row in page)
                progress(min(done, duels), duels)
    return duels


@contextmanager
def upgraded(source: OpenDatabase, progress: Progress, upgrade: schema.Upgrade) -> Iterator[OpenDatabase]:
    """A temporary, read-only copy of an older store, with the current schema."""
    name = source.backend.name
    with ExitStack() as held:
        try:
            path = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="duellog-")), "upgraded.db")
            if by_pages := isinstance(source.backend, SQLite):
                copy_pages(source, path, untold)
        except (OSError, sqlite3.Error) as error:
            cause = source.backend.explain(error)
            raise StoreError(f"Cannot make a temporary copy of {name}: {cause}.") from error
        with closing(OpenDatabase(path)) as copy, copy.writing(EVERYTHING) as tx:
            if not by_pages:
                with source.reading() as rows:
                    present = rows.tables()
                    ddl.create(tx, [table for table in _COPIED if table.name in present])
                    _fill(rows, tx, _COPIED, progress)
                tx.connection.exec_driver_sql(copy.backend.events_view)
                notifications.pause_all(tx)
            schema.migrate(tx, progress, upgrade)
        reader = held.enter_context(closing(OpenDatabase(read_only_url(path))))
        reader.backend.name = name
        yield reader


def keep_before_upgrade(source: OpenDatabase, file: SQLite, version: int) -> Path:
    """The caller holds the writers' lock, so one name serves every partial copy."""
    partial = Path(f"{file.path}.partial")
    try:
        _remove(partial)
        copy_pages(source, partial, untold)
        for number in count(1):
            path = Path(f"{file.path}.schema-{version}{f'.{number}' if number > 1 else ''}.bak")
            if not os.path.lexists(path):
                put_in_place(partial, path)
                break
            # An upgrade that was killed has left the same copy. Any other file is somebody's, and stays.
            if filecmp.cmp(partial, path, shallow=False):
                break
    except (OSError, sqlite3.Error) as error:
        raise StoreError(
            f"Cannot upgrade {file.name}, since no copy of it can be kept beside it: {file.explain(error)}."
        ) from error
    finally:
        with suppress(OSError):
            _remove(partial)
    return path


def _remove(path: Path) -> None:
    for side in ("-journal", "-wal", "-shm", ""):
        Path(f"{path}{side}").unlink(missing_ok=True)


def put_in_place(partial: Path, path: Path) -> None:
    _sync(partial)
    partial.rename(path)
    if sys.platform != "win32":
        _sync(path.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
