"""What a card is worth, and the chart."""

from itertools import product

import pytest

from duellog.commands.questions import RollQuestion
from duellog.events import gladiator as events
from duellog.events.gladiator import SUITS
from support.gladiator import blow, exchange, played, values

# Lead, then response: whether a higher lead wounds, and whether a higher response does.
CHART = {
    "hh": (True, True), "hs": (True, False), "hc": (True, False), "hd": (True, False),
    "sh": (True, True), "ss": (True, True), "sc": (True, False), "sd": (True, False),
    "ch": (False, True), "cs": (False, True), "cc": (False, False), "cd": (False, False),
    "dh": (False, True), "ds": (False, True), "dc": (False, False), "dd": (False, False),
}  # fmt: skip


def wounding(suits, rules=None):
    lead, answer = suits
    high_lead = blow(exchange(f"5{lead}", f"2{answer}", rules=rules))
    high_answer = blow(exchange(f"2{lead}", f"5{answer}", rules=rules))
    assert high_lead in (None, ("Ann", 3)) and high_answer in (None, ("Bob", 3))
    return bool(high_lead), bool(high_answer)


@pytest.mark.parametrize("suits", CHART)
def test_the_higher_attack_wounds_by_the_difference(suits):
    assert wounding(suits) == CHART[suits]


@pytest.mark.parametrize("suits", CHART)
def test_each_cell_is_a_house_rule(suits):
    key = f"chart.{SUITS[suits[0]]}.{SUITS[suits[1]]}"
    cells = [wounding(suits, {key: cell}) for cell in ("both", "lead", "response", "neither")]
    assert cells == list(product((True, False), repeat=2))


@pytest.mark.parametrize(("lead", "answer"), [("4h", "4s"), ("4s", "4h"), ("4h", "4c"), ("4d", "4h")])
def test_equal_values_do_nothing(lead, answer):
    table = exchange(lead, answer)
    assert table.events[2:] == [
        events.CardsCompared("Ann", "Bob", 4, 4, claim=False),
        events.InitiativeSettled("Ann", "kept"),
    ]


def test_a_spade_that_answers_a_numbered_heart_only_blocks():
    assert exchange("4h", "5s").events[-2:] == [
        events.Blocked("Bob", "Ann"),
        events.InitiativeSettled("Bob", "taken"),
    ]


def test_a_spade_that_answers_the_ace_of_hearts_wounds():
    assert blow(exchange("Ah", "6s")) == ("Bob", 3)


def test_the_attacker_rolls_for_the_location():
    assert exchange("2d", "3h").waiting == [RollQuestion("Bob", "location", 1, 6)]


def test_a_defence_that_another_chart_lets_wound_has_no_handicap():
    table = exchange("5h", "6c", rules={"chart.hearts.clubs": "both"}).play("@ 2")
    assert (table.last(events.Wounded).move, table["Ann"].torso) == ("parry", 1)


def test_no_chart_lets_a_defence_wound_an_ace_or_an_ace_stop_an_attack():
    assert blow(exchange("5c", "Ah", rules={"chart.clubs.hearts": "both"})) is None
    assert blow(exchange("5h", "Ac", rules={"chart.hearts.clubs": "neither"})) == ("Ann", 5)


@pytest.mark.parametrize(
    ("ruling", "cause", "suits"),
    [
        ("kicked true", "kicked", "hscd"),
        ("entangled true", "entangled", "hscd"),
        ("sand true", "sand", "hsc"),
        ("gouged true", "gouged", "hsc"),
        ("right_leg 6", "lost leg", "d"),
        ("left_leg 6", "lost leg", "d"),
        ("right_arm 6", "no weapon", "c"),
        ("left_arm 6", "", ""),
        ("right_leg 5", "", ""),
        ("right_arm 5", "", ""),
    ],
)
def test_what_halves_which_suits_rounding_down(ruling, cause, suits):
    for suit in SUITS:
        lead = played(exchange(f"5{suit}", "2d", f"Ann {ruling}"), "Ann")
        assert (lead.value, lead.halved) == ((2, (cause,)) if suit in suits else (5, ()))


@pytest.mark.parametrize(
    ("card", "rulings", "value"),
    [
        ("6h", ["sand true", "gouged true"], 1),
        ("6h", ["kicked true", "sand true", "gouged true"], 0),
        ("6s", ["kicked true", "entangled true"], 1),
        ("4c", ["sand true", "right_arm 6"], 1),
        ("6d", ["kicked true", "left_leg 6"], 1),
    ],
)
def test_halvings_are_cumulative(card, rulings, value):
    assert values(exchange("2d", card, *(f"Bob {ruling}" for ruling in rulings))) == (2, value)


@pytest.mark.parametrize("weapon", ["spear", "trident"])
@pytest.mark.parametrize(
    ("own", "other", "rulings", "value"),
    [
        pytest.param("4h", "4d", [], 5, id="a heart gains 1 against a diamond"),
        pytest.param("5h", "4d", ["kicked true"], 3, id="after the halving"),
        pytest.param("4h", "4c", [], 4, id="not against another suit"),
        pytest.param("4s", "4d", [], 4, id="not for the off hand"),
        pytest.param("4h", "4d", ["right_arm 6"], 4, id="not once it is dropped"),
    ],
)
def test_a_long_weapons_reach(weapon, own, other, rulings, value):
    sheet = {"weapon": weapon}
    assert values(exchange(own, other, *(f"Ann {each}" for each in rulings), ann=sheet)) == (value, 4)
    assert values(exchange(other, own, *(f"Bob {each}" for each in rulings), bob=sheet)) == (4, value)


def test_reach_is_for_numbered_cards_and_a_sword_has_none():
    assert values(exchange("4h", "Ad", ann={"weapon": "spear"})) == (4, 0)
    assert values(exchange("Ah", "4d", ann={"weapon": "spear"})) == (0, 2)
    assert values(exchange("4h", "4d")) == (4, 4)


def test_reach_wounds_and_takes_the_initiative():
    table = exchange("4d", "4h", bob={"weapon": "spear"})
    assert table.last(events.CardsCompared) == events.CardsCompared("Ann", "Bob", 4, 5, True, 0, 1)
    assert (table.play("@ 2")["Ann"].torso, table.state.initiative) == (1, "Bob")
