"""Looks inside a user's claim for the two mistakes that make a check mislead.

One is a function that cannot fail. The other is a function that keeps something between calls, which then
mixes up every line of play that a search tries.
"""

import dis
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from enum import Enum
from itertools import pairwise
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

from msgspec.structs import replace

from ...commands.invariants import Invariant
from ...errors import quote
from ...events.common import Event

_CONTAINERS = (list, dict, set, deque, bytearray)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _globals(function: FunctionType) -> dict[str, Any]:
    names = {name for code in _codes(function.__code__) for name in code.co_names}
    return {name: function.__globals__[name] for name in sorted(names) if name in function.__globals__}


def _contents(cell: CellType) -> list[Any]:
    with suppress(ValueError):
        return [cell.cell_contents]
    return []


def _within_reach(function: FunctionType, seen: list[FunctionType]) -> Iterator[Any]:
    """What it refers to, and what the functions beside it that it calls refer to."""
    seen.append(function)
    cells = [each for cell in function.__closure__ or () for each in _contents(cell)]
    for value in (*_globals(function).values(), *cells, *(function.__defaults__ or ())):
        yield value
        if (
            isinstance(value, FunctionType)
            and value.__globals__ is function.__globals__
            and value not in seen
        ):
            yield from _within_reach(value, seen)


def events_named(claim: Invariant) -> list[type[Event]]:
    """The classes of event that its code names, alone or after their module's name."""
    if not isinstance(claim.check, FunctionType):
        return []
    names = {name for code in _codes(claim.check.__code__) for name in code.co_names}
    found = [*_within_reach(claim.check, [])]
    found += [
        vars(each).get(name) for each in found if isinstance(each, ModuleType) for name in sorted(names)
    ]
    return [each for each in found if isinstance(each, type) and issubclass(each, Event)]


def mentions(claim: Invariant) -> set[str | float]:
    """The attributes, words, numbers and classes that its code names, and that of the helpers beside it."""
    said: list[object] = [claim.on]
    if isinstance(check := claim.check, FunctionType):
        said += _within_reach(check, functions := list[FunctionType]())
        for code in (code for each in functions for code in _codes(each.__code__)):
            said += [*code.co_names, *code.co_consts]
    said += [item for each in said if isinstance(each, tuple | frozenset) for item in each]
    classes = {each.__name__ for each in said if isinstance(each, type) and each is not Event}
    return classes | {
        each for each in said if isinstance(each, str | int | float) and not isinstance(each, bool)
    }


def _may_assert(function: FunctionType) -> bool:
    helpers = [each for each in _within_reach(function, []) if isinstance(each, FunctionType)]
    codes = [code for each in (function, *helpers) for code in _codes(each.__code__)]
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


def idle(claim: Invariant) -> str | None:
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
    held = [each for each in _within_reach(check, []) if not isinstance(each, FunctionType)]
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
