"""Opens a store, and makes or upgrades it if need be."""

import logging
import os
from contextlib import ExitStack

from ..errors import StoreError
from . import copies, notifications, schema
from .backend import EVERYTHING, PATIENCE, Progress, untold
from .open_database import OpenDatabase
from .sqlite import SQLite

_log = logging.getLogger("duellog.store")


class Store(OpenDatabase):
    """A database with the current schema."""

    def __init__(
        self,
        where: str | os.PathLike[str],
        *,
        patience: float = PATIENCE,
        progress: Progress | None = None,
        upgrade: schema.Upgrade | None = None,
    ) -> None:
        """Without `upgrade`, an older store is refused. `progress` is told how an upgrade is going."""
        super().__init__(where, patience)
        #: What was opened. `backend` is another database if that is read through a temporary copy.
        self.original = self.backend
        self._temporary = ExitStack()
        try:
            with self.reading() as tx:
                ready = schema.is_ready(tx)
                older = not ready and schema.is_older(tx)
            if older and upgrade:
                self._upgrade(progress or untold, upgrade)
            elif older:
                raise StoreError(f"{self.backend.name} must be upgraded first. Open it with DuelLog.")
            elif not ready:
                with self.writing(EVERYTHING) as tx:
                    schema.complete(tx)
        except BaseException:
            self.close()
            raise

    def _upgrade(self, progress: Progress, upgrade: schema.Upgrade) -> None:
        try:
            self._upgrade_in_place(progress, upgrade)
        except StoreError as error:
            if not self.is_read_only(error):
                raise
            _log.warning("%s is read-only, so a temporary copy of it is upgraded.", self.backend.name)
            copy = self._temporary.enter_context(copies.upgraded(self, progress, upgrade))
            super().close()
            self.backend = copy.backend

    def _upgrade_in_place(self, progress: Progress, upgrade: schema.Upgrade) -> None:
        file = self.backend if isinstance(self.backend, SQLite) else None
        with self.reading() as tx:
            is_backup = file and file.is_unused_backup(tx.connection)
        if is_backup:
            # The first write takes the sign away, so this does not wait for the upgrade to commit.
            with self.writing(EVERYTHING) as tx:
                if schema.is_older(tx):
                    notifications.pause_all(tx)
        with self.writing(EVERYTHING) as tx:
            # Another process may have got there first.
            if file and schema.is_older(tx):
                kept = copies.keep_before_upgrade(self, file, schema.version_of(tx))
                _log.warning("A copy of the store from before its upgrade is kept as %s", kept)
                file.make_private()
            schema.migrate(tx, progress, upgrade)

    def is_reachable(self) -> bool:
        """Tells one damaged row from a database that has gone away."""
        try:
            with self.reading() as tx:
                schema.is_ready(tx)
        except StoreError:
            return False
        return True

    def close(self) -> None:
        super().close()
        self._temporary.close()
