"""A round: CP, pushes, initiative, passes and what outlasts it."""

import pytest

from duellog.commands.questions import RollQuestion
from duellog.events import heroic as events
from duellog.projections.state import Outcome
from support.heroic import (
    DAGGER,
    SHIELD,
    asked,
    duel,
    end_round,
    fighter,
    having,
    initiative,
    modifiers,
    momentum,
    opened,
    pushed,
    three,
)


@pytest.mark.parametrize(("level", "cp"), [(1, 1), (8, 8), (10, 10), (11, 10), (14, 10), (15, 11), (20, 12)])
def test_cp_are_the_level_up_to_10_then_one_for_five_levels(level, cp):
    assert duel({"level": level})["Ann"].cp == cp


@pytest.mark.parametrize(("keys", "uses"), [({}, (1, 0, 0)), (SHIELD, (1, 1, 0)), (DAGGER, (1, 0, 1))])
def test_a_free_strike_for_all_a_block_for_a_shield_and_a_parry_for_a_dagger(keys, uses):
    ann = duel(keys)["Ann"]
    assert (ann.strikes, ann.blocks, ann.parries) == uses


def test_cp_and_free_uses_come_anew_each_round():
    table = end_round(opened(SHIELD, DAGGER).play("attack feint @ 2", "attack @ 12", "block @ 20"))
    ann, bob = table["Ann"], table["Bob"]
    assert (ann.cp, ann.carried, ann.strikes, ann.blocks, bob.strikes, bob.parries) == (10, 9, 1, 1, 1, 1)


def test_a_push_is_0_to_3_as_far_as_one_can_pay():
    table = duel(bob={"level": 2})
    assert table.moves("Ann") == ("push 0", "push 1", "push 2", "push 3")
    assert table.moves("Bob") == ("push 0", "push 1", "push 2")
    assert end_round(initiative(table)).moves("Bob")[-1] == "push 3"


def test_pushes_come_in_any_order_and_are_paid_once_all_have_chosen():
    table = duel().play("Bob: push 2")
    assert (table.waiting_for.fighter, table["Bob"].cp) == ("Ann", 10)
    table.play("Ann: push 1")
    assert (table["Ann"].cp, table["Bob"].cp) == (9, 8)


@pytest.mark.parametrize(("push", "carried", "cp"), [(0, 0, 10), (1, 1, 10), (2, 2, 10), (3, 2, 9)])
def test_a_push_is_paid_from_last_rounds_cp_first_and_the_rest_are_lost(push, carried, cp):
    table = end_round(opened().play("referee: set Ann cp 2")).play(f"Ann: push {push}", "Bob: push 0")
    assert table.last(events.PushesRevealed).pushes[0] == events.Push("Ann", push, carried, cp)
    assert (table["Ann"].cp, table["Ann"].carried) == (cp, 0)


@pytest.mark.parametrize(
    ("keys", "push", "added"),
    [
        ({}, 3, {"push": 3}),
        ({"dex": 17}, 0, {}),
        ({"dex": 18}, 0, {"dex": 1}),
        ({"speed": 2}, 0, {"speed": 2}),
    ],
)
def test_initiative_is_a_d6_with_the_push_dex_and_speed(keys, push, added):
    table = duel(keys).play(f"Ann: push {push}", "Bob: push 0")
    assert table.waiting == [RollQuestion(name, "initiative", 1, 6) for name in ("Ann", "Bob")]
    assert modifiers(table.play("Ann: roll 1")) == added


def test_the_highest_total_has_the_momentum():
    table = duel({}, {}, fighter("Cy")).play("Ann: push 0", "Bob: push 0", "Cy: push 3")
    table.play("Cy: roll 3", "Ann: roll 4", "Bob: roll 5")
    assert table.last(events.OrderSettled) == events.OrderSettled(("Cy", "Bob", "Ann"), tied=False)
    assert momentum(table) == "Cy"


def test_level_fighters_roll_plain_dice_until_none_are():
    table = initiative(duel({"speed": 1}), 3, 4).play("Ann: roll 2", "Bob: roll 2")
    assert table.waiting == [RollQuestion(name, "tie-break", 1, 6) for name in ("Ann", "Bob")]
    assert modifiers(table.play("Ann: roll 4")) == {}
    assert table.play("Bob: roll 5").state.order == ("Bob", "Ann")


def test_the_highest_level_group_is_settled_first():
    table = initiative(duel({}, {}, fighter("Cy"), fighter("Di")), 2, 2, 5, 5)
    assert [each.fighter for each in table.waiting] == ["Cy", "Di"]
    table.play("Cy: roll 1", "Di: roll 2", "Ann: roll 6", "Bob: roll 5")
    assert table.state.order == ("Di", "Cy", "Ann", "Bob")


def test_a_round_ends_when_all_have_passed_in_succession():
    table = three().play("Ann: pass", "Bob: pass", "Cy: wait", "Ann: pass", "Bob: pass")
    assert table.state.round == 1
    assert table.play("Cy: pass").events[:3] == [
        events.Passed("Cy", asked=True),
        events.RoundEnded(1, (("Cy", "waiting"),)),
        events.RoundBegan(2),
    ]


def test_one_who_can_only_pass_is_not_asked():
    table = three().play("referee: set Bob cp 0", "referee: set Bob strikes 0").play("Ann: pass")
    assert table.last(events.Passed) == events.Passed("Bob", asked=False)
    assert momentum(table) == "Cy"


def test_one_other_option_is_enough_to_be_asked():
    assert asked(opened().play("referee: set Bob cp 0", "Ann: pass")) == ("Bob", ("attack", "pass"))


def test_even_the_first_in_the_order_may_pass_unasked():
    table = initiative(duel().play("referee: set Ann cp 0", "referee: set Ann strikes 0"))
    assert table.last(events.Passed) == events.Passed("Ann", asked=False)
    assert momentum(table) == "Bob"


def test_the_fallen_have_no_part_in_later_rounds():
    table = three({"con": 1}).play("Ann: pass", "Bob: attack at Ann @ 20 @ 1", "Bob: pass").play("Cy: pass")
    assert [each.fighter for each in table.events if isinstance(each, events.PointsGranted)] == ["Bob", "Cy"]
    assert initiative(table).state.order == ("Bob", "Cy")


@pytest.mark.parametrize(
    ("last_action", "name", "condition"),
    [
        (["knock @ 20"], "Bob", "knocked"),
        (["distract @ 20"], "Bob", "distracted"),
        (["retreat"], "Ann", "withdrawn"),
        (["attack @ 12", "retreat sidestep @ 20"], "Bob", "withdrawn"),
        (["wait"], "Ann", "waiting"),
    ],
)
def test_some_conditions_from_the_last_action_last_into_the_next_round_only(last_action, name, condition):
    table = end_round(opened().play(*last_action))
    assert table[name].conditions == (condition,)
    assert end_round(initiative(table))[name].conditions == ()


@pytest.mark.parametrize(
    "actions",
    [
        *(["bind @ 20"], ["trip @ 20"], ["maneuver @ 20"], ["attack lunge @ 2"]),
        *(["knock @ 20", "attack @ 2"], ["distract @ 20", "attack @ 2"]),
        *(["retreat", "attack @ 2"], ["wait", "attack @ 2"]),
        *(["knock attack @ 20 @ 2"], ["distract attack @ 20 @ 2"]),
    ],
    ids=str,
)
def test_every_other_condition_ends_with_the_round(actions):
    table = opened().play(*actions)
    assert table["Ann"].conditions or table["Bob"].conditions
    assert [each.conditions for each in end_round(table).state.fighters] == [(), ()]


def test_a_retreat_from_a_stacks_second_part_lasts():
    table = opened().play("distract attack @ 20 @ 12", "retreat sidestep @ 20")
    assert end_round(table)["Bob"].conditions == ("withdrawn",)


def test_a_condition_gained_again_counts_as_gained():
    table = opened().play("distract @ 20", "bind @ 20", "distract @ 20")
    assert table["Bob"].conditions == ("bound", "distracted")
    assert end_round(table)["Bob"].conditions == ("distracted",)


def test_disarmed_lasts_from_round_to_round():
    table = end_round(opened().play("disarm @ 20", "attack @ 2"))
    assert end_round(initiative(table))["Bob"].conditions == ("disarmed",)


def test_a_wait_carried_over_is_spent_on_initiative():
    table = pushed(end_round(opened().play("wait"))).play("Ann: roll 1")
    assert (modifiers(table), table["Ann"].conditions) == ({"waiting": 2}, ())


def test_a_distraction_carried_over_hinders_initiative_and_stays():
    table = pushed(end_round(opened().play("distract @ 20"))).play("Bob: roll 1")
    assert (modifiers(table), table["Bob"].conditions) == ({"distracted": -2}, ("distracted",))


def test_a_condition_that_the_referee_set_was_gained_in_no_action():
    assert end_round(having(opened().play("wait"), "Bob", "knocked"))["Bob"].conditions == ()


def test_the_duel_is_a_draw_after_round_100():
    table = duel()
    while table.state.outcome is None:
        end_round(initiative(table))
    assert (table.state.round, table.state.outcome) == (100, Outcome((), "the round limit is reached"))
