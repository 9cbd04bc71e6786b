"""What may be typed on a sheet or as a move, and what a refusal says."""

import pytest

from duellog.commands.setup import plain, read_sheet, read_sheets
from duellog.commands.spelling import read_cards, read_move
from duellog.errors import IllegalMove, MalformedInput
from duellog.rulesets.gladiator import RULESET
from support.gladiator import dealt, drawn, duel


def sheet(**keys):
    return plain(read_sheet(RULESET, {"name": "Ann"} | keys))


def test_a_bare_sheet_has_sword_and_shield_and_no_armour():
    assert sheet() == {
        "name": "Ann",
        "weapon": "sword",
        "off_hand": "shield",
        "armor": [],
        "face_shield": False,
    }


@pytest.mark.parametrize(
    ("typed", "armor"),
    [
        (["Helmet", "body armour", "Left Leg"], ["head", "torso", "left_leg"]),
        ("helmet, body", ["head", "torso"]),
        ("['helmet', \"right_arm\", ]", ["head", "right_arm"]),
        (["helmet", "head"], ["head"]),
    ],
)
def test_armour_is_named_by_location_or_by_piece(typed, armor):
    assert sheet(armour=typed)["armor"] == armor


@pytest.mark.parametrize(
    "keys", [{"weapon": "net"}, {"off_hand": "sword"}, {"armor": ["tail"]}, {"armor": 3}, {"face_shield": 2}]
)
def test_a_bad_value_is_refused_by_name(keys):
    with pytest.raises(MalformedInput, match=f"^Ann's sheet: {next(iter(keys))} cannot be"):
        sheet(**keys)


def test_every_ready_made_sheet_reads_back_as_itself():
    for typed in RULESET.ready_made:
        assert sheet(**sheet(**typed)) == sheet(**typed)


def test_four_fighters_are_too_many():
    with pytest.raises(MalformedInput, match="2 to 3 fighters, not 4"):
        read_sheets(RULESET, RULESET.ready_made[:4])


@pytest.mark.parametrize(
    ("typed", "move"),
    [
        ("PLAY a♥", "play Ah"),
        ("5h", "play 5h"),
        ("lead 5 ♦ at bob", "play 5d at Bob"),
        ("answer ace of spades", "play As"),
        ("keep A♠, 4H, 6d", "keep As 4h 6d"),
        ("Break off", "break"),
    ],
)
def test_moves_are_read_as_people_type_them(typed, move):
    assert read_move(RULESET, typed, ("Ann", "Bob")) == move


@pytest.mark.parametrize("typed", ["play 7h", "keep As 4x", "5h 6h", "throw 5h", ""])
def test_anything_else_is_malformed(typed):
    with pytest.raises(MalformedInput, match="is not a move of the gladiator rules"):
        read_move(RULESET, typed, ())


def test_cards_are_read_as_people_type_them():
    assert read_cards(RULESET, "A♠ 2 ♥, 3 of clubs") == ("As", "2h", "3c")


def leading():
    return dealt("2c 3c 4c", "")


@pytest.mark.parametrize(
    ("position", "move", "why"),
    [
        (drawn, "play 2h", "a round begins with keeping 3 of the cards drawn"),
        (drawn, "keep 2h 3h", "it takes 3 cards, not 2"),
        (drawn, "keep", "it takes 3 cards, not 0"),
        (drawn, "keep 2h 2h 3h", "a card can be kept only once"),
        (drawn, "keep 2h 6h 6d", "the hand has no 6h or 6d"),
        (leading, "break", "that is chosen at the start of a round, before any card is played"),
        (leading, "play 2c 3c", "it takes 1 card, not 2"),
        (leading, "play 6h", "the hand has no 6h"),
        (leading, "play 2c at Bob", "it takes no target here, so leave out 'at Bob'"),
        (lambda: dealt("2c", "", "").play("2c at Bob", "Bob: yield"), "play 2c", "the hand has no 2c"),
        (lambda: dealt("2c", "", ""), "play 6h at Cy", "the hand has no 6h"),
        (
            lambda: duel(rules={"cards_drawn": 2}).play("Ann: draw 2c 3c", "Bob: draw 2d 3d"),
            "keep 2c",
            "it takes 2 cards, not 1",
        ),
    ],
)
def test_a_refusal_teaches_the_rule(position, move, why):
    with pytest.raises(IllegalMove) as refusal:
        position().play(f"Ann: {move}")
    assert refusal.value.cause == f"Ann cannot {move}: {why}."


def test_a_moves_kind_is_its_verb():
    assert list(map(RULESET.kind, ["keep As 2h 3h", "play 2h at Bob", "break"])) == ["keep", "play", "break"]
