"""Finds rule sets by name: the built-in ones, and plug-ins by their entry point."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from ...commands.ruleset import RuleSet
from ...errors import NotFound, quote

ENTRY_POINT = "duellog.rulesets"
_BUILT_IN = ("heroic", "swashbuckler", "gladiator")
_loaded: dict[str, RuleSet[Any]] = {}


def register(ruleset: RuleSet[Any]) -> None:
    """Make a rule set known to this process, in place of any other of its name."""
    _loaded[ruleset.name] = ruleset


@contextmanager
def registered(ruleset: RuleSet[Any]) -> Iterator[None]:
    """The same, for a while: a variant under test must not outstay its test."""
    other = _loaded.get(ruleset.name)
    register(ruleset)
    try:
        yield
    finally:
        del _loaded[ruleset.name]
        if other is not None:
            register(other)


def _plug_ins() -> dict[str, Any]:
    # Imported late: scanning installed packages is slow, and most commands never need it.
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=ENTRY_POINT)}


def ruleset_names() -> list[str]:
    return list(dict.fromkeys([*_BUILT_IN, *sorted(_plug_ins()), *_loaded]))


def get_ruleset(name: str) -> RuleSet[Any]:
    if name not in _loaded:
        name = name.strip().lower()
    if name not in _loaded:
        _loaded[name] = _load(name)
    return _loaded[name]


def _load(name: str) -> RuleSet[Any]:
    if name in _BUILT_IN:
        found = import_module(f"...commands.{name}", __package__).RULESET
    elif point := _plug_ins().get(name):
        try:
            found = point.load()
        except Exception as error:
            raise NotFound(f"The plug-in for {quote(name)} fails to load: {error!r}.") from error
    else:
        raise NotFound(f"There is no rule set {quote(name)}.", f"Installed: {', '.join(ruleset_names())}.")
    if not isinstance(found, RuleSet) or found.name != name:
        raise NotFound(f"The entry point {quote(name)} is not a RuleSet of that name.")
    return found
