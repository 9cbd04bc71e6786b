from random import Random

from msgspec.structs import replace
from pytest import approx

from duellog import Game
from duellog.analysis.bots.simple import random_bot, simple_bots
from duellog.analysis.playout import Luck, play_on
from duellog.analysis.valuation.practice import Origin, practise
from duellog.analysis.valuation.race import Contest, race
from duellog.analysis.valuation.rollouts import Rollouts, Start
from duellog.analysis.valuation.valuation import learn
from duellog.duels.secrecy.seat_view import Known
from support.analysis import BRAWL, brawl, opening, true_chance

BOTS = simple_bots(BRAWL, ("Cook", "Sailor"), "random", {})


def brawl_from(grit, rounds):
    return opening(brawl(cook=f"grit = {grit}", sailor=f"grit = {grit}", rules=f"round_limit = {rounds}"))[1]


def practice_from(state, count):
    duels = ((0, Origin(Known(state, False), True), key) for key in range(count))
    return practise(BRAWL, duels, lambda: BOTS, random_bot(BRAWL), 100_000)


def test_a_valuation_learns_who_is_ahead():
    state = brawl_from(9, 50)
    valuation = learn(practice_from(state, 200), state.sheets, 0)
    later = replace(state, round=3)
    ahead, behind = valuation([later.with_fighter(name, grit=2) for name in ("Sailor", "Cook")])[:, 0, 0]
    assert 0 < behind < 0.3 and 0.7 < ahead < 1


def test_a_valuation_is_surer_for_knowing_how_the_dice_fell():
    state = brawl_from(9, 50)
    played = practice_from(state, 300)
    blind = [replace(duel, rounds=[(facts, {}) for facts, _ in duel.rounds]) for duel in played]
    knowing, unknowing = (learn(each, state.sheets, 0).doubt(each, 1)[0] for each in (played, blind))
    assert knowing < 0.7 * unknowing


def test_a_watcher_that_is_an_empty_collection_is_still_told_each_step():
    class Steps(list):
        def __call__(self, *step):
            self.append(step)

    steps = Steps()
    assert play_on(BRAWL, brawl_from(4, 3), BOTS, Luck(0), Random(0), watch=steps)[1] == len(steps) > 0


def test_rollouts_with_no_valuation_agree_with_the_exact_odds():
    game = Game(BRAWL, brawl_from(4, 3))
    start = Start(Known(game.state, False), 0, 500)
    rollouts = Rollouts(BRAWL, lambda: BOTS, None, game.state.round)
    values = rollouts.values([start, start._replace(first=("Cook", "wait"))], "seed")[:, 0, 0]
    exact = [float(true_chance(each.state, "Cook")) for each in (game, game.play("Cook: wait"))]
    assert values == approx(exact, abs=0.02)


def test_a_race_names_a_better_move_only_where_there_is_one():
    # Each is one blow from the floor, so to jab is best.
    state = brawl_from(1, 3)
    moves = BRAWL.questions(state)[0].moves
    contests = [Contest(Known(state, False), 0, "Cook", move, moves) for move in ("wait", "jab")]
    rollouts = Rollouts(BRAWL, lambda: BOTS, None, state.round)
    assert race(rollouts, contests, "seed", effort=100, least=0.01, draw=0) == ["jab", None]
