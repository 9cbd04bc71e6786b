"""The greedy bot's estimates, against every way that the dice can fall in a real duel."""

from collections import Counter

import pytest

from duellog.commands.heroic.moves import BUILT_IN
from duellog.commands.questions import RollQuestion
from duellog.commands.turn import Turn
from duellog.events import heroic as events
from duellog.events.common import DiceRolled
from duellog.policies.heroic.prospects import blow, matchup, prospect, threat
from duellog.rulesets.heroic import RULESET
from support.heroic import BEAST, DAGGER, SHIELD, having, opened

MOVES = BUILT_IN.moves


def sides(table):
    return matchup(table.state.rules, *table.state.sheets), table["Ann"], table["Bob"]


def outcomes(state, answer, chance=1.0):
    """The chances of what comes of Ann's declared action, if Bob always gives this answer."""
    (question,) = RULESET.waiting(state)
    faces = range(1, question.sides + 1) if isinstance(question, RollQuestion) else [None]
    found, chance, con = Counter(), chance / len(faces), state.fighter("Bob").con
    for face in faces:
        turn = Turn(RULESET.evolve, state)
        RULESET.on_roll(turn, question, (face,)) if face else RULESET.on_move(turn, "Bob", answer)
        kinds, first = {type(each) for each in turn.events}, turn.events[0]
        if events.Wounded in kinds:
            left = turn.state.fighter("Bob").con
            found.update(lands=chance, kills=chance * (not left))
            found.update(harm=chance * (0.75 * (con - left) / con if left else 1))
        elif isinstance(first, DiceRolled) and first.fighter == "Bob" and first.success:
            found.update(foiled=chance)
        elif turn.state.fighter("Bob").conditions > state.fighter("Bob").conditions:
            found.update(lands=chance)
        elif getattr(first, "success", True) is not False or first.fighter == "Bob":
            found.update(outcomes(turn.state, answer, chance))
    return found


@pytest.mark.parametrize(
    ("position", "move", "answer"),
    [
        (lambda: opened({"damage": "1d4+2"}, SHIELD | {"con": 5, "armor": 1}), "attack", "block"),
        (
            lambda: opened({"damage": "1d4"}, BEAST | {"con": 7, "hide": 3, "dex": 18}),
            "attack lunge",
            "sidestep",
        ),
        (lambda: opened({"to_hit": 15}, DAGGER | {"to_hit": -3}), "minor", "parry"),
        (lambda: opened({"damage": "1d2"}, {"to_hit": 20}).play("knock @ 20"), "attack feint", "avoid"),
        (lambda: having(opened(bob=BEAST | {"level": 1}), "Ann", "distracted"), "minor", "take"),
        (lambda: opened(DAGGER), "bind", "avoid"),
    ],
)
def test_the_prospect_of_a_roll_is_exact(position, move, answer):
    table = position()
    promise = prospect(*sides(table), MOVES[move])
    found = outcomes(table.play(move).state, answer)
    for key in ("foiled", "lands", "kills", "harm"):
        assert getattr(promise, key) == pytest.approx(found[key]), key


@pytest.mark.parametrize(
    ("damage", "con", "kills", "error"),
    [("2d6", 7, 21 / 36, 0), ("1d100", 98, 0.03, 0), ("4d6", 18, 206 / 1296, 0.0125)],
)
def test_the_chance_of_a_kill_is_exact_for_few_dice_and_close_for_many(damage, con, kills, error):
    match, _, _ = sides(opened({"damage": damage}))
    assert blow(match, "Ann", "Bob", con, "attack", "")[1] == pytest.approx(kills, abs=error + 1e-9)


def test_a_threat_is_the_best_two_blows_that_can_be_paid_for():
    match, ann, bob = sides(opened({"level": 2}, BEAST | {"level": 1, "con": 8}))
    attack, minor = (prospect(match, ann, bob, MOVES[move]) for move in ("attack", "minor"))
    assert threat(match, ann, bob) == pytest.approx(
        max(attack.harm + (1 - attack.kills) * minor.harm, minor.harm + attack.harm)
    )


@pytest.mark.parametrize(("condition", "left"), [("knocked", "cp 5"), ("disarmed", "strikes 0")])
def test_a_threat_allows_for_the_price_of_getting_ready(condition, left):
    hindered = having(opened({"level": 6}), "Ann", condition)
    assert (
        threat(*sides(hindered)) == threat(*sides(opened({"level": 6}).play(f"referee: set Ann {left}"))) > 0
    )


def test_one_with_nothing_left_is_no_threat():
    assert threat(*sides(opened({"level": 1}).play("referee: set Ann strikes 0"))) == 0
