"""Typed values that could be meant in two ways, such as `ac = 3`. Stored ones are never asked about."""

from collections.abc import Mapping
from typing import Any

from ..errors import MalformedInput
from ..projections.narration import listed
from .blocks import BLOCK, Doubt
from .ruleset import RuleSet
from .settings import flatten, plain_word
from .setup import drafted, ways_to_answer


def doubts_of(ruleset: RuleSet[Any], typed: Mapping[str, Any]) -> list[Doubt]:
    keys = {plain_word(key): value for key, value in flatten(typed).items()}
    doubts = list(ruleset.doubts(keys))
    if not (doubts and ruleset.reader and BLOCK in keys):
        return doubts
    # A stat block's own question has been answered by such a value.
    asked = drafted(ruleset, {BLOCK: keys[BLOCK]}).doubts
    answers = [answer for doubt in asked for answer in ways_to_answer(doubt)]
    return [each for each in doubts if f"{each.key}={keys.get(each.key)}" not in answers]


def refuse_doubts(ruleset: RuleSet[Any], name: str, typed: Mapping[str, Any]) -> None:
    if doubts := doubts_of(ruleset, typed):
        ways = listed(ways_to_answer(doubts[0]), "or")
        raise MalformedInput(f"{name}'s sheet: {doubts[0].cause}", f"In its place, give {ways}.")
