"""The general laws, and the one secret: a push that is not yet revealed."""

from random import Random

import pytest

from duellog.commands.decide import decide
from duellog.errors import Refusal
from duellog.events import heroic as events
from duellog.events.common import SecretEvent
from duellog.events.inputs import Move, Roll
from duellog.rulesets.heroic import RULESET
from duellog.testing import check
from support.heroic import duel, fighter, opened
from support.refusals import refusal, sees


def test_drawn_sheets_rules_and_rulings_break_nothing_and_reach_every_move_and_event():
    # A two-sided die makes tied rounds, and so last actions, common.
    report = check(RULESET, rules={"initiative.die": 2}, examples=60, seed=1, vary_rules=True, rulings=True)
    assert report.ok, report.failure.text
    assert [name for name, count in (*report.moves.items(), *report.events.items()) if not count] == []
    assert max(report.fighters) > 2


def ann_pushes(push):
    return duel({"level": 2}, {}, fighter("Cy", side="Ann")).play(f"Ann: push {push}", "Bob: push 3")


def all_that_is_shown(table, seat):
    view = RULESET.view(table.state, seat)
    tries = [Move("Ann", "push 1"), Move("Cy", "push 4"), Move("Cy", "attack"), Roll("Ann", (1,))]
    return [
        *(view, RULESET.scene(view), RULESET.questions(table.state), RULESET.resample(view, Random(1))),
        *(show(view, name) for name in view.names for show in (RULESET.describe, RULESET.status)),
        *(
            refusal(Refusal, decide, RULESET, table.state, given, sees(seat or "spectator"))
            for given in tries
        ),
    ]


@pytest.mark.parametrize("seat", ["Bob", "Cy", None])
def test_nobody_else_can_tell_one_push_from_another_not_even_an_ally(seat):
    assert all_that_is_shown(ann_pushes(0), seat) == all_that_is_shown(ann_pushes(2), seat)


def test_a_fighter_sees_their_own_push_and_all_see_it_once_it_is_revealed():
    def pushes(table, seat):
        return [RULESET.describe(RULESET.view(table.state, seat), name)["push"] for name in table.state.names]

    table = ann_pushes(2)
    assert (pushes(table, "Ann"), pushes(table, None)) == ([2, None, None], [None, None, None])
    assert pushes(table.play("Cy: push 0"), None) == [2, 3, 0]


def test_a_hidden_push_is_resampled_from_those_that_could_be_paid():
    view = RULESET.view(ann_pushes(1).state, "Bob")
    guesses = {RULESET.resample(view, Random(seed)) for seed in range(30)}
    assert guesses == {ann_pushes(push).state for push in range(3)}


def test_nothing_else_is_secret():
    assert [kind for kind in RULESET.evolve if issubclass(kind, SecretEvent)] == [events.PushChosen]
    assert [kind for kind in RULESET.evolve if kind.discloses] == [events.PushesRevealed]
    state = opened().state
    assert RULESET.resample(RULESET.view(state, None), Random(1)) == state
