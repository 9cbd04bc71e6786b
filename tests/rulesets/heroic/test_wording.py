"""Moves as people type them, their prices in words, and refusals that teach the rule."""

import pytest

from duellog.commands.spelling import read_move
from duellog.errors import IllegalMove, MalformedInput
from duellog.rulesets.heroic import RULESET
from support.heroic import BEAST, DAGGER, SHIELD, attacked, duel, end_round, having, opened, three, tied
from support.refusals import refusal
from support.table import Table


@pytest.mark.parametrize(
    ("typed", "move"),
    [
        *[("Shield Block", "block"), ("manoeuvre", "maneuver"), ("side-step", "sidestep")],
        *[("lunge", "attack lunge"), ("feint", "attack feint"), ("lunge attack feint", "attack feint lunge")],
        *[("knock + attack", "knock attack"), ("distract&lunge", "distract attack lunge")],
        *[("feint and attack", "attack feint"), ("knock then strike", "knock attack")],
        *[("attack with lunge", "attack lunge"), ("retreat/recover", "retreat recover")],
        *[("free parry", "parry free"), ("+ bind", "bind"), ("minor attack at bob", "minor at Bob")],
        *[("push2", "push 2"), ("push +03", "push 3"), ("push 12", "push 12"), ("no push", "push 0")],
    ],
)
def test_a_move_may_be_typed_in_other_ways(typed, move):
    assert read_move(RULESET, typed, ["Ann", "Bob"]) == move


@pytest.mark.parametrize(
    "typed", ["attack attack", "bind attack", "knock distract attack", "push -1", "push"]
)
def test_no_other_move_stacks(typed):
    assert "is not a move of the heroic rules" in refusal(MalformedInput, read_move, RULESET, typed, [])


def test_a_refusal_says_what_is_allowed():
    assert refusal(IllegalMove, Table.example("koll", until=18).play, "Koll: attack") == (
        "Koll cannot attack: a second attack costs 5 CP, and 2 are left.\n"
        "Koll may: bind, distract, knock, minor, trip, retreat, wait, pass."
    )


def ann(*conditions, **keys):
    return having(opened(keys), "Ann", *conditions)


@pytest.mark.parametrize(
    ("position", "move", "why"),
    [
        (duel, "attack", "a round begins with each fighter's push"),
        (duel, "push 4", "a push is at most 3"),
        (lambda: duel({"level": 2}), "push 3", "they have only 2 CP to pay with"),
        (lambda: end_round(ann(level=1)), "push 3", "they have only 2 CP to pay with"),
        (opened, "push 1", "pushes are chosen only at the start of a round"),
        (opened, "block", "they have the momentum, and it is not an action"),
        (opened, "attack at Bob", "it takes no target here, so leave out 'at Bob'"),
        (three, "attack", "it must end in at Bob or at Cy"),
        (lambda: having(three(), "Ann", "bound"), "attack at Ann", "Ann is not a standing opponent"),
        (lambda: ann(level=1), "minor", "it costs 2 CP, and 1 is left"),
        (lambda: ann(level=2), "attack lunge", "it costs 3 CP, and 2 are left"),
        (lambda: ann().play("referee: set Ann cp 0"), "wait", "it costs 1 CP, and none are left"),
        (lambda: opened({"level": 4}, rules={"free.strikes": 0}), "attack", "it costs 5 CP, and 4 are left"),
        (lambda: ann("knocked"), "minor", "they are knocked, and must recover first"),
        (lambda: ann("withdrawn"), "attack", "they are withdrawn, and must recover first"),
        (lambda: ann("bound"), "attack", "it needs a ready weapon, and they are bound"),
        (lambda: ann("disarmed"), "knock", "it needs a ready weapon or an off-hand item"),
        (lambda: ann(**BEAST), "bind", "a natural fighter has no weapon to do it with"),
        (lambda: opened(bob=BEAST), "disarm", "the target holds no weapon"),
        (lambda: three(bob=BEAST, cy=BEAST), "bind at Cy", "the target holds no weapon"),
        (opened, "recover", "they have no condition that it would clear"),
        (lambda: having(ann(level=1), "Bob", "withdrawn").play("referee: rule costs.recover=2"), "recover",
         "it costs 2 CP, and 1 is left"),
        (lambda: ann(room=0), "retreat", "there is no room behind them"),
        (lambda: ann("withdrawn"), "retreat", "they are withdrawn"),
        (lambda: ann("waiting"), "wait", "they are waiting"),
        (opened, "rearm", "they are not disarmed"),
        (lambda: ann("disarmed").play("referee: set Ann strikes 0"), "rearm",
         "it takes the free strike, which is spent"),
        (attacked, "block", "it needs a shield"),
        (attacked, "avoid", "a blow is answered with a block, a parry or a sidestep, or is taken"),
        (lambda: having(attacked(DAGGER, {"heavy": True}), "Bob", "bound"), "parry",
         "a dagger cannot parry a heavy attacker, so it needs a ready weapon, and they are bound"),
        (lambda: opened().play("attack feint @ 12"), "parry",
         "a feint, or anything but a blow, is answered with an avoid or a sidestep, or is taken"),
        (lambda: attacked().play("parry @ 19"), "attack",
         "a parry is followed by a riposte, a bind, a disarm or a hold"),
        (lambda: attacked({"level": 2}).play("parry @ 19"), "disarm", "it costs 4 CP, and 1 is left"),
        (lambda: tied(bob={"con": 1}).play("attack @ 20 @ 1"), "minor",
         "a last action is an attack or a pass"),
    ],
)  # fmt: skip
def test_a_refusal_names_the_rule(position, move, why):
    table = position()
    name = table.waiting[0].fighter
    assert refusal(IllegalMove, table.play, f"{name}: {move}").startswith(f"{name} cannot {move}: {why}.\n")


@pytest.mark.parametrize(
    ("position", "move", "price"),
    [
        (duel, "push 0", "free"),
        (duel, "push 2", "2 CP"),
        (lambda: end_round(ann(level=2)), "push 3", "3 CP, 2 from last round"),
        (opened, "pass", "free"),
        (opened, "attack", "the free strike"),
        (three, "knock attack at Cy", "the free strike and 2 CP"),
        (lambda: ann().play("attack @ 2", "pass"), "attack lunge", "8 CP"),
        (lambda: opened(rules={"costs.knock": 1}), "knock", "1 CP"),
        (lambda: attacked(SHIELD), "retreat block", "the free block and 2 CP"),
        (lambda: attacked().play("parry @ 19"), "riposte", "1 CP"),
        (lambda: attacked().play("parry @ 20"), "riposte", "the free riposte"),
        (lambda: tied(bob={"con": 1}).play("attack @ 20 @ 1"), "attack", "the free strike"),
    ],
)
def test_a_move_is_priced_as_things_stand(position, move, price):
    table = position()
    assert RULESET.cost(table.state, table.waiting[0].fighter, move) == price


def test_the_catalogue_gives_each_move_its_usual_price_and_a_line_of_help():
    prices = {info.name: info.cost for info in RULESET.moves}
    assert len(prices) == len(RULESET.moves) == 42
    assert [prices[move] for move in ("push 3", "attack", "attack lunge", "parry free", "avoid", "take")] == [
        *("3 CP", "the free strike, else 5 CP", "the free strike and 3 CP, else 8 CP"),
        *("the free strike", "1 CP", "free"),
    ]
    assert all(info.help.endswith(".") and "None" not in info.help for info in RULESET.moves)


@pytest.mark.parametrize(
    ("move", "kind"), [("bind at Bob", "bind"), ("push 2", "push 2"), ("push 5", "push 3")]
)
def test_every_move_counts_under_one_in_the_catalogue(move, kind):
    assert RULESET.kind(move) == kind
