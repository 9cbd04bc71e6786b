"""Keeps a sheet's derived keys, such as `hit_on`, in step with changes to the keys that they come from."""

from collections.abc import Iterable
from typing import Any

from msgspec import inspect

from ..events.sheets import Sheet
from .ruleset import RuleSet
from .settings import Key, keys_of, plain_word
from .setup import gives, plain


def derived_keys(ruleset: RuleSet[Any]) -> dict[str, Key]:
    """The numbers that `derive` fills in."""
    return {
        name: key
        for name, key in keys_of(ruleset.sheet).items()
        if key.default is None and not key.required and isinstance(key.type, inspect.IntType)
    }


def moved(ruleset: RuleSet[Any], old: Sheet, new: Sheet, typed: Iterable[str]) -> dict[str, int]:
    """The derived keys that a change left behind, each moved as far as its default did, within its range."""
    before, after, found = plain(old), plain(new), {}
    given = {gives(ruleset, plain_word(key)) for key in typed}
    for name, key in derived_keys(ruleset).items():
        if name in given or before[name] != after[name]:
            continue
        was, would_be = (
            ruleset.derive({k: v for k, v in each.items() if k != name}).get(name) for each in (before, after)
        )
        if type(was) is type(would_be) is type(after[name]) is int:
            assert isinstance(key.type, inspect.IntType)
            value = after[name] + would_be - was
            value = value if key.type.ge is None else max(value, key.type.ge)
            found[name] = value if key.type.le is None else min(value, key.type.le)
    return {name: value for name, value in found.items() if value != after[name]}
