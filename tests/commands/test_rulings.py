from dataclasses import replace

import pytest

from duellog.commands.decide import decide
from duellog.errors import IllegalMove, MalformedInput
from duellog.events.common import BonusGiven, DuelEnded, RuleChanged, SheetChanged, ValueSet
from duellog.events.inputs import Bonus, Momentum, Note, Rule, Set
from support.refusals import refusal
from support.toy import TOY, Needs

THREE = ("Ann", "Bob", "Cy")


def test_set_changes_one_fighters_current_value(toy):
    duel = toy().play("referee: set Ann LIFE 9")
    assert duel.events == [ValueSet("Ann", "life", 9)]
    assert (duel["Ann"].life, duel["Bob"].life, duel.state.sheet("Ann").life) == (9, 2, 2)


@pytest.mark.parametrize(
    ("words", "changes"),
    [
        ("armour Chain-Mail", {"armor": "chain mail"}),
        ("level 1", {"level": 1}),
        ("rank 5", {"level": 5, "life": 5}),
    ],
)
def test_set_changes_a_sheet_and_records_only_what_it_touched(toy, words, changes):
    duel = toy().play(f"referee: set Ann {words}")
    assert duel.events == [SheetChanged("Ann", changes)]
    assert {key: getattr(duel.state.sheet("Ann"), key) for key in changes} == changes
    assert duel.state.sheet("Bob") == toy().state.sheet("Bob")


def test_a_house_rule_changes_and_the_others_stay(toy):
    duel = toy(rules={"round_limit": 7}).play("referee: rule Needs.Strike=12")
    assert duel.events == [RuleChanged("needs.strike", 12)]
    assert (duel.state.rules.needs, duel.state.rules.round_limit) == (Needs(12), 7)


@pytest.mark.parametrize("ruling", [Set("Ann", "life", 3), Rule("round_limit", 3)])
def test_the_rules_resume_after_a_change(toy, ruling):
    ends = replace(TOY, resume=lambda turn: turn.emit(DuelEnded((), "resumed")))
    assert decide(ends, toy().state, ruling).events[-1] == DuelEnded((), "resumed")


def test_bonuses_add_up_and_last_for_their_owners_next_roll(toy):
    duel = toy("roll").play("referee: bonus Bob -5", "referee: bonus Ann 1000", "referee: bonus Bob +2")
    assert duel.events[0] == BonusGiven("Bob", -5)
    rolled = duel.play("roll 4 4").events[0]
    assert (rolled.modifiers, rolled.total) == ((("level", 1), ("referee", -3)), 6)
    assert duel.state.bonuses == (("Ann", 1000),)
    assert duel.play("referee: bonus Ann -1000").state.bonuses == ()


def test_momentum_goes_through_the_rule_set(toy):
    assert toy("lead").play("referee: momentum Ann").waiting_for.fighter == "Ann"
    without = replace(TOY, give_momentum=None)
    message = refusal(IllegalMove, decide, without, toy().state, Momentum("Ann"))
    assert message == "The toy rules have no momentum to give."


@pytest.mark.parametrize(("word", "winners"), [("Cy", ("Ann", "Cy")), ("draw", ())])
def test_the_referee_ends_the_duel_for_a_whole_side(toy, word, winners):
    duel = toy(names=THREE, sides={"Cy": "Ann"}).play(f"referee: end {word}")
    assert duel.events == [DuelEnded(winners, "the referee says so")]


@pytest.mark.parametrize(
    ("ruling", "kind", "message"),
    [
        (Bonus("Ann", -1001), MalformedInput, "A bonus is at most 1,000 either way."),
        (
            Bonus("cy", 1),
            IllegalMove,
            "Cy is out of the duel (yielded).\nUndo to a step where they still stood.",
        ),
        (Set("Ann", "name", "Al"), IllegalMove, "A fighter's name cannot change during a duel."),
        (Set("Ann", "side", "red"), IllegalMove, "A fighter's side cannot change during a duel."),
        (
            Set("Ann", "lif", 1),
            MalformedInput,
            "'lif' is not something to set in the toy rules.\nThe nearest is 'life'.",
        ),
        (
            Set("Ann", "life", 0),
            MalformedInput,
            "life cannot be '0'.\nIt takes a whole number from 1 to 20 (hits to fall).",
        ),
        (Note("hello"), MalformedInput, "Note is not a ruling on the game."),
    ],
)
def test_a_bad_ruling_is_refused(toy, ruling, kind, message):
    state = toy(names=THREE).play("Cy: yield").state
    assert refusal(kind, decide, TOY, state, ruling) == message
