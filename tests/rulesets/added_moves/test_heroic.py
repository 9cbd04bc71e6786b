"""Added moves in Heroic Dueling. The table puts every step to the invariants."""

import pytest

from duellog import IllegalMove
from support.added import CALLED_SHOT, SHIELD_RUSH, move
from support.heroic import BEAST, SHIELD, asked, attacked, having, modifiers, momentum, opened, three, tied
from support.refusals import refusal


def test_a_called_shot_costs_more_is_harder_and_passes_armor_and_hide():
    table = opened({}, {"armor": 3, "hide": 2}, rules=CALLED_SHOT).play("called shot @ 12", "take @ 4")
    assert table.story == (
        "Ann declares called shot at Bob (the free strike and 1 CP, 9 CP left). "
        "Ann tries called shot: 12 +0 to hit -2 called shot = 10, needs 10: success. "
        "Bob takes it, so the blow lands. Ann rolls for damage: 4. "
        "Bob takes 4 damage and is on con 26. Bob has the momentum."
    )


def test_it_stacks_as_its_base_does_and_only_its_own_roll_has_its_modifier():
    table = opened(rules=CALLED_SHOT).play("knock + called shot and lunge + feint @ 20")
    assert (table["Ann"].cp, modifiers(table)) == (10 - 2 - 1 - 3 - 1, {})
    assert modifiers(table.play("@ 12")) == {"target knocked": 2, "called shot": -2}
    assert "avoid" in table.moves("Bob") and "exposed" in table["Ann"].conditions


def test_two_added_moves_stack_on_each_other():
    table = opened(rules=CALLED_SHOT | move("distract", extra_cost=2, modifier=3)).play(
        "gambit called shot @ 2"
    )
    assert (table["Ann"].cp, modifiers(table), asked(table)) == (5, {"gambit": 3}, ("Ann", "attack"))


def test_it_is_offered_wherever_its_base_is():
    assert "called shot at Cy" in three(rules=CALLED_SHOT).moves("Ann")
    dying = tied({}, {"con": 1}, rules=CALLED_SHOT).play("attack @ 15", "take @ 5")
    assert "called shot" in dying.moves("Bob")
    assert "gambit" in attacked(rules=move("bind")).play("parry @ 19").moves("Bob")
    assert "retreat gambit" in attacked(rules=move("sidestep")).moves("Bob")


def test_a_shield_rush_needs_a_shield_and_knocks_in_place_of_tripping():
    assert "it needs a shield." in refusal(IllegalMove, opened(rules=SHIELD_RUSH).play, "shield rush")
    beast = opened(SHIELD, BEAST, rules=SHIELD_RUSH)
    assert "the target holds no weapon." in refusal(IllegalMove, beast.play, "shield rush")
    table = opened(SHIELD, rules=SHIELD_RUSH).play("shield rush @ 12", "parry @ 2")
    assert (table["Bob"].conditions, table["Ann"].cp, momentum(table)) == (("knocked",), 7, "Ann")


def test_a_blow_can_wound_and_inflict_but_a_beast_has_no_weapon_to_lose():
    rules = move("attack", inflicts="disarmed", damage_bonus=3)
    table = opened(rules=rules).play("gambit lunge @ 12", "take @ 2")
    assert (modifiers(table), table["Bob"].con) == ({"lunge": 2, "gambit": 3}, 23)
    assert table["Bob"].conditions == ("disarmed",)
    assert opened({}, BEAST, rules=rules).play("gambit @ 12", "take @ 2")["Bob"].conditions == ()


def test_an_exposure_that_is_inflicted_lasts_for_the_next_action():
    table = opened({}, {"ac": 16}, rules=move("distract", inflicts="exposed")).play("gambit @ 20")
    assert "Bob is hit on 16 -6 exposed = 10." in table.play("minor @ 2").story
    assert table["Bob"].conditions == ()


def test_the_mover_suffers_hit_or_miss():
    assert opened(rules=move("attack", suffers="distracted")).play("gambit @ 2")["Ann"].conditions == (
        "distracted",
    )
    table = having(opened(rules=move("recover", suffers="tripped")), "Ann", "bound").play(
        "gambit", "attack @ 2"
    )
    assert modifiers(table) == {"target tripped": 2}


def test_a_bar_covers_a_defence_in_all_its_forms():
    rules = move("attack", bars=["parry", "sidestep"]) | move("parry", "counter")
    table = opened({}, SHIELD, rules=rules).play("gambit @ 12")
    assert table.moves("Bob") == ("block", "retreat block", "take")
    assert "Bob cannot counter: gambit bars it." in refusal(IllegalMove, table.play, "counter")
    assert "Bob can only take it," in opened(rules=rules).play("gambit @ 12").story


@pytest.mark.parametrize(("die", "conditions", "holder"), [(11, ("distracted",), "Bob"), (10, (), None)])
def test_a_defence_has_its_modifier_and_inflicts_only_if_it_holds(die, conditions, holder):
    table = attacked(SHIELD, rules=move("block", modifier=-2, extra_cost=1, inflicts="distracted"))
    table.play(f"gambit @ {die}")
    assert (modifiers(table), table["Bob"].cp, table["Bob"].blocks) == (
        {"medium shield": 4, "gambit": -2},
        9,
        0,
    )
    assert table["Ann"].conditions == conditions
    assert momentum(table) == holder if holder else asked(table) == ("Ann", "damage")


def test_a_discount_pays_nothing_back():
    table = opened(rules=move("attack", extra_cost=-2)).play("gambit @ 2", "pass")
    assert table["Ann"].cp == 10
    assert table.play("gambit")["Ann"].cp == 7
