"""A yield or a ruling may come at any question, and play goes on from it."""

import pytest

from duellog.commands.questions import DrawQuestion
from duellog.events import gladiator as events
from duellog.projections.state import Outcome
from support.gladiator import deal, dealt, drawn, duel, exchange, rollers, ruled, three_way, wounds

SO_FAR = ["play 6h at Bob", "draw 5h", "Bob: play 4c", "@ 2", "Cy: play 3c"]


def under_way(lines):
    """Ann's two blows, of 2 each, as far as this many lines take them."""
    return dealt("6h", "4c", "3c").play(*SO_FAR[:lines])


@pytest.mark.parametrize("lines", range(5))
def test_a_yield_ends_a_duel_of_two_at_any_point(lines):
    table = drawn().play(*["Ann: keep 3h 4h 5h", "Bob: keep 2s 3s 4s", "@ 6 @ 1", "5h", "2s"][: lines + 1])
    assert table.play("Ann: yield").state.outcome == Outcome(("Bob",), "Ann yielded")


@pytest.mark.parametrize("lines", range(6))
def test_when_the_leader_yields_what_is_half_done_lapses_and_the_others_roll(lines):
    table = under_way(lines).play("Ann: yield")
    assert (rollers(table), wounds(table, "Cy")) == (["Bob", "Cy"], {})


@pytest.mark.parametrize(
    ("lines", "who", "asked"),
    [
        (1, "Bob", "Ann"),
        (1, "Cy", "Bob"),
        (2, "Bob", "Cy"),
        (2, "Cy", "Bob"),
        (3, "Bob", "Cy"),
        (5, "Cy", "Ann"),
    ],
)
def test_when_a_responder_yields_only_the_lead_against_them_lapses(lines, who, asked):
    table = under_way(lines).play(f"{who}: yield")
    assert (table.waiting_for.fighter, table.waiting_for.answer) == (asked, asked != "Ann")


def test_a_blow_is_still_located_when_the_third_fighter_yields():
    table = under_way(3).play("Cy: yield", "Ann: roll 2")
    assert (table["Bob"].torso, table.waiting_for.fighter) == (2, "Ann")


def test_a_round_of_uneven_hands_ends_with_the_shortest():
    table = dealt("2c 3c 4c", "", "2d 3d 4d").play("4c at Bob", "Bob: yield", "2c", "2d", "3c", "3d")
    assert (table.state.round, table["Cy"].hand) == (2, ())


def test_a_yield_does_not_save_the_other_from_a_fatal_wound_already_taken():
    table = exchange("6h", "As", "Ann torso 7").play("Bob: yield")
    assert table.state.outcome == Outcome((), "Ann was killed, Bob yielded")


def test_the_choices_close_when_the_last_to_choose_yields():
    table = drawn({}, {}, {}).play("Ann: keep 2h 3h 4h", "Bob: keep 2s 3s 4s", "Cy: yield")
    assert rollers(table) == ["Ann", "Bob"]


def test_one_who_yields_does_not_also_break_off():
    table = drawn({}, {}, {}).play("Ann: break", "Ann: yield", "Bob: keep 2s 3s 4s", "Cy: keep 2c 3c 4c")
    assert table.last(events.ChoicesMade).breaking == ()
    table = drawn({}, {}, {}).play("Ann: break", "Bob: keep 2s 3s 4s", "Cy: keep 2c 3c 4c", "Ann: yield")
    assert [each.purpose for each in table.waiting] == ["initiative"] * 2


def test_the_initiative_is_rolled_for_among_those_who_remain():
    table = deal(duel({}, {}, {}), "", "", "").play("Ann: roll 6", "Bob: roll 2", "Ann: yield", "Cy: roll 1")
    assert table.state.initiative == "Bob"


def test_a_fatal_wound_that_the_referee_sets_fells_at_once():
    assert ruled(duel(), "Bob head 6").state.outcome == Outcome(("Ann",), "Bob was killed")
    table = ruled(under_way(2), "Bob right_leg 6", "Bob left_leg 6")
    assert (table["Bob"].out, table.waiting_for.fighter) == ("was crippled", "Cy")


def test_any_other_ruling_leaves_a_fall_to_the_end_of_the_exchange():
    table = ruled(exchange("6h", "As", "Ann torso 7"), "Ann head 1", "Bob torso 1")
    assert rollers(table) == ["Ann"]
    table = under_way(2).play("referee: set Bob head 2", "referee: rule capacity.head=2")
    assert table.waiting_for.fighter == "Bob"


def test_a_healed_arm_holds_its_weapon_again():
    table = ruled(dealt("6h", "2c"), "Ann right_arm 6")
    assert table.state.weapon(table["Ann"]) == "none"
    assert ruled(table, "Ann right_arm 5").play("6h", "2c @ 2")["Bob"].torso == 4


def test_a_card_on_the_table_keeps_its_value():
    table = dealt("6h", "2c").play("6h", "referee: set Ann kicked true", "2c @ 2")
    assert table["Bob"].torso == 4


def test_one_whom_the_referee_frees_starts_afresh_in_the_next_net():
    table = exchange("4c", "6d", "Bob entangled true")
    assert ruled(table, "Bob head 1")["Bob"].struggle == 3
    assert ruled(table, "Bob entangled false")["Bob"].struggle == 0


@pytest.mark.parametrize(("bonus", "die", "location"), [(1, 1, "torso"), (9, 1, "left_leg"), (-9, 6, "head")])
def test_a_bonus_moves_the_location_roll_but_not_off_the_table(bonus, die, location):
    table = exchange("6h", "5c").play(f"referee: bonus Ann {bonus}", f"@ {die}")
    assert (wounds(table, "Bob"), table.state.bonuses) == ({location: 1}, ())


def test_a_bonus_counts_for_the_initiative_and_nobody_breaks_off_backward():
    assert deal(duel(), "", "").play("referee: bonus Bob 3", "@ 4 @ 2").state.initiative == "Bob"
    table = drawn().play("referee: bonus Ann -9", "Ann: break", "Bob: keep As 2s 3s", "@ 1")
    assert table.last(events.BrokeOff).inches == 0


def test_momentum_gives_the_next_lead():
    assert dealt("", "").play("referee: momentum Bob").waiting_for.fighter == "Bob"


def test_it_takes_the_place_of_a_roll_for_the_initiative():
    table = duel().play("referee: momentum Bob")
    assert {type(each) for each in table.waiting} == {DrawQuestion}
    assert deal(table, "", "").waiting_for.fighter == "Bob"
    table = three_way("6c", "6d", "3c", "3d", "Ann entangled true", rules={"net_escape": 3})
    assert table.play("@ 6", "referee: momentum Cy").waiting_for.fighter == "Cy"
    assert not table["Ann"].entangled


def test_during_an_exchange_it_waits_for_the_end_and_overrules_the_cards():
    table = dealt("2c", "5d").play("2c", "referee: momentum Ann", "5d")
    assert table.events[-1] == events.InitiativeSettled("Ann", "promised")


@pytest.mark.parametrize(("promised", "holder"), [("Bob", "Bob"), ("Cy", "Ann")])
def test_that_promise_lapses_only_with_its_fighter(promised, holder):
    table = under_way(2).play(f"referee: momentum {promised}", "Cy: yield", "4c @ 2")
    assert table.state.initiative == holder
