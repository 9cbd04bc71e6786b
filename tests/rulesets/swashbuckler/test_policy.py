"""The greedy bot."""

from collections import Counter
from random import Random

import pytest
from msgspec.structs import replace

from duellog.commands.questions import RollQuestion
from duellog.commands.turn import Turn
from duellog.rulesets.swashbuckler import RULESET
from support.swashbuckler import RUDOLF, ann_and_bob, attacked, duel, fighter, opened


def choice(table):
    """The bot's move, which must not be a toss-up."""
    (move,) = {RULESET.policy(table.state, table.waiting_for, Random(seed)) for seed in range(8)}
    return move


def mirror_wins(duels, greedy):
    start = duel(RUDOLF | {"name": "Ann"}, RUDOLF | {"name": "Bob"}).state
    random, wins = Random(1), Counter()
    for _ in range(duels):
        state = start
        while state.outcome is None:
            question, turn = RULESET.waiting(state)[0], Turn(RULESET.evolve, state)
            if isinstance(question, RollQuestion):
                RULESET.on_roll(turn, question, tuple(random.choices(range(1, 7), k=question.count)))
            elif question.fighter in greedy:
                RULESET.on_move(turn, question.fighter, RULESET.policy(state, question, random))
            else:
                RULESET.on_move(
                    turn, question.fighter, random.choice([m for m in question.moves if m != "flee"])
                )
            state = turn.state
        wins.update(state.outcome.winners)
    return wins


def test_greedy_beats_random_four_times_in_five():
    assert mirror_wins(400, greedy=["Bob"])["Bob"] >= 320


@pytest.mark.parametrize("greedy", [[], ["Ann", "Bob"]])
def test_a_mirror_match_is_even(greedy):
    wins = mirror_wins(400, greedy)
    # 99.9% of fair runs of 400 fall within 33 of the middle.
    assert wins.total() == 400 and abs(wins["Ann"] - 200) <= 33


@pytest.mark.parametrize(
    ("ann", "bob", "move"),
    [
        pytest.param({}, {"dex": 9, "end": 5, "melee": 2}, "parry", id="nimble"),
        pytest.param({}, {"dex": 5, "end": 9, "weapon": "dagger"}, "dodge", id="tough"),
        pytest.param({}, {"str": 9, "melee": 1, "off_hand": "large shield"}, "block", id="a big shield"),
        pytest.param({}, {"str": 15, "end": 3, "melee": 5, "off_hand": "buckler"}, "bash", id="strong"),
        pytest.param({"weapon": "pike"}, {"dex": 15, "int": 1, "melee": 5}, "disarm", id="against a pike"),
        pytest.param(
            {"weapon": "dagger"}, {"end": 15, "melee": 4, "weapon": "pike"}, "bullfight", id="with one"
        ),
        pytest.param({"weapon": "dagger"}, {"armor": "cloth", "int": 1}, "take", id="safe in armour"),
    ],
)
def test_each_answer_is_chosen_where_it_pays(ann, bob, move):
    assert choice(attacked(ann, **bob)) == move


def test_the_last_ap_for_an_attack_go_on_a_defence_only_against_a_heavy_hit():
    ann, bob = (
        {"int": 1, "weapon": "dagger", "melee": 4},
        {"int": 1, "armor": 4, "melee": 4, "dex": 6, "end": 2},
    )
    assert choice(ann_and_bob(ann, bob).play("attack @ 2 2")) == "take"
    assert choice(ann_and_bob(ann, bob).play("attack @ 6 6")) != "take"


def test_no_ap_are_paid_in_advance_against_an_attack_that_will_hardly_hit():
    rules, bob = {"defend_before_roll": True}, {"int": 1, "dex": 9, "melee": 3}
    assert choice(ann_and_bob({"melee": "unskilled"}, bob, rules).play("attack")) == "take"
    assert choice(ann_and_bob({"melee": 5, "weapon": "pike"}, bob, rules).play("attack")) != "take"


def test_a_bash_is_followed_up():
    assert choice(attacked(off_hand="buckler").play("bash @ 6 6")) == "attack"


def test_the_opponent_most_easily_felled_is_attacked():
    table = opened(fighter("Ann"), fighter("Bob", armor="mesh"), fighter("Cy", upp="373777"), fighter("Di"))
    assert choice(table) == "attack at Cy"


def test_ap_are_kept_for_defence_but_no_round_opens_with_a_wait():
    ann, bob = {"weapon": "unarmed", "melee": 4, "int": 10}, {"weapon": "pike", "armor": "cloth", "int": 10}
    table = ann_and_bob(ann, bob | {"melee": 2})
    assert choice(table) == "attack"
    assert choice(table.play("referee: set Ann ap 2")) == "wait"


@pytest.mark.parametrize(("weapon", "move"), [("pike", "recover"), ("dagger", "attack")])
def test_a_weapon_is_recovered_if_it_is_better_than_fists(weapon, move):
    table = ann_and_bob({"int": 10, "weapon": weapon})
    assert choice(table.play("attack @ 4 4", "disarm @ 6 6", "attack @ 1 1", "wait")) == move


@pytest.mark.parametrize(
    ("bob", "dice", "move"),
    [
        pytest.param({"str": 3}, "5 5", "wound dex", id="to stay standing"),
        pytest.param({"dex": 3, "str": 12}, "5 5", "wound str", id="to stay standing, though strong"),
        pytest.param({"dex": 7, "int": 5}, "4 4", "wound str", id="to keep an AP"),
        pytest.param({"str": 9, "dex": 8, "off_hand": "large shield"}, "4 4", "wound dex", id="to keep a DM"),
    ],
)
def test_a_wound_goes_where_it_costs_least(bob, dice, move):
    assert choice(attacked(**bob).play(f"take @ {dice}")) == move


@pytest.mark.parametrize(("moves", "move"), [(("wait", "flee"), "wait"), (("flee",), "flee")])
def test_only_a_move_that_is_offered_is_chosen(moves, move):
    table = ann_and_bob()
    assert RULESET.policy(table.state, replace(table.waiting_for, moves=moves), Random(1)) == move


def test_a_wound_is_placed_even_where_the_house_rules_leave_no_defence():
    rules = {"disabled_moves": ["parry", "disarm", "dodge", "bullfight"]}
    assert choice(attacked(rules=rules, str=3).play("@ 5 5")) == "wound dex"
