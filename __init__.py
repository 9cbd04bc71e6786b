"""An event-sourced log of tabletop duels. The public API is what this and `duellog.testing` export."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

# Each name is imported when it is first used, so that `duellog --help` loads no database library.
_EXPORTS = {
    "api": "DuelLog",
    "errors": "DuellogError StoreError Refusal "
    "Conflict Forbidden IllegalMove MalformedInput NotFound OutOfTurn",
    # What DuelLog returns.
    "analysis.reports.results": "Odds Review Sweep",
    "duels.audit.report": "Audit",
    "duels.queries.diff": "Diff",
    "duels.repository.unit_of_work": "Orders",
    "duels.repository.lookup": "Listing",
    "duels.queries.position": "Choice Position Sheets",
    "duels.queries.reference": "Rules",
    "duels.queries.stats": "Stats",
    "duels.queries.replay": "Step",
    "duels.repository.rebuild": "Rebuilt",
    "store.backup": "Backup",
    # What a rule set is written with.
    "commands.invariants": "state_invariant step_invariant",
    "commands.moves": "MoveInfo is_disabled",
    "commands.questions": "DrawQuestion MoveQuestion RollQuestion",
    "commands.ruleset": "RuleSet",
    "commands.turn": "Turn",
    "duels.decider.registry": "get_ruleset register",
    "events.common": "DiceRolled Event SecretEvent Wound",
    "events.sheets": "HouseRules Sheet about",
    "projections.state": "Fighter Fold Outcome State",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if TYPE_CHECKING:
    from .analysis.reports.results import Odds as Odds
    from .analysis.reports.results import Review as Review
    from .analysis.reports.results import Sweep as Sweep
    from .api import DuelLog as DuelLog
    from .commands.invariants import state_invariant as state_invariant
    from .commands.invariants import step_invariant as step_invariant
    from .commands.moves import MoveInfo as MoveInfo
    from .commands.moves import is_disabled as is_disabled
    from .commands.questions import DrawQuestion as DrawQuestion
    from .commands.questions import MoveQuestion as MoveQuestion
    from .commands.questions import RollQuestion as RollQuestion
    from .commands.ruleset import RuleSet as RuleSet
    from .commands.turn import Turn as Turn
    from .duels.audit.report import Audit as Audit
    from .duels.decider.registry import get_ruleset as get_ruleset
    from .duels.decider.registry import register as register
    from .duels.queries.diff import Diff as Diff
    from .duels.queries.position import Choice as Choice
    from .duels.queries.position import Position as Position
    from .duels.queries.position import Sheets as Sheets
    from .duels.queries.reference import Rules as Rules
    from .duels.queries.replay import Step as Step
    from .duels.queries.stats import Stats as Stats
    from .duels.repository.lookup import Listing as Listing
    from .duels.repository.rebuild import Rebuilt as Rebuilt
    from .duels.repository.unit_of_work import Orders as Orders
    from .errors import Conflict as Conflict
    from .errors import DuellogError as DuellogError
    from .errors import Forbidden as Forbidden
    from .errors import IllegalMove as IllegalMove
    from .errors import MalformedInput as MalformedInput
    from .errors import NotFound as NotFound
    from .errors import OutOfTurn as OutOfTurn
    from .errors import Refusal as Refusal
    from .errors import StoreError as StoreError
    from .events.common import DiceRolled as DiceRolled
    from .events.common import Event as Event
    from .events.common import SecretEvent as SecretEvent
    from .events.common import Wound as Wound
    from .events.sheets import HouseRules as HouseRules
    from .events.sheets import Sheet as Sheet
    from .events.sheets import about as about
    from .projections.state import Fighter as Fighter
    from .projections.state import Fold as Fold
    from .projections.state import Outcome as Outcome
    from .projections.state import State as State
    from .store.backup import Backup as Backup
else:
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return __all__
