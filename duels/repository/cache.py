"""What this process has just worked out, so that the next request need not read its duel again."""

from threading import Lock
from typing import Any

from cachetools import FIFOCache

from ...commands.ruleset import RuleSet
from ...projections.attribution import Moves
from ..decider.registry import get_ruleset
from ..decider.state import DuelState
from .outline import Outline

_STATES, _OUTLINES = 1024, 128


class StateCache:
    """By the hash of the record that each comes after. Audit never looks here."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._states = FIFOCache[str, tuple[RuleSet[Any], DuelState]](_STATES)
        self._outlines = FIFOCache[str, Outline](_OUTLINES)
        self._moves = FIFOCache[str, tuple[Moves, int]](_STATES)

    def get(self, hash: str) -> tuple[RuleSet[Any], DuelState] | None:
        with self._lock:
            found = self._states.get(hash)
        # Another edition of the rules may have been registered since.
        return found if found and found[0] is get_ruleset(found[0].name) else None

    def keep(self, hash: str, ruleset: RuleSet[Any], state: DuelState) -> None:
        with self._lock:
            self._states[hash] = ruleset, state

    def moves(self, hash: str) -> tuple[Moves, int] | None:
        """The latest moves at a head that this process wrote, and whether its duel is simulated."""
        with self._lock:
            return self._moves.get(hash)

    def keep_moves(self, hash: str, moves: Moves, simulated: int) -> None:
        with self._lock:
            self._moves[hash] = moves, simulated

    def outline(self, hash: str, first: int) -> Outline | None:
        with self._lock:
            found = self._outlines.get(hash)
        return found if found and found.first <= first else None

    def keep_outline(self, hash: str, outline: Outline) -> None:
        with self._lock:
            self._outlines[hash] = outline
