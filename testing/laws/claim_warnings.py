"""Looks inside a user's claim for the two mistakes that make a check mislead.

One is a function that cannot fail. The other is a function that keeps something between calls, which then
mixes up every line of play that a search tries.
"""

import dis
from collections import deque
from copy import copy
from enum import Enum
from itertools import pairwise
from types import CellType, FunctionType
from typing import Any

from msgspec.structs import replace

from ...commands.invariants import Invariant
from ...errors import quote
from .claim_words import _contents, _globals, codes_of, within_reach

_CONTAINERS = (list, dict, set, deque, bytearray)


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


def _is_memory(value: object, home: str) -> bool:
    """A container, or an object that the claim's own module may change."""
    kind = type(value)
    changeable = (
        kind.__module__ == home and kind.__setattr__ is object.__setattr__ and not isinstance(value, Enum)
    )
    return isinstance(value, _CONTAINERS) or (changeable and hasattr(value, "__dict__"))


def memory_of(claim: Invariant) -> str:
    """All that it could keep between calls, as text to compare."""
    if not isinstance(check := claim.check, FunctionType):
        return repr(getattr(check, "__dict__", None))
    held = [each for each in within_reach(check, []) if not isinstance(each, FunctionType)]
    return repr(
        [getattr(each, "__dict__", each) if _is_memory(each, check.__module__) else each for each in held]
    )


def detached(claim: Invariant) -> Invariant:
    """A copy that has its own copy of whatever the claim has kept so far."""
    home, made = getattr(claim.check, "__module__", ""), dict[int, Any]()
    spaces: dict[int, dict[str, Any]] = {}

    def copied(value: Any) -> Any:
        if id(value) in made:
            return made[id(value)]
        if isinstance(value, FunctionType) and value.__module__ == home:
            return rebuilt(value)
        if not _is_memory(value, home):
            return value
        # Not a deep copy, since a claim may know a constant by its identity.
        new = made[id(value)] = copy(value)
        held: Any = new if isinstance(new, _CONTAINERS) else vars(new)
        for key in (
            list(held) if isinstance(held, dict) else range(len(held)) if isinstance(held, list) else ()
        ):
            held[key] = copied(held[key])
        return new

    def rebuilt(old: FunctionType) -> FunctionType:
        space = spaces.setdefault(id(old.__globals__), dict(old.__globals__))
        cells = tuple(made.setdefault(id(cell), CellType()) for cell in old.__closure__ or ())
        new = made[id(old)] = FunctionType(old.__code__, space, old.__name__, None, cells)
        new.__defaults__ = tuple(map(copied, old.__defaults__ or ()))
        new.__kwdefaults__ = {key: copied(value) for key, value in (old.__kwdefaults__ or {}).items()}
        vars(new).update({key: copied(value) for key, value in vars(old).items()})
        space.update({name: copied(value) for name, value in _globals(old).items()})
        for cell, own in zip(old.__closure__ or (), cells, strict=True):
            for value in _contents(cell):
                own.cell_contents = copied(value)
        return new

    return replace(claim, check=copied(claim.check))
