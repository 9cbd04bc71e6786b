"""The published sample, its narration, and what a page or a terminal is given to draw."""

from pathlib import Path

import pytest

from duellog.events import gladiator as events
from duellog.projections.state import Outcome
from duellog.rulesets.gladiator import RULESET
from support.gladiator import NET, dealt, drawn, duel, exchange, ruled, three_way, wounds
from support.table import Table

SPEAR = {"weapon": "spear"}


def test_spartacus_wins_the_sample_in_round_9():
    table = Table.example("maximus")
    assert (table.step, table.state.round) == (85, 9)
    assert table.state.outcome == Outcome(("Spartacus",), "Maximus was crippled")
    assert wounds(table, "Spartacus") == {"head": 4, "torso": 7}
    assert wounds(table, "Maximus") == {"head": 3, "torso": 3, "right_leg": 7, "left_leg": 7}
    his = [each for each in table.events if isinstance(each, events.Wounded) and each.fighter == "Spartacus"]
    assert sum(each.damage for each in his if each.move in ("kick", "head butt", "eye gouge")) == 9


def test_with_the_shield_penalty_that_it_forgets_the_sample_still_ends_on_the_same_exchange():
    table = Table.example("maximus", rules={"shield_strike_penalty": 1})
    assert (table.step, table.state.outcome.winners) == (85, ("Spartacus",))
    assert wounds(table, "Maximus") == {"head": 3, "torso": 2, "right_leg": 6, "left_leg": 6}


def test_the_sample_pits_numbered_cards_in_eight_pairs_of_suits():
    cards = [each.card for each in Table.example("maximus").events if isinstance(each, events.CardPlayed)]
    pairs = list(zip(cards[::2], cards[1::2], strict=True))
    numbered = {lead[1] + answer[1] for lead, answer in pairs if "A" not in lead + answer}
    assert (len(pairs), numbered) == (27, {"hs", "hc", "sh", "sc", "sd", "dh", "dd", "cd"})


def test_the_sample_is_told_with_its_arithmetic():
    golden = Path(__file__).with_name("maximus.txt").read_text(encoding="utf-8")
    assert Table.example("maximus").story.replace(". ", ".\n").splitlines() == golden.splitlines()


def broke_off(inches):
    return drawn().play("Ann: break", "Bob: keep As 2s 3s", f"@ {inches}")


@pytest.mark.parametrize(
    ("position", "told"),
    [
        (lambda: broke_off(1), "Ann chooses to break off. Bob keeps A♠ 2♠ 3♠. All have chosen, and Ann will"),
        (lambda: broke_off(1), "Ann rolls for break: 1. Ann breaks off, moves 1 inch and is out."),
        (lambda: broke_off(2), "Ann breaks off, moves 2 inches and is out."),
        (lambda: exchange("Ad", "3c", bob={"armor": ["head"]}), "against Bob: a blank (helmet). "),
        (lambda: exchange("4h", "4d", ann=SPEAR), "Ann's 4 +1 reach = 5 beats Bob's 4."),
        (lambda: exchange("5d", "4h", bob=SPEAR), "Ann's 5 is level with Bob's 4 +1 reach = 5."),
        (lambda: exchange("Ah", "5c", "Bob kicked true"), "with 5♣: 5 ÷2 kicked ÷2 led sand = 1."),
        (lambda: exchange("3s", "2c").play("@ 4"), "takes 1 -2 shield arm -1 shield strike = -2, so 0, to"),
        (lambda: exchange("6h", "2c", "Bob right_arm 2").play("@ 3"), "now 6 of 6. Bob loses the use of the"),
        (lambda: exchange("6h", "2c", "Bob right_arm 2").play("@ 3"), "the right arm, and drops the sword."),
        (lambda: exchange("Ad", "2c", "Bob head 5"), "Ann wins: Bob was killed by wounds to the head."),
        (lambda: exchange("Ah", "4s", bob=NET), "Bob's net entangles Ann. The leader is entangled, so the"),
        (
            lambda: exchange("4c", "6d", "Bob entangled true", rules={"net_escape": 3}),
            "Bob struggles in the net: 0 +3 = 3, needs 3. Ann's 4 beats Bob's 3."
            " Ann keeps the initiative. Bob is free of the net.",
        ),
        (
            lambda: three_way("4c", "4d", "3c", "3d"),
            "Ann must also lead a blind card against Cy. Ann turns up 4♦ against Cy.",
        ),
        (lambda: dealt("4c", "", "").play("4c at Bob", "Ann: yield"), "Nobody has the initiative."),
        (lambda: duel().play("referee: momentum Bob"), "The referee gives Bob the next lead."),
    ],
)
def test_what_the_sample_leaves_out_is_told_too(position, told):
    assert told in position().story


def test_a_fighter_is_described_with_wounds_gear_conditions_and_cards():
    table = drawn({"armor": ["head"], "face_shield": True, "weapon": "spear"}, {})
    ruled(table, "Ann left_arm 7", "Ann entangled true").play("Ann: keep 3h 4h 5h")
    assert RULESET.describe(table.state, "Ann")["choice"] == ["3h", "4h", "5h"]
    table.play("Bob: keep 2s 3s 4s", "@ 6 @ 1", "3h")
    assert RULESET.describe(table.state, "Ann") == {
        "wounds": {"head": 0, "torso": 0, "right_arm": 0, "left_arm": 7, "right_leg": 0, "left_leg": 0},
        "capacity": {"head": 6, "torso": 8, "right_arm": 6, "left_arm": 6, "right_leg": 6, "left_leg": 6},
        "lost": ["left_arm"], "weapon": "spear", "off_hand": "none", "armor": ["head"], "face_shield": True,
        "conditions": ["entangled"], "struggle": 0,
        "hand": ["4h", "5h"], "choice": None, "discards": ["Ah", "2h"], "played": ["3h"], "out": "",
    }  # fmt: skip


HURT = ["head 1", "torso 2", "right_arm 3", "left_leg 4"]
ALL = ["kicked true", "sand true", "gouged true", "entangled true"]


@pytest.mark.parametrize(
    ("rulings", "status"),
    [
        ([], "A♥ 2♥ 3♥ 4♥ 5♥; unhurt"),
        (["sand true", "torso 2", "left_leg 4"], "A♥ 2♥ 3♥ 4♥ 5♥; sand; torso 2/8, left leg 4/6"),
        (HURT, "A♥ 2♥ 3♥ 4♥ 5♥; H1 T2 RA3 LL4"),
        (HURT + ALL, "A♥ 2♥ 3♥ 4♥ 5♥; kicked sand gouged entangled; H1 T2 RA3 LL4"),
        ([*HURT, *ALL, "left_arm 1"], "A♥ 2♥ 3♥ 4♥ 5♥; kicked sand gouged entangled; H1 T2 RA3 LA1…"),
        (["sand true", "head 6"], "was killed; head 6/6"),
    ],
)
def test_the_status_fits_one_short_line(rulings, status):
    assert RULESET.status(ruled(drawn(), *(f"Ann {each}" for each in rulings)).state, "Ann") == status


def test_the_scene_shows_the_initiative_the_cards_led_and_a_blow_that_awaits_its_location():
    assert RULESET.scene(duel().state) == {"initiative": None, "leads": [], "blow": None}
    table = dealt("6h", "4c", "").play("6h at Bob", "draw As")
    lead = {"fighter": "Ann", "against": "Bob", "card": "6h", "value": 6, "trick": None}
    blind = {"fighter": "Ann", "against": "Cy", "card": "As", "value": 0, "trick": "kick"}
    assert RULESET.scene(table.state) == {"initiative": "Ann", "leads": [lead, blind], "blow": None}
    blow = {"fighter": "Ann", "against": "Bob", "margin": 2}
    assert RULESET.scene(table.play("4c").state) == {"initiative": "Ann", "leads": [blind], "blow": blow}
