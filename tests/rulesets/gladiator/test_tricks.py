"""The four dirty tricks, their counters and their bars."""

import pytest

from duellog.events import gladiator as events
from support.gladiator import blow, conditions, dealt, exchange, played, values, wounds

TRICKS = [
    ("As", "kick", {"torso": 1}, ["kicked"]),
    ("Ah", "sand", {}, ["sand"]),
    ("Ad", "head butt", {"head": 1}, []),
    ("Ac", "eye gouge", {"head": 1}, ["gouged"]),
]
BARS = [
    ("As", {"armor": ["torso"]}, "body armour"),
    ("Ad", {"armor": ["head"]}, "helmet"),
    ("Ac", {"face_shield": True}, "face shield"),
]


@pytest.mark.parametrize(("ace", "trick", "wound", "lasting"), TRICKS)
def test_a_trick_led_or_answering(ace, trick, wound, lasting):
    for table, name, victim in ((exchange(ace, "5c"), "Ann", "Bob"), (exchange("5c", ace), "Bob", "Ann")):
        assert table.last(events.TrickWorked) == events.TrickWorked(name, victim, trick, *lasting or [None])
        assert (wounds(table, victim), conditions(table, victim)) == (wound, lasting)
        assert (wounds(table, name), conditions(table, name), played(table, name).value) == ({}, [], 0)


def test_a_tricks_wound_has_no_modifiers():
    table = exchange("Ac", "5c", "Ann right_arm 6", bob={"armor": ["head"]})
    assert table.last(events.Wounded) == events.Wounded("Bob", "Ann", "eye gouge", 1, "head", 1, (), 1, 6)


def test_a_trick_can_kill():
    assert exchange("Ad", "5c", "Bob head 5").state.outcome.winners == ("Ann",)


@pytest.mark.parametrize(("ace", "trick"), [row[:2] for row in TRICKS])
def test_a_led_trick_halves_any_answer_once(ace, trick):
    for card in ("5h", "5s", "5c", "5d"):
        answer = played(exchange(ace, card), "Bob")
        assert (answer.value, answer.halved) == (2, (f"led {trick}",))


def test_that_is_on_top_of_earlier_halvings():
    assert values(exchange("Ah", "6h", "Bob kicked true")) == (0, 1)


def test_an_answering_trick_does_not_halve_the_lead_and_no_ace_stops_a_blow():
    assert blow(exchange("5h", "As")) == ("Ann", 5)
    assert blow(exchange("As", "5h")) == ("Bob", 2)


@pytest.mark.parametrize("ace", ["As", "Ah", "Ac"])
def test_a_lasting_effect_runs_from_the_next_exchange_to_the_end_of_the_round(ace):
    table = dealt(f"{ace} 2d 3d", "2c 4c 5c").play(ace, "2c")
    assert [values(table.play("2d", "4c")), values(table.play("3d", "5c"))] == [(2, 2), (3, 2)]
    assert (table.state.round, conditions(table, "Bob")) == (2, [])


@pytest.mark.parametrize("counter", ["6c", "6d"])
@pytest.mark.parametrize(("ace", "trick"), [row[:2] for row in TRICKS])
def test_the_sixes_of_clubs_and_diamonds_counter_a_trick_and_are_not_halved(ace, trick, counter):
    table = exchange(ace, counter)
    assert table.last(events.TrickCountered) == events.TrickCountered("Ann", "Bob", trick, counter)
    assert (values(table), wounds(table, "Bob"), conditions(table, "Bob")) == ((0, 6), {}, [])
    assert exchange(counter, ace).last(events.TrickCountered).fighter == "Bob"


def test_a_counter_works_whatever_its_value():
    table = exchange("As", "6c", "Bob sand true", "Bob gouged true", "Bob right_arm 6")
    assert (values(table), table["Bob"].kicked) == ((0, 0), False)


@pytest.mark.parametrize("card", ["6h", "6s", "5c", "5d"])
def test_no_other_card_counters(card):
    assert exchange("As", card)["Bob"].kicked


def test_ace_against_ace_both_work():
    table = exchange("As", "Ac")
    assert (conditions(table, "Ann"), conditions(table, "Bob")) == (["gouged"], ["kicked"])


@pytest.mark.parametrize(("ace", "sheet", "bar"), BARS)
def test_a_barred_ace_is_a_blank(ace, sheet, bar):
    table = exchange(ace, "3c", bob=sheet)
    assert table.events == [
        events.CardPlayed("Ann", "Bob", ace, "lead", 0, blank=bar),
        events.CardPlayed("Bob", "Ann", "3c", "answer", 3),
        events.CardsCompared("Ann", "Bob", 0, 3, claim=True),
        events.InitiativeSettled("Bob", "taken"),
    ]
    assert exchange("3c", ace, ann=sheet).state.initiative == "Ann"


@pytest.mark.parametrize(("barred", "sheet"), [row[:2] for row in BARS])
def test_a_guard_bars_only_its_own_trick_and_never_its_wearers(barred, sheet):
    for ace, trick, *_ in TRICKS:
        assert played(exchange(ace, "3c", bob=sheet), "Ann").trick == ("" if ace == barred else trick)
        assert played(exchange(ace, "3c", ann=sheet), "Ann").trick == trick
