from dataclasses import replace

import pytest

from duellog.commands.decide import awaited, decide
from duellog.commands.moves import is_disabled, split_target
from duellog.commands.questions import DrawQuestion, MoveQuestion, RollQuestion
from duellog.commands.turn import Turn
from duellog.errors import IllegalMove, MalformedInput, OutOfTurn
from duellog.events.common import DiceRolled, DuelEnded, Yielded
from duellog.events.inputs import Draw, Move, Roll
from duellog.projections.state import Outcome
from support.refusals import refusal, sees
from support.toy import TOY, Dealt

THREE = ("Ann", "Bob", "Cy")
MUST_DRAW = "Ann must draw 2 cards.\nBob must draw 2 cards."
MUST_ROLL = "Bob must roll 2d6 for strike."
BOB_MAY = "Bob may: high strike, rest."


@pytest.mark.parametrize(
    ("stage", "line", "kind", "message"),
    [
        ("draw", "Ann: rest", OutOfTurn, f"The duel is not waiting for a move from Ann.\n{MUST_DRAW}"),
        ("lead", "Bob: roll 1 1", OutOfTurn, f"The duel is not waiting for a roll from Bob.\n{BOB_MAY}"),
        ("roll", "Bob: draw As", OutOfTurn, f"The duel is not waiting for a draw from Bob.\n{MUST_ROLL}"),
        ("roll", "Bob: roll 1", IllegalMove, f"That is 1 die; give a number for each die.\n{MUST_ROLL}"),
        ("roll", "Bob: roll 1 1 1", IllegalMove, f"That is 3 dice; give a number for each die.\n{MUST_ROLL}"),
        ("roll", "Bob: roll 1 7", IllegalMove, f"A d6 cannot show 7.\n{MUST_ROLL}"),
        ("roll", "Bob: roll 0 6", IllegalMove, f"A d6 cannot show 0.\n{MUST_ROLL}"),
        ("draw", "Ann: draw Ah 2h 3h", IllegalMove, "That is 3 cards.\nAnn must draw 2 cards."),
        (
            "draw",
            "Ann: draw Ah Ah",
            IllegalMove,
            "The same card cannot be drawn twice.\nAnn must draw 2 cards.",
        ),
        ("lead", "Bob: keep As", IllegalMove, f"Bob cannot keep As: Bob has no As in round 1.\n{BOB_MAY}"),
        (
            "lead",
            "Bob: high strike at Ann",
            IllegalMove,
            f"Bob cannot high strike at Ann: it takes no target here, so leave out 'at Ann'.\n{BOB_MAY}",
        ),
        (
            "keep",
            "Ann: rest",
            IllegalMove,
            "Ann cannot rest: it is not among their moves now.\nAnn may: keep Ah, keep 2h.",
        ),
    ],
)
def test_a_refusal_names_its_cause_and_what_is_allowed(toy, stage, line, kind, message):
    assert refusal(kind, toy(stage).play, line) == message


def test_a_move_needs_one_of_its_targets(toy):
    assert refusal(IllegalMove, toy("lead", THREE).play, "Cy: high strike").startswith(
        "Cy cannot high strike: it must end in at Ann or at Bob.\n"
    )


def test_a_disabled_move_is_blamed_on_the_house_rules(toy):
    duel = toy("lead", rules={"disabled_moves": ["strike"]})
    message = refusal(IllegalMove, duel.play, "Bob: high strike")
    assert message == "Bob cannot high strike: the house rules disable it.\nBob may: rest."


def test_an_entry_disables_every_move_with_all_of_its_words():
    assert is_disabled("attack Lunge at Koll", ("bind", "lunge attack"))
    assert not is_disabled("attack at lunge", ("lunge",))
    assert not is_disabled("attack", ("attack lunge",))
    assert split_target("bind at Cat at Home") == ("bind", "Cat at Home")


def test_a_card_in_another_hand_is_refused_without_being_named(toy):
    duel = toy().play("Ann: draw Ah 2h")
    message = refusal(IllegalMove, duel.play, "Bob: draw 2h 3h")
    assert message == "Not all of those cards are still in the deck.\nBob must draw 2 cards."


def test_the_last_cards_of_the_deck_can_be_drawn(toy):
    duel = toy(names=(*THREE, "Di")).play(
        "Ann: draw Ah 2h", "Bob: draw 3h 4h", "Cy: draw As 2s", "Di: draw 3s 4s"
    )
    assert duel["Di"].hand == ("3s", "4s")


def test_one_card_is_singular(toy):
    state = toy().state
    one = replace(TOY, waiting=lambda _: [DrawQuestion("Ann", 1, TOY.deck)])
    two = replace(TOY, waiting=lambda _: [DrawQuestion("Ann", 2, TOY.deck)])
    assert awaited(one, state, sees("Ann")) == "Ann must draw 1 card."
    assert refusal(IllegalMove, decide, two, state, Draw("Ann", ("Ah",))).startswith("That is 1 card.\n")


def test_a_refusal_shows_secret_moves_only_to_their_owner(toy):
    state = toy("keep").state
    assert refusal(IllegalMove, decide, TOY, state, Move("Ann", "keep 4h"), sees("Bob")) == (
        "Ann cannot keep 4h: it is not among their moves now.\nAnn must choose a move."
    )
    assert "Ann has no 4h" in refusal(IllegalMove, decide, TOY, state, Move("Ann", "keep 4h"), sees("Ann"))
    assert refusal(OutOfTurn, decide, TOY, state, Roll("Ann", (1,)), sees("Bob")).endswith(
        "\nAnn must choose a move.\nBob may: keep 3s, keep 4s."
    )


@pytest.mark.parametrize(("count", "ending"), [(40, ", 38, 39."), (41, ", 38, 39 and 1 more.")])
def test_a_long_list_of_moves_is_cut_short(toy, count, ending):
    many = replace(TOY, waiting=lambda _: [MoveQuestion("Ann", tuple(map(str, range(count))))])
    assert awaited(many, toy().state, sees("Ann")).endswith(ending)


def test_a_stranger_is_refused(toy):
    assert (
        refusal(MalformedInput, decide, TOY, toy().state, Move("Zed", "rest"))
        == "Nobody here is called 'Zed'."
    )


def test_one_who_yields_is_out_and_the_rest_play_on(toy):
    duel = toy("lead", THREE).play("Cy: yield")
    assert duel.events == [Yielded("Cy"), Dealt()]
    assert refusal(OutOfTurn, duel.play, "Cy: rest") == f"Cy is out of the duel (yielded).\n{MUST_DRAW}"
    duel.play("Ann: draw Ah 2h", "Bob: draw 3h")
    assert refusal(OutOfTurn, decide, TOY, duel.state, Move("Cy", "rest"), sees("Ann")).endswith(
        "keep Ah, keep 2h."
    )


def test_a_whole_side_wins_with_its_fallen_and_nothing_follows(toy):
    duel = toy(names=(*THREE, "Di"), sides={"Bob": "Ann"}).play("Bob: yield", "Cy: yield", "Di: yield")
    assert duel.state.outcome == Outcome(("Ann", "Bob"), "Cy yielded, Di yielded")
    assert duel.waiting == []
    assert refusal(OutOfTurn, duel.play, "Ann: yield") == (
        "The duel is over.\nThe referee may undo, or fork it from an earlier step."
    )
    turn = Turn(TOY.evolve, duel.state)
    assert (turn.end_if_decided(), turn.events) == (True, [])


def test_the_round_limit_makes_a_draw(toy):
    duel = toy("lead", rules={"round_limit": 2}).play("rest", "Ann: draw Ah", "Bob: draw 2h", "rest")
    assert duel.events[-1] == DuelEnded((), "the round limit is reached")
    assert duel.state.round == 2


@pytest.mark.parametrize(
    ("dice", "total", "success"), [((1, 4), 6, False), ((5, 1), 7, True), ((6, 6), 13, True)]
)
def test_a_roll_succeeds_when_its_total_reaches_what_is_needed(toy, dice, total, success):
    events = decide(TOY, toy("roll").state, Roll("Bob", dice)).events
    assert events[0] == DiceRolled("Bob", "strike", 6, dice, (("level", 1),), total, 7, success)


def test_a_natural_roll_overrules_the_total_and_a_plain_one_has_no_verdict(toy):
    turn, question = Turn(TOY.evolve, toy().state), RollQuestion("Ann", "luck", 1, 20)
    assert turn.roll(question, (20,), needed=25, natural=True).success is True
    assert turn.roll(question, (1,), needed=0, natural=False).success is False
    assert turn.roll(question, (9,)) == DiceRolled("Ann", "luck", 20, (9,), (), 9)


def test_rules_that_never_ask_anyone_are_stopped(toy):
    turn = Turn(TOY.evolve, toy().state)
    for _ in range(5_000):
        turn.emit(Dealt())
    assert refusal(IllegalMove, turn.emit, Dealt()) == (
        "Under these rules play runs on for 5,000 events with nobody asked."
    )
