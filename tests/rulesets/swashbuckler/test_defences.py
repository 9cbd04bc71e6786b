"""The attack roll, each answer to it, and what a defence earns."""

import pytest

from duellog.commands.questions import MoveQuestion, RollQuestion
from duellog.events import swashbuckler as events
from duellog.events.common import DiceRolled
from support.swashbuckler import ann_and_bob, asked, attacked, break_ties, fighter, opened, successes

SHIELD = {"off_hand": "buckler"}
EARLY = {"defend_before_roll": True}
DEFENCES = ("parry", "disarm", "block", "bash", "dodge", "bullfight")


def test_an_attack_needs_eight():
    assert asked(ann_and_bob().play("Ann: attack @ 4 3")) == ("Bob", ("attack", "wait", "flee"))
    assert ann_and_bob().play("Ann: attack @ 4 4").last(events.AttackHit) == events.AttackHit("Ann", "Bob", 0)


@pytest.mark.parametrize(
    ("sheet", "modifiers"),
    [
        ({"str": 12, "melee": 2}, (("skill", 2), ("STR", 2))),
        ({"dex": 9, "melee": 2, "weapon_skill": 1}, (("skill", 1), ("DEX", 1))),
        ({"melee": "unskilled"}, (("unskilled", -3), ("DEX", 0))),
        ({"melee": 2, "weapon_skill": "unskilled"}, (("unskilled", -3), ("DEX", 0))),
        ({"melee": 2, "weapon": "unarmed"}, (("skill", 2), ("DEX", 0))),
    ],
)
def test_an_attack_adds_the_weapon_skill_and_the_better_of_str_and_dex(sheet, modifiers):
    assert ann_and_bob(sheet).play("Ann: attack @ 1 1").last(DiceRolled).modifiers == modifiers


def test_a_check_is_rolled_on_two_d6():
    assert ann_and_bob().play("Ann: attack").waiting == [RollQuestion("Ann", "attack", 2, 6)]
    assert attacked().play("Bob: dodge").waiting == [RollQuestion("Bob", "dodge", 2, 6)]


def test_no_roll_is_automatic():
    assert successes(ann_and_bob({"melee": 6}).play("Ann: attack")) == 36
    assert successes(attacked(melee="unskilled").play("Bob: dodge")) == 0


def test_a_good_attack_is_answered_or_taken():
    assert attacked(**SHIELD).waiting == [MoveQuestion("Bob", (*DEFENCES, "take"), answer=True)]


def test_taking_an_attack_is_free():
    table = attacked().play("Bob: take")
    assert (table.events, table["Bob"].ap) == ([events.AttackTaken("Bob", asked=True)], 3)
    assert asked(table) == ("Ann", "damage")


def test_a_target_with_no_ap_is_not_asked_even_for_a_free_defence():
    table = ann_and_bob({"int": 20}, {"int": 1}, {"costs.dodge": 0})
    table.play("Ann: wait", "Bob: attack @ 1 1", "Ann: attack @ 4 4")
    assert (table.events[-1], asked(table)) == (events.AttackTaken("Bob", asked=False), ("Ann", "damage"))


@pytest.mark.parametrize(
    ("move", "needed", "modifiers"),
    [
        ("parry", 10, (("DEX", 2),)),
        ("disarm", 12, (("DEX", 2),)),
        ("block", 12, (("STR", 1), ("buckler", 1))),
        ("bash", 12, (("STR", 1),)),
        ("dodge", 10, (("END", -1),)),
        ("bullfight", 12, (("END", -1),)),
    ],
)
def test_each_defence_costs_one_ap_and_is_a_melee_check_with_its_score(move, needed, modifiers):
    table = attacked(upp="9C5177", melee=3, weapon_skill=1, **SHIELD).play(f"Bob: {move} @ 1 1")
    roll = table.last(DiceRolled)
    assert (roll.purpose, roll.needed, roll.modifiers) == (move, needed, (("Melee", 3), *modifiers))
    assert table.events[0] == events.DefenceDeclared("Bob", 1, 2, move)
    assert (table.events[-1], asked(table)) == (events.DefenceFailed("Bob", move, "Ann"), ("Ann", "damage"))


@pytest.mark.parametrize("move", DEFENCES)
def test_every_success_cancels_the_attack(move):
    table = attacked(**SHIELD).play(f"Bob: {move} @ 6 6")
    assert table.last(events.DefenceHeld) == events.DefenceHeld("Bob", move, "Ann")
    assert asked(table)[0] == "Bob"
    assert (table["Ann"].dropped_in, table["Ann"].ap) == ({"disarm": 1}.get(move), {"bash": 0}.get(move, 4))


@pytest.mark.parametrize(
    ("item", "dm"),
    [("buckler", 1), ("small shield", 2), ("main gauche", 3), ("medium shield", 3), ("large shield", 4)],
)
def test_a_block_adds_the_items_dm(item, dm):
    assert attacked(off_hand=item).play("Bob: block @ 1 1").last(DiceRolled).modifiers[-1] == (item, dm)


@pytest.mark.parametrize(("move", "rolls"), [("block", 33), ("bash", 15)])
def test_str_9_melee_3_and_a_large_shield_block_33_times_in_36_and_bash_15(move, rolls):
    assert successes(attacked(str=9, melee=3, off_hand="large shield").play(f"Bob: {move}")) == rolls


@pytest.mark.parametrize(
    ("ann", "bob", "moves"),
    [
        ({}, {}, "parry disarm"),
        ({}, {"weapon": "1d6"}, "parry disarm"),
        ({"weapon": "unarmed"}, {}, "parry"),
        ({}, {"weapon": "unarmed"}, ""),
        ({}, {"weapon": "unarmed", "off_hand": "main gauche"}, "block"),
        *(
            ({}, {"weapon": "unarmed", "off_hand": item}, "block bash")
            for item in ("buckler", "small shield", "medium shield", "large shield")
        ),
    ],
)
def test_each_defence_needs_its_means(ann, bob, moves):
    assert attacked(ann, **bob).moves("Bob") == (*moves.split(), "dodge", "bullfight", "take")


@pytest.mark.parametrize(("melee", "skill"), [(3, ("disarmed", 0)), ("unskilled", ("unskilled", -3))])
def test_the_disarmed_attack_with_one_die_at_skill_0(melee, skill):
    table = attacked({"melee": melee, "weapon_skill": 2, "weapon": "2d8+4"}).play("Bob: disarm @ 6 6")
    assert table.last(events.Disarmed) == events.Disarmed("Ann", "Bob", "2d8+4")
    assert table.play("Bob: wait", "Ann: attack @ 6 6").last(DiceRolled).modifiers[0] == skill
    assert "disarm" not in table.moves("Bob")
    roll = table.play("Bob: take @ 1").last(DiceRolled)
    assert (roll.sides, [name for name, _ in roll.modifiers]) == (6, ["Effect"])


def test_the_disarmed_cannot_parry():
    table = attacked().play("Bob: disarm @ 6 6", "Bob: attack @ 4 4")
    assert table.moves("Ann") == ("dodge", "bullfight", "take")


def test_a_weapon_is_recovered_in_a_later_round_for_two_ap():
    table = ann_and_bob({"int": 10}).play("Ann: attack @ 4 4", "Bob: disarm @ 6 6", "Bob: attack @ 1 1")
    assert table.moves("Ann") == ("attack", "wait", "flee")
    assert table.play("Ann: wait").moves("Ann") == ("attack", "wait", "recover", "flee")
    assert table.play("Ann: recover").events[0] == events.Recovered("Ann", 2, 2, "blade")
    assert table["Ann"].ap == 2
    assert "parry" in table.play("Bob: attack @ 4 4").moves("Ann")


def test_a_bash_takes_all_the_attackers_ap_and_may_be_followed_at_once():
    table = attacked(**SHIELD).play("Bob: bash @ 6 6")
    assert table.events[-1] == events.Bashed("Ann", "Bob", 4)
    assert table.waiting == [MoveQuestion("Bob", ("attack", "hold"), answer=True)]
    table.play("Bob: attack @ 4 4 @ 1 1")
    assert table.events[0] == events.AttackDeclared("Bob", 2, 0, "Ann", "bash", "after")
    assert table.last(events.Wounded).move == "bash"


def test_holding_after_a_bash_is_free():
    table = attacked(**SHIELD).play("Bob: bash @ 6 6", "Bob: hold")
    assert table.events[-2:] == [events.FollowUpDeclined("Bob"), events.TurnBegan("Bob")]
    assert table["Bob"].ap == 2


def test_a_basher_who_cannot_pay_is_not_asked():
    table = attacked(int=1, **SHIELD).play("Bob: bash @ 6 6")
    assert (table.state.round, asked(table)[0]) == (2, "Ann")


def test_the_follow_up_names_no_target_and_is_no_turn():
    table = opened(fighter("Ann", int=20), fighter("Cy", int=15), fighter("Bob", int=10, **SHIELD))
    table.play("Ann: attack at Bob @ 4 4", "Bob: bash @ 6 6")
    assert table.moves("Bob") == ("attack", "hold")
    assert table.play("Bob: attack @ 1 1").last(events.AttackDeclared).target == "Ann"
    assert asked(table)[0] == "Cy"


@pytest.mark.parametrize("rules", [{}, EARLY])
def test_a_bullfight_earns_a_free_attack_that_cannot_be_answered(rules):
    table = ann_and_bob({"int": 20}, rules=rules)
    table.play(*(("attack", "bullfight @ 4 4 @ 6 6") if rules else ("attack @ 4 4", "bullfight @ 6 6")))
    assert table.events[-1] == events.AttackDeclared("Bob", 0, 2, "Ann", "bullfight", "never")
    assert asked(table.play("Bob: roll 4 4")) == ("Bob", "damage")
    assert table.play("Bob: roll 1 2").last(events.Wounded).move == "bullfight"
    assert (asked(table)[0], table["Bob"].ap, table["Ann"].ap) == ("Bob", 2, 4)


def test_a_free_attack_can_miss():
    table = attacked().play("Bob: bullfight @ 6 6 @ 1 1")
    assert asked(table) == ("Bob", ("attack", "wait", "flee"))


def test_defending_before_the_roll_pays_first_and_rolls_only_against_a_good_attack():
    table = ann_and_bob(rules=EARLY).play("Ann: attack", "Bob: parry")
    assert (table["Bob"].ap, asked(table)) == (2, ("Ann", "attack"))
    assert asked(table.play("Ann: roll 4 5")) == ("Bob", "parry")
    assert table.play("Bob: roll 1 1 @ 1 1").last(events.Wounded).damage == 3


def test_a_defence_paid_before_a_miss_is_lost():
    table = ann_and_bob(rules=EARLY).play("Ann: attack", "Bob: parry @ 1 1")
    assert (table["Bob"].ap, asked(table)) == (2, ("Bob", ("attack", "wait", "flee")))


def test_an_attack_taken_before_the_roll_is_not_asked_about_again():
    assert asked(ann_and_bob(rules=EARLY).play("Ann: attack", "Bob: take @ 4 4")) == ("Ann", "damage")


def test_a_target_with_no_ap_is_not_asked_before_the_roll_either():
    table = break_ties(ann_and_bob({"int": 1}, {"int": 1}, EARLY))
    assert asked(table.play("Ann: attack", "Bob: take @ 1 1", "Bob: attack")) == ("Bob", "attack")


def test_costs_targets_and_dms_are_house_rules():
    rules = {"costs": {"attack": 3, "block": 2}, "targets": {"attack": 9, "block": 5}, "block_dm.buckler": 7}
    rules |= {"unskilled_dm": -1, "points_per_dm": 2, "lowest_dm": -1, "effect_base": 6, "ap_table.four": 14}
    table = ann_and_bob(bob={"melee": "unskilled"} | SHIELD, rules=rules).play("Ann: attack @ 4 3")
    assert (table["Ann"].ap, table.last(DiceRolled).needed, table.last(events.AttackHit).effect) == (1, 9, 3)
    roll = table.play("Bob: block @ 1 1").last(DiceRolled)
    assert (roll.modifiers, roll.needed) == ((("unskilled", -1), ("STR", 2), ("buckler", 7)), 5)
    assert table["Bob"].ap == 2
