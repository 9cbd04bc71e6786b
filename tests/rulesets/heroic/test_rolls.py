"""The d20 of an aimed action: the number needed, the table of modifiers, criticals and fumbles."""

import pytest

from duellog.commands.questions import RollQuestion
from duellog.events import heroic as events
from duellog.events.common import DiceRolled
from support.heroic import (
    BEAST,
    DAGGER,
    asked,
    attacked,
    end_round,
    fighter,
    having,
    initiative,
    modifiers,
    momentum,
    opened,
    three,
)

AIMED = ["attack", "minor", "trip", "knock", "bind", "distract", "maneuver"]


@pytest.mark.parametrize("move", AIMED)
@pytest.mark.parametrize(("die", "success"), [(8, False), (9, True)])
def test_an_action_succeeds_on_the_targets_hit_on_or_more(move, die, success):
    table = opened({"to_hit": 3}, {"ac": 18, "hit_on": 12}).play(move)
    assert table.waiting_for == RollQuestion("Ann", move, 1, 20)
    rolled = DiceRolled("Ann", move, 20, (die,), (("to hit", 3),), die + 3, 12, success)
    following = events.Threatened("Bob", 12) if success else events.MomentumGained("Bob")
    assert table.play(f"@ {die}").events == [rolled, following]


@pytest.mark.parametrize(("ac", "needed"), [(16, 6), (11, 11), (10, 12), (7, 12)])
def test_an_exposed_target_is_easier_by_ac_less_10_and_never_harder(ac, needed):
    table = having(opened(bob={"aac": ac, "hit_on": 12}), "Bob", "exposed").play("attack @ 2")
    assert table.last(DiceRolled).needed == needed


@pytest.mark.parametrize(
    "action",
    [
        *(["attack @ 2"], ["attack @ 1 @ 1"], ["bind @ 20"], ["attack @ 20 @ 1"]),
        *(["attack @ 12", "sidestep @ 20"], ["attack @ 12", "parry @ 20"], ["knock attack @ 2 @ 2"]),
    ],
    ids=str,
)
def test_exposure_lasts_until_the_next_action_at_that_fighter_is_resolved(action):
    table = opened({"ac": 16}).play("attack lunge @ 2", *action)
    rolls = [each for each in table.events[2:] if isinstance(each, DiceRolled) and each.fighter == "Bob"]
    assert {roll.needed for roll in rolls if roll.sides == 20} - {None} == {10}
    assert "exposed" not in table["Ann"].conditions and "overextended" in table["Ann"].conditions


def test_exposure_outlasts_actions_at_others_and_a_recovery():
    table = three().play("attack lunge at Bob @ 2", "Bob: attack at Cy @ 2", "Cy: wait", "Ann: recover")
    assert table["Ann"].conditions == ("exposed",)


@pytest.mark.parametrize(("condition", "value"), [("distracted", -2), ("overextended", -2), ("waiting", 2)])
def test_ones_own_condition_counts_on_actions_and_defences(condition, value):
    for table, name, line in ((opened(), "Ann", "minor @ 2"), (attacked(), "Bob", "sidestep @ 2")):
        assert modifiers(having(table, name, condition).play(line)) == {condition: value}
        assert table[name].conditions == (() if condition == "waiting" else (condition,))


def test_a_stacks_first_roll_uses_up_the_wait():
    table = opened().play("wait", "pass", "distract attack @ 2")
    assert modifiers(table) == {"waiting": 2}
    assert modifiers(table.play("@ 2")) == {}


def test_damage_has_none_of_these_modifiers():
    table = having(opened({"to_hit": 3}), "Ann", "distracted", "overextended")
    assert modifiers(table.play("attack @ 20 @ 4")) == {}


@pytest.mark.parametrize("move", AIMED)
def test_a_withdrawn_target_is_harder_for_every_action(move):
    assert modifiers(opened().play("retreat", f"{move} @ 2")) == {"target withdrawn": -2}


@pytest.mark.parametrize(("name", "added"), [("Ann", {}), ("Cy", {"target flanked": 2}), ("Di", {})])
def test_a_flank_helps_only_the_flankers_allies(name, added):
    table = opened({}, {}, fighter("Cy", side="Ann"), fighter("Di")).play("maneuver at Bob @ 20")
    assert modifiers(table.play(f"referee: momentum {name}", "minor at Bob @ 2")) == added


def test_only_the_last_flanker_is_remembered():
    table = three(cy={"side": "Ann"}).play("maneuver @ 20", "trip @ 20", "pass", "pass", "Cy: minor @ 2")
    assert modifiers(table) == {"target flanked": 2}
    table.play("referee: momentum Cy", "maneuver @ 20", "attack @ 2")
    assert modifiers(table) == {}
    assert modifiers(table.play("Ann: attack @ 2")) == {"target flanked": 2, "target tripped": 2}
    assert modifiers(table.play("pass", "Cy: bind @ 2")) == {}


@pytest.mark.parametrize(
    "lines",
    [
        ["knock @ 20", "attack @ 2"],
        ["knock attack @ 20 @ 2"],
        ["knock @ 20", "attack feint lunge @ 2"],
        ["knock @ 20", "pass", "Bob: retreat", "referee: set Bob conditions [knocked]", "attack @ 2"],
    ],
    ids=str,
)
def test_an_attack_straight_after_ones_own_knock_has_2_more(lines):
    assert modifiers(opened().play(*lines)) == {"target knocked": 2}


@pytest.mark.parametrize(
    "lines",
    [
        ["knock @ 20", "minor @ 2"],
        ["knock @ 20", "bind @ 20", "attack @ 2"],
        ["knock @ 20", "wait", "pass", "referee: set Ann conditions []", "attack @ 2"],
        ["knock @ 20", "knock attack @ 2 @ 2"],
        ["knock @ 20", "distract attack @ 2 @ 2"],
        ["knock attack @ 20 @ 2", "pass", "attack @ 2"],
        ["knock @ 20", "pass", "recover", "pass", "attack @ 2"],
    ],
    ids=str,
)
def test_a_knock_helps_nothing_later_and_nothing_but_an_attack(lines):
    assert modifiers(opened().play(*lines)) == {}


def test_a_knock_helps_across_the_end_of_a_round():
    table = initiative(end_round(opened().play("knock @ 20")))
    assert modifiers(table.play("attack @ 2")) == {"target knocked": 2}


def test_an_answer_does_not_waste_ones_knock():
    table = three().play("knock at Bob @ 20", "pass", "pass", "attack at Ann @ 12", "sidestep @ 20")
    assert modifiers(table.play("attack at Bob @ 2")) == {"target knocked": 2}


def test_a_knock_is_forgotten_once_its_target_recovers():
    table = three().play("knock at Bob @ 20", "pass", "recover", "pass", "Cy: knock at Bob @ 20", "pass")
    assert modifiers(table.play("Ann: attack at Bob @ 2")) == {}


def test_a_knock_is_forgotten_when_it_ends_with_the_round():
    table = initiative(
        end_round(three().play("knock at Bob @ 20", "pass", "pass", "Cy: bind at Bob @ 2")), 5, 1, 6
    )
    assert modifiers(table.play("Cy: knock at Bob @ 20", "pass", "Ann: attack at Bob @ 2")) == {}


def test_a_knock_is_not_forgotten_when_somebody_else_recovers():
    table = having(three(), "Cy", "knocked").play("knock at Bob @ 20", "pass", "pass", "Cy: recover", "pass")
    assert modifiers(table.play("Ann: attack at Bob @ 2")) == {"target knocked": 2}


def test_a_trip_helps_its_makers_next_attack_which_ends_it():
    table = opened().play("trip @ 20", "minor @ 2")
    assert (modifiers(table), table["Bob"].conditions) == ({}, ("tripped",))
    table.play("pass", "attack @ 2")
    assert (modifiers(table), table["Bob"].conditions) == ({"target tripped": 2}, ())


def test_only_the_last_tripper_is_helped():
    table = having(three(), "Bob", "bound").play("trip at Bob @ 20", "pass", "pass", "Cy: trip at Bob @ 20")
    table.play(
        "distract at Bob @ 20", "pass", "referee: set Bob conditions [tripped]", "Ann: attack at Bob @ 2"
    )
    assert (modifiers(table), table["Bob"].conditions) == ({}, ("tripped",))
    assert modifiers(table.play("pass", "Cy: attack at Bob @ 2")) == {"target tripped": 2}


@pytest.mark.parametrize(("heavy", "added"), [(False, {"dagger": 2}), (True, {})])
def test_a_dagger_helps_a_bind_unless_the_target_is_heavy(heavy, added):
    assert modifiers(opened(DAGGER, {"heavy": heavy}).play("bind @ 2")) == added
    assert modifiers(opened(DAGGER).play("knock @ 2")) == {}


@pytest.mark.parametrize("conditions", [[], ["bound"], ["distracted"], ["bound", "distracted"]], ids=str)
def test_a_disarm_is_4_harder_but_2_easier_for_a_bind_and_for_a_distraction(conditions):
    table = having(opened(), "Bob", *conditions).play("disarm @ 2")
    assert modifiers(table) == {"disarm": -4} | {f"target {each}": 2 for each in conditions}


def test_a_disarm_after_a_parry_has_1_more():
    assert modifiers(attacked().play("parry @ 13", "disarm @ 2")) == {"disarm": -4, "after a parry": 1}
    assert modifiers(attacked().play("parry @ 13", "riposte", "disarm @ 2")) == {"disarm": -4}


def test_a_natural_20_succeeds_and_cannot_be_answered():
    table = opened(bob={"hit_on": 50}).play("attack @ 20")
    assert table.events[1].success and table.events[2:] == [events.BlowLanded("Bob", True, "")]
    assert asked(table) == ("Ann", "damage")


@pytest.mark.parametrize(("second", "conditions"), [(2, ("bound",)), (1, ("disarmed",))])
def test_a_natural_1_fails_and_a_second_disarms_and_ends_a_bind(second, conditions):
    table = having(opened({"to_hit": 50}), "Ann", "bound").play("minor @ 1")
    assert (table.last(DiceRolled).success, table.events[-1]) == (False, events.FumbleRisked("Ann"))
    assert table.waiting_for == RollQuestion("Ann", "fumble", 1, 20)
    table.play(f"@ {second}")
    assert table.events[0] == DiceRolled("Ann", "fumble", 20, (second,), (), second)
    assert (table["Ann"].conditions, momentum(table)) == (conditions, "Bob")


def test_a_fumbler_is_disarmed_by_nobody_else():
    gained = opened().play("attack @ 1 @ 1").last(events.ConditionGained)
    assert gained == events.ConditionGained("Ann", "disarmed", "Ann")


def test_a_natural_fighters_fumble_drops_nothing_but_ends_a_stack():
    table = opened(BEAST).play("distract attack @ 1 @ 1")
    assert table.events[-2:] == [events.Fumbled("Ann"), events.MomentumGained("Bob")]
    assert table["Ann"].conditions == ()
