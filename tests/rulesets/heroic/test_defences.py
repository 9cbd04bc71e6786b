"""Answers, the follow-ups to a parry, and damage."""

import pytest

from duellog.commands.questions import RollQuestion
from duellog.events import heroic as events
from duellog.events.common import DiceRolled
from duellog.projections.state import Outcome
from support.heroic import BEAST, DAGGER, SHIELD, asked, attacked, having, modifiers, momentum, opened, three

HEAVY = {"heavy": True}


def answers(*defences):
    return (*defences, *(f"retreat {each}" for each in defences), "take")


@pytest.mark.parametrize("action", ["attack", "attack lunge", "minor", "trip", "distract attack @ 2"])
def test_a_blow_is_blocked_parried_sidestepped_or_taken(action):
    table = opened(bob=SHIELD).play(f"{action} @ 15")
    assert asked(table) == ("Bob", answers("block", "parry", "parry free", "sidestep"))
    assert table.waiting_for.answer


@pytest.mark.parametrize(
    "action",
    [
        *("attack feint", "attack feint lunge", "knock attack feint @ 2", "knock attack"),
        *("knock", "bind", "disarm", "distract", "maneuver"),
    ],
)
def test_a_feint_or_anything_else_is_avoided_sidestepped_or_taken(action):
    assert asked(opened(bob=SHIELD).play(f"{action} @ 15")) == ("Bob", answers("avoid", "sidestep"))


@pytest.mark.parametrize(
    ("bob", "conditions", "ann", "defences"),
    [
        ({}, [], {}, ["parry", "parry free", "sidestep"]),
        ({}, [], HEAVY, ["parry", "parry free", "sidestep"]),
        ({}, [], BEAST, ["parry", "parry free", "sidestep"]),
        *(({}, [each], {}, ["sidestep"]) for each in ("knocked", "bound", "disarmed")),
        *((DAGGER, [each], {}, ["parry", "sidestep"]) for each in ("knocked", "bound", "disarmed")),
        (SHIELD, ["knocked", "disarmed"], {}, ["block", "sidestep"]),
        (DAGGER, [], HEAVY, ["parry", "parry free", "sidestep"]),
        (DAGGER, ["bound"], HEAVY, ["sidestep"]),
        (BEAST, [], {}, ["sidestep"]),
    ],
)
def test_a_block_needs_a_shield_and_a_parry_a_ready_weapon_or_a_dagger(bob, conditions, ann, defences):
    assert having(attacked(bob, ann), "Bob", *conditions).moves("Bob") == answers(*defences)


def test_a_free_parry_needs_the_free_strike():
    assert attacked().play("referee: set Bob strikes 0").moves("Bob") == answers("parry", "sidestep")


def test_a_retreat_needs_room_and_not_to_be_withdrawn():
    for table in (attacked({"room": 0}), having(attacked(), "Bob", "withdrawn")):
        assert table.moves("Bob") == ("parry", "parry free", "sidestep", "take")
    assert "retreat parry" in attacked({"room": 1}).moves("Bob")


@pytest.mark.parametrize("retreat", [False, True])
@pytest.mark.parametrize(
    ("bob", "action", "answer", "cp", "free"),
    [
        (SHIELD, "attack", "block", 0, "block"),
        ({}, "attack", "parry", 1, ""),
        (DAGGER, "attack", "parry", 0, "parry"),
        (DAGGER, "attack", "parry free", 0, "strike"),
        (SHIELD, "attack", "sidestep", 2, ""),
        (DAGGER, "bind", "avoid", 1, ""),
    ],
)
def test_what_an_answer_costs(bob, action, answer, cp, free, retreat):
    table = opened(bob=bob).play(f"{action} @ 12")
    before, move, cp = table["Bob"], "retreat " * retreat + answer, cp + 2 * retreat
    assert table.play(move).events[0] == events.AnswerDeclared("Bob", move, cp, free, 10 - cp)
    after = table["Bob"]
    used = (before.strikes - after.strikes, before.blocks - after.blocks, before.parries - after.parries)
    assert used == (free == "strike", free == "block", free == "parry")
    assert table.waiting_for == RollQuestion("Bob", answer.split()[0], 1, 20)


@pytest.mark.parametrize(("bob", "answer"), [(SHIELD, "block"), (DAGGER, "parry")])
def test_after_the_free_one_a_block_or_a_parry_costs_1(bob, answer):
    table = attacked(bob).play(f"{answer} @ 2 @ 1", "attack @ 12", answer)
    assert table["Bob"].cp == 9


def test_a_dagger_gives_no_free_parry_against_a_heavy_attacker():
    bob = attacked(DAGGER, HEAVY).play("parry")["Bob"]
    assert (bob.cp, bob.parries) == (9, 1)


def test_one_who_can_only_take_is_not_asked():
    table = opened(bob=BEAST).play("referee: set Bob cp 1", "attack @ 12")
    assert table.events[-2:] == [events.Taken("Bob", asked=False), events.BlowLanded("Bob", False, "")]
    assert asked(opened(bob=BEAST).play("referee: set Bob cp 2", "attack @ 12"))[1] == ("sidestep", "take")


@pytest.mark.parametrize(("size", "bonus"), [("small", 2), ("medium", 4), ("large", 6)])
def test_a_shield_adds_to_a_block_only(size, bonus):
    bob = {"off_hand": f"{size} shield", "to_hit": 3}
    assert modifiers(attacked(bob).play("block @ 2")) == {"to hit": 3, f"{size} shield": bonus}
    assert modifiers(attacked(bob).play("parry @ 2")) == {"to hit": 3}


@pytest.mark.parametrize(
    ("dex", "answer", "added"), [(18, "sidestep", 1), (17, "sidestep", 0), (18, "parry", 0)]
)
def test_dex_18_adds_1_to_a_sidestep_only(dex, answer, added):
    assert modifiers(attacked({"dex": dex}).play(f"{answer} @ 2")) == ({"dex": 1} if added else {})


@pytest.mark.parametrize(
    ("to_hit", "answer", "success"),
    [
        *[(0, "sidestep @ 13", True), (0, "sidestep @ 12", False)],
        *[(0, "retreat sidestep @ 11", True), (0, "retreat sidestep @ 10", False)],
        *[(-50, "sidestep @ 20", True), (50, "sidestep @ 1", False)],
    ],
)
def test_a_defence_must_beat_the_total_but_a_20_succeeds_and_a_1_fails(to_hit, answer, success):
    table = attacked({"to_hit": to_hit}).play(answer)
    assert table.last(DiceRolled).success is success
    assert momentum(table) == "Bob" if success else asked(table) == ("Ann", "damage")


def test_a_retreating_defender_gives_ground_and_the_hit_stays_a_hit():
    table = opened().play("attack @ 10", "retreat parry @ 2")
    assert (table["Bob"].conditions, table["Bob"].room) == (("withdrawn",), 2)
    assert table.last(events.RetreatCounted) == events.RetreatCounted("Bob", 10, 8)
    assert asked(table) == ("Ann", "damage")


def test_a_retreat_from_a_stacks_first_part_hinders_its_second():
    assert modifiers(opened().play("knock attack @ 12", "retreat avoid @ 20 @ 2")) == {"target withdrawn": -2}


@pytest.mark.parametrize(
    ("ann", "bob", "before", "answer", "moves"),
    [
        ({}, {}, [], "parry", ("riposte", "bind", "disarm", "hold")),
        ({}, {"level": 4}, [], "parry", ("riposte", "bind", "hold")),
        (BEAST, {}, [], "parry", ("riposte", "hold")),
        ({}, {}, [], "retreat parry", ("riposte", "hold")),
        ({}, DAGGER, ["bound"], "parry", ("riposte", "hold")),
    ],
)
def test_a_parry_is_followed_up_at_the_usual_cost_and_needs(ann, bob, before, answer, moves):
    table = having(attacked(bob, ann), "Bob", *before).play(f"{answer} @ 19")
    assert asked(table) == ("Bob", moves) and table.waiting_for.answer


def test_a_follow_up_is_on_the_attacker_and_names_no_target():
    table = three().play("pass", "pass", "Cy: attack at Bob @ 12", "parry @ 13", "bind")
    assert table.last(events.ActionDeclared) == events.ActionDeclared("Bob", "bind", 1, "", 8, "Cy")
    assert asked(table.play("@ 12")) == ("Cy", answers("avoid", "sidestep"))


@pytest.mark.parametrize(("conditions", "die", "cp"), [([], 19, 1), ([], 20, 0), (["waiting"], 19, 0)])
def test_a_riposte_costs_1_unless_the_parry_was_a_20_or_used_a_wait(conditions, die, cp):
    table = having(attacked(), "Bob", *conditions).play(f"parry @ {die}", "riposte")
    assert table.last(events.Riposted) == events.Riposted("Bob", cp, 9 - cp)
    assert table["Bob"].cp == 9 - cp


def test_one_who_can_only_hold_is_not_asked():
    table = attacked({"level": 1}).play("parry @ 13")
    assert table.events[-2:] == [events.Held("Bob", asked=False), events.MomentumKept("Ann")]
    assert asked(attacked({"level": 1}).play("parry @ 20")) == ("Bob", ("riposte", "hold"))


@pytest.mark.parametrize(
    ("lines", "damage"),
    [
        pytest.param(["attack @ 12", "take @ 4 5"], 9, id="dice and bonus less armor and hide"),
        pytest.param(["attack feint @ 12", "avoid @ 2 @ 4 5"], 9, id="a feint does the same"),
        pytest.param(["attack lunge @ 12", "take @ 4 5"], 18, id="a lunge doubles the dice only"),
        pytest.param(["attack feint lunge @ 12", "take @ 4 5"], 18, id="with a feint too"),
        pytest.param(["attack @ 12", "parry @ 2 @ 4 5"], 9, id="a failed parry adds nothing"),
        pytest.param(["attack @ 12", "sidestep @ 2 @ 4 5"], 11, id="a failed sidestep adds 2"),
        pytest.param(["attack lunge @ 12", "retreat sidestep @ 2 @ 4 5"], 20, id="which is not doubled"),
        pytest.param(["attack @ 20 @ 4 5"], 12, id="a natural 20 ignores armor and hide"),
        pytest.param(["minor @ 12", "take @ 4"], 1, id="a minor attack has no bonus"),
        pytest.param(["minor @ 12", "take @ 1"], 0, id="never below 0"),
        pytest.param(["trip @ 12", "sidestep @ 2"], 0, id="a failed sidestep alone does no harm"),
    ],
)
def test_damage(lines, damage):
    assert opened({"damage": "2d6+3"}, {"armor": 2, "hide": 1}).play(*lines)["Bob"].con == 30 - damage


@pytest.mark.parametrize(("move", "dice"), [("attack lunge", (2, 6)), ("minor", (1, 4))])
def test_the_damage_dice_are_rolled_once(move, dice):
    assert opened({"damage": "2d6+3"}).play(f"{move} @ 20").waiting_for == RollQuestion(
        "Ann", "damage", *dice
    )


def test_a_wound_records_its_working_and_the_part_of_a_stack_that_dealt_it():
    table = opened({"damage": "1d8-1"}, {"armor": 2, "hide": 1}).play("knock attack @ 2 @ 12", "take @ 8")
    wound = events.Wounded("Bob", "Ann", "attack", 4, 7, (("armor", -2), ("hide", -1)), 26)
    assert (table.last(events.Taken).asked, table.last(events.Wounded)) == (True, wound)


@pytest.mark.parametrize(("die", "con"), [(4, 1), (5, 0), (8, 0)])
def test_a_fighter_falls_at_con_0_or_less(die, con):
    table = attacked({"con": 5}).play(f"take @ {die}")
    assert table["Bob"].con == con
    assert table.state.outcome == (None if con else Outcome(("Ann",), "Bob fell"))


def test_the_last_side_standing_wins_with_its_fallen():
    table = three({"con": 1}, {"con": 1}, {"side": "Ann"}).play("pass", "Bob: attack at Ann @ 20 @ 1")
    assert table.state.outcome is None
    assert table.play("pass", "Cy: attack @ 20 @ 1").state.outcome == Outcome(("Ann", "Cy"), "Bob fell")
