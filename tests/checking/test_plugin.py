"""The example plug-in, as pip installed it."""

from dataclasses import replace
from random import Random

import pytest

from duellog import DuelLog, IllegalMove, MalformedInput
from duellog.duels.decider.registry import registered
from duellog.testing import check
from support.cli import ok, run
from support.duels import EXAMPLES
from support.refusals import refusal


@pytest.fixture
def brawl_duel():
    if "brawl" not in DuelLog.rulesets():
        pytest.skip("the example plug-in is not installed: pip install ./examples/plugin")
    return ok("import", EXAMPLES / "plugin" / "brawl.duel", "--json").json["id"]


def test_it_gets_replay_audit_and_fork(brawl_duel):
    assert "Cook rolls for haymaker: 4 +1 skill = 5, needs 5: success." in ok("replay", brawl_duel).out
    assert "the audit passes" in ok("audit", brawl_duel).out
    fork = ok("fork", brawl_duel, "--at", 1, "--then", "Cook: roll 1", "--json").json
    assert fork["fighters"]["Sailor"]["grit"] == 5
    assert "They part at step 2" in ok("diff", brawl_duel, fork["id"]).out


def test_it_gets_rules_check_and_odds(brawl_duel, tmp_path):
    assert "haymaker" in ok("rules", "brawl").out
    assert "grit never comes back" in ok("check", "brawl", "--examples", 30, "--json").json["checked"]
    endless = run("check", "brawl", "--rule", "wait_cost=0", "-o", tmp_path / "endless.duel")
    assert (endless.status, endless.out.splitlines()[0]) == (1, "FAILED: every duel ends")
    assert ok("odds", brawl_duel, "--at", 0, "-n", 50, "--bot", "random", "--json").json["n"] == 50


@pytest.fixture
def bout(brawl, log):
    with registered(brawl.RULESET):
        rules = {"disabled_moves": "haymaker"}
        yield log.new("brawl", [{"name": "A"}, {"name": "B"}], dice="table", house_rules=rules).id


def test_a_name_that_the_sheet_and_the_fighter_share_sets_the_fighters_value(log, other_log, bout):
    assert log.do(bout, "referee: set B grit 1").fighters["B"]["grit"] == 1
    assert log.do(bout, "referee: add B grit +2").fighters["B"]["grit"] == 3
    fork = log.fork(bout, 2, set={"A": {"grit": 2}})
    for seen in (fork, other_log.import_text(log.export(fork.id, "duel"))):
        assert [seen.fighters[name]["grit"] for name in "AB"] == [2, 3]
    assert log.audit(fork.id).ok and log.fork(bout, 0, set={"A": {"grit": 9}}).fighters["A"]["grit"] == 9
    assert "from 1 to 99" in refusal(MalformedInput, log.do, bout, "referee: set B grit 0")


def test_disabled_moves_are_enforced_for_rules_that_never_look_at_them(brawl, log, bout):
    assert log.show(bout).waiting == {"A": {"moves": ["jab", "wait"]}}
    assert "the house rules disable it" in refusal(IllegalMove, log.do, bout, "A: haymaker")
    with registered(replace(brawl.RULESET, policy=lambda *_: "haymaker")):
        for bot in ("random", "greedy"):
            (cell,) = log.sweep(bout, n=5, bot=bot).cells
            assert cell.moves["A"]["jab"].played and not cell.moves["A"]["haymaker"].offered


def test_a_disabled_move_that_an_older_release_let_through_still_audits_and_imports(
    brawl, log, other_log, bout
):
    with registered(replace(brawl.RULESET, bars_disabled=False)):
        log.do(bout, "A: haymaker @ 6")
    assert log.audit(bout).ok
    older = log.export(bout, "duel").replace("notation = 2\n", "")
    assert other_log.import_text(older).fighters["B"]["grit"] == 2


@pytest.mark.parametrize("chance", [0.5, 0.02])
@pytest.mark.parametrize("seed", range(3))
def test_rules_that_call_random_break_the_law_that_says_so(brawl, chance, seed):
    luck = Random(seed)

    def on_roll(turn, question, dice):
        brawl.on_roll(turn, question, (7 - dice[0],) if luck.random() < chance else dice)

    failure = check(replace(brawl.RULESET, on_roll=on_roll), seed=seed, keep=False).failure
    assert failure.name == "the same input gives the same events" and failure.recurs
    assert "the same input gave different events" in failure.message
