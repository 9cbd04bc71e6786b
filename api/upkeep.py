"""Looking after a store."""

import os
from collections.abc import Callable

from ..duels.log import Log
from ..duels.repository import rebuild
from ..duels.repository.rebuild import Rebuilt
from ..duels.repository.stream import Recent
from ..store.backup import Backup, back_up


class Upkeep(Log):
    def backup(
        self, to: str | os.PathLike[str], *, progress: Callable[[int, int], object] | None = None
    ) -> Backup:
        """Copy the whole store, secrets included, while play goes on. It never replaces anything.

        `to` is a new SQLite file, a folder to make one in, or the URL of an empty PostgreSQL database.
        `progress` is told how much is done, and of how much.
        """
        return back_up(self._store, to, progress)

    def rebuild(self, *, progress: Callable[[int, int], object] | None = None) -> Rebuilt:
        """Remake every derived table from the steps, while play goes on, and name the damaged duels."""
        rebuilt = rebuild.rebuild(self._store, progress)
        # What this process remembers may have come from a false snapshot.
        self._recent = Recent()
        return rebuilt
