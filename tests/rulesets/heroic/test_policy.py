"""The greedy bot."""

from collections import Counter
from random import Random

import pytest
from msgspec.structs import replace

from duellog.analysis.bots.simple import greedy_bot, random_bot
from duellog.analysis.playout import Luck, play_on
from duellog.rulesets.heroic import RULESET
from support.heroic import (
    BEAST,
    DAGGER,
    SHIELD,
    attacked,
    duel,
    end_round,
    fighter,
    having,
    opened,
    three,
    tied,
)
from support.table import Table

KOLL = RULESET.ready_made[0]
FRAIL = {"con": 1}
HARMLESS = {"armor": 50, "damage": "1d1-1"}
NO_STRIKE = "referee: set Ann strikes 0"


def choice(table):
    """The bot's move, which must not be a toss-up."""
    (move,) = {RULESET.policy(table.state, table.waiting[0], Random(seed)) for seed in range(4)}
    return move


def mirror_wins(ann, bob):
    start = Table("heroic", KOLL | {"name": "Ann"}, KOLL | {"name": "Bob"}).state
    bots, random = {"Ann": ann(RULESET), "Bob": bob(RULESET)}, Random(1)
    return Counter(play_on(RULESET, start, bots, Luck(key), random)[0].outcome.winners for key in range(400))


def test_greedy_beats_random_four_times_in_five():
    assert mirror_wins(random_bot, greedy_bot)["Bob",] >= 320


def test_a_mirror_match_is_even():
    wins = mirror_wins(random_bot, random_bot)
    # 99.9% of fair runs of 400 fall within 33 of the middle.
    assert abs(wins["Ann",] - wins["Bob",]) <= 2 * 33


@pytest.mark.parametrize(
    ("position", "move"),
    [
        pytest.param(lambda: opened(bob=SHIELD), "attack feint", id="past a shield"),
        pytest.param(opened, "knock attack lunge", id="past a parry"),
        pytest.param(lambda: opened(bob=FRAIL), "knock attack", id="no lunge where a scratch will do"),
        pytest.param(
            lambda: opened({"level": 3, "to_hit": 8}, {"level": 1, "armor": 6}),
            "attack lunge",
            id="through armour",
        ),
        pytest.param(lambda: having(opened(), "Ann", "disarmed"), "rearm", id="disarmed"),
        pytest.param(lambda: having(opened(), "Ann", "knocked"), "retreat recover", id="knocked"),
        pytest.param(lambda: having(opened({"room": 0}), "Ann", "knocked"), "recover", id="with no room"),
        pytest.param(lambda: opened({"level": 1}).play(NO_STRIKE), "pass", id="the last CP is kept"),
        pytest.param(lambda: opened(bob={"armor": 50, "damage": "4d6"}), "retreat", id="outmatched"),
        pytest.param(
            lambda: opened({"level": 2}, {"armor": 5, "damage": "4d6", "level": 20}).play(NO_STRIKE),
            "bind",
            id="a great weapon",
        ),
        pytest.param(
            lambda: opened({"level": 3}, HARMLESS, fighter("Cy", side="Ann")).play(NO_STRIKE),
            "maneuver",
            id="for an ally",
        ),
        pytest.param(
            lambda: three(bob={"con": 9}, cy={"con": 8}), "knock attack lunge at Cy", id="the weakest"
        ),
    ],
)
def test_each_action_is_chosen_where_it_pays(position, move):
    assert choice(position()) == move


def test_an_exposed_opponent_is_attacked():
    assert "attack" in choice(having(opened(bob={"ac": 20}), "Bob", "exposed"))


def test_equally_weak_opponents_are_picked_at_random():
    table = three()
    assert {RULESET.policy(table.state, table.waiting_for, Random(seed))[-2:] for seed in range(8)} == {
        "ob",
        "Cy",
    }


@pytest.mark.parametrize(
    ("position", "move"),
    [
        pytest.param(lambda: attacked(SHIELD | {"room": 0}), "block", id="a shield"),
        pytest.param(lambda: attacked(SHIELD), "retreat block", id="a shield and room"),
        pytest.param(lambda: attacked(DAGGER | {"room": 0}), "parry", id="a dagger"),
        pytest.param(lambda: attacked({"con": 3}).play("referee: set Bob cp 0"), "parry free", id="no CP"),
        pytest.param(lambda: attacked(BEAST | {"con": 3}), "retreat sidestep", id="a beast"),
        pytest.param(lambda: attacked({"armor": 20}), "take", id="safe in armour"),
        pytest.param(lambda: attacked(BEAST | {"con": 3}, {"to_hit": 30}), "take", id="no hope"),
        pytest.param(lambda: opened(bob={"room": 0}).play("disarm @ 15"), "avoid", id="a disarm"),
        pytest.param(
            lambda: attacked({"to_hit": 15}, {"damage": "6d6"}).play("parry @ 19"), "disarm", id="skill"
        ),
        pytest.param(lambda: attacked(ann=BEAST).play("parry @ 20"), "riposte", id="a free riposte"),
    ],
)
def test_each_answer_is_chosen_where_it_pays(position, move):
    assert choice(position()) == move


@pytest.mark.parametrize(("ann", "move"), [({}, "attack lunge"), (SHIELD, "attack feint lunge")])
def test_a_last_action_holds_nothing_back(ann, move):
    assert choice(tied(ann, FRAIL).play("attack @ 20 @ 1")) == move


def test_a_push_is_made_where_it_is_free_or_the_first_blow_decides():
    assert choice(end_round(opened())) == "push 3"
    assert choice(duel(FRAIL, FRAIL)) == "push 3"
    assert choice(duel(FRAIL | {"speed": 3}, FRAIL, rules={"initiative.die": 2})) == "push 0"


def test_no_more_is_pushed_than_makes_sure_and_none_that_a_second_attack_needs():
    assert choice(duel(FRAIL, FRAIL, rules={"initiative.die": 2})) == "push 2"
    assert choice(duel(FRAIL, FRAIL | {"speed": 1}, rules={"initiative.die": 2})) == "push 3"
    assert choice(duel({"level": 5}, {"level": 5})) == "push 0"


def test_penalties_are_cleared_before_an_attack_where_that_keeps_the_momentum():
    table = opened({"room": 0}).play("bind @ 20")
    assert choice(having(table, "Ann", "distracted", "overextended")) == "recover"


def test_a_knock_is_followed_up_however_great_the_targets_con():
    assert choice(opened().play("knock @ 20")) == "attack lunge"
    assert "attack" in choice(opened(bob={"con": 81}).play("knock @ 20"))


def test_only_a_move_that_is_offered_is_chosen():
    table = opened()
    assert RULESET.policy(table.state, replace(table.waiting_for, moves=("trip",)), Random(1)) == "trip"
