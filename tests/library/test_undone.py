"""What an undo takes back, and what it leaves in force."""

import csv
import io
import sqlite3
from contextlib import closing

import pytest

from duellog import DuelLog
from duellog.api import repository_of
from duellog.store import facts
from support.duels import OPENING, start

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
    with DuelLog(path) as log, repository_of(log).store.writing() as tx:
        facts.unmark_lasting(tx)
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("SELECT DISTINCT step FROM event_rows WHERE undone").fetchall() == [(5,)]


def test_a_follower_is_told_what_an_amendment_takes_back(log, stored_koll):
    log.amend(stored_koll, 37, "Fell Beast: roll 2")
    assert [each.takes_back for each in log.follow(wait=False) if each.takes_back] == [tuple(range(37, 51))]
