"""Finds stat blocks among the fighters that a duel is set up from: in text, or in a file that is not TOML."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ...commands.ruleset import Keys, RuleSet
from ...errors import MalformedInput, placed
from ...statblocks.readings import has_blocks, printed_fighters, read_fighter
from .text import decode, file_lines, read_file

_TOML = re.compile(r"""\s*(?:\[\[?\s*(?i:fighters)|[\w"'“”‘’ .-]{1,60}=)""")


def _in_file(ruleset: RuleSet[Any], path: os.PathLike[str]) -> list[Keys] | None:
    if os.fspath(path).lower().endswith(".toml"):
        return None
    with placed(os.fspath(path)):
        lines = file_lines(read_file(path))
        first = next((line for line in lines if line.strip()[:1] not in ("", "#")), "")
        return None if _TOML.match(first) else printed_fighters(ruleset, "\n".join(lines))


def blocks_of(ruleset: RuleSet[Any], entrant: object) -> list[Keys] | None:
    """A fighter for each stat block, or None for any other kind of entrant."""
    if isinstance(entrant, os.PathLike):
        return _in_file(ruleset, entrant)
    if not isinstance(entrant, str):
        return None
    text = decode(entrant)
    # No name has a line break or a colon, though the duel in NAME@DUEL may have anything.
    who = text.partition("@")[0]
    if "\n" in text or ": " in who or (re.search("[,;]|[0-9] ", who) and has_blocks(ruleset, who)):
        return printed_fighters(ruleset, text)
    return None


def with_blocks(ruleset: RuleSet[Any], entrants: Iterable[Any]) -> list[Any]:
    return [each for entrant in entrants for each in blocks_of(ruleset, entrant) or [entrant]]


def with_its_name(ruleset: RuleSet[Any], fighter: Mapping[str, Any]) -> Keys:
    reading = read_fighter(ruleset, fighter)
    if doubt := next((each for each in reading.questions if each.key == "name"), None):
        hint = "Put a name on the line before it, or write NAME=FILE."
        raise MalformedInput(f"A stat block needs a name. {doubt.cause}", hint)
    return {**fighter, "name": reading.name}
