"""A round: the draw, the choice, breaking off, the first initiative, and the three exchanges."""

import pytest

from duellog.commands.questions import DrawQuestion, MoveQuestion, RollQuestion
from duellog.errors import IllegalMove, OutOfTurn
from duellog.events import gladiator as events
from duellog.events.gladiator import DECK
from duellog.projections.state import Outcome
from support.gladiator import deal, dealt, drawn, duel, exchange, rollers


def test_the_deck_is_ace_to_six_in_four_suits():
    assert sorted(DECK) == sorted(rank + suit for rank in "A23456" for suit in "hscd")


def test_each_fighter_draws_five_in_any_order_from_what_is_left():
    table = duel()
    assert table.waiting == [DrawQuestion("Ann", 5, DECK, 3), DrawQuestion("Bob", 5, DECK, 3)]
    table.play("Bob: draw Ah 2h 3h 4h 5h")
    assert table.waiting == [DrawQuestion("Ann", 5, DECK[5:], 3)]


def test_nobody_chooses_until_everybody_has_drawn():
    with pytest.raises(OutOfTurn):
        duel().play("Ann: draw Ah 2h 3h 4h 5h", "Ann: break")


def test_the_choice_is_any_three_in_the_order_drawn_or_to_break_off():
    table = duel().play("Ann: draw 6c As 4h 2d 3s", "Bob: draw 2h 3h 5h")
    keeps = "6c As 4h,6c As 2d,6c As 3s,6c 4h 2d,6c 4h 3s,6c 2d 3s,As 4h 2d,As 4h 3s,As 2d 3s,4h 2d 3s"
    moves = (*(f"keep {cards}" for cards in keeps.split(",")), "break")
    assert table.waiting == [MoveQuestion("Ann", moves, secret=True)]


def test_cards_are_kept_in_any_order_and_the_rest_set_aside_once_all_have_chosen():
    table = drawn().play("Bob: keep 5s As 2s")
    assert (table.events, len(table["Bob"].hand)) == ([events.CardsKept("Bob", ("As", "2s", "5s"))], 5)
    table.play("Ann: keep Ah 2h 3h")
    bob = table["Bob"]
    assert (bob.hand, bob.discards, bob.choice) == (("As", "2s", "5s"), ("3s", "4s"), None)


def test_a_draw_of_three_is_kept_unasked():
    table = duel().play("Ann: draw 2h 3h 4h")
    cards = ("2h", "3h", "4h")
    assert table.events == [events.CardsDrawn("Ann", cards), events.CardsKept("Ann", cards)]
    assert rollers(table.play("Bob: draw 2s 3s 4s")) == ["Ann", "Bob"]


@pytest.mark.parametrize("cards", ["2h 3h", "2h 3h 4h 5h", "2h 2h 3h", "2h 3h 2s"])
def test_any_other_draw_is_refused(cards):
    with pytest.raises(IllegalMove):
        duel().play("Bob: draw 2s 3s 4s", f"Ann: draw {cards}")


def test_one_who_breaks_off_rolls_for_inches_once_all_have_chosen_and_is_out():
    table = drawn().play("Ann: break")
    assert table.waiting_for.fighter == "Bob"
    assert table.play("Bob: keep As 2s 3s").waiting == [RollQuestion("Ann", "break", 1, 6)]
    assert table.play("Ann: roll 4").last(events.BrokeOff) == events.BrokeOff("Ann", 4)
    assert table.state.outcome == Outcome(("Bob",), "Ann broke off")


def test_if_both_break_off_it_is_a_draw():
    table = drawn().play("Ann: break", "Bob: break", "Bob: roll 2")
    assert (table.state.standing(), rollers(table)) == (["Ann", "Bob"], ["Ann"])
    assert table.play("Ann: roll 1").state.outcome == Outcome((), "Ann broke off, Bob broke off")


def test_plain_d6s_give_the_first_initiative_and_a_tie_is_rolled_again():
    table = deal(duel(), "", "")
    assert table.waiting == [RollQuestion(name, "initiative", 1, 6) for name in ("Ann", "Bob")]
    assert rollers(table.play("Bob: roll 4", "Ann: roll 4")) == ["Ann", "Bob"]
    table.play("Ann: roll 1", "Bob: roll 2")
    assert table.events[-1] == events.InitiativeSettled("Bob", "rolled")


def test_the_holder_of_the_initiative_leads_and_the_other_answers():
    table = dealt("2c 3c 4c", "2d 3d 4d")
    assert table.waiting == [MoveQuestion("Ann", ("play 2c", "play 3c", "play 4c"), secret=True)]
    table.play("Ann: play 3c")
    assert table.waiting == [MoveQuestion("Bob", ("play 2d", "play 3d", "play 4d"), secret=True, answer=True)]
    assert (table["Ann"].hand, table["Ann"].played) == (("2c", "4c"), ("3c",))


@pytest.mark.parametrize(
    ("lead", "answer", "holder", "reason"),
    [
        pytest.param("4c", "5d", "Bob", "taken", id="a higher answer takes it"),
        pytest.param("4c", "4d", "Ann", "kept", id="an equal one does not"),
        pytest.param("4c", "3d", "Ann", "kept", id="nor a lower one"),
        pytest.param("5c", "Ah", "Bob", "taken", id="an answering ace takes it"),
        pytest.param("6c", "Ah", "Bob", "taken", id="even when countered"),
        pytest.param("As", "Ah", "Bob", "taken", id="even from a led ace"),
        pytest.param("Ah", "5d", "Ann", "kept", id="a led ace keeps it"),
        pytest.param("Ah", "6d", "Ann", "kept", id="countered or not"),
    ],
)
def test_the_initiative(lead, answer, holder, reason):
    table = exchange(lead, answer)
    assert table.events[-1] == events.InitiativeSettled(holder, reason)
    assert table.waiting_for.fighter == holder


def test_after_three_exchanges_the_deck_is_whole_and_the_initiative_carries_over():
    table = drawn().play("Ann: keep 2h 3h 4h", "Bob: keep 2s 3s 5s", "@ 6 @ 1", "2h", "2s", "3h", "3s")
    assert table.state.round == 1
    table.play("4h", "5s")
    assert (table.events[-1], table.waiting[0].deck) == (events.RoundBegan(2), DECK)
    assert deal(table, "", "").waiting_for.fighter == "Bob"


def test_an_exchange_completes_before_anyone_falls_so_both_may():
    table = exchange("6h", "As", "Ann torso 7")
    assert (table["Ann"].torso, table.state.standing(), rollers(table)) == (8, ["Ann", "Bob"], ["Ann"])
    assert table.play("@ 1").state.outcome == Outcome((), "Ann was killed, Bob was killed")
