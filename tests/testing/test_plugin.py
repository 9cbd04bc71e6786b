"""The example plug-in, as pip installed it."""

import pytest

from duellog import DuelLog
from support.cli import ok, run
from support.duels import EXAMPLES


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
