"""Several writers and readers at once."""

import fcntl
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import groupby
from threading import Barrier

from duellog import Conflict, StoreError, get_ruleset
from duellog.duels.decider.registry import registered
from duellog.store import log as steps
from duellog.store import tables
from support.refusals import refusal
from support.stores import Database, live, notes, pad, problems, write_within


def at_once(database, *actions):
    """Each action gets a DuelLog of its own, as it would in another process. A Conflict is a result."""
    barrier = Barrier(len(actions))

    def run(action):
        with database.open() as log:
            barrier.wait(60)
            try:
                return action(log)
            except Conflict as conflict:
                return conflict

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))


def test_both_fighters_keep_from_the_same_step_and_both_land(database, log):
    duel = live(log, "maximus")
    seen = log.show(duel)
    keeps = [f"{name}: {asked['moves'][0]}" for name, asked in seen.waiting.items()]
    assert [line.split()[1] for line in keeps] == ["keep", "keep"]
    at_once(database, *(lambda log, line=line: log.do(duel, line, expect=seen.step) for line in keeps))
    assert {step.line for step in log.replay(duel, first=seen.step + 1)[:2]} == set(keeps)


def test_of_rival_answers_to_one_question_exactly_one_lands(database, log):
    duel = live(log)
    results = at_once(
        database, *(lambda log, n=n: log.do(duel, f"Koll: push {n}", expect=0) for n in range(3))
    )
    assert sum(isinstance(each, Conflict) for each in results) == 2
    assert log.show(duel).step == 1


def test_of_rivals_for_one_name_exactly_one_gets_it(database, log):
    duels = [live(log) for _ in range(4)]
    results = at_once(database, *(lambda log, duel=duel: log.rename(duel, "final") for duel in duels))
    assert sum(isinstance(each, Conflict) for each in results) == 3


def test_schema_creation_is_safe_to_race(database):
    duels = at_once(database, *[live] * 6)
    with database.open() as log:
        assert {each.id for each in log.list()} == set(duels)
    assert database.sql("SELECT version FROM duellog_schema") == [(3,)]


def test_threads_share_one_log(log):
    duel = live(log)

    def write_and_read(number):
        step = log.do(duel, f"referee: note {number}").step
        return log.replay(duel, first=step, last=step)[0].line

    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(write_and_read, range(60))) == [f"referee: note {n}" for n in range(60)]
    assert problems(log) == []


def test_with_one_writer_stalled_a_follower_still_gets_every_step_in_order(database, log):
    duel, other, followed = live(log), live(log), []

    def follow():
        if log.show(duel).step > len(followed):
            followed.extend(step.line for step in log.replay(duel, first=len(followed) + 1))

    with database.store() as slow, ThreadPoolExecutor(12) as pool:
        with slow.writing(duel) as tx:
            write_within(tx, log, duel, "referee: note slow")
            if database.kind == "postgresql":
                # A later commit overtakes it. A follower of one global sequence would now skip the slow one.
                pad(log, other, 3)
            # More than the follower's process has connections for.
            later = [pool.submit(log.do, duel, "referee: note later") for _ in range(12)]
            for _ in range(20):
                follow()
            assert followed == [] and not any(each.done() for each in later)
        for each in later:
            each.result()
            follow()
    assert followed == ["referee: note slow", *["referee: note later"] * 12]


def test_a_sqlite_writer_holds_the_write_lock_before_it_reads(tmp_path):
    database = Database("sqlite", tmp_path)
    with database.store() as store, database.connect() as outsider, store.writing():
        outsider.execute("PRAGMA busy_timeout = 0")
        assert "locked" in refusal(sqlite3.OperationalError, outsider.execute, "BEGIN IMMEDIATE")


def test_a_sqlite_writer_that_another_program_keeps_out_is_told_so(tmp_path):
    database = Database("sqlite", tmp_path)
    with database.store(patience=0.05) as store, database.connect() as outsider:
        outsider.execute("BEGIN IMMEDIATE")
        assert "busy" in refusal(StoreError, store.writing().__enter__)
        outsider.execute("ROLLBACK")
        with store.writing() as tx:
            assert steps.count(tx) == 0


def test_sqlite_commits_and_so_checkpoints_only_while_other_processes_are_locked_out(tmp_path):
    database, held = Database("sqlite", tmp_path), []

    def probe(statement):
        if statement == "COMMIT":
            with open(f"{database.where}-lock") as file:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                except BlockingIOError:
                    held.append(statement)

    with database.store() as store:
        with store.writing() as tx:
            tx.driver.set_trace_callback(probe)
            tx.insert(tables.seeds, [("commitment", "seed")])
            assert tx.connection.exec_driver_sql(
                "SELECT * FROM pragma_journal_mode, pragma_synchronous"
            ).fetchall() == [("wal", 2)]
        probe("COMMIT")
    assert held == ["COMMIT"]


def test_a_link_to_a_sqlite_store_shares_its_lock(tmp_path):
    with Database("sqlite", tmp_path).open():
        (tmp_path / "link.db").symlink_to("duels.db")
        with Database("sqlite", tmp_path, "link").open() as log:
            pad(log, duel := live(log), 1)
            assert notes(log, duel) == ["0"]
    assert [path.name for path in tmp_path.glob("*-lock")] == ["duels.db-lock"]


def test_an_audit_shared_between_processes_is_the_same_audit(database, log):
    duels = [live(log) for _ in range(45)]
    pad(log, duels[7], 3)
    database.unguard()
    database.sql("UPDATE steps SET author = 'nobody' WHERE step = 2")
    alone = list(log.audit_all(workers=1))
    assert [(each.id, each.ok) for each in alone] == [(duel, duel != duels[7]) for duel in sorted(duels)]
    assert list(log.audit_all(workers=2)) == alone


def test_rules_that_only_this_process_has_are_audited_here(log):
    with registered(replace(get_ruleset("heroic"), name="visiting")):
        log.new("visiting", ["Koll", "Ogre"])
        assert [(each.ok, each.rules) for each in log.audit_all(workers=2)] == [(True, "ok")]


def test_a_move_is_decided_before_the_lock_is_taken_and_reads_nothing_under_it(tmp_path):
    with Database("sqlite", tmp_path).open() as log:
        log.rename(live(log), "mine")
        with log._repository.store.writing() as tx:
            tx.driver.set_trace_callback((sent := []).append)
        log.do("mine", "Koll: push 0")
    locked = sent[sent.index("BEGIN IMMEDIATE") :]
    verbs = [verb for verb, _ in groupby(each.split()[0] for each in locked)]
    assert verbs == ["BEGIN", "UPDATE", "INSERT", "COMMIT"]


def test_a_move_on_sqlite_waits_for_no_reader(tmp_path):
    with Database("sqlite", tmp_path).open() as log, ExitStack() as reading:
        duel = live(log)
        for _ in range(20):
            next(reading.enter_context(closing(log.steps(duel, 0, None, "referee", False))))
        before = log.show(duel).step
        assert log.do(duel, "referee: note in time").step == before + 1
