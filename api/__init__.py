"""DuelLog, the one facade."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from .analysis import Analysing
from .offline import Offline
from .upkeep import Upkeep

if TYPE_CHECKING:
    from ..commands.invariants import Invariant
    from ..testing.check import Target
    from ..testing.generate.search import Report


class DuelLog(Analysing, Offline, Upkeep):
    """A store of duels. Threads may share one.

    A duel is given by its id, a unique start of that, or its name. A seat is a fighter's name, "spectator" or
    "referee". Whatever is turned down raises a `Refusal`, and stores nothing.
    """

    @staticmethod
    def check(
        target: "Target",
        *,
        rules: Mapping[str, Any] | None = None,
        invariants: "Iterable[Invariant | str | os.PathLike[str]]" = (),
        examples: int = 200,
        seed: int | None = None,
        progress: Callable[[int], object] | None = None,
    ) -> "Report":
        """Property-test a rule set or a set-up file; `duellog.testing.check` has more options."""
        # Hypothesis is slow to import.
        from ..testing.check import check

        return check(
            target, rules=rules, invariants=invariants, examples=examples, seed=seed, progress=progress
        )
