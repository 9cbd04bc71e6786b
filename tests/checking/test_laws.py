"""Each general law catches a rule set that is broken in its way."""

from dataclasses import replace
from itertools import count

import pytest
from msgspec.structs import replace as changed

from duellog import MoveQuestion, get_ruleset
from duellog.checking.laws import general
from duellog.checking.laws.general import LAWS
from duellog.checking.laws.stored import STORED_LAWS
from duellog.duels.audit import rederive
from duellog.duels.handlers import forking
from duellog.duels.handlers.messages import Inputs
from duellog.duels.handlers.submit import submit
from duellog.testing import check

FAULTS = {}


def breaks(law):
    return lambda make: FAULTS.setdefault(law, make)


def after_each_move(brawl, then):
    def on_move(turn, name, move):
        brawl.on_move(turn, name, move)
        then(turn, name)

    return replace(brawl.RULESET, on_move=on_move)


@breaks("an unfinished duel always waits for something")
def stalls(brawl, monkeypatch):
    return replace(brawl.RULESET, waiting=lambda state: brawl.waiting(state) if state.round < 2 else [])


@breaks("every duel ends")
def never_tires(brawl, monkeypatch):
    return replace(brawl.RULESET, on_move=lambda turn, name, move: turn.emit(brawl.Missed(name)))


@breaks("no fighter acts after the end")
def has_the_last_word(brawl, monkeypatch):
    def on_roll(turn, question, dice):
        brawl.on_roll(turn, question, dice)
        turn.emit(brawl.Missed(question.fighter))

    return replace(brawl.RULESET, on_roll=on_roll)


@breaks("events survive encoding")
def mistypes_an_event(brawl, monkeypatch):
    return after_each_move(brawl, lambda turn, name: turn.events.insert(0, brawl.Acted(name, "wait", "none")))


@breaks("folding any prefix equals the live state")
def patches_the_state(brawl, monkeypatch):
    return after_each_move(
        brawl, lambda turn, name: setattr(turn, "state", turn.state.with_fighter(name, grit=1))
    )


@breaks("a state is a value that survives encoding")
def keeps_a_list(brawl, monkeypatch):
    return replace(brawl.RULESET, start=lambda *given: changed(brawl.start(*given), bonuses=[]))


@breaks("each move's text parses back to itself")
def misspells(brawl, monkeypatch):
    return replace(brawl.RULESET, synonyms={"jab": "haymaker"})


@breaks("every listed move is accepted")
def crashes(brawl, monkeypatch):
    def on_move(turn, name, move):
        assert move != "haymaker"
        brawl.on_move(turn, name, move)

    return replace(brawl.RULESET, on_move=on_move)


@breaks("every other move is refused, with the state unchanged")
def takes_what_it_does_not_list(brawl, monkeypatch):
    class Lenient(tuple):
        def __contains__(self, move):
            return move in brawl.PUNCHES or move == "wait"

    def waiting(state):
        asked = brawl.waiting(state)
        return [changed(q, moves=Lenient(q.moves)) if isinstance(q, MoveQuestion) else q for q in asked]

    return replace(brawl.RULESET, waiting=waiting)


@breaks("no seat sees another's secret")
def shows_every_hand(brawl, monkeypatch):
    return replace(
        get_ruleset("gladiator"), view=lambda state, seat: state, resample=lambda view, random: view
    )


@breaks("every step can be shown, and a bot can play on from any view")
def cheats(brawl, monkeypatch):
    return replace(brawl.RULESET, policy=lambda view, question, random: "bite")


@breaks("the audit passes")
def audits_by_other_rules(brawl, monkeypatch):
    monkeypatch.setattr(rederive, "as_recorded", lambda rules: replace(rules, on_move=lambda *_: None))
    return brawl.RULESET


@breaks("the same input gives the same events")
def remembers(brawl, monkeypatch):
    calls = count()

    def begin(turn):
        turn.emit(brawl.RoundBegan(next(calls), 0))
        turn.emit(brawl.RoundBegan(1, turn.state.rules.breath))

    return replace(brawl.RULESET, begin=begin)


@breaks("a fork never changes its parent")
def forks_in_place(brawl, monkeypatch):
    def fork(repository, sender, duel, asked):
        return submit(repository, sender, duel, Inputs(lines=[f"referee: undo {asked.at}"])).position

    monkeypatch.setattr(forking, "fork", fork)
    return brawl.RULESET


def test_a_sound_rule_set_keeps_every_law(brawl):
    assert check(brawl.RULESET, examples=15, seed=0, vary_rules=True, rulings=True).failure is None
    assert set(FAULTS) == {law.name for law in [*LAWS, *STORED_LAWS]}


@pytest.mark.parametrize("law", FAULTS)
def test_a_rule_set_that_breaks_a_law_is_caught_by_it(brawl, monkeypatch, law):
    assert check(FAULTS[law](brawl, monkeypatch), examples=40, seed=0).failure.name == law


def test_a_round_that_never_repeats_itself_is_still_reported(brawl, monkeypatch):
    monkeypatch.setattr(general, "LONGEST_ROUND", 50)

    def on_move(turn, name, move):
        turn.emit(brawl.Acted(name, "wait", turn.state.fighter(name).breath + 1))

    assert "has run for 50 steps" in check(replace(brawl.RULESET, on_move=on_move), seed=0).failure.message


def test_rules_that_run_on_with_nobody_asked_do_not_hang(brawl):
    def begin(turn):
        while True:
            turn.emit(brawl.RoundBegan(1, 0))

    assert check(replace(brawl.RULESET, begin=begin), seed=0).failure.name == "every duel ends"
