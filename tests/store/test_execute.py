"""Writes that are overtaken between deciding and saving."""

import pytest

from duellog import Conflict, OutOfTurn
from duellog.duels.handlers.messages import Fork, NewDuel
from support.duels import OPENING, lines_of, start
from support.races import overtake
from support.stores import notes, problems


@pytest.fixture
def duel(log):
    return log.do(start(log, dice="table"), *OPENING).id


def test_a_move_is_decided_again_on_what_overtook_it(log, duel, monkeypatch):
    overtake(monkeypatch, lambda: log.do(duel, "Fell Beast: yield"))
    with pytest.raises(OutOfTurn, match="over"):
        log.do(duel, "Koll: say Have at you!", "Koll: attack")
    assert lines_of(log, duel)[5:] == ["Fell Beast: yield"]


def test_one_that_is_always_overtaken_lands_all_the_same(log, duel, monkeypatch):
    overtake(monkeypatch, lambda: log.do(duel, "referee: note rival"), times=1_000)
    log.do(duel, "Koll: say Mine.", "referee: note ours")
    assert notes(log, duel)[-1] == "ours" and len(notes(log, duel)) < 20 and problems(log) == []


def test_orders_that_overtake_a_move_answer_it(log, duel, monkeypatch):
    overtake(monkeypatch, lambda: log.do(duel, "Fell Beast: orders sidestep"))
    log.do(duel, "Koll: attack", "Koll: roll 19")
    assert lines_of(log, duel)[-1] == "Fell Beast: sidestep"


@pytest.mark.parametrize("line", ["referee: note once", "Koll: orders block", "Koll: say Once."])
def test_a_retry_that_overtakes_its_original_is_stored_once(database, log, duel, monkeypatch, line):
    dumps = []
    overtake(monkeypatch, lambda: (log.do(duel, line, line, key="k"), dumps.append(database.dump())))
    log.do(duel, line, line, key="k")
    assert [database.dump()] == dumps


@pytest.mark.parametrize(
    "asked", [Fork(at=2, key="k"), NewDuel(ruleset="heroic", fighters=["Koll", "Ogre"], key="k")]
)
def test_so_is_a_new_duel(log, duel, monkeypatch, asked):
    made = []
    overtake(monkeypatch, lambda: made.append(log.send(asked, duel).id))
    assert [log.send(asked, duel).id] == made and log.count() == 2


def test_an_amendment_that_is_overtaken_keeps_to_the_step_that_it_expected(log, duel, monkeypatch):
    overtake(monkeypatch, lambda: log.do(duel, "referee: note rival"))
    with pytest.raises(Conflict, match="moved on"):
        log.amend(duel, 3, "Koll: roll 5", expect=4)
    assert log.show(duel).step == 5


def test_a_key_serves_a_seats_move_and_its_comment_apart(log, duel):
    first = log.comment(duel, 1, "Bold.", by="Koll", key="k")
    assert log.do(duel, "Koll: attack", by="Koll", key="k").step == 5
    assert log.comment(duel, 1, "Bold.", by="Koll", key="k") == first
