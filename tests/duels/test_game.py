"""A duel in memory plays as a stored one does."""

import copy
import pickle
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from math import comb
from random import Random

import pytest
from msgspec import json

from duellog import Game, IllegalMove, MalformedInput, NotFound, OutOfTurn, Refusal
from duellog.events import DiceRolled, DuelEnded, Noted
from duellog.events.heroic import Wounded
from support.duels import OPENING, PAIRS, start
from support.refusals import refusal


@pytest.fixture
def game():
    return Game.new("heroic", PAIRS["heroic"])


def any_line(game, random):
    name, asked = next(iter(game.waiting.items()))
    if "moves" in asked:
        return f"{name}: {random.choice(asked['moves'])}"
    return random.choice(game.outcomes())[0]


@pytest.mark.parametrize("ruleset", PAIRS)
def test_it_plays_step_for_step_as_a_stored_duel(log, ruleset):
    rules = {"round_limit": 3}
    duel, random = start(log, ruleset, dice="table", house_rules=rules), Random(0)
    games = [Game.new(ruleset, PAIRS[ruleset], house_rules=rules)]
    while games[-1].outcome is None:
        games.append(game := games[-1].play(line := any_line(games[-1], random)))
        position = log.do(duel, line, seat="referee")
        assert (game.waiting, game.outcome) == (position.waiting, position.outcome)
    for game, step in zip(games, log.replay(duel), strict=True):
        stored = log.game(duel, at=step.step)
        assert (stored, hash(stored), stored.events) == (game, hash(game), game.events)
        assert json.decode(json.encode(game.events)) == step.events[step.step == 0 :]
    assert isinstance(games[-1].events[-1], DuelEnded)
    assert (games[-1].outcomes(), games[-1].waiting) == ([], {})


def test_playing_leaves_the_game_as_it_was(game):
    before = game.state
    assert game.play(*OPENING) != game
    assert game.state is before
    with pytest.raises(AttributeError):
        game.state = None


def test_two_ways_to_one_position_are_one_game(game):
    one, other = game.play("Koll: push 1", "Fell: push 0"), game.play("Fell: push 0\nKoll: push 1")
    assert one.events != other.events
    assert len({one, other, game}) == 2


def test_it_waits_for_every_die_whatever_the_set_up_says():
    game = Game.new("swashbuckler", PAIRS["swashbuckler"], dice="seeded", seed="s", words=True, name="x")
    assert game.waiting["Rudolf"] == {"roll": "2d6", "for": "initiative"}


@pytest.mark.parametrize(
    ("kind", "lines"),
    [
        (OutOfTurn, ["Fell Beast: attack"]),
        (IllegalMove, ["Koll: block"]),
        (IllegalMove, ["Koll: attack @ 21"]),
        (MalformedInput, ["Koll: attack", "atack"]),
        (MalformedInput, ["Nobody: attack"]),
    ],
)
def test_a_refusal_is_the_stored_duels(log, game, kind, lines):
    duel = log.do(start(log, dice="table"), *OPENING).id
    assert refusal(kind, game.play(*OPENING).play, *lines) == refusal(
        kind, log.do, duel, *lines, seat="referee"
    )


@pytest.mark.parametrize(
    "line", ["referee: undo", "referee: undo 0", "referee: commit", "referee: reveal", "Koll: orders block"]
)
def test_what_needs_a_log_is_refused(game, line):
    assert "needs a stored duel" in refusal(Refusal, game.play, line)


def test_the_referee_rules_on_it(game):
    assert game.play("referee: set Koll con 3").state.fighter("Koll").con == 3
    noted = game.play("referee: note Rain.")
    assert (noted, noted.events) == (game, (Noted("Rain."),))


def test_the_outcomes_of_a_roll_give_its_exact_chance(log, stored_koll):
    game = log.game("koll", at=35)
    held = sum(chance for line, chance in game.outcomes() if game.play(line).events[0].success)
    assert (held, float(held)) == (Fraction(6, 20), log.chance("koll", at=35)["Koll"])
    assert isinstance(game.play("Koll: roll 3").events[0], DiceRolled)
    assert isinstance(game.play("Koll: roll 3", "roll 2").events[1], Wounded)
    assert "no step 51" in refusal(NotFound, log.game, "koll", at=51)


def test_a_move_has_no_outcomes(game):
    assert game.outcomes() == []


def test_every_hand_is_an_outcome_of_a_draw():
    outcomes = Game.new("gladiator", PAIRS["gladiator"]).outcomes()
    assert len(dict(outcomes)) == comb(24, 5)
    assert {chance for _, chance in outcomes} == {Fraction(1, comb(24, 5))}


def about_to_roll(damage):
    game = Game.new("heroic", PAIRS["heroic"]).play(f"referee: set Koll damage {damage}", *OPENING)
    return game.play("Koll: attack @ 19", "take")


@pytest.mark.parametrize(("count", "throws"), [(2, 36), (6, 462)])
def test_a_large_pool_has_no_order_and_the_same_totals(count, throws):
    outcomes, totals, due = about_to_roll(f"{count}d6").outcomes(), Counter(), Counter({0: Fraction(1)})
    for line, chance in outcomes:
        totals[sum(map(int, line.split()[2:]))] += chance
    for _ in range(count):
        due = sum(
            (Counter({total + face: p / 6 for total, p in due.items()}) for face in range(1, 7)), Counter()
        )
    assert (len(outcomes), totals) == (throws, due)


def test_too_many_outcomes_are_refused():
    assert "limit of 500,000" in refusal(MalformedInput, about_to_roll("100d1000").outcomes)


def test_a_forks_game_has_its_changes_and_its_steps_events(log, stored_koll):
    game = log.game(log.fork("koll", 35, set={"Koll": {"con": 9}}).id)
    assert (game.state.fighter("Koll").con, game.events) == (9, log.game("koll", at=35).events)


def test_it_can_be_copied_and_sent_to_another_process(game):
    game = game.play(*OPENING)
    for twin in (pickle.loads(pickle.dumps(game)), copy.deepcopy(game)):
        assert (twin, twin.events) == (game, game.events)


def test_it_loads_no_database_library():
    script = "import sys, duellog; duellog.Game.new('heroic', ['Koll', 'Ogre']); print(*sys.modules)"
    assert "sqlalchemy" not in subprocess.check_output([sys.executable, "-c", script], text=True).split()
