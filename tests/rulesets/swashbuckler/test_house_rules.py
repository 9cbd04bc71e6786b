"""Each house rule changes the figure that it names, and none can hang a duel."""

import pytest

from duellog.commands.setup import read_house_rules
from duellog.errors import IllegalMove
from duellog.events import swashbuckler as events
from duellog.events.common import DiceRolled
from duellog.projections.state import Outcome
from duellog.rulesets.swashbuckler import RULESET
from support.swashbuckler import ann_and_bob, attacked, duel, fighter

DEFENCES = ("parry", "disarm", "block", "bash", "dodge", "bullfight")
NOBODY_CAN_ACT = {"costs.attack": 20, "costs.flee": 20}


@pytest.mark.parametrize("move", ["attack", "wait", "recover", "flee"])
def test_an_actions_cost(move):
    table = attacked().play("disarm @ 6 6", "referee: set Ann ap 0", "attack @ 1 1")
    table.play(f"referee: rule costs.{move}=4", f"Ann: {move}")
    paid = next(each for each in table.events if isinstance(each, events.Paid))
    assert (paid.fighter, paid.cost, paid.ap) == ("Ann", 4, 2)


@pytest.mark.parametrize("move", DEFENCES)
def test_a_defences_cost_and_target(move):
    table = attacked(rules={f"costs.{move}": 3, f"targets.{move}": 2}, off_hand="buckler")
    table.play(f"Bob: {move} @ 1 1")
    assert table.events[0] == events.DefenceDeclared("Bob", 3, 0, move)
    assert (table.last(DiceRolled).needed, table.last(events.DefenceHeld).move) == (2, move)


def test_a_defence_that_is_too_dear_is_not_offered():
    assert attacked(rules={"costs.parry": 4, "costs.dodge": 4}).moves("Bob") == (
        "disarm",
        "bullfight",
        "take",
    )


@pytest.mark.parametrize("item", ["buckler", "small shield", "main gauche", "medium shield", "large shield"])
def test_an_items_dm(item):
    table = attacked(rules={f"block_dm.{item}": -7}, off_hand=item).play("block @ 1 1")
    assert table.last(DiceRolled).modifiers[-1] == (item, -7)


@pytest.mark.parametrize(
    ("line", "least", "ap"),
    [("two", 5, 2), ("three", 10, 3), ("four", 15, 4), ("five", 19, 5), ("six", 24, 6)],
)
def test_a_line_of_the_ap_table(line, least, ap):
    ann, bob = fighter("Ann", dex=1, int=least - 1), fighter("Bob", dex=1, int=least - 2)
    table = duel(ann, bob, rules={f"ap_table.{line}": least})
    assert (table["Ann"].ap, table["Bob"].ap) == (ap, ap - 1)


def test_an_ap_table_out_of_order_gives_one_ap_for_each_line_reached():
    assert duel(fighter("Ann"), fighter("Bob"), rules={"ap_table.two": 99})["Ann"].ap == 2


@pytest.mark.parametrize("weapon", events.WEAPONS)
def test_a_weapons_dice(weapon):
    assert attacked({"weapon": weapon}, {f"weapon_dice.{weapon}": 7}).play("take").waiting_for.count == 7


@pytest.mark.parametrize("armor", ["jack", "mesh", "cloth"])
def test_an_armors_rating(armor):
    table = attacked(rules={f"armor_rating.{armor}": 1}, armor=armor).play("take @ 2 2")
    assert table.last(events.Wounded).damage == 3


def test_the_skill_of_the_disarmed():
    table = attacked(rules={"disarmed_skill": -1}).play("disarm @ 6 6", "wait", "attack @ 1 1")
    assert table.last(DiceRolled).modifiers[0] == ("disarmed", -1)


def test_the_initiatives_effect_counts_from_the_same_base():
    table = duel(fighter("Ann"), fighter("Bob"), rules={"effect_base": 6}).play("Ann: roll 4 4", "@ 1 1")
    assert table["Ann"].ap == 5


def test_any_move_but_the_essential_ones_can_be_disabled():
    spare = [info.name for info in RULESET.moves if not info.essential]
    assert spare == ["recover", "flee", *DEFENCES]
    assert read_house_rules(RULESET, {"disabled_moves": spare}).disabled_moves == tuple(spare)
    assert attacked(rules={"disabled_moves": spare}).events[-1] == events.AttackTaken("Bob", asked=False)


def test_rounds_in_which_nobody_can_act_run_out_in_a_draw():
    table = duel(fighter("Ann"), fighter("Bob", int=1), rules=NOBODY_CAN_ACT).play("@ 2 2 @ 1 1")
    assert (table.state.round, table.state.outcome) == (100, Outcome((), "the round limit is reached"))


def test_too_many_such_rounds_are_refused():
    table = ann_and_bob(bob={"int": 1}, rules={"round_limit": 100_000, "disabled_moves": "flee"})
    with pytest.raises(IllegalMove, match="runs on for 5,000 events with nobody asked"):
        table.play("referee: rule costs.attack=20")
