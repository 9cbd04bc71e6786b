"""Following the whole store. These show every secret, so they are for its owner."""

from collections.abc import Callable, Iterator
from typing import Any

from ..duels.queries.rows import rows
from ..duels.subscriptions.follow import Recorded, follow
from ..duels.subscriptions.projection import Projection, project
from .opened import Opened


class Following(Opened):
    def follow(self, after: int = 0, *, wait: bool = False) -> Iterator[Recorded]:
        """Every record numbered above `after`, once and in order. With `wait` it never ends."""
        return follow(self._repository.store, after, wait)

    def project(
        self,
        projection: Projection,
        *,
        wait: bool = False,
        progress: Callable[[int, int], object] | None = None,
    ) -> int:
        """Run a projection from its checkpoint until it has caught up, and return the number reached."""
        return project(self._repository.store, projection, wait, progress)

    def rows(self, duel: str | None = None, *, ruleset: str | None = None) -> Iterator[dict[str, Any]]:
        """A flat row for each event that a duel recorded, or that any did, which `pandas.DataFrame` takes."""
        return rows(self._repository.store, duel, ruleset)
