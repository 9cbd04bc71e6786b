import re

import pytest

from duellog import DuelLog, MalformedInput, NotFound
from duellog.testing import check, state_invariant, step_invariant
from support.cli import ok, run
from support.duels import EXAMPLES, PAIRS
from support.refusals import refusal

KOLL, CLAIM = EXAMPLES / "koll.duel", EXAMPLES / "invariants.py"


@pytest.mark.parametrize("seed", range(5))
def test_the_false_claim_about_blows_is_refuted_by_a_short_duel(seed):
    failure = check(KOLL, invariants=CLAIM, seed=seed).failure
    assert failure.name == "nobody loses more than 10 con in one blow"
    assert len(failure.duel.inputs) <= 15
    last = failure.duel.steps[-1]
    assert max(a.con - b.con for a, b in zip(last.before.fighters, last.after.fighters, strict=True)) > 10
    assert [sheet.name for sheet in last.after.sheets] == PAIRS["heroic"]


def test_a_failure_exits_1_and_writes_a_duel_that_import_replay_and_fork_accept(here):
    ran = run("check", KOLL, "--invariants", CLAIM, "--seed", 1)
    assert ran.status == 1
    assert ran.out.startswith("FAILED: nobody loses more than 10 con in one blow\n")
    (file,) = here.glob("*.duel")
    steps = ok("import", file, "--name", "found", "--json").json["step"]
    assert f"shrunk to {steps} steps" in ran.out
    assert int(re.findall(r"takes (\d+) damage", ok("replay", "found").out)[-1]) > 10
    assert ok("fork", "found", "--at", steps - 1, "--json").json["outcome"] is None
    again = run("check", KOLL, "--invariants", CLAIM, "--seed", 1, "--json").json
    assert again["file"] != file.name
    assert again["failure"]["duel"] == file.read_text() == (here / again["file"]).read_text()


def test_a_success_lists_what_was_reached_and_what_never_was(here):
    out = ok("check", KOLL, "--rule", "disabled_moves=lunge", "--examples", 10, "--seed", 1).out
    reached, missed = re.search(r"Moves reached: (.*)\nMoves never reached: (.*)", out).groups()
    assert "attack ×" in reached
    assert "lunge" not in reached
    assert "attack lunge" in missed
    assert "Events never reached: " in out
    assert not list(here.glob("*.duel"))


def test_the_same_seed_gives_the_same_run():
    first, again, other = (DuelLog.check("swashbuckler", examples=5, seed=seed) for seed in (1, 1, 2))
    assert first == again
    assert first.events != other.events


def test_a_failure_with_random_sheets_is_shrunk_to_two_fighters():
    @step_invariant("nobody ever falls")
    def stand(step):
        return all(each.con > 0 for each in step.after.fighters)

    failure = check("heroic", invariants=[stand], seed=3).failure
    assert len(failure.duel.case.fighters) == 2
    assert len(failure.duel.inputs) <= 9


@pytest.mark.parametrize("ruleset", ["heroic", "swashbuckler"])
def test_a_free_wait_is_refused_in_the_built_in_rules(ruleset):
    assert "costs.wait cannot be '0'" in run("check", ruleset, "--rule", "costs.wait=0").err


def test_a_free_wait_that_a_rule_set_allows_is_reported(brawl):
    failure = check(brawl.RULESET, rules={"wait_cost": 0}, seed=0).failure
    assert (failure.name, len(failure.duel.inputs)) == ("every duel ends", 1)


def test_a_claim_that_rulings_may_break_is_not_held_against_them():
    def never_above_the_sheet(state):
        return all(each.con <= state.sheet(each.name).con for each in state.fighters)

    for despite_rulings in (True, False):
        claim = state_invariant("con stays within the sheet", despite_rulings=despite_rulings)(
            never_above_the_sheet
        )
        assert (
            check(KOLL, invariants=[claim], rulings=True, examples=25, seed=0, keep=False).ok
            != despite_rulings
        )


def test_events_are_found_by_name_and_a_misspelt_one_is_an_error():
    def small(name):
        return step_invariant("small blows")(lambda step: all(e.damage <= 10 for e in step.events_of(name)))

    for name in ("Wounded", "Wound"):
        assert check(KOLL, invariants=[small(name)], seed=0).failure.name == "small blows"
    assert "no event is called 'Wonded'" in refusal(MalformedInput, check, KOLL, invariants=[small("Wonded")])


HEADER = "from duellog.testing import state_invariant\n"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("def f(:", "line 1: This is not Python"),
        ("x = 1\n1 / 0", "line 2: It fails to load: ZeroDivisionError"),
        ("def f(state): return True", "It declares no invariant"),
        (HEADER + "@state_invariant\ndef f(s): pass", "An invariant needs a name"),
        (HEADER + "@state_invariant('a')\ndef f(s): pass\n" * 2, "the first would be lost"),
        (HEADER + "@state_invariant('a')\ndef f(s): s.hit_points", "The invariant 'a' itself fails"),
        (HEADER + "@state_invariant('a')\ndef f(s): return (0 for _ in s.names)", "returns a generator"),
        (HEADER + "@state_invariant('a')\ndef f(s): return False, 'why'", "returns a tuple"),
    ],
)
def test_a_faulty_file_of_invariants_is_named_and_never_passes(here, source, cause):
    (here / "mine.py").write_text(source)
    assert cause in refusal(MalformedInput, check, "heroic", invariants="mine.py")


def test_the_failing_duel_never_replaces_an_input(here):
    (mine := here / "mine.duel").write_text(KOLL.read_text())
    assert run("check", "mine.duel", "--invariants", CLAIM, "-o", mine).status == 2
    assert mine.read_text() == KOLL.read_text()


def test_what_is_neither_a_rule_set_nor_a_file_is_refused():
    refusal(NotFound, check, "chess")
    refusal(MalformedInput, check, "heroic", invariants=[lambda state: True])
    refusal(MalformedInput, check, "heroic", examples=0)
