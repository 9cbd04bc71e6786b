"""The example duel, its narration, and what a page or a terminal is given to draw."""

from pathlib import Path

import pytest

from duellog.projections.state import Outcome
from duellog.rulesets.swashbuckler import RULESET
from support.swashbuckler import ann_and_bob, attacked, duel, fighter, opened
from support.table import Table


def test_rudolf_wins_on_the_castle_stair_in_round_4():
    table = Table.example("zenda")
    assert (table.step, table.state.round) == (42, 4)
    assert table.state.outcome == Outcome(("Rudolf",), "Rupert fell unconscious")
    shown = [RULESET.describe(table.state, name) for name in ("Rudolf", "Rupert")]
    assert [(each["str"], each["dex"], each["end"]) for each in shown] == [(9, 9, 0), (0, 11, 0)]


def test_the_example_is_told_with_its_arithmetic():
    golden = Path(__file__).with_name("zenda.txt").read_text(encoding="utf-8")
    assert Table.example("zenda").story.replace(". ", ".\n").splitlines() == golden.splitlines()


def test_ties_are_told():
    table = duel(fighter("Ann"), fighter("Bob")).play("Ann: roll 1 1", "Bob: roll 1 2", "Ann: roll 4")
    assert table.story.endswith(
        "Bob has the initiative, but an Effect of -5 adds no AP."
        " Ann and Bob must roll for their places in the order. Ann rolls to break the tie: 4."
    )


@pytest.mark.parametrize(
    ("keys", "lines", "told"),
    [
        ({"armor": 5}, ["take @ 1 1"], "Ann rolls damage: 1+1 -5 armor = -3. Bob is unhurt."),
        ({"off_hand": "buckler"}, ["bash @ 6 6", "hold"], "Bob holds back."),
        ({"off_hand": "buckler"}, ["referee: set Ann ap 0", "bash @ 6 6"], "Ann reels, with no AP to lose."),
        ({"ann": {"weapon": "2d6"}}, ["disarm @ 6 6"], "Ann drops the weapon."),
        ({}, ["parry @ 6 6", "flee"], "Bob flees (2 AP, 0 left). Ann wins: Bob fled."),
    ],
)
def test_what_the_example_leaves_out_is_told_too(keys, lines, told):
    assert attacked(**keys).play(*lines).story.endswith(told)


def test_a_fighter_is_described_with_maxima_dms_and_conditions():
    state = Table.example("zenda", until=32).state
    assert RULESET.describe(state, "Rupert") == {
        "str": 7, "dex": 12, "end": 1, "ap": 2, "max_str": 7, "max_dex": 12, "max_end": 7, "max_ap": 5,
        "dm": {"str": 0, "dex": 2, "end": -2}, "conditions": ["disarmed"], "out": "",
    }  # fmt: skip
    assert RULESET.status(state, "Rupert") == "STR 7/7, DEX 12/12, END 1/7, 2 AP, disarmed"


def test_a_value_set_above_the_sheets_leaves_its_maximum():
    state = ann_and_bob().play("referee: set Ann end 12").state
    assert RULESET.status(state, "Ann") == "STR 7/7, DEX 7/7, END 12/7, 3 AP"


def test_the_status_of_the_fallen_says_so():
    state = Table.example("zenda").state
    assert RULESET.status(state, "Rupert") == "STR 0/7, DEX 11/12, END 0/7, fell unconscious"


def test_the_scene_shows_the_order_the_turn_and_what_is_half_done():
    empty = {"order": [], "turn": None, "blow": None, "wound": None}
    assert RULESET.scene(duel(fighter("Ann"), fighter("Bob")).state) == empty
    table = opened(fighter("Ann"), fighter("Bob"), fighter("Cy")).play("Cy: yield", "attack @ 4 5", "dodge")
    under_way = empty | {"order": ["Ann", "Bob"], "turn": "Ann"}
    blow = {"attacker": "Ann", "target": "Bob", "move": "attack", "effect": 1, "answer": "dodge"}
    assert RULESET.scene(table.state) == under_way | {"blow": blow}
    table.play("roll 1 1 @ 4 4")
    assert RULESET.scene(table.state) == under_way | {"wound": {"fighter": "Bob", "excess": 2}}
    assert RULESET.scene(table.play("Bob: yield").state) == empty
