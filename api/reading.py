"""Reading fighters, with no duel."""

from collections.abc import Mapping
from typing import Any

from ..duels.decider.registry import get_ruleset
from ..duels.notation.roster import Entrant, readings
from ..statblocks.readings import Reading


class Reads:
    @staticmethod
    def read(ruleset: str, fighter: Entrant, changes: Mapping[str, Any] | None = None) -> list[Reading]:
        """What `new` would make of stat blocks, a file's `Path`, a sheet's keys or a ready-made fighter.

        There is a reading for each block. `changes` answer its questions, or overrule what it says.
        """
        return readings(get_ruleset(ruleset), fighter, changes)
