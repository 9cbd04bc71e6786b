import pytest

from duellog.events import common, table
from duellog.events.common import DiceRolled
from duellog.projections.narration import listed, narrate_shared
from support.toy import Dealt, Drew

SHEETS = ({"name": "Ann"}, {"name": "Bob"})


def test_a_list_reads_as_english():
    assert [listed("abc"[:count]) for count in range(4)] == ["", "a", "a and b", "a, b and c"]


@pytest.mark.parametrize(
    ("event", "sentence"),
    [
        (DiceRolled("Ann", "luck", 6, (5,), (), 5), "Ann rolls for luck: 5."),
        (
            DiceRolled("Ann", "luck", 6, (5, 2), (("skill", 1), ("mud", -2)), 6, 6, True),
            "Ann rolls for luck: 5+2 +1 skill -2 mud = 6, needs 6: success.",
        ),
        (DiceRolled("Ann", "luck", 6, (5,), (), 5, 6, False), "Ann rolls for luck: 5, needs 6: failure."),
        (common.BonusGiven("Ann", 2), "The referee gives Ann +2 on the next roll."),
        (common.ValueSet("Ann", "bound", True), "The referee sets Ann's bound to true."),
        (common.SheetChanged("Ann", {"ac": 3, "size": "small"}), "Ann's sheet now has ac 3 and size small."),
        (common.RuleChanged("counters", ["6c"]), 'House rule: counters is now ["6c"].'),
        (common.Yielded("Ann"), "Ann yields."),
        (common.DuelEnded((), "time is up"), "The duel is a draw: time is up."),
        (common.DuelEnded(("Ann",), "Cy fell"), "Ann wins: Cy fell."),
        (common.DuelEnded(("Ann", "Bob"), "Cy fell"), "Ann and Bob win: Cy fell."),
        (Drew("Ann", ("Ah",)), 'Drew: fighter Ann, cards ["Ah"].'),
        (Dealt(), "Dealt."),
        (table.Opened("toy", 1, "", {}, SHEETS, (), False, "c0"), "Ann and Bob meet under the toy rules."),
        (
            table.Opened("toy", 1, "", {}, SHEETS, ("Ann",), False, "c0"),
            "Ann and Bob meet under the toy rules. The dice are committed: c0.",
        ),
        (table.Forked("k3", 4), "This line leaves k3 after step 4."),
        (table.Committed("c1", False), "The dice have a new commitment: c1."),
        (table.WordGiven("Ann", "owl"), "Ann gives a word for the dice: owl"),
        (table.DiceChanged("Ann", "table"), "Ann now uses table dice."),
        (table.DiceKnown(), "Seeded play goes on with known dice."),
        (table.Revealed(), "The referee reveals the seed and every hand."),
        (table.Noted("rain"), "The referee notes: rain"),
        (table.SecretNoted("rain"), "The referee notes in private: rain"),
        (table.Undone(3), "The referee undoes play back to step 3."),
        (table.Hidden("Ann", "draws"), "Ann draws."),
        (table.Hidden("referee", "makes a note"), "The referee makes a note."),
    ],
)
def test_each_shared_event_has_a_sentence(event, sentence):
    assert narrate_shared(event) == sentence
