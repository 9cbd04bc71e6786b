"""Hit locations, what comes off a wound, and what a loss costs."""

import pytest

from duellog.events import gladiator as events
from duellog.events.gladiator import LOCATIONS
from duellog.projections.state import Outcome
from support.gladiator import NET, exchange, wounds

BARE = {"off_hand": "none"}


@pytest.mark.parametrize(
    ("die", "location", "lost_at"),
    [
        (1, "head", 6),
        (2, "torso", 8),
        (3, "right_arm", 6),
        (4, "left_arm", 6),
        (5, "right_leg", 6),
        (6, "left_leg", 6),
    ],
)
def test_the_location_table(die, location, lost_at):
    def struck(before):
        return exchange("3h", "2c", f"Bob {location} {before}", bob=BARE).play(f"@ {die}")

    table = struck(lost_at - 2)
    wound = events.Wounded("Bob", "Ann", "weapon", 1, location, 1, (), lost_at - 1, lost_at)
    assert table.events[1:] == [wound, events.InitiativeSettled("Ann", "kept")]
    assert wounds(table, "Bob") == {location: lost_at - 1}
    vital = location in ("head", "torso")
    assert type(struck(lost_at - 1).events[2]) is (events.Fell if vital else events.LimbLost)


@pytest.mark.parametrize(("die", "location"), [(1, "head"), (2, "torso")])
def test_losing_the_head_or_torso_is_death(die, location):
    table = exchange("6h", "2c", f"Bob {location} 4", "Bob right_arm 6").play(f"@ {die}")
    assert table.last(events.Fell) == events.Fell("Bob", "killed", (location,))
    assert table.state.outcome == Outcome(("Ann",), "Bob was killed")


@pytest.mark.parametrize(
    ("sheet", "die", "location", "dropped"),
    [
        ({}, 3, "right_arm", "sword"),
        ({"weapon": "trident"}, 3, "right_arm", "trident"),
        ({}, 4, "left_arm", "shield"),
        (NET, 4, "left_arm", "net"),
        (BARE, 4, "left_arm", None),
        ({}, 5, "right_leg", None),
    ],
)
def test_a_lost_arm_drops_what_it_holds(sheet, die, location, dropped):
    table = exchange("6h", "2c", f"Bob {location} 5", bob=sheet).play(f"@ {die}")
    assert table.last(events.LimbLost) == events.LimbLost("Bob", location, dropped)
    assert table.state.outcome is None


def test_wounds_keep_adding_up_past_the_loss_which_is_told_once():
    table = exchange("6h", "2d", "Bob right_arm 6").play("@ 3")
    assert table["Bob"].right_arm == 10
    assert events.LimbLost not in map(type, table.events)


@pytest.mark.parametrize(
    ("lost", "other", "die"), [("right_leg", "left_leg", 6), ("left_leg", "right_leg", 5)]
)
def test_losing_both_legs_cripples(lost, other, die):
    table = exchange("6h", "2c", f"Bob {lost} 6", f"Bob {other} 2").play(f"@ {die}")
    assert table.last(events.Fell) == events.Fell("Bob", "crippled", ("right_leg", "left_leg"))
    assert table.state.outcome == Outcome(("Ann",), "Bob was crippled")


def test_losing_both_arms_and_a_leg_does_not():
    table = exchange("6h", "2c", "Bob left_arm 6", "Bob right_leg 6", "Bob right_arm 5").play("@ 3")
    assert table.state.outcome is None


@pytest.mark.parametrize("armored", LOCATIONS)
def test_armour_takes_1_off_only_where_it_is_worn(armored):
    for die, location in enumerate(LOCATIONS, start=1):
        table = exchange("6h", "2c", bob=BARE | {"armor": [armored]}).play(f"@ {die}")
        assert wounds(table, "Bob") == {location: 3 if location == armored else 4}


@pytest.mark.parametrize(
    ("card", "setup", "rulings", "die", "modifiers"),
    [
        pytest.param("6h", {}, [], 4, [("shield arm", -2)], id="the shield arm"),
        pytest.param("6h", {}, [], 3, [], id="not the other arm"),
        pytest.param("6h", {"bob": NET}, [], 4, [], id="not a net arm"),
        pytest.param("6h", {}, ["Bob left_arm 6"], 4, [], id="not once the shield is dropped"),
        pytest.param("6s", {}, [], 2, [("shield strike", -1)], id="a spade with a shield"),
        pytest.param("6s", {"ann": BARE}, [], 2, [("bare hand", -2)], id="a spade with an empty hand"),
        pytest.param("6s", {}, ["Ann left_arm 6"], 2, [("bare hand", -2)], id="or with the shield lost"),
        pytest.param("6h", {}, ["Ann right_arm 6"], 2, [("bare hand", -2)], id="a heart with no weapon"),
        pytest.param("6h", {}, ["Ann left_arm 6"], 2, [], id="a heart needs no shield"),
        pytest.param("6s", {}, ["Ann right_arm 6"], 2, [("shield strike", -1)], id="nor a spade a weapon"),
    ],
)
def test_what_comes_off_a_wound(card, setup, rulings, die, modifiers):
    wound = exchange(card, "2c", *rulings, **setup).play(f"@ {die}").last(events.Wounded)
    assert (wound.base, list(wound.modifiers)) == (4, modifiers)
    assert wound.damage == 4 + sum(value for _, value in modifiers)


def test_modifiers_add_up_and_never_take_a_wound_below_0():
    table = exchange("5s", "2c", "Bob left_arm 2", bob={"armor": ["left_arm"]}).play("@ 4")
    modifiers = (("armour", -1), ("shield arm", -2), ("shield strike", -1))
    assert table.events[1] == events.Wounded("Bob", "Ann", "off-hand", 0, "left_arm", 3, modifiers, 2, 6)
