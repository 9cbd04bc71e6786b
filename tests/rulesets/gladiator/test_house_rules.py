"""Each house rule changes the figure that it names, and none can stall a duel. See also test_chart."""

import pytest

from duellog.commands.setup import read_house_rules
from duellog.errors import MalformedInput
from duellog.events import gladiator as events
from duellog.events.gladiator import LOCATIONS
from duellog.projections.state import Outcome
from duellog.rulesets.gladiator import RULESET
from support.gladiator import blow, dealt, duel, exchange, play_out, uniform, values, wounds


@pytest.mark.parametrize(("die", "location"), [*enumerate(LOCATIONS, start=1)])
def test_a_locations_capacity(die, location):
    table = exchange("6h", "2c", rules={f"capacity.{location}": 2}).play(f"@ {die}")
    assert type(table.events[2]) is (events.Fell if die <= 2 else events.LimbLost)


@pytest.mark.parametrize(
    ("rule", "card", "setup", "die"),
    [
        ("armor_penalty", "6h", {"bob": {"armor": ["torso"]}}, 2),
        ("shield_arm_penalty", "6h", {}, 4),
        ("shield_strike_penalty", "6s", {}, 2),
        ("bare_hand_penalty", "6s", {"ann": {"off_hand": "none"}}, 2),
    ],
)
def test_a_penalty_and_one_of_0_is_not_told(rule, card, setup, die):
    def wound(penalty):
        return exchange(card, "2c", rules={rule: penalty}, **setup).play(f"@ {die}").last(events.Wounded)

    assert (wound(3).damage, wound(0).damage, wound(0).modifiers) == (1, 4, ())


def test_the_reach_bonus():
    assert values(exchange("4h", "4d", ann={"weapon": "spear"}, rules={"reach_bonus": 3})) == (7, 4)


@pytest.mark.parametrize(("needed", "entangled"), [(2, False), (3, True)])
def test_the_diamonds_that_free_from_a_net(needed, entangled):
    assert (
        exchange("3c", "4d", "Bob entangled true", rules={"net_escape": needed})["Bob"].entangled == entangled
    )


@pytest.mark.parametrize(
    ("trick", "ace", "location"),
    [("kick", "As", "torso"), ("head_butt", "Ad", "head"), ("eye_gouge", "Ac", "head")],
)
def test_a_tricks_wound(trick, ace, location):
    assert wounds(exchange(ace, "3c", rules={f"trick_wounds.{trick}": 3}), "Bob") == {location: 3}
    assert events.Wounded not in map(type, exchange(ace, "3c", rules={f"trick_wounds.{trick}": 0}).events)


def test_the_counters():
    rules = {"counters": ["5h"]}
    table = exchange("As", "5h", rules=rules)
    assert (table["Bob"].kicked, blow(table)) == (False, ("Bob", 5))
    assert exchange("As", "6c", rules=rules)["Bob"].kicked
    assert exchange("As", "6d", rules={"counters": []})["Bob"].kicked


def test_the_cards_drawn_and_kept():
    table = duel(rules={"cards_drawn": 3, "cards_kept": 2}).play("Ann: draw 2c 3c 4c", "Bob: draw 2d 3d")
    assert table.moves("Ann") == ("keep 2c 3c", "keep 2c 4c", "keep 3c 4c", "break")
    assert table.play("keep 2c 3c", "@ 6 @ 1", "2c", "2d", "3c", "3d").state.round == 2


@pytest.mark.parametrize("kept", [2, 3])
def test_one_who_draws_no_more_than_is_kept_keeps_all_and_may_still_break_off(kept):
    table = duel(rules={"cards_drawn": 2, "cards_kept": kept})
    assert table.waiting[0].short is None
    assert table.play("Ann: draw 2c 3c", "Bob: draw 2d 3d").moves("Ann") == ("keep 2c 3c", "break")


def test_the_largest_hands_and_their_blind_cards_just_fit_the_deck():
    state = duel({}, {}, {}, rules={"cards_drawn": 6, "cards_kept": 6}).state
    assert play_out(state, dict.fromkeys(state.names, uniform), seed=1).round > 1


def test_the_round_limit_is_a_draw_after_that_round():
    table = dealt("2c 3c 4c", "2d 3d 4d", rules={"round_limit": 1}).play("2c", "2d", "3c", "3d", "4c", "4d")
    assert (table.state.round, table.state.outcome) == (1, Outcome((), "the round limit is reached"))


def test_a_duel_in_which_nothing_wounds_ends_at_the_round_limit():
    harmless = dict.fromkeys(["trick_wounds.kick", "trick_wounds.head_butt", "trick_wounds.eye_gouge"], 0)
    state = duel(*[{"armor": LOCATIONS}] * 2, rules=harmless | {"armor_penalty": 9}).state
    state = play_out(state, dict.fromkeys(state.names, uniform), seed=1)
    assert (state.round, state.outcome.winners) == (100, ())


def test_breaking_off_can_be_disabled():
    table = duel(rules={"disabled_moves": ["break"]}).play("Ann: draw 2c 3c 4c 5c 6c", "Bob: draw 2d 3d 4d")
    assert {move.split()[0] for move in table.moves("Ann")} == {"keep"}


@pytest.mark.parametrize(
    "rules",
    [
        {"cards_kept": 0},
        {"cards_drawn": 0},
        {"cards_drawn": 7},
        {"disabled_moves": "play"},
        {"disabled_moves": "keep"},
        {"capacity.head": 0},
        {"counters": ["Ac"]},
    ],
)
def test_a_house_rule_that_would_stall_or_spoil_a_round_is_refused(rules):
    with pytest.raises(MalformedInput):
        read_house_rules(RULESET, rules)
