"""AP, the initiative, the order and the actions."""

import pytest

from duellog.commands.questions import MoveQuestion, RollQuestion
from duellog.errors import IllegalMove
from duellog.events import swashbuckler as events
from duellog.events.common import DiceRolled
from duellog.projections.state import Outcome
from support.swashbuckler import ann_and_bob, asked, break_ties, duel, fighter, opened

SLOW = {"dex": 3, "int": 3}


def rollers(table, purpose):
    dice = 2 if purpose == "initiative" else 1
    assert table.waiting == [RollQuestion(each.fighter, purpose, dice, 6) for each in table.waiting]
    return [each.fighter for each in table.waiting]


@pytest.mark.parametrize(
    ("least", "most", "ap"), [(2, 6, 1), (7, 11, 2), (12, 16, 3), (17, 20, 4), (21, 25, 5), (26, 34, 6)]
)
def test_dex_and_int_give_ap_by_the_table(least, most, ap):
    table = duel(fighter("Ann", dex=1, int=least - 1), fighter("Bob", dex=most - 1, int=1))
    assert (table["Ann"].ap, table["Bob"].ap) == (ap, ap)


def test_777777_has_three_ap():
    assert duel({"name": "Ann", "upp": "777777"}, {"name": "Bob"})["Ann"].ap == 3


def test_ap_follow_the_wounded_dex_from_the_next_round():
    table = ann_and_bob().play("Ann: attack @ 6 6", "Bob: take @ 3 3", "Bob: wound dex")
    assert (table["Bob"].dexterity, table["Bob"].ap) == (4, 3)
    table.play("Bob: wait", "Bob: wait")
    assert (table.state.round, table["Ann"].ap, table["Bob"].ap) == (2, 3, 2)


def test_the_initiative_is_awaited_from_everyone_in_any_order():
    table = duel(fighter("Ann"), fighter("Bob"), fighter("Cy"))
    assert rollers(table, "initiative") == ["Ann", "Bob", "Cy"]
    assert rollers(table.play("Bob: roll 1 2"), "initiative") == ["Ann", "Cy"]


@pytest.mark.parametrize(
    ("roll", "effect", "ap"), [("6 5", 4, 7), ("4 4", 1, 4), ("4 3", 0, 3), ("2 2", -3, 3)]
)
def test_the_best_initiative_adds_its_effect_if_that_is_positive(roll, effect, ap):
    table = duel(fighter("Ann", int=1), fighter("Bob", dex=9)).play("Ann: roll 1 1", f"Bob: roll {roll}")
    assert table.last(events.InitiativeWon) == events.InitiativeWon("Bob", effect, ap - 3, ap)
    assert (table["Ann"].ap, table["Bob"].ap) == (2, ap)


def test_the_second_best_initiative_adds_nothing():
    table = duel(fighter("Ann"), fighter("Bob")).play("Ann: roll 6 5", "Bob: roll 6 6")
    assert (table["Ann"].ap, table["Bob"].ap) == (3, 7)


def test_a_level_initiative_goes_to_the_higher_dex():
    table = duel(fighter("Ann", dex=7), fighter("Bob", dex=8)).play("Ann: roll 5 5", "Bob: roll 5 5")
    assert (table["Ann"].ap, table["Bob"].ap) == (3, 5)


def test_then_to_plain_dice_among_the_highest_only():
    table = duel(fighter("Ann", dex=9), fighter("Bob", dex=9), fighter("Cy"), fighter("Di"))
    table.play("Ann: roll 5 4", "Bob: roll 4 5", "Cy: roll 1 1", "Di: roll 1 1")
    assert rollers(table, "tie-break") == ["Ann", "Bob"]
    assert rollers(table.play("Bob: roll 3", "Ann: roll 3"), "tie-break") == ["Ann", "Bob"]
    table.play("Ann: roll 1", "Bob: roll 2")
    assert table.last(DiceRolled).modifiers == ()
    assert table.last(events.InitiativeWon) == events.InitiativeWon("Bob", 2, 2, 5)
    assert table.last(events.TieBreakCalled).fighters == ("Ann", "Cy", "Di")


def test_the_initiative_is_rolled_in_round_one_only():
    table = duel(fighter("Ann", **SLOW), fighter("Bob", int=1)).play("Ann: roll 6 5", "Bob: roll 1 1")
    table.play("Ann: wait", "Bob: wait", "Ann: wait")
    assert (table.state.round, table.state.order, table["Ann"].ap) == (2, ("Bob", "Ann"), 1)


def test_the_order_is_by_ap_and_not_by_initiative():
    table = duel(fighter("Ann"), fighter("Bob", int=15)).play("Ann: roll 4 5", "Bob: roll 1 1")
    assert table.state.order == ("Bob", "Ann")


def test_eight_fighters_settle_their_level_groups_from_the_highest_down():
    wits = {"A": 7, "B": 10, "C": 7, "D": 1, "E": 10, "F": 7, "G": 20, "H": 1}
    table = duel(*(fighter(name, int=score) for name, score in wits.items()))
    table.play("G: roll 2 2", *(f"{name}: roll 1 1" for name in "ABCDEFH"))
    assert rollers(table, "tie-break") == ["B", "E"]
    assert rollers(table.play("B: roll 1", "E: roll 2"), "tie-break") == ["A", "C", "F"]
    assert rollers(table.play("F: roll 4", "A: roll 4", "C: roll 1"), "tie-break") == ["A", "F"]
    assert rollers(table.play("A: roll 1", "F: roll 2"), "tie-break") == ["D", "H"]
    table.play("D: roll 6", "H: roll 5")
    assert "".join(table.state.order) == "GEBFACDH"
    turns = ""
    while table.state.round == 1:
        turns += "".join(
            each.fighter for each in table.play("wait").events if isinstance(each, events.Waited)
        )
    assert turns == "GEBFACDH" + "GEBFACDH" + "GEBFAC" + "GEB" + "G" + "G"


def test_the_order_holds_however_the_ap_are_spent():
    table = ann_and_bob({"int": 15}, {"int": 10}).play("Ann: attack @ 1 1", "Bob: wait")
    assert (table["Ann"].ap, table["Bob"].ap, asked(table)[0]) == (3, 3, "Ann")
    assert asked(table.play("Ann: wait"))[0] == "Bob"


def test_level_fighters_roll_for_the_order_again_each_round():
    table = ann_and_bob().play("Ann: attack @ 1 1", "Bob: attack @ 1 1")
    assert (table.state.round, table.state.order, rollers(table, "tie-break")) == (2, (), ["Ann", "Bob"])
    assert asked(table.play("Ann: roll 1", "Bob: roll 2"))[0] == "Bob"


def test_an_action_is_no_answer_for_standing_orders():
    assert ann_and_bob().waiting == [MoveQuestion("Ann", ("attack", "wait", "flee"))]


@pytest.mark.parametrize(("move", "left"), [("attack", 1), ("wait", 2), ("flee", 1)])
def test_actions_cost_their_ap(move, left):
    assert ann_and_bob().play(move)["Ann"].ap == left


def test_one_who_can_only_wait_waits_unasked():
    table = ann_and_bob().play("Ann: attack @ 1 1", "Bob: wait")
    assert table.events[-3:] == [
        events.Waited("Bob", 1, 2, asked=True),
        events.Waited("Ann", 1, 0, asked=False),
        events.TurnBegan("Bob"),
    ]


def test_an_unasked_wait_is_a_turn_like_any_other():
    table = opened(fighter("Ann"), fighter("Bob"), fighter("Cy")).play("referee: set Bob ap 1", "Ann: wait")
    assert table.events[-2:] == [events.Waited("Bob", 1, 0, asked=False), events.TurnBegan("Cy")]
    table = ann_and_bob(rules={"costs.attack": 3, "costs.flee": 3}).play("Ann: wait", "Bob: wait")
    assert [each.fighter for each in table.events if isinstance(each, events.Waited)] == ["Ann", "Bob"] * 3


def test_a_fighter_with_one_ap_recovers_a_weapon_for_it():
    table = ann_and_bob(SLOW, {"int": 1}).play("Bob: wait", "Ann: attack @ 6 6", "Bob: disarm @ 6 6")
    assert table.play("Bob: wait", "Ann: recover").last(events.Recovered).cost == 1


@pytest.mark.parametrize("move", ["attack", "flee"])
def test_a_fighter_with_one_ap_pays_one_for_any_action(move):
    table = ann_and_bob({"int": 1}, SLOW).play("Ann: wait", f"Bob: {move}")
    assert (table.last(events.Paid).cost, table["Bob"].ap) == (1, 0)


def test_the_exception_covers_a_dear_defence_but_not_a_free_one():
    for cost, paid in ((2, 1), (0, 0)):
        table = ann_and_bob(bob=SLOW, rules={"costs.dodge": cost}).play("Ann: attack @ 4 4", "Bob: dodge")
        assert table.last(events.DefenceDeclared).cost == paid


def test_ap_from_the_initiative_end_the_exception():
    table = duel(fighter("Ann", **SLOW), fighter("Bob", **SLOW)).play("Ann: roll 5 5", "Bob: roll 1 1")
    assert table.play("Ann: attack").last(events.AttackDeclared).cost == 2


def test_the_exception_can_be_ruled_out():
    table = ann_and_bob(bob=SLOW, rules={"one_ap_exception": False}).play("Ann: wait")
    assert events.Waited("Bob", 1, 0, asked=False) in table.events


def test_a_dear_wait_takes_what_is_left():
    table = ann_and_bob(rules={"costs.wait": 2}).play("Ann: wait", "Bob: wait")
    assert [each.cost for each in table.events if isinstance(each, events.Waited)] == [2, 2, 1, 1]


def test_the_last_to_flee_loses():
    assert ann_and_bob().play("Ann: flee").state.outcome == Outcome(("Bob",), "Ann fled")


def test_an_attack_names_its_target_only_among_several_standing_opponents():
    table = opened(fighter("Ann", side="red"), fighter("Bob"), fighter("Cy"), fighter("Di", side="red"))
    assert table.moves("Ann") == ("attack at Bob", "attack at Cy", "wait", "flee")
    assert asked(table.play("Ann: attack at Cy @ 4 4"))[0] == "Cy"
    table.play("Cy: take @ 1 1", "Bob: flee", "Cy: wait")
    assert asked(table) == ("Di", ("attack", "wait", "flee"))
    assert table.play("Di: attack").last(events.AttackDeclared).target == "Cy"


def test_those_who_are_out_get_no_ap_and_win_with_their_side():
    table = opened(fighter("Ann", side="red"), fighter("Bob", side="red"), fighter("Cy"))
    break_ties(table.play("Ann: flee", "Bob: attack @ 1 1", "Cy: attack @ 1 1"))
    assert (table.state.order, table["Ann"].ap, table["Ann"].allowance) == (("Bob", "Cy"), 0, 0)
    assert table.play("Bob: wait", "Cy: flee").state.outcome == Outcome(("Ann", "Bob"), "Cy fled")


def test_the_duel_is_a_draw_after_the_round_limit():
    table = ann_and_bob(rules={"round_limit": 1}).play("Ann: attack @ 1 1", "Bob: attack @ 1 1")
    assert table.state.outcome == Outcome((), "the round limit is reached")


def test_a_disabled_move_is_not_offered():
    table = ann_and_bob(rules={"disabled_moves": ["flee", "disarm"]})
    assert table.moves("Ann") == ("attack", "wait")
    assert table.play("Ann: attack @ 4 4").moves("Bob") == ("parry", "dodge", "bullfight", "take")
    with pytest.raises(IllegalMove, match="the house rules disable it"):
        table.play("Bob: disarm")
