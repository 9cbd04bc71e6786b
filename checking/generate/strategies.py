"""Hypothesis strategies. Everything is drawn from what is legal, so nothing is filtered."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from random import Random
from typing import Any, TypeVar

from hypothesis import strategies as st

from ...commands.ruleset import Keys, RuleSet
from ...commands.setup import beyond_doubt, read_house_rules, read_sheet
from ..laws.enforce import check_laws, play
from ..laws.general import ends, waits
from ..playout import Playout
from ..shrink.for_hypothesis import drawn_or_shortest
from ..targets import Target, case_of
from .opening import draw_duel
from .player import Player
from .setups import NAMES, Pick, draw_rules, draw_sheet, until_valid

T = TypeVar("T")


def picks_of(draw: st.DrawFn) -> Pick:
    def pick(options: Sequence[T], /) -> T:
        return options[draw(st.integers(0, len(options) - 1))]

    return pick


@st.composite
def _valid(draw: st.DrawFn, draw_keys: Callable[[Pick], Keys], read: Callable[[Keys], object]) -> Keys:
    """Keys that `read` does not refuse."""

    def attempt() -> Keys:
        read(typed := draw_keys(picks_of(draw)))
        return typed

    return until_valid(attempt)


def sheets(ruleset: RuleSet[Any] | str, name: str = NAMES[0]) -> st.SearchStrategy[Keys]:
    """Valid sheets, as the keys that one would type under `[[fighters]]`."""
    found = case_of(ruleset, None).ruleset
    return _valid(
        lambda pick: beyond_doubt(found, draw_sheet(found, pick, name)),
        lambda typed: read_sheet(found, typed),
    )


def house_rules(ruleset: RuleSet[Any] | str) -> st.SearchStrategy[Keys]:
    """Valid changes to the default house rules, by their dotted keys."""
    found = case_of(ruleset, None).ruleset
    return _valid(lambda pick: draw_rules(found, pick), lambda typed: read_house_rules(found, typed))


def duels(
    target: Target,
    *,
    fighters: Sequence[Keys] = (),
    rules: Mapping[str, Any] | None = None,
    vary_rules: bool = False,
    yields: bool = False,
    rulings: bool = False,
) -> st.SearchStrategy[Playout]:
    """Legal duels, played to their end. Sheets are drawn unless `fighters` or a `.duel` file gives them."""
    fixed = case_of(target, rules, fighters)

    def finished(seed: int) -> Playout:
        pick = Random(seed).choice
        duel = draw_duel(fixed, pick, vary_rules=vary_rules)
        player = Player(fixed.ruleset, pick, yields=yields, rulings=rulings)
        while duel.state.outcome is None:
            check_laws((waits, ends), duel)
            play(duel, player.choose(duel.state))
        return duel

    @st.composite
    def duel(draw: st.DrawFn) -> Playout:
        # A long duel holds more choices than Hypothesis will record, and it could not shrink them well. So it
        # draws a seed, and `check`'s own shrinker does the rest.
        return drawn_or_shortest(fixed, partial(finished, draw(st.integers(0, 2**32))))

    return duel()
