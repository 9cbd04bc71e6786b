"""The fighters of the stored duels. The log is the roster: there is no second list to keep up."""

from collections import Counter, defaultdict
from functools import lru_cache
from typing import Any

from msgspec import UNSET, Struct, UnsetType, json

from ...commands.names import name_key
from ...commands.ruleset import Keys
from ...commands.setup import plain
from ...commands.wounds import wounds_of
from ...errors import Damaged, MalformedInput, StoreError
from ...projections.state import Outcome
from ...store import labels
from ...store.fighters import duels_played
from ...store.transaction import Transaction
from ..decider.registry import get_ruleset
from ..notation.text import storable
from ..repository.codec import UNDECODABLE
from ..repository.stream import UNPLAYABLE, Stream


class StoredFighter(Struct, frozen=True, kw_only=True):
    """A name under one rule set. Forks and simulated duels are left out."""

    name: str
    ruleset: str
    duels: int
    wins: int
    losses: int
    draws: int
    unfinished: int
    #: The id and the name of the latest duel, which the sheet and the wounds are from.
    duel: str
    duel_name: str | None
    sheet: Keys = {}
    wounds: Keys = {}
    #: Why there is no sheet, where that duel cannot be read.
    notice: str | UnsetType = UNSET


def place_of(fighter: StoredFighter) -> str:
    """What `after` takes."""
    return f"{fighter.name}@{fighter.ruleset}"


def _result(name: str, outcome: Outcome | None) -> str:
    if outcome is None:
        return "unfinished"
    return "wins" if name in outcome.winners else "losses" if outcome.winners else "draws"


def stored_fighters(
    tx: Transaction, ruleset: str | None, limit: int | None, after: str | None
) -> list[StoredFighter]:
    if limit is not None and limit < 1:
        raise MalformedInput(f"A page cannot hold {limit} fighters.")
    records = defaultdict[tuple[str, str], Counter[str]](Counter)
    latest: dict[tuple[str, str], tuple[str, str]] = {}
    for duel, rules, fighters, ending in duels_played(tx, ruleset and get_ruleset(ruleset).name):
        try:
            names = json.decode(fighters, type=list[str])
            outcome = json.decode(ending or "null", type=Outcome | None)
        except UNDECODABLE:
            raise StoreError(f"The summary of duel {duel} is damaged. Run duellog audit on it.") from None
        for name in names:
            records[key := (name_key(name), rules)][_result(name, outcome)] += 1
            latest[key] = name, duel

    @lru_cache(maxsize=256)
    def stream(duel: str) -> Stream:
        return Stream(tx, duel)

    found, (last_name, _, last_rules) = [], storable(after or "").partition("@")
    for key in sorted(each for each in records if each > (name_key(last_name), last_rules))[:limit]:
        (name, duel), record = latest[key], records[key]
        keys: dict[str, Any] = {each: record[each] for each in ("wins", "losses", "draws", "unfinished")}
        keys |= {"duel": duel, "duel_name": labels.label_of(tx, duel).name}
        try:
            rule_set, game = stream(duel).ruleset, stream(duel).now.game
            keys |= {"sheet": plain(game.sheet(name)), "wounds": wounds_of(rule_set, game, name)}
        except (*UNPLAYABLE, Damaged) as error:
            keys["notice"] = str(error)
        found.append(StoredFighter(name=name, ruleset=key[1], duels=record.total(), **keys))
    return found
