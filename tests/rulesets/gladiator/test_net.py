"""The net: being caught, fighting in it, and getting free."""

import pytest

from duellog.events import gladiator as events
from support.gladiator import NET, blow, deal, dealt, exchange, ruled, wounds

CAUGHT = "Bob entangled true"


def test_a_net_holders_spade_that_would_wound_entangles_with_no_roll():
    table = exchange("3s", "2c", ann=NET)
    assert table.events[-2:] == [events.Entangled("Bob", "Ann"), events.InitiativeSettled("Ann", "kept")]
    assert (table["Bob"].entangled, wounds(table, "Bob")) == (True, {})


@pytest.mark.parametrize(("lead", "answer"), [("2h", "5s"), ("5c", "5s"), ("5c", "4s"), ("2c", "5h")])
def test_no_other_card_of_theirs_entangles(lead, answer):
    assert not exchange(lead, answer, bob=NET)["Ann"].entangled


def test_a_dropped_net_catches_nobody():
    assert exchange("6s", "2c", "Ann left_arm 6", ann=NET).play("@ 2")["Bob"].torso == 2


@pytest.mark.parametrize("off_hand", ["net", "shield", "none"])
def test_anyones_spade_wounds_the_entangled_as_a_bare_hand(off_hand):
    table = exchange("6s", "2c", CAUGHT, ann={"off_hand": off_hand}).play("@ 2")
    assert (table.last(events.Wounded).modifiers, table["Bob"].torso) == ((("bare hand", -2),), 3)


def test_a_heart_wounds_the_entangled_in_full():
    assert exchange("6h", "2c", CAUGHT).play("@ 2")["Bob"].torso == 5


@pytest.mark.parametrize("ace", ["As", "Ah", "Ad", "Ac"])
def test_an_entangled_fighters_ace_is_a_blank(ace):
    assert exchange("2c", ace, CAUGHT).events[1:] == [
        events.CardPlayed("Bob", "Ann", ace, "answer", 0, blank="entangled"),
        events.CardsCompared("Ann", "Bob", 2, 0, claim=False),
        events.InitiativeSettled("Ann", "kept"),
    ]


def test_an_entangled_fighter_wounds_but_never_takes_the_initiative():
    table = exchange("2c", "6h", CAUGHT)
    assert (blow(table), table.play("@ 2").state.initiative) == (("Bob", 1), "Ann")


def test_an_ace_that_answers_the_net_works_but_takes_nothing():
    table = exchange("3s", "Ah", ann=NET)
    assert (table["Ann"].sand, table["Bob"].entangled, table.state.initiative) == (True, True, "Ann")


def test_an_entangled_leader_gives_the_initiative_up():
    given_up = events.InitiativeSettled("Bob", "given up")
    assert exchange("6c", "2d", "Ann entangled true").events[-1] == given_up
    assert exchange("Ah", "4s", bob=NET).events[-1] == given_up


def test_unless_the_other_is_entangled_too():
    assert exchange("2c", "6d", "Ann entangled true", CAUGHT).state.initiative == "Ann"


def test_the_victim_is_free_once_the_values_of_their_diamonds_add_up_to_4():
    table = ruled(dealt("2c 3c 4c", "6d 6s 3d"), CAUGHT).play("2c", "6d")
    assert table.last(events.Struggled) == events.Struggled("Bob", 3, 3, 4)
    assert (table.play("3c", "6s")["Bob"].entangled, table["Bob"].struggle) == (True, 3)
    assert table.play("4c", "3d").last(events.Freed) == events.Freed("Bob")
    assert (table["Bob"].entangled, table["Bob"].struggle) == (False, 0)


def test_the_net_and_the_struggle_last_into_the_next_round():
    table = ruled(dealt("4c 5c 6c", "2c 3c 5d"), CAUGHT).play("4c", "2c", "5c", "3c", "6c", "5d")
    assert (table.state.round, table["Bob"].entangled, table["Bob"].struggle) == (2, True, 2)
    assert not deal(table, "3c", "4d").play("3c", "4d")["Bob"].entangled


def test_the_diamond_that_met_the_net_does_not_count():
    assert exchange("6s", "5d", "Bob kicked true", ann=NET)["Bob"].struggle == 0


def test_a_diamond_halved_to_nothing_is_no_struggle():
    assert events.Struggled not in map(type, exchange("3c", "2d", CAUGHT, "Bob kicked true").events)


def test_the_initiative_is_settled_before_the_victim_is_free():
    table = exchange("2c", "6d", CAUGHT, rules={"net_escape": 3})
    assert table.events[-2:] == [events.InitiativeSettled("Ann", "kept"), events.Freed("Bob")]
