"""Property tests for rule sets and house rules: invariants, a search, and Hypothesis strategies."""

from ..api import DuelLog
from ..checking.generate.strategies import duels, house_rules, sheets
from ..checking.laws.claims import ClaimWarning
from ..checking.laws.enforce import Failure
from ..checking.playout import Playout
from ..checking.report import Report
from ..commands.invariants import Transition, sometimes, state_invariant, step_invariant
from .store_machine import store_machine

check = DuelLog.check

__all__ = [
    "ClaimWarning",
    "Failure",
    "Playout",
    "Report",
    "Transition",
    "check",
    "duels",
    "house_rules",
    "sheets",
    "sometimes",
    "state_invariant",
    "step_invariant",
    "store_machine",
]
