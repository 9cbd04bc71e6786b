"""Damage, where it goes, and the fall."""

import pytest

from duellog.commands.questions import MoveQuestion, RollQuestion
from duellog.events import swashbuckler as events
from duellog.events.common import DiceRolled
from duellog.projections.state import Outcome
from support.swashbuckler import ann_and_bob, asked, attacked, fighter, opened


def hit_for(damage, **bob):
    return attacked({"weapon": "1d100"}, **bob).play(f"Bob: take @ {damage}")


def scores(fighter):
    return fighter.strength, fighter.dexterity, fighter.endurance


@pytest.mark.parametrize(
    ("weapons", "dice"),
    [
        ("unarmed dagger bayonet", 1),
        ("blade", 2),
        ("cudgel spear sword cutlass foil", 3),
        ("broadsword halberd pike", 4),
    ],
)
def test_each_weapon_has_its_dice(weapons, dice):
    for weapon in weapons.split():
        assert attacked({"weapon": weapon}).play("take").waiting == [RollQuestion("Ann", "damage", dice, 6)]


@pytest.mark.parametrize(("armor", "rating"), [(0, 0), (4, 4), ("jack", 3), ("mesh", 5), ("cloth", 9)])
def test_armor_comes_off_the_damage(armor, rating):
    assert hit_for(10, armor=armor).last(events.Wounded).damage == 10 - rating


def test_damage_is_the_dice_and_the_effect_less_armor():
    table = ann_and_bob({"weapon": "2d6+1"}, {"armor": 4}).play("Ann: attack @ 5 6", "Bob: take @ 2 3")
    assert table.last(DiceRolled).modifiers == (("weapon", 1), ("Effect", 3), ("armor", -4))
    assert table.last(events.Wounded) == events.Wounded("Bob", "Ann", "attack", 5, 2, 0, sure=False)
    assert (scores(table["Bob"]), asked(table)[0]) == ((7, 7, 2), "Bob")


@pytest.mark.parametrize("damage", [1, 9])
def test_damage_is_never_below_0(damage):
    table = hit_for(damage, armor="cloth")
    assert table.events[-2:] == [events.Unhurt("Bob", "Ann"), events.TurnBegan("Bob")]
    assert scores(table["Bob"]) == (7, 7, 7)


@pytest.mark.parametrize(("roll", "end"), [("5 5", 7), ("5 6", 6), ("6 6", 6)])
def test_an_effect_of_6_does_at_least_1(roll, end):
    table = ann_and_bob({"melee": 3}, {"armor": 20}).play(f"Ann: attack @ {roll}", "Bob: take @ 1 1")
    assert table["Bob"].endurance == end


def test_weapons_armor_and_the_sure_wound_are_house_rules():
    rules = {"weapon_dice.blade": 1, "armor_rating.jack": 8, "sure_effect": 0, "sure_damage": 2}
    table = attacked(rules=rules, armor="jack").play("Bob: take @ 6")
    assert (table.last(DiceRolled).total, table["Bob"].endurance) == (-2, 5)
    assert "Bob takes 2 damage, the least for that Effect: END 7 to 5." in table.story


def test_a_wound_that_end_just_takes_asks_nothing():
    table = hit_for(7)
    assert (scores(table["Bob"]), asked(table)) == ((7, 7, 0), ("Bob", ("attack", "wait", "flee")))


@pytest.mark.parametrize("damage", [8, 50])
def test_the_victim_is_always_asked_where_the_rest_goes(damage):
    assert hit_for(damage).waiting == [MoveQuestion("Bob", ("wound str", "wound dex"), answer=True)]


@pytest.mark.parametrize(
    ("damage", "chosen", "left", "out"),
    [
        (10, "str", (3, 8, 0), ""),
        (10, "dex", (6, 5, 0), ""),
        (13, "dex", (6, 2, 0), ""),
        (13, "str", (0, 8, 0), "fell unconscious"),
        (16, "str", (0, 5, 0), "fell unconscious"),
        (16, "dex", (5, 0, 0), "fell unconscious"),
        (21, "str", (0, 0, 0), "died"),
        (50, "dex", (0, 0, 0), "died"),
    ],
)
def test_the_rest_comes_off_the_chosen_score_and_then_the_other(damage, chosen, left, out):
    table = hit_for(damage, str=6, dex=8).play(f"Bob: wound {chosen}")
    assert table.events[0] == events.WoundPlaced("Bob", chosen, 6 - left[0], 8 - left[1], *left[:2])
    assert (scores(table["Bob"]), table["Bob"].out) == (left, out)
    assert table.state.outcome == (Outcome(("Ann",), f"Bob {out}") if out else None)


@pytest.mark.parametrize(
    ("end", "dm"), [(0, -2), (2, -2), (3, -1), (5, -1), (6, 0), (8, 0), (9, 1), (11, 1), (12, 2), (15, 3)]
)
def test_a_dm_falls_with_its_score(end, dm):
    table = hit_for(16 - end, end=16).play("Bob: wait", "Ann: attack @ 4 4", "Bob: dodge @ 1 1")
    assert table.last(DiceRolled).modifiers[1] == ("END", dm)


def test_an_attack_uses_the_wounded_scores():
    table = hit_for(13, str=12, dex=9).play("Bob: wound str", "Bob: attack @ 1 1")
    assert table.last(DiceRolled).modifiers[1] == ("DEX", 1)


def test_the_others_fight_on_when_one_falls():
    table = opened(fighter("Ann", weapon="1d100"), fighter("Bob"), fighter("Cy"))
    table.play("Ann: attack at Bob @ 4 4", "Bob: take @ 99", "Bob: wound str")
    assert "Bob dies." in table.story
    assert asked(table) == ("Cy", ("attack", "wait", "flee"))


def test_a_hit_names_both_parties_and_level_scores_are_told_as_dex():
    table = ann_and_bob().play("attack @ 4 5")
    assert table.events[-1] == events.AttackHit("Ann", "Bob", 1)
    assert table.last(DiceRolled).modifiers == (("skill", 0), ("DEX", 0))
