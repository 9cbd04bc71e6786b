"""What a duel is opened with."""

import re
from typing import Any

from msgspec import Struct

from ...commands.ruleset import RuleSet
from ...errors import MalformedInput
from ...events.inputs import BotKind
from ...events.sheets import HouseRules, Sheet, Wounds


class SetUp(Struct, frozen=True):
    """A checked head: all that step 0 needs."""

    ruleset: RuleSet[Any]
    sheets: tuple[Sheet, ...]
    rules: HouseRules
    title: str = ""
    #: The fighters whose dice duellog rolls.
    seeded: tuple[str, ...] = ()
    words: bool = False
    seed: str | None = None
    wounds: Wounds = {}
    bots: dict[str, BotKind] = {}

    # Facts of one record, as `Opened` has them. No new duel with the same set-up has them.
    fork_of: str | None = None
    simulated: bool = False
    known_dice: tuple[int, ...] = ()


def read_fork_of(typed: object) -> str | None:
    if typed is None:
        return None
    if not (isinstance(typed, str) and re.fullmatch("[0-9a-z]{1,64}", duel := typed.strip().lower())):
        raise MalformedInput("fork_of must be a duel's id, in quotes.")
    return duel


def read_known_dice(typed: object) -> tuple[int, ...]:
    if not isinstance(typed, list | tuple) or not all(type(each) is int and each >= 0 for each in typed):
        raise MalformedInput("known_dice must be a list of steps, such as [0] for the whole duel.")
    return tuple(sorted(set(typed)))
