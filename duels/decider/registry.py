"""Finds rule sets by name: the built-in ones, and plug-ins by their entry point."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any

from ...commands.ruleset import RuleSet
from ...errors import NotFound, RuleSetError, quote
from ...events.table import TABLE_EVENTS

ENTRY_POINT = "duellog.rulesets"
_BUILT_IN = ("heroic", "swashbuckler", "gladiator")
_registered: dict[str, RuleSet[Any]] = {}


def register(ruleset: RuleSet[Any]) -> None:
    """Make a rule set known to this process, in place of any other of its name."""
    if clash := _clash(ruleset):
        raise RuleSetError(clash)
    _registered[ruleset.name] = ruleset


def _clash(ruleset: RuleSet[Any]) -> str:
    """An event is stored under its name alone, so two of one name could be written but never read."""
    named: dict[object, type] = {}
    for kind in (*TABLE_EVENTS, *ruleset.evolve):
        if (other := named.setdefault(name := kind.__struct_config__.tag, kind)) is not kind:
            return f"The {ruleset.name} rules have an event called {name}, and so has {other.__module__}."
    return ""


@contextmanager
def registered(ruleset: RuleSet[Any]) -> Iterator[None]:
    """The same, for a while: a variant under test must not outstay its test."""
    other = _registered.get(ruleset.name)
    register(ruleset)
    try:
        yield
    finally:
        del _registered[ruleset.name]
        if other is not None:
            register(other)


def all_installed() -> bool:
    """Whether any other process would find the same rule sets as this one."""
    return not _registered


def _plug_ins() -> dict[str, Any]:
    # Imported late: scanning installed packages is slow, and most commands never need it.
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=ENTRY_POINT)}


def ruleset_names() -> list[str]:
    return list(dict.fromkeys([*_BUILT_IN, *sorted(_plug_ins()), *_registered]))


def get_ruleset(name: str) -> RuleSet[Any]:
    name = name if name in _registered else name.strip().lower()
    return _registered.get(name) or _load(name)


@cache
def _load(name: str) -> RuleSet[Any]:
    if name in _BUILT_IN:
        found = import_module(f"...rulesets.{name}", __package__).RULESET
    elif point := _plug_ins().get(name):
        try:
            found = point.load()
        except Exception as error:
            raise NotFound(f"The plug-in for {quote(name)} fails to load: {error!r}.") from error
    else:
        raise NotFound(f"There is no rule set {quote(name)}.", f"Installed: {', '.join(ruleset_names())}.")
    if not isinstance(found, RuleSet) or found.name != name:
        raise NotFound(f"The entry point {quote(name)} is not a RuleSet of that name.")
    if clash := _clash(found):
        raise NotFound(f"The plug-in for {quote(name)} cannot be used. {clash}")
    return found
