"""Looks inside a user's claim for the two mistakes that make a check mislead.

One is a function that cannot fail. The other is a function that keeps something between calls, which then
mixes up the duels that it is shown.
"""

import dis
from collections.abc import Mapping
from enum import Enum
from itertools import pairwise
from types import FunctionType

from ...commands.invariants import Invariant
from ...errors import quote
from .claim_words import codes_of, within_reach

KEEPS = "keeps something between calls, which mixes up the duels that it is shown. Use step.history."


def _may_assert(function: FunctionType) -> bool:
    helpers = [each for each in within_reach(function, []) if isinstance(each, FunctionType)]
    codes = [code for each in (function, *helpers) for code in codes_of(each.__code__)]
    return any("assert" in name.lower() for code in codes for name in code.co_names) or any(
        each.opname == "RAISE_VARARGS" for code in codes for each in dis.get_instructions(code)
    )


def _returns_only(function: FunctionType, constants: tuple[object, ...]) -> bool:
    for before, each in pairwise(dis.get_instructions(function)):
        if each.opname == "RETURN_CONST":
            value = each.argval
        elif each.opname != "RETURN_VALUE":
            continue
        elif before.opname == "LOAD_CONST" and not each.is_jump_target:
            value = before.argval
        else:
            return False
        if value not in constants:
            return False
    return True


def vacuous(claim: Invariant) -> str | None:
    """A warning, if the claim's verdict is settled before it is asked."""
    check, name = claim.check, quote(claim.name)
    if not isinstance(check, FunctionType):
        return None
    if claim.sometimes:
        if _returns_only(check, (None, False)):
            return f"{name} can never be met: it never returns True. Is a `return` missing?"
    elif _returns_only(check, (None, True)) and not _may_assert(check):
        return f"{name} can never fail: it has no `assert`, and never returns False. Is a `return` missing?"
    return None


def _is_own_object(value: object, home: str) -> bool:
    """A function or an object of the claim's own module, whose attributes it may change."""
    if isinstance(value, FunctionType):
        return value.__module__ == home
    kind = type(value)
    return kind.__module__ == home and kind.__setattr__ is object.__setattr__ and not isinstance(value, Enum)


def _memory_of(claim: Invariant) -> str:
    """All that it could keep between calls, as text to compare."""
    if not isinstance(check := claim.check, FunctionType):
        return repr(getattr(getattr(check, "__self__", check), "__dict__", None))
    return repr(
        [
            getattr(each, "__dict__", each) if _is_own_object(each, check.__module__) else each
            for each in (check, *within_reach(check, []))
        ]
    )


class Memories:
    """Tells which claims have changed a variable since it was made. Their verdicts cannot be trusted."""

    def __init__(self, claims: Mapping[int, Invariant]) -> None:
        self._claims = claims
        self._first = {at: _memory_of(claim) for at, claim in claims.items()}
        self._changed: set[int] = set()

    def has_changed(self, at: int | None) -> bool:
        if at in self._first and at not in self._changed and _memory_of(self._claims[at]) != self._first[at]:
            self._changed.add(at)
        return at in self._changed

    def changed(self) -> set[int]:
        return set(filter(self.has_changed, self._claims))
