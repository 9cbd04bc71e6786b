"""Claims put to recorded duels, and searches that start from one."""

from dataclasses import replace

import pytest

from duellog import DuelLog, Forbidden, IllegalMove, MalformedInput, NotFound
from duellog.duels.decider.registry import registered
from duellog.testing import check, sometimes, state_invariant, step_invariant
from support.cli import ok, run
from support.duels import EXAMPLES
from support.refusals import refusal

KOLL = EXAMPLES / "koll.duel"
CLAIMS = """
from duellog.duels.decider.registry import registered
from duellog.testing import sometimes, step_invariant

@step_invariant("nobody is wounded twice")
def once(step):
    hurt = [e.fighter for each in (*step.history, step) for e in each.events_of("Wounded")]
    assert len(hurt) == len(set(hurt)), f"{hurt[-1]} is"

@sometimes("round 2")
def second(state):
    return state.round == 2
"""


@state_invariant("Koll stands")
def stands(state):
    return state.fighter("Koll").out != "fell"


def test_a_search_goes_on_from_a_step_of_a_stored_duel(log, stored_koll):
    report = log.check("koll", at=35, invariants=[stands], seed=0)
    assert report.start == 35
    assert report.failure.duel.steps[35].after == log.game("koll", at=35).state
    assert len(report.failure.duel.inputs) <= 35 + 10
    assert log.import_text(report.failure.text).fighters["Koll"]["con"] == 0


def test_the_command_takes_a_stored_duel_or_a_file_with_a_step(log, stored_koll):
    few = "--examples", 1, "--seed", 0, "--workers", 1, "--json"
    assert ok("check", "koll", "--at", 12, *few).json == ok("check", KOLL, "--at", 12, *few).json
    assert ok("check", "koll", *few).json["start"] == 0
    log.fork("koll", 20, name="live")
    assert "from step 20" in ok("check", "live", *few[:-1]).out


def test_undone_steps_and_notes_are_left_out_and_a_forks_changes_are_kept(log, stored_koll):
    log.fork("koll", 0, name="a", set={"Koll": {"armor": 1}}, dice="table")
    log.do("a", "Koll: push 2", "referee: undo 0", "referee: note x", "Koll: push 1")
    log.fork("a", 4, name="b", rules={"costs.knock": 1}, set={"Koll": {"con": 3}})
    duel = log.check("b", rules={"round_limit": 2}, invariants=[stands], seed=0).failure.duel
    assert duel.text.partition("---\n")[2].splitlines()[:4] == [
        "Koll: push 1",
        "referee: rule costs.knock=1",
        "referee: set Koll con 3",
        "referee: rule round_limit=2",
    ]
    assert duel.state.sheet("Koll").armor == 1


JAB = {"moves.jab.extra_cost": 1, "moves.jab.like": "attack"}
AT_ONCE = {"invariants": [state_invariant("false")(lambda state: state.round < 0)], "seed": 0, "keep": False}


@pytest.mark.parametrize("step", [0, 12])
def test_a_rule_may_change_a_move_that_a_fork_added(log, stored_koll, step):
    log.fork("koll", step, name="a", rules=JAB)
    report = log.check("a", rules={"moves.jab.extra_cost": 2}, **AT_ONCE)
    assert report.failure.duel.state.rules.moves["jab"].extra_cost == 2
    assert "jab" in report.moves
    assert log.game(log.import_text(report.failure.text).id).state == report.failure.duel.state


def test_a_move_is_added_at_a_step_whatever_the_order_of_its_keys(log, stored_koll):
    report = log.check("koll", at=12, rules=JAB, **AT_ONCE)
    assert report.failure.duel.state.rules.moves["jab"].extra_cost == 1


def test_a_rule_that_the_duel_refuses_is_not_dropped_in_silence(log, stored_koll):
    log.fork("koll", 12, name="a", rules=JAB)
    assert "cannot change" in refusal(IllegalMove, log.check, "a", rules={"moves.jab.like": "trip"})


def test_a_start_that_cannot_be_is_refused(log, stored_koll):
    assert "The duel is over" in refusal(MalformedInput, log.check, "koll", at=log.show("koll").step)
    assert "no step 999" in refusal(NotFound, log.check, "koll", at=999)
    assert "A rule set has no steps" in refusal(MalformedInput, check, "heroic", at=3)
    assert "cannot be drawn" in refusal(MalformedInput, log.check, "koll", at=3, vary_rules=True)
    assert "neither a rule set nor a file" in run("check", "chess").err


def test_the_facade_draws_rules_and_rulings():
    report = DuelLog.check("swashbuckler", examples=4, seed=0, vary_rules=True, rulings=True)
    assert report == check("swashbuckler", examples=4, seed=0, vary_rules=True, rulings=True)
    assert "ValueSet" in report.events


def test_an_audit_names_the_first_step_that_breaks_a_claim(here, log, stored_koll):
    (here / "mine.py").write_text(CLAIMS)
    (here / "koll.jsonl").write_text(log.export("koll", "jsonl"))
    wounds = [
        s.step
        for s in log.replay("koll")
        for e in s.events
        if e["type"] == "Wounded" and e["fighter"] != "Koll"
    ]
    for target in ("koll", "koll.jsonl", "--all"):
        ran = run("audit", target, "--invariants", "mine.py", "--json")
        assert (ran.status, ran.json["bad_step"], ran.json["chain"]) == (1, wounds[1], "ok")
        assert "'nobody is wounded twice'. Fell Beast is" in ran.json["problems"][0]["message"]
    assert "Met in 1 duel: round 2" in run("audit", "--all", "--invariants", "mine.py").out
    log.fork("koll", 9, name="early")
    out = ok("audit", "early", "--invariants", "mine.py").out
    assert "Never met: round 2" in out
    assert "Held: nobody is wounded twice" in out


def test_history_in_an_audit_is_the_steps_that_stand(log, stored_koll):
    log.fork("koll", 1, name="a")
    log.do("a", "Fell Beast: push 1", "referee: note x", "referee: undo 1", "Fell Beast: push 2")

    def pushes(step):
        return [e.push for each in (*step.history, step) for e in each.events_of("PushChosen")]

    claims = [
        sometimes("redone", over="step")(lambda step: pushes(step) == [0, 2] and len(step.history) == 2),
        step_invariant("two pushes")(lambda step: len(pushes(step)) <= 2),
    ]
    assert log.audit("a", invariants=claims).remarks == ["Met at step 5: redone", "Held: two pushes"]


def test_a_claim_that_crashes_fails_the_audit_and_a_seat_may_not_use_one(log, stored_koll):
    claim = state_invariant("a")(lambda state: state.hit_points)
    assert "'a' itself fails" in log.audit("koll", invariants=[claim]).problems[0].message
    with pytest.raises(Forbidden):
        log.audit("koll", seat="Koll", invariants=[claim])


def test_a_claim_that_keeps_something_fails_the_audit(log, stored_koll):
    def count(state):
        count.calls += 1
        return count.calls > 0

    count.calls = 0
    report = log.audit("koll", invariants=[state_invariant("a")(count)])
    assert "'a' keeps something between calls" in report.problems[0].message and report.remarks == []


def test_a_rule_sets_own_invariant_may_first_read_history_late_in_an_audit(log, brawl):
    lengths = []

    @step_invariant("late", on=brawl.Wounded)
    def late(step):
        lengths.append(len(step.history))
        assert step.history[-1].after == step.before

    with registered(replace(brawl.RULESET, invariants=[late])):
        duel = log.new("brawl", [{"name": "Cook"}, {"name": "Sailor"}], dice="table").id
        log.do(duel, "Cook: jab @ 1", "Sailor: jab @ 6", "referee: undo 1", "Cook: roll 6", "Sailor: jab @ 6")
        assert log.audit(duel).ok
    assert lengths[-3:] == [4, 2, 4]


FOREIGN = """
from duellog.events.swashbuckler import Wounded
from duellog.testing import step_invariant

@step_invariant("wounds are light", on=Wounded)
def light(step):
    return all(each.damage < 99 for each in step.events_of(Wounded))
"""


@pytest.mark.parametrize("text", [FOREIGN, FOREIGN.replace(", on=Wounded", "")], ids=["on", "events_of"])
def test_a_claim_that_never_ran_never_holds(here, log, text):
    (claims := here / "foreign.py").write_text(text)
    why = "the heroic rules have no event duellog.events.swashbuckler.Wounded"
    options = ("--invariants", claims, "--examples", 1, "--workers", 1)
    ran, data = run("check", "heroic", *options), run("check", "heroic", *options, "--json")
    assert (ran.status, data.status, data.json["ok"]) == (1, 1, False)
    assert ran.out.startswith("NEVER CHECKED: wounds are light") and "invariants held" not in ran.out
    assert (
        data.json["unchecked"] == {"wounds are light": why} and "wounds are light" not in data.json["checked"]
    )

    log.import_file(EXAMPLES / "koll.duel", name="koll")
    (copy := here / "koll.jsonl").write_text(log.export("koll", "jsonl"), encoding="utf-8")
    for target in ("koll", copy, "--all"):
        ran = run("audit", target, "--invariants", claims)
        assert ran.status == 1 and "was never checked" in ran.out
        assert "Held" not in ran.out and "DAMAGED" not in ran.out
    assert why in log.audit("koll", invariants=claims).problems[0].message
    log.import_file(EXAMPLES / "zenda.duel")
    assert [each.ok for each in log.audit_all(invariants=claims)] == [True, True]
