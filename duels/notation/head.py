"""Writes a set-up as the head of a `.duel` file."""

from collections.abc import Mapping
from typing import Any

import tomli_w

from ...commands.settings import Key, keys_of
from ...commands.setup import as_typed, beyond_doubt, plain
from ..decider.setup import SetUp
from .exported import NOTATION


def _keys(values: Mapping[str, Any], keys: Mapping[str, Key]) -> dict[str, Any]:
    # TOML has no null.
    return {
        k: "none" if v is None else v
        for k, v in values.items()
        if v is not None or keys[k].default is not None
    }


def write_head(set_up: SetUp, version: int | None = None, *, in_full: bool = True) -> str:
    """With every value in full, so that the file means the same after a default changes.

    Else the sheets leave out what follows from their other keys.
    """
    ruleset = set_up.ruleset
    usual = "seeded" if set_up.seeded else "table"
    top = {
        "ruleset": ruleset.name,
        "rules_version": version,
        "notation": version and NOTATION,
        "title": set_up.title,
        "dice": usual,
        "words": set_up.words,
        "seed": set_up.seed,
        "fork_of": set_up.fork_of,
        "simulated": set_up.simulated,
    }
    parts = [
        tomli_w.dumps({key: value for key, value in top.items() if value})
        + (f"known_dice = {list(set_up.known_dice)}\n" if set_up.known_dice else ""),
        "[house_rules]\n" + tomli_w.dumps(_keys(plain(set_up.rules), keys_of(ruleset.house_rules))),
    ]
    for sheet in set_up.sheets:
        own = {"dice": "table"} if set_up.seeded and sheet.name not in set_up.seeded else {}
        values = beyond_doubt(ruleset, plain(sheet)) if in_full else as_typed(ruleset, sheet)
        parts.append("[[fighters]]\n" + tomli_w.dumps(_keys(values, keys_of(ruleset.sheet)) | own))
    parts += (tomli_w.dumps({k: v}) for k, v in {"wounds": set_up.wounds, "bots": set_up.bots}.items() if v)
    return "\n".join([*parts, "---\n"])
