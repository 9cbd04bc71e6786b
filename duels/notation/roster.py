"""Sheets from outside a duel: a rule set's ready-made fighters, and sheet files. A duel takes copies."""

import os
from collections.abc import Mapping
from typing import Any

from msgspec import json

from ...commands.names import find_name
from ...commands.ruleset import Keys, RuleSet
from ...errors import MalformedInput, NotFound, quote
from ...projections.narration import listed
from .duelfile import read_toml_file

#: A sheet's keys, a ready-made fighter's name, or the path of a sheet file. Plain text is never a path.
Entrant = Mapping[str, Any] | str | os.PathLike[str]


def ready_made(ruleset: RuleSet[Any], typed: str) -> Keys:
    sheets = {sheet["name"]: sheet for sheet in ruleset.ready_made}
    try:
        return json.decode(json.encode(sheets[find_name(typed, list(sheets))]), type=dict[str, Any])
    except MalformedInput:
        offer = f"Choose {listed(sheets, 'or')}." if sheets else ""
        raise NotFound(f"{quote(typed)} is not a ready-made {ruleset.name} fighter.", offer) from None


def sheet_file(ruleset: RuleSet[Any], path: os.PathLike[str]) -> Keys:
    """The keys of one `[[fighters]]` table, with or without that heading, and perhaps its `ruleset`."""
    keys = read_toml_file(path)
    meant = keys.pop("ruleset", ruleset.name)
    if str(meant).strip().lower() != ruleset.name:
        raise MalformedInput(f"This sheet is for {quote(meant)}, not {ruleset.name}.").at(os.fspath(path))
    match keys:
        case {"fighters": [dict(sheet)]} if len(keys) == 1:
            return sheet
        case {"fighters": _}:
            raise MalformedInput("A sheet file holds one fighter's keys.").at(os.fspath(path))
    return keys


def sheet_of(ruleset: RuleSet[Any], entrant: Entrant) -> Mapping[str, Any]:
    if isinstance(entrant, str):
        name, _, source = entrant.rpartition("=")
        return ready_made(ruleset, source) | ({"name": name} if name else {})
    return sheet_file(ruleset, entrant) if isinstance(entrant, os.PathLike) else entrant
