"""Hands, discards and choices are seen only by their owner and the referee."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from duellog.commands.decide import decide
from duellog.commands.invariants import Transition, first_broken
from duellog.errors import IllegalMove
from duellog.events import gladiator as events
from duellog.events.common import SecretEvent
from duellog.events.inputs import Move, Open
from duellog.rulesets.gladiator import RULESET
from support.gladiator import drawn, duel
from support.refusals import refusal, sees

ANNS = "Ann: draw Ah 2h 3h 4h 5h"
OTHERS = [card for card in events.DECK if card not in ANNS and card != "2c"]


def shown(state, seat):
    """Everything that a seat is given: the view, what is drawn from it, and the refusal of each guess."""
    view = RULESET.view(state, seat)
    drawings = [draw(view, name) for draw in (RULESET.describe, RULESET.status) for name in state.names]
    guesses = [Move("Bob", f"keep {card}") for card in events.DECK] + [Move("Bob", "play 5h")]
    asked = RULESET.question_for(state, "Bob")
    refusals = [
        refusal(IllegalMove, decide, RULESET, state, guess, sees(seat or "spectator"))
        for guess in (guesses if hasattr(asked, "moves") else [])
    ]
    return view, drawings, RULESET.scene(view), refusals, RULESET.resample(view, Random(1))


def duel_in_which_bob_holds(cards):
    """What Ann and a spectator see at each step. Bob has the 2♣, which he plays, and four secret cards."""
    lines = [f"Bob: draw 2c {' '.join(cards)}", ANNS, f"Bob: keep 2c {cards[0]} {cards[3]}"]
    lines += ["Ann: keep 2h 3h 4h", "@ 6 @ 1", "3h", "2c @ 2", "4h"]
    table = duel()
    states = [table.play(line).state for line in lines]
    return [shown(state, seat) for state in states for seat in ("Ann", None)]


@settings(max_examples=15, derandomize=True, database=None, deadline=None)
@given(st.permutations(OTHERS))
def test_two_duels_that_differ_only_in_one_fighters_cards_look_the_same_to_the_others(deck):
    assert duel_in_which_bob_holds(deck[:4]) == duel_in_which_bob_holds(deck[4:8])


@pytest.mark.parametrize("seat", ["Ann", None])
def test_breaking_off_looks_like_keeping_until_all_have_chosen(seat):
    keeps, breaks = drawn().play("Bob: keep As 2s 3s"), drawn().play("Bob: break")
    assert shown(keeps.state, seat) == shown(breaks.state, seat) != shown(drawn().state, seat)
    assert keeps.events[0].cover == breaks.events[0].cover


def test_only_draws_and_choices_are_secret_events():
    secret = {kind for kind in RULESET.evolve if issubclass(kind, SecretEvent)}
    assert secret == {events.CardsDrawn, events.CardsKept, events.BreakChosen}


def test_a_fighter_sees_their_own_cards_and_the_backs_of_the_others():
    state = drawn().play("Ann: keep 2h 3h 4h", "Bob: keep 2s 3s 4s", "@ 1 @ 6", "4s").state
    ann, bob = RULESET.view(state, "Ann").fighters
    assert ann == state.fighter("Ann")
    assert (bob.hand, bob.discards, bob.played) == (("??", "??"), ("??", "??"), ("4s",))


def test_a_view_lists_no_moves_for_a_hidden_hand():
    table = drawn()
    assert RULESET.waiting(RULESET.view(table.state, "Ann"))[1].moves == ()
    table.play("Ann: keep 2h 3h 4h", "Bob: keep 2s 3s 4s", "@ 1 @ 6")
    assert RULESET.waiting(RULESET.view(table.state, "Ann"))[0].moves == ()


@pytest.mark.parametrize("seat", ["Ann", None])
@pytest.mark.parametrize("lines", range(7))
def test_a_resampled_view_is_a_whole_position_that_looks_the_same(lines, seat):
    steps = [
        "Bob: keep 2s 3s 4s",
        "Ann: keep 2h 3h 4h",
        "Cy: keep 2c 3c 4c",
        "@ 1 @ 6 @ 1",
        "4s at Cy",
        "draw 6d",
    ]
    view = RULESET.view(drawn({}, {}, {}).play(*steps[:lines]).state, seat)
    guess = RULESET.resample(view, Random(lines))
    assert RULESET.view(guess, seat) == view
    assert first_broken(RULESET.invariants, Transition(guess, Open(), (), guess)) is None
    bob = guess.fighter("Bob")
    assert bob.choice == (bob.hand[:3] if lines in (1, 2) else None)


def test_any_unseen_card_may_be_resampled_and_no_other():
    state = drawn().play("Ann: keep 2h 3h 4h", "Bob: keep 2s 3s 4s", "@ 1 @ 6", "4s").state
    view, random = RULESET.view(state, "Ann"), Random(1)
    held = {card for _ in range(100) for card in RULESET.resample(view, random).fighter("Bob").hand}
    assert held == set(events.DECK) - {"Ah", "2h", "3h", "4h", "5h", "4s"}
