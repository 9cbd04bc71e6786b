"""A plug-in that is faulty, missing or of another version is never taken for a damaged store."""

import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
from msgspec import convert, defstruct

from duellog import (
    Conflict,
    Event,
    Fold,
    MalformedInput,
    NotFound,
    RuleSetError,
    StoreError,
    get_ruleset,
    register,
)
from duellog.duels.decider import registry
from duellog.duels.decider.registry import registered
from duellog.events import heroic
from support import cli
from support.duels import OPENING, PAIRS, as_jsonl, example, rehashed, rows_of
from support.refusals import refusal
from support.stores import Database

HEROIC = get_ruleset("heroic")
VISITING = replace(HEROIC, name="visiting")


def with_fold(kind, handler, **changes):
    evolve = Fold(extends=HEROIC.evolve)
    evolve.on(kind)(handler)
    return replace(VISITING, evolve=evolve, **changes)


FAULTY = with_fold(heroic.Wounded, lambda state, event: state.hit_points)


@pytest.fixture
def visitor(log):
    with registered(VISITING):
        return log.import_text(example("koll").replace('"heroic"', '"visiting"'), name="visitor").id


def test_a_fold_that_fails_is_named_with_its_line(log, visitor):
    with registered(FAULTY):
        for look in (log.show, log.replay, log.stats):
            said = refusal(RuleSetError, look, visitor)
            assert "The visiting rules fail at step 37" in said and "damaged" not in said
            assert "AttributeError" in said and "test_plugin_faults.py, line" in said
        assert log.show(visitor, at=36).step == 36


def test_a_fold_that_fails_does_not_fail_a_sound_logs_audit(log, other_log, visitor):
    with registered(FAULTY):
        report = log.audit(visitor)
        assert (report.verdict, report.chain, report.rules) == ("incomplete", "ok", "unchecked")
        assert "own code fails at step 37: AttributeError" in report.remarks[0]
        assert "AttributeError" not in log.audit(visitor, seat="Koll").remarks[0]
        ran = cli.run("audit", "--all")
        assert ran.status == 3 and "own code fails" in ran.out and "none failed, 1 incomplete" in ran.out
        assert "own code fails" in refusal(RuleSetError, other_log.import_text, log.export(visitor, "jsonl"))
        assert "visiting rules fail" in log.rebuild().damaged[0].message
    assert other_log.count() == 0


def test_where_a_hash_fails_too_the_store_is_blamed(log, tmp_path, visitor):
    database = Database("sqlite", tmp_path, "default")
    database.unguard()
    database.sql("UPDATE steps SET author = 'nobody' WHERE step = 8")
    with registered(FAULTY):
        assert "damaged at step 8" in refusal(StoreError, log.show, visitor)
        assert log.audit(visitor).bad_step == 8


def test_a_plug_ins_own_decoding_error_is_not_the_stores(log, visitor):
    def on_move(turn, name, move):
        convert("three", int)

    with registered(replace(VISITING, on_move=on_move)), pytest.raises(ValueError, match="Expected `int`"):
        log.fork(visitor, 0, then="Koll: push 0")


def test_a_forgery_that_crashes_the_built_in_rules_still_fails(log, other_log, stored_koll):
    rows = rows_of(log, "koll")
    rows[0]["events"][0]["sheets"] = [{}, {"name": {"a": 1}}]
    assert "fails the audit at step 0" in refusal(
        MalformedInput, other_log.import_text, as_jsonl(rehashed(rows))
    )


@pytest.mark.parametrize("name", ["Revealed", "Undone", "DiceRolled", "Wounded"])
def test_an_event_whose_name_is_taken_is_refused_at_once(log, name, monkeypatch):
    clashing = with_fold(defstruct(name, [], bases=(Event,), frozen=True), lambda state, _: state)
    assert f"an event called {name}" in refusal(RuleSetError, register, clashing)
    assert "visiting" not in log.rulesets()
    monkeypatch.setattr(registry, "_plug_ins", lambda: {"visiting": SimpleNamespace(load=lambda: clashing)})
    assert f"an event called {name}" in refusal(NotFound, log.new, "visiting", PAIRS["heroic"])


def test_an_older_version_adds_nothing_to_a_newer_ones_steps(log):
    with registered(VISITING):
        duel = log.do(log.new("visiting", PAIRS["heroic"], dice="table").id, *OPENING[:2]).id
    with registered(replace(VISITING, version=2)):
        log.do(duel, *OPENING[2:])
    with registered(VISITING):
        attempts = [
            lambda: log.do(duel, "attack"),
            lambda: log.fork(duel, 3),
            lambda: log.bot_move(duel, "Koll"),
        ]
        for attempt in attempts:
            assert "version 2 of the visiting rules, and version 1" in refusal(Conflict, attempt)
        assert (log.show(duel).step, log.count()) == (4, 1)
        assert log.audit(log.fork(duel, 2).id).ok


def test_a_career_leaves_out_the_duels_of_a_missing_plug_in_and_says_so(log, visitor, stored_koll):
    career = log.career("Koll")
    assert (career.duels, career.fighters) == (1, log.career("Koll", ruleset="heroic").fighters)
    assert "Left out: 1 of the visiting duels. There is no rule set 'visiting'" in career.notice
    assert "Left out" in cli.ok("stats", "--fighter", "Koll").err


def test_a_career_with_nothing_else_names_the_missing_plug_in(log, visitor):
    assert "no rule set 'visiting'" in refusal(NotFound, log.career, "Koll")


def test_jsonl_needs_no_plug_in_and_still_keeps_a_live_seed(log, visitor):
    with registered(VISITING):
        live = log.do(log.new("visiting", PAIRS["heroic"], seed="sesame").id, "Koll: push 1").id
        duels = [
            visitor,
            live,
            log.fork(visitor, 35).id,
            log.fork(live, 0, dice="same", then="Koll: yield").id,
        ]
        exports = [log.export(duel, "jsonl", seat="referee") for duel in duels]
    assert [log.export(duel, "jsonl", seat="referee") for duel in duels] == exports
    assert ['"seed"' in each for each in exports] == [True, False, True, False]
    assert "sesame" in log.export(live, "jsonl", with_secrets=True)
    assert "no rule set 'visiting'" in refusal(NotFound, log.export, live, "jsonl", seat="Fell Beast")


@pytest.mark.parametrize("line", ["referee: note orders to hold", "Koll: orders block"])
def test_a_repeated_key_is_told_as_one_whatever_the_line_says(log, line):
    duel = log.new("heroic", PAIRS["heroic"]).id
    first, again = (cli.ok("do", duel, line, "--key", "k").out for _ in range(2))
    assert ("orders are kept" in first, "used before" in first) == (line.startswith("Koll"), False)
    assert ("orders are kept" in again, "used before" in again) == (False, True)


def edition(version, field, upcast):
    """Every move of these rules is also told by an event with one field."""
    told = defstruct("Told", [(field, str)], bases=(Event,), frozen=True)

    def on_move(turn, name, move):
        turn.emit(told(name))
        HEROIC.on_move(turn, name, move)

    return with_fold(
        told, lambda state, _: state, version=version, on_move=on_move, upcast=upcast, invariants=()
    )


def renaming(old, new):
    def upcast(event):
        return {"type": "Told", new: event[old]} if event["type"] == "Told" else event

    return upcast


FIRST = edition(1, "who", {})
SECOND = edition(2, "actor", {1: renaming("who", "actor")})
THIRD = edition(3, "mover", {1: renaming("who", "actor"), 2: renaming("actor", "mover")})


def test_older_events_are_upcast_step_by_step_and_stay_as_they_were_stored(log, other_log, tmp_path):
    with registered(FIRST):
        duel = log.do(log.new("visiting", PAIRS["heroic"], dice="table").id, "Koll: push 1").id
        sealed = log.export(duel, "jsonl", seat="Fell Beast")
    with registered(THIRD):
        assert log.export(duel, "jsonl", seat="Fell Beast") == sealed
        (file := tmp_path / "sealed.jsonl").write_text(sealed)
        assert log.audit_file(file).ok
    with registered(SECOND):
        log.do(duel, *OPENING[1:])
    with registered(THIRD):
        log.do(duel, "Koll: attack")
        assert [
            each.get("mover") for step in log.replay(duel) for each in step.events if each["type"] == "Told"
        ] == [
            "Koll",
            "Fell Beast",
            "Koll",
        ]
        assert log.game(duel, at=1).events[0].mover == "Koll"
        report, exported = log.audit(duel), log.export(duel, "jsonl")
        assert (report.problems, report.rules) == ([], "ok")
        assert other_log.audit(other_log.import_text(exported).id).head == report.head
    stored = [json.loads(line)["events"][0] for line in exported.splitlines()]
    assert [list(each)[1] for each in stored if each["type"] == "Told"] == ["who", "actor", "mover"]


def test_without_a_working_upcast_the_message_says_what_is_missing(log):
    with registered(FIRST):
        duel = log.do(log.new("visiting", PAIRS["heroic"]).id, "Koll: push 1").id
    with registered(replace(SECOND, upcast={})):
        said = refusal(StoreError, log.show, duel)
        assert "hashes hold" in said and "version 1" in said and "upcast" in said
        assert '"who"' in log.export(duel, "jsonl", seat="referee")
    with registered(replace(SECOND, upcast={1: lambda event: event["nothing"]})):
        assert "fail to upcast step 0 from version 1: KeyError" in refusal(RuleSetError, log.show, duel)
        assert log.audit(duel).rules == "unchecked"


def test_a_forgery_that_trips_up_duellog_is_not_put_down_to_the_plug_in(log, tmp_path, visitor):
    rows = rows_of(log, visitor, seat="referee")
    rows[3]["input"] = {"type": "undo", "step": 1, "known": False}
    (file := tmp_path / "forged.jsonl").write_text(as_jsonl(rehashed(rows)))
    with registered(VISITING):
        report = log.audit_file(file)
    assert (report.ok, report.bad_step) == (False, 3)


def test_a_fold_that_returns_nothing_is_the_plug_ins_mistake(log, visitor):
    with registered(with_fold(heroic.Wounded, lambda state, event: None)):
        assert "rules fail at step 37" in refusal(RuleSetError, log.show, visitor)
        assert (log.audit(visitor).verdict, log.audit(visitor).rules) == ("incomplete", "unchecked")
        assert "damaged" not in cli.run("rebuild").out.lower()


@pytest.mark.parametrize("column", ["input", "step"])
def test_a_forks_export_names_damage_in_the_rest_of_its_parent(log, tmp_path, stored_koll, column):
    fork, database = log.fork("koll", 5).id, Database("sqlite", tmp_path, "default")
    database.unguard()
    database.sql(f"UPDATE steps SET {column} = 'zz' WHERE step = 50")
    assert f"Duel {stored_koll} is damaged" in refusal(StoreError, log.export, fork, "jsonl")
