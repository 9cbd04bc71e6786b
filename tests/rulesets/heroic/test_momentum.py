"""Who has momentum next, and tied rounds."""

import pytest

from duellog.events import heroic as events
from duellog.projections.state import Outcome
from support.heroic import SHIELD, asked, duel, fighter, having, initiative, momentum, opened, three, tied

STAYS, NEXT, TARGET = "Ann", "Bob", "Cy"
LAST_ACTIONS = ("attack", "attack feint", "attack lunge", "attack feint lunge", "pass")
FRAIL = {"con": 1}


@pytest.mark.parametrize(
    ("lines", "whose"),
    [
        (["attack at Cy @ 12", "block @ 2 @ 1"], STAYS),
        (["trip at Cy @ 12", "parry @ 2"], STAYS),
        (["bind at Cy @ 12", "avoid @ 2"], STAYS),
        (["attack at Cy @ 20 @ 1"], STAYS),
        (["trip at Cy @ 20"], STAYS),
        *(
            ([f"{move} at Cy @ 15", "take"], STAYS)
            for move in ("knock", "bind", "disarm", "distract", "maneuver")
        ),
        *(([f"{move} at Cy @ 12", "take @ 1"], TARGET) for move in ("attack", "attack feint", "minor")),
        (["trip at Cy @ 12", "take"], TARGET),
        (["attack at Cy @ 12", "block @ 19"], TARGET),
        (["attack at Cy @ 12", "sidestep @ 19"], TARGET),
        (["knock at Cy @ 12", "avoid @ 19"], TARGET),
        (["attack at Cy @ 12", "parry @ 19", "hold"], STAYS),
        (["attack at Cy @ 12", "parry @ 19", "riposte"], TARGET),
        (["attack at Cy @ 12", "parry @ 19", "bind @ 12", "take"], TARGET),
        (["attack at Cy @ 12", "parry @ 19", "disarm @ 2"], "Ann"),
        (["attack at Cy @ 2"], NEXT),
        (["attack at Cy @ 1 @ 2"], NEXT),
        (["attack at Cy @ 1 @ 1"], NEXT),
        (["knock attack at Cy @ 20 @ 2"], NEXT),
        (["knock attack at Cy @ 12", "avoid @ 19 @ 20 @ 1"], STAYS),
        *(([move], NEXT) for move in ("pass", "wait", "retreat")),
    ],
    ids=str,
)
def test_who_has_momentum_next(lines, whose):
    assert momentum(three(cy=SHIELD).play(*lines)) == whose


@pytest.mark.parametrize(("move", "whose"), [("recover", STAYS), ("retreat recover", NEXT), ("rearm", NEXT)])
def test_of_the_actions_that_mend_only_a_recovery_keeps_momentum(move, whose):
    table = having(three().play("bind at Cy @ 20"), "Ann", "disarmed", "tripped")
    assert momentum(table.play(move)) == whose


def test_a_recovery_loses_momentum_as_the_rounds_first_action_other_than_a_pass():
    assert momentum(having(three(), "Bob", "tripped").play("pass", "recover")) == "Cy"
    table = initiative(opened().play("knock @ 20", "pass", "pass"), 1, 6)
    assert momentum(table.play("Bob: recover")) == "Ann"


def test_a_follow_up_is_made_with_the_momentum():
    assert opened().play("attack @ 12", "parry @ 19", "bind").state.momentum == "Bob"


def test_momentum_that_would_go_to_a_fallen_target_stays():
    assert momentum(three(cy=FRAIL).play("attack at Cy @ 12", "take @ 1")) == "Ann"


def test_the_order_goes_round_and_skips_the_fallen():
    table = three(bob=FRAIL).play("attack at Bob @ 20 @ 1", "wait")
    assert momentum(table) == "Cy"
    assert momentum(table.play("retreat")) == "Ann"


@pytest.mark.parametrize(
    ("side", "dice", "is_tied"), [("", (4, 4, 1), True), ("Ann", (4, 4, 1), False), ("", (4, 4, 6), False)]
)
def test_a_round_is_tied_when_its_first_two_are_opponents_with_equal_totals(side, dice, is_tied):
    table = initiative(duel({}, {"side": side}, fighter("Cy")), *dice).play("Ann: roll 6", "Bob: roll 1")
    assert table.last(events.OrderSettled).tied is is_tied


@pytest.mark.parametrize(
    "opening",
    [
        ["attack at Bob @ 20 @ 1"],
        ["knock attack at Bob @ 20 @ 20 @ 1"],
        ["attack at Cy @ 12", "sidestep @ 19"],
        ["attack at Bob @ 12", "parry @ 19", "hold"],
        ["attack at Bob @ 12", "parry @ 19", "bind @ 2"],
        ["attack at Bob @ 12", "parry @ 19", "bind @ 12", "avoid @ 19"],
        ["attack at Cy @ 12", "parry @ 19", "riposte"],
        ["attack at Cy @ 12", "parry @ 19", "bind @ 20"],
    ],
    ids=str,
)
def test_after_a_tied_rounds_opening_the_second_has_momentum_whatever_the_result(opening):
    assert momentum(tied({}, {}, fighter("Cy")).play(*opening)) == "Bob"


@pytest.mark.parametrize("opening", ["pass", "attack @ 2"])
def test_a_tie_counts_for_the_opening_only(opening):
    table = tied().play(opening, "Bob: attack @ 2", "Ann: minor @ 20 @ 1")
    assert momentum(table) == "Ann"
    assert table.play("referee: set Bob con 1", "minor @ 20 @ 1").state.outcome.winners == ("Ann",)


@pytest.mark.parametrize(
    "blow",
    [
        *(["attack @ 12", "take @ 1"], ["attack @ 20 @ 1"], ["minor @ 20 @ 1"]),
        ["distract attack @ 12", "avoid @ 19 @ 12", "take @ 1"],
    ],
    ids=str,
)
def test_the_second_has_a_last_action_if_felled_without_a_defence_roll(blow):
    table = tied(bob=FRAIL).play(*blow)
    assert (table["Bob"].con, table.events[-1]) == (0, events.LastActionGranted("Bob", "Ann"))
    assert asked(table) == ("Bob", LAST_ACTIONS)
    assert table.play("pass").events[:2] == [events.Passed("Bob", asked=True), events.Fell("Bob")]
    assert table.state.outcome == Outcome(("Ann",), "Bob fell")


def test_there_is_no_last_action_after_a_failed_defence():
    assert tied(bob=FRAIL).play("attack @ 12", "parry @ 2 @ 1").state.outcome.winners == ("Ann",)


def test_there_is_no_last_action_for_a_third_fighter():
    table = tied({}, {}, fighter("Cy", con=1)).play("attack at Cy @ 20 @ 1")
    assert (table["Cy"].out, momentum(table)) == ("fell", "Bob")


def test_a_last_action_has_its_usual_cost_needs_and_spelling():
    table = tied({}, FRAIL | {"level": 1}, fighter("Cy")).play("attack at Bob @ 20 @ 1")
    assert asked(table) == ("Bob", ("attack at Ann", "attack feint at Ann", "pass"))
    assert table.play("attack feint at Ann")["Bob"].cp == 0


def test_a_knocked_fighter_can_only_pass_and_falls_unasked():
    table = tied(bob=FRAIL).play("knock attack @ 20 @ 20 @ 1")
    assert table.events[-3:-1] == [events.Passed("Bob", asked=False), events.Fell("Bob")]


def test_a_last_action_can_be_defended_with_no_follow_up_to_a_parry():
    table = tied(bob=FRAIL).play("attack @ 20 @ 1", "attack @ 12", "parry @ 20")
    assert table.state.outcome == Outcome(("Ann",), "Bob fell")


def test_both_may_fall_which_is_a_draw():
    table = tied(FRAIL, FRAIL).play("attack @ 20 @ 1", "attack @ 12", "take @ 1")
    assert table.state.outcome == Outcome((), "Ann fell, Bob fell")


@pytest.mark.parametrize("last", ["pass", "attack at Ann @ 2", "attack at Ann @ 20 @ 1"])
def test_after_a_last_action_the_slayer_goes_on(last):
    table = tied({}, FRAIL, fighter("Cy")).play("attack at Bob @ 20 @ 1", last)
    assert (table["Bob"].out, momentum(table)) == ("fell", "Ann")
    assert momentum(table.play("wait")) == "Cy"


def test_the_slayer_goes_on_after_a_last_action_that_could_only_be_a_pass():
    assert momentum(tied({}, FRAIL, fighter("Cy")).play("knock attack at Bob @ 20 @ 20 @ 1")) == "Ann"


def test_when_both_fall_the_rest_fight_on():
    table = tied(FRAIL, FRAIL, fighter("Cy"), fighter("Di"))
    assert momentum(table.play("attack at Bob @ 20 @ 1", "attack at Ann @ 20 @ 1")) == "Di"
