"""Property tests for rule sets and house rules: invariants, a search, and Hypothesis strategies."""

from ..commands.invariants import Transition, state_invariant, step_invariant
from .check import check
from .generate.search import Report
from .generate.strategies import duels, house_rules, sheets
from .laws.enforce import Failure
from .playout import Playout
from .store_machine import store_machine

__all__ = [
    "Failure",
    "Playout",
    "Report",
    "Transition",
    "check",
    "duels",
    "house_rules",
    "sheets",
    "state_invariant",
    "step_invariant",
    "store_machine",
]
