"""An open store, and the transactions on its duels."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...commands.names import name_key
from ...errors import StoreError
from ...store import log
from ...store.database import Store
from ...store.schema import Upgrade
from ...store.transaction import Transaction
from ...store.url import sqlite_file
from ..notation.text import storable
from . import lookup, rebuild, step_facts
from .cache import StateCache
from .stream import Stream


def default_store() -> str | Path:
    if named := os.environ.get("DUELLOG_DB"):
        return named
    from platformdirs import user_data_path

    try:
        return user_data_path("duellog", appauthor=False, ensure_exists=True) / "duellog.db"
    except OSError as error:
        raise StoreError(f"Cannot make the folder {error.filename}: {error.strerror}. Give --db.") from None


def existing_store(db: str | os.PathLike[str] | None) -> str | os.PathLike[str]:
    """Opening makes a store where there is none, and a nightly backup of that would seem to succeed."""
    where = default_store() if db is None else db
    if (file := sqlite_file(where)) and not os.path.exists(file[0]):
        raise StoreError(f"There is no store at {os.fspath(where)}.")
    return where


class Repository:
    def __init__(
        self, db: str | os.PathLike[str] | None, upgrade: Upgrade, progress: rebuild.Progress | None = None
    ) -> None:
        where = default_store() if db is None else db
        self.store = Store(where, progress=progress, upgrade=upgrade)
        self.cache = StateCache()
        try:
            rebuild.rebuild_if_empty(self.store)
            try:
                step_facts.fill_if_empty(self.store, progress)
            except StoreError as error:
                # Only the view `event_rows` needs them.
                if not self.store.is_read_only(error):
                    raise
        except BaseException:
            self.store.close()
            raise

    @contextmanager
    def reading(self, duel: str) -> Iterator[Stream]:
        with self.store.reading() as tx, (stream := self.stream(tx, duel)).blaming_damage():
            yield stream

    def stream(self, tx: Transaction, typed: str) -> Stream:
        loaded = log.load(tx, name_key(storable(typed)))
        return Stream(tx, loaded.head.duel_id if loaded else lookup.resolve(tx, typed), self.cache, loaded)

    def rebuild(self, progress: rebuild.Progress | None) -> rebuild.Rebuilt:
        rebuilt = rebuild.rebuild(self.store, progress)
        # What this process remembers may have come from a false snapshot.
        self.cache = StateCache()
        return rebuilt
