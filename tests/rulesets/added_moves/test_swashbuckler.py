"""Added moves in Swashbuckler, and `choose_wounds`. The table puts every step to the invariants."""

import pytest

from duellog import IllegalMove
from support.added import move
from support.refusals import refusal
from support.swashbuckler import ann_and_bob, asked, attacked, fighter, opened

QUICK = {"int": 20}
CHOOSING = {"choose_wounds": True}


def test_an_added_attack_shows_each_of_its_numbers():
    rules = move(
        "attack", extra_cost=1, modifier=-2, damage_bonus=2, ignores_armor=True, characteristic="int"
    )
    table = ann_and_bob(QUICK, {"armor": "cloth"}, rules).play("gambit @ 3 3", "take @ 1 2")
    assert table.story.startswith(
        "Ann attacks Bob with gambit (3 AP, 3 left). "
        "Ann rolls for gambit: 3+3 +0 skill +4 INT -2 gambit = 8, needs 8: "
        "good, with Effect 0. "
        "Bob makes no defence. Ann rolls damage: 1+2 +2 gambit = 5. Bob takes 5 damage: END 7 to 2."
    )


def test_its_needs_are_judged_target_by_target():
    fighters = fighter("Ann", **QUICK), fighter("Bob"), fighter("Cy", weapon="unarmed")
    table = opened(
        *fighters, rules=move("attack", needs=["armed opponent"]) | move("attack", "rush", needs="shield")
    )
    assert table.moves("Ann") == ("attack at Bob", "gambit at Bob", "attack at Cy", "wait", "flee")
    assert "it needs a buckler or a shield." in refusal(IllegalMove, table.play, "rush at Bob")


def test_a_bar_covers_the_moves_that_are_like_a_defence():
    table = ann_and_bob(QUICK, {}, move("attack", bars=["parry", "evade"]) | move("parry", "counter"))
    assert table.play("gambit @ 4 4").moves("Bob") == ("disarm", "bullfight", "take")
    assert "gambit bars it." in refusal(IllegalMove, table.play, "counter")


@pytest.mark.parametrize(
    "lines", [["gambit @ 1 1"], ["gambit @ 4 4", "dodge @ 6 6"], ["gambit @ 4 4", "take @ 1 1"]]
)
def test_a_thrown_weapon_is_gone_whatever_comes_of_it(lines):
    assert (
        "Ann drops the blade."
        in ann_and_bob(QUICK, {}, move("attack", suffers="disarmed")).play(*lines).story
    )


def test_an_added_defence_earns_what_its_base_does_and_an_added_attack_may_follow_a_bash():
    rules = move("bash", "ram", characteristic="end", inflicts="disarmed") | move(
        "attack", inflicts="disarmed"
    )
    table = attacked(rules=rules, off_hand="buckler", end=12).play("ram @ 5 5")
    assert "Bob rolls for ram: 5+5 +0 Melee +2 END = 12, needs 12:" in table.story
    assert (table["Ann"].ap, table["Ann"].dropped_in, table.moves("Bob")) == (
        0,
        1,
        ("attack", "gambit", "hold"),
    )
    assert "Bob follows the bash with gambit on Ann" in table.play("gambit").story


def scores(table):
    return table["Bob"].strength, table["Bob"].dexterity, table["Bob"].endurance


def wounded_twice(first, second):
    table = attacked({"weapon": "1d30"}, CHOOSING).play(f"take @ {first}")
    if first > 7:
        table.play("wound str")
    return table.play("Bob: wait", "Ann: attack @ 4 4", f"take @ {second}")


def test_the_first_wound_comes_off_end_and_the_victim_places_the_next():
    table = wounded_twice(3, 2)
    assert (scores(table), asked(table)) == ((7, 7, 4), ("Bob", ("wound str", "wound dex", "wound end")))
    assert table.story.endswith("Bob takes 2 damage, to come off STR, DEX or END.")
    assert scores(table.play("wound dex")) == (7, 5, 4)


def test_the_victim_is_asked_again_and_falls_only_once_the_whole_wound_is_placed():
    table = wounded_twice(3, 9).play("wound str")
    assert (asked(table), table["Bob"].out) == (("Bob", ("wound dex", "wound end")), "")
    assert "2 damage must first come off DEX or END" in refusal(IllegalMove, table.play, "wound str")
    assert table.play("referee: rule round_limit=9")["Bob"].out == ""
    assert (scores(table.play("wound end")), table["Bob"].out) == ((0, 7, 2), "fell unconscious")


def test_with_one_score_left_nobody_is_asked_and_three_at_0_kill():
    table = wounded_twice(9, 30).play("wound dex")
    assert "Bob has only STR left: STR 5 to 0. Ann wins: Bob died." in table.story


def test_end_alone_at_0_fells_nobody():
    table = wounded_twice(3, 4).play("wound end")
    assert (scores(table), table.state.outcome) == ((7, 7, 0), None)


def test_the_bot_keeps_str_and_dex_above_0():
    table = wounded_twice(1, 7)
    assert table.ruleset.policy(table.state, table.waiting_for, None) == "wound end"


def test_the_story_offers_no_end_that_is_spent():
    table = wounded_twice(7, 2)
    assert asked(table) == ("Bob", ("wound str", "wound dex"))
    assert table.story.endswith("Bob takes 2 damage, to come off STR or DEX.")
