"""The two tables of actions: what each costs, needs and does."""

import pytest

from duellog.events import heroic as events
from duellog.events.common import DiceRolled
from support.heroic import BEAST, DAGGER, SHIELD, asked, having, momentum, opened, three

ATTACKS = {"attack", "attack feint", "attack lunge", "attack feint lunge"}
KNOCK_STACKS = {f"knock {attack}" for attack in ATTACKS}
DISTRACT_STACKS = {f"distract {attack}" for attack in ATTACKS}
ON_THE_WEAPON = {"knock", "bind", "disarm"} | KNOCK_STACKS
BARE_HANDED = {"minor", "trip", "distract"}
AIMED = ATTACKS | DISTRACT_STACKS | ON_THE_WEAPON | BARE_HANDED | {"maneuver"}
UNAIMED = {"retreat", "wait", "pass"}
RECOVERIES = {"recover", "retreat recover"}


@pytest.mark.parametrize(
    ("move", "cp"),
    [
        *[("attack", 0), ("attack feint", 1), ("attack lunge", 3), ("attack feint lunge", 4)],
        *[("knock attack", 2), ("knock attack feint", 3), ("knock attack lunge", 5)],
        *[("distract attack", 2), ("distract attack feint", 3), ("distract attack lunge", 5)],
        *[("knock attack feint lunge", 6), ("distract attack feint lunge", 6)],
    ],
)
def test_an_attack_takes_the_free_strike_or_else_5_cp_more(move, cp):
    table = opened({"level": 20}).play(move)
    assert table.events == [events.ActionDeclared("Ann", move, cp, "strike", 12 - cp, "Bob")]
    assert (table["Ann"].cp, table["Ann"].strikes) == (12 - cp, 0)
    table = opened({"level": 20}).play("referee: set Ann strikes 0", move)
    assert (table["Ann"].cp, table["Ann"].strikes) == (7 - cp, 0)


@pytest.mark.parametrize(
    ("move", "cp"),
    [
        *[("minor", 2), ("trip", 2), ("knock", 2), ("bind", 1), ("disarm", 4), ("distract", 2)],
        *[("maneuver", 3), ("recover", 1), ("retreat", 2), ("retreat recover", 3), ("wait", 1)],
    ],
)
def test_an_action_needs_and_takes_its_cp(move, cp):
    table = having(opened(), "Ann", "tripped")
    assert move not in table.play(f"referee: set Ann cp {cp - 1}").moves("Ann")
    table.play(f"referee: set Ann cp {cp}", move)
    assert (table["Ann"].cp, table["Ann"].strikes) == (0, 1)


@pytest.mark.parametrize(
    ("keys", "conditions", "moves"),
    [
        ({}, [], AIMED | UNAIMED),
        ({}, ["knocked"], RECOVERIES | {"retreat", "pass"}),
        (SHIELD, ["knocked"], RECOVERIES | {"retreat", "pass"}),
        ({}, ["withdrawn"], {"recover", "wait", "pass"}),
        ({}, ["bound"], BARE_HANDED | RECOVERIES | UNAIMED),
        (SHIELD, ["bound"], BARE_HANDED | RECOVERIES | UNAIMED | {"knock"}),
        ({}, ["disarmed"], BARE_HANDED | UNAIMED | {"rearm"}),
        (DAGGER, ["disarmed"], BARE_HANDED | UNAIMED | {"rearm", "knock"}),
        ({}, ["distracted"], AIMED | RECOVERIES | UNAIMED),
        ({}, ["overextended"], AIMED | RECOVERIES | UNAIMED),
        ({}, ["exposed", "flanked"], AIMED | UNAIMED),
        ({}, ["waiting"], AIMED | {"retreat", "pass"}),
        ({"room": 0}, ["tripped"], AIMED | {"recover", "wait", "pass"}),
        ({"room": 1}, [], AIMED | UNAIMED),
        (BEAST, [], AIMED - ON_THE_WEAPON | UNAIMED),
    ],
)
def test_what_a_fighter_may_do(keys, conditions, moves):
    assert set(having(opened(keys), "Ann", *conditions).moves("Ann")) == moves


def test_only_an_armed_target_can_be_knocked_bound_or_disarmed():
    for table in (opened(bob=BEAST), having(opened(), "Bob", "disarmed")):
        assert set(table.moves("Ann")) == AIMED - ON_THE_WEAPON | UNAIMED
    assert set(having(opened(), "Bob", "knocked", "bound").moves("Ann")) == AIMED | UNAIMED


def test_a_dagger_can_knock_a_heavy_fighter():
    assert "knock" in having(opened(DAGGER, {"heavy": True}), "Ann", "bound").moves("Ann")


def test_with_several_opponents_an_aimed_action_names_one():
    at_bob, at_cy = (
        {f"{move} at Bob" for move in AIMED},
        {f"{move} at Cy" for move in AIMED - ON_THE_WEAPON},
    )
    assert sorted(three(cy=BEAST).moves("Ann")) == sorted(at_bob | at_cy | UNAIMED)
    assert asked(three().play("attack at Cy @ 12"))[0] == "Cy"


def test_allies_and_the_fallen_are_not_targets():
    for table in (three(bob={"side": "Ann"}), three().play("Bob: yield")):
        assert set(table.moves("Ann")) == AIMED | UNAIMED
        assert table.play("attack").last(events.ActionDeclared).target == "Cy"


@pytest.mark.parametrize(
    ("move", "condition"),
    [
        *[("trip", "tripped"), ("knock", "knocked"), ("bind", "bound"), ("disarm", "disarmed")],
        *[("distract", "distracted"), ("maneuver", "flanked")],
    ],
)
def test_a_success_gives_its_condition_and_no_damage(move, condition):
    table = opened().play(f"{move} @ 15", "take")
    assert table.last(events.ConditionGained) == events.ConditionGained("Bob", condition, "Ann")
    assert (table["Bob"].conditions, table["Bob"].con) == ((condition,), 30)
    assert table["Bob"].room == (2 if move == "maneuver" else 3)


def test_the_disarmed_are_no_longer_knocked_or_bound():
    table = having(opened(), "Bob", "knocked", "bound", "tripped").play("disarm @ 20")
    assert table["Bob"].conditions == ("disarmed", "tripped")


@pytest.mark.parametrize(("room", "after"), [(3, [4, 2]), (1, [4, 0]), (0, [3, 0])])
def test_a_maneuver_takes_a_step_of_room_if_there_is_any(room, after):
    table = opened(bob={"room": room}).play("maneuver @ 20")
    assert [each.room for each in table.state.fighters] == after


@pytest.mark.parametrize("die", [2, 12, 20])
def test_a_lunger_is_exposed_and_overextended_hit_or_miss(die):
    table = opened().play(f"attack lunge @ {die}")
    assert table["Ann"].conditions == ("exposed", "overextended")
    assert table.events[2:4] == [
        events.ConditionGained("Ann", each, "Ann") for each in table["Ann"].conditions
    ]


@pytest.mark.parametrize("first", ["knock", "distract"])
@pytest.mark.parametrize(
    "result", [["@ 2"], ["@ 1 @ 2"], ["@ 12", "avoid @ 13"], ["@ 12", "take"], ["@ 20"]], ids=str
)
def test_a_stacks_attack_follows_whatever_came_of_its_first_part(first, result):
    table = opened().play(f"{first} attack lunge")
    assert asked(table) == ("Ann", first)
    assert asked(table.play(*result)) == ("Ann", "attack")
    assert table["Ann"].conditions == ()
    assert table.play("@ 20 @ 4")["Bob"].con == 22


def test_a_fumble_ends_a_stack_with_its_cost_spent_and_no_lunge_made():
    table = opened().play("knock attack lunge @ 1 @ 1")
    assert (table["Ann"].cp, table["Ann"].strikes, table["Ann"].conditions) == (5, 0, ("disarmed",))
    assert momentum(table) == "Bob"


def test_a_lunge_whose_own_roll_is_fumbled_was_made():
    assert opened().play("attack lunge @ 1 @ 1")["Ann"].conditions == ("disarmed", "exposed", "overextended")


def test_a_recovery_clears_six_conditions_and_leaves_four():
    cleared = ("knocked", "bound", "distracted", "tripped", "overextended", "withdrawn")
    left = ("disarmed", "exposed", "flanked", "waiting")
    assert having(opened(), "Ann", *cleared, *left).play("recover")["Ann"].conditions == left


def test_a_recovery_closes_on_withdrawn_opponents_but_not_on_allies():
    table = having(three(cy={"side": "Ann"}), "Cy", "withdrawn")
    assert "recover" not in table.moves("Ann")
    having(table, "Bob", "withdrawn", "tripped")
    assert "retreat recover" not in table.moves("Ann")
    assert [each.conditions for each in table.play("recover").state.fighters] == [
        (),
        ("tripped",),
        ("withdrawn",),
    ]


def test_one_withdrawn_opponent_of_several_is_enough_to_recover():
    assert "recover" not in three().moves("Ann")
    assert "recover" in having(three(), "Cy", "withdrawn").moves("Ann")


def test_a_retreat_uses_a_step_of_room_and_clears_nothing():
    table = having(opened(), "Ann", "bound").play("retreat")
    assert table.events[:3] == [
        events.ActionDeclared("Ann", "retreat", 2, "", 8, ""),
        events.GroundGiven("Ann", 2, ""),
        events.ConditionGained("Ann", "withdrawn", "Ann"),
    ]
    assert (table["Ann"].conditions, table["Ann"].room, table["Bob"].room) == (("bound", "withdrawn"), 2, 3)


def test_a_retreat_with_a_recovery_clears_only_ones_own_conditions():
    table = having(having(opened(), "Ann", "knocked"), "Bob", "withdrawn").play("retreat recover")
    assert [(each.conditions, each.room) for each in table.state.fighters] == [
        (("withdrawn",), 2),
        (("withdrawn",), 3),
    ]


def test_a_wait_cancels_every_opponents_and_then_gains_nothing():
    table = three(bob={"side": "Ann"}).play("Ann: wait", "Bob: wait")
    assert table.last(events.ConditionGained) == events.ConditionGained("Bob", "waiting", "Bob")
    assert [each.conditions for each in table.state.fighters] == [("waiting",), ("waiting",), ()]
    assert [each.conditions for each in table.play("Cy: wait").state.fighters] == [(), (), ()]


def test_rearming_takes_the_free_strike_and_cp_cannot_stand_in():
    table = having(opened(), "Ann", "disarmed").play("rearm")
    assert (table["Ann"].conditions, table["Ann"].strikes, table["Ann"].cp) == ((), 0, 10)
    assert "rearm" not in having(table, "Ann", "disarmed").play("Bob: pass").moves("Ann")


def test_an_unaimed_action_rolls_no_dice():
    table = opened().play("wait", "retreat", "recover")
    assert not any(isinstance(each, DiceRolled) for each in table.events)
