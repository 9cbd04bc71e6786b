"""What an undo takes back, and what it leaves in force."""

import csv
import io
import sqlite3
from contextlib import closing

import pytest

from duellog import DuelLog
from duellog.checking.targets import start_of
from duellog.cli.render.telling import differences
from duellog.store import facts
from support.duels import OPENING, start
from support.stores import Database, repository_of

LASTING = ["referee: bot Koll greedy", "referee: commit", "referee: reveal"]


def undone_past(log, ruling):
    """Steps 1 to 4 open the round, 5 is a note, 6 the ruling, and 7 undoes back to 4."""
    duel = start(log, dice="table")
    log.do(duel, *OPENING, "referee: note Gone.", ruling, "referee: undo 4", "Koll: attack")
    return duel


@pytest.mark.parametrize("ruling", LASTING)
def test_what_an_undo_leaves_in_force_is_nowhere_undone(log, tmp_path, ruling):
    duel = undone_past(log, ruling)
    assert [step.step for step in log.replay(duel) if step.undone] == [5]
    report = log.audit(duel)
    assert (report.ok, report.undone) == (True, [5])
    assert [each.step for each in report.rulings if each.undone] == [5]
    assert [each.takes_back for each in log.follow(wait=False) if each.takes_back] == [(5,)]
    rows = csv.DictReader(io.StringIO(log.export(duel, "csv")))
    assert {row["step"] for row in rows if row["undone"] == "1"} == {"5"}
    assert log.export(duel, "markdown").count("undone") == 1
    with repository_of(log).store.reading() as tx:
        assert [each.step for each in facts.of_duel(tx, duel) if each.undone] == [5]


def test_it_is_so_when_the_undo_comes_in_a_later_request(log):
    duel = start(log, dice="table")
    log.do(duel, *OPENING, "referee: note Gone.", "referee: commit")
    log.do(duel, "referee: undo 4")
    with repository_of(log).store.reading() as tx:
        assert [each.step for each in facts.of_duel(tx, duel) if each.undone] == [5]


def test_an_upgrade_unmarks_what_an_older_release_marked(tmp_path):
    with DuelLog(path := tmp_path / "old.db") as log:
        undone_past(log, "referee: commit")
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("UPDATE step_facts SET undone = 1 WHERE step = 6")
    (older := Database("sqlite", tmp_path, "old")).downgrade(2)
    older.open().close()
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT DISTINCT step FROM event_rows WHERE undone").fetchall() == [(5,)]


def test_a_follower_is_told_what_an_amendment_takes_back(log, stored_koll):
    log.amend(stored_koll, 37, "Fell Beast: roll 2")
    assert [each.takes_back for each in log.follow(wait=False) if each.takes_back] == [tuple(range(37, 51))]


def test_a_diff_compares_the_steps_that_stand(log, stored_koll):
    log.amend(stored_koll, 37, "Fell Beast: roll 2")
    found = log.diff(stored_koll, log.fork(stored_koll, 39).id)
    assert (found.shared, found.parts_at) == (36, 37)
    assert [(side.parting.step, side.parting.line) for side in (found.a, found.b)] == [
        (52, "Fell Beast: roll 2"),
        (37, "Fell Beast: roll 5"),
    ]
    assert "(its step 52) Fell Beast rolls for damage: 2" in "\n".join(map(str, differences(found)))


def test_lines_that_differ_only_in_what_was_undone_do_not_part(log, stored_koll):
    fork = log.fork(stored_koll, 49, then=["Koll: roll 1", "referee: undo", log.replay(stored_koll)[50].line])
    assert log.diff(stored_koll, fork.id).parts_at is None


def test_a_check_starts_from_steps_that_an_undo_brought_back(log):
    duel = log.do(start(log, dice="table"), *OPENING, "referee: undo 1", "referee: undo 4").id
    assert len(start_of(duel, None, None, repository_of(log)).opening) == len(OPENING)


@pytest.fixture
def amended(log, stored_koll):
    return log.amend(stored_koll, 37, "Fell Beast: roll 2").id


def test_a_fork_follows_the_amended_roll_and_not_the_struck_out_one(log, amended):
    fork = log.fork(amended, 0, set={"Koll": {"con": 9}}, follow=True)
    assert (fork.outcome.winners, fork.fighters["Koll"]["con"]) == (("Koll",), 6)


def test_a_fork_does_not_follow_the_undo_of_an_amendment(log, amended):
    assert log.fork(amended, 36, then="Fell Beast: roll 7", follow=True).fighters["Koll"]["con"] == 3
