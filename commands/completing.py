"""Spells out all that a newly typed change to a fighter stands for, before it is decided and stored.

A stored input says exactly what it changed, so it is decided in the same way by every release.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from ..errors import Refusal
from ..events.inputs import Add, Set
from ..projections.state import State
from .derived import moved
from .ruleset import Keys, RuleSet
from .rulings import CURRENT, change_fighter, current_values, refuse_unclear, settable_key
from .settings import keys_of
from .setup import gives, plain, read_sheet
from .turn import Turn


def _current(ruleset: RuleSet[Any], typed: str) -> str:
    """A name that both the sheet and the fighter have means the fighter's current value."""
    with suppress(Refusal):
        if (key := CURRENT + settable_key(ruleset, typed)) in current_values(ruleset):
            return key
    return typed


def completed(ruleset: RuleSet[Any], state: State, ruling: Set | Add) -> Set | Add:
    if ruling.also is not None:
        return replace(ruling, also=ruling.also or None)
    ruling = replace(ruling, key=_current(ruleset, ruling.key))
    # Deciding it gives the refusal.
    with suppress(Refusal):
        change_fighter(ruleset, turn := Turn(ruleset.evolve, state), ruling)
        old, new = state.sheet(ruling.fighter), turn.state.sheet(ruling.fighter)
        return replace(ruling, also=moved(ruleset, old, new, [ruling.key]) or None)
    return ruling


def completed_sheets(
    ruleset: RuleSet[Any], state: State, sheets: Mapping[str, Keys], *, anew: bool
) -> tuple[dict[str, Keys], dict[str, dict[str, int]]]:
    """A fork's `sheets` and `also`. It sets the duel up `anew` at step 0."""
    whole, also, own = {}, {}, keys_of(ruleset.sheet)
    for name, typed in sheets.items():
        for key, value in typed.items():
            refuse_unclear(ruleset, Set(name, key, value))
        changes = whole[name] = {key if anew else _current(ruleset, key): v for key, v in typed.items()}
        with suppress(Refusal):
            spelt = {key: settable_key(ruleset, key) for key in changes}
            written = {
                key: changes[as_typed]
                for as_typed, key in spelt.items()
                if key not in current_values(ruleset) or (anew and key in own)
            }
            old = state.sheet(name)
            new = read_sheet(ruleset, written, over=old)
            if following := moved(ruleset, old, new, spelt.values()):
                also[name] = following
            # Only the sheet's own keys go into the new set-up, so a book's name for one is translated.
            if anew and any(key not in own and gives(ruleset, key) in own for key in written):
                before, given = plain(old), {gives(ruleset, key) for key in written}
                whole[name] = {key: v for key, v in changes.items() if spelt[key] not in written}
                whole[name] |= {key: v for key, v in plain(new).items() if key in given or v != before[key]}
    return whole, also
