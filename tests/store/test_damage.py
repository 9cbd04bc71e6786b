"""A changed log is never shown, extended or exported in silence, and no sign of a change is erased."""

import pytest

from duellog import StoreError
from duellog.duels.formats.export import FORMATS
from duellog.duels.repository import stream
from duellog.store import tables
from support import cli
from support.refusals import refusal
from support.stores import example, live, pad, problems


@pytest.fixture(params=["short", "past a snapshot"])
def edited(request, database):
    """Koll's con at step 0 has been raised."""
    with database.open() as log:
        pad(log, duel := live(log), 3 if request.param == "short" else 70)
        fork = log.fork(duel, 2).id
    database.unguard()
    assert database.sql(
        """UPDATE steps SET events = replace(events, '"con":16', '"con":99') WHERE step = 0"""
    )
    return duel, fork


def test_an_edited_step_stops_whatever_reads_it(database, edited):
    before = database.dump()
    for duel in edited:
        uses = [
            *(
                lambda log, duel=duel, how=how: getattr(log, how)(duel)
                for how in ("show", "replay", "stats", "game")
            ),
            *(lambda log, duel=duel, format=format: log.export(duel, format) for format in FORMATS),
            lambda log, duel=duel: log.do(duel, "referee: note On."),
            lambda log, duel=duel: log.fork(duel, 1),
            lambda log, duel=duel: log.diff(duel, duel),
        ]
        with database.open() as log:
            for use in uses:
                assert f"{edited[0]} is damaged at step 0" in refusal(StoreError, use, log)
    assert database.dump() == before


@pytest.mark.parametrize("step", [1, 4, 5, 6, 11])
def test_a_step_that_was_replaced_with_a_true_hash_is_caught_on_any_page(database, log, monkeypatch, step):
    monkeypatch.setattr(stream, "PAGE", 5)
    pad(log, duel := live(log), 12)
    ((hash,),) = database.sql("SELECT hash FROM steps WHERE step = ?", step)
    database.rewrite(duel, step, events='[{"type":"Noted","text":"lie"}]')
    database.sql("UPDATE steps SET prev = ? WHERE step = ?", hash, step + 1)
    with database.open() as fresh:
        assert "is damaged at step" in refusal(StoreError, fresh.replay, duel)


def test_a_failed_export_leaves_no_part_of_itself(database, log, tmp_path):
    pad(log, duel := live(log), 700)
    database.unguard()
    database.sql("UPDATE steps SET author = 'nobody' WHERE step = 600")
    for options in (
        ["export"],
        ["export", "-o", str(tmp_path / "out.csv")],
        ["replay"],
        ["replay", "--json"],
    ):
        ran = cli.run("--db", database.where, *options, duel)
        assert (ran.status, ran.out, "damaged at step 600" in ran.err) == (1, "", True)
    assert not (tmp_path / "out.csv").exists()


def test_a_backup_of_a_damaged_store_is_made_and_says_so(database, edited, tmp_path):
    ran = cli.ok("--db", database.where, "backup", str(tmp_path / "copy.db"))
    assert "Backed up 2 duels" in ran.out
    assert "DAMAGED" in ran.err and edited[0] in ran.err


def test_a_backup_of_a_sound_store_has_no_notice(log, tmp_path):
    log.fork(log.fork(example(log), 9, then="referee: note x").id, 10)
    assert not log.backup(tmp_path / "copy.db").notice


@pytest.mark.parametrize("others", [0, 1])
def test_a_summary_that_went_with_the_last_steps_is_never_forgotten(database, others):
    with database.open() as log:
        pad(log, duel := live(log), 10)
        for _ in range(others):
            live(log)
    database.unguard()
    for table in ("steps", "duellog_sequence"):
        database.sql(f"DELETE FROM {table} WHERE duel_id = ? AND step > 5", duel)
    database.sql("DELETE FROM summaries WHERE duel_id = ?", duel)
    with database.open() as log:
        if others:
            (problem,) = log.audit(duel).problems
            assert "rebuild" not in problem.message and "last steps may be gone" in problem.message
        for _ in range(2):
            log.rebuild()
            (repair,) = log.audit(duel).repairs
            assert "ended at step 5" in repair
    assert f"{duel}: {repair}" in cli.run("--db", database.where, "audit", "--all").out


def test_a_log_whose_numbers_go_further_is_not_built_on(database, log, tmp_path):
    """A new step would take a lost one's number, and no follower that is past it would be told."""
    pad(log, duel := live(log), 10)
    database.unguard()
    database.sql("DELETE FROM steps WHERE step > 5")
    database.sql("DELETE FROM summaries")
    with database.open() as fresh:
        assert duel in fresh.backup(tmp_path / "copy.db").notice
        assert not fresh.rebuild().ok
        assert "had reached step 10" in fresh.audit(duel).problems[0].message
        assert "had reached step 10" in refusal(StoreError, fresh.do, duel, "referee: note on")
        assert fresh.fork(duel, 5, then="referee: note on").step == 6


@pytest.mark.parametrize("left", ["seeds", "tokens"])
def test_a_deleted_duel_is_noticed_by_what_it_leaves(database, log, left):
    kept, duel = live(log), live(log, seed="its own")
    log.do(kept, "referee: commit", "referee: commit")
    log.fork(kept, 1, dice="fresh", then="referee: commit")
    assert problems(log) == []
    with log._repository.store.writing(duel) as tx:
        tx.insert(tables.tokens, [(duel, "Koll", 0, "d", "t", "c")] * (left == "tokens"))
    database.unguard()
    for table in (tables.steps, tables.comments, tables.seed_owners, *tables.DERIVED):
        database.sql(f"DELETE FROM {table.name} WHERE duel_id = ?", duel)
    for _ in range(2):
        told = " ".join(each.message for each in problems(log))
        assert "No step commits to 1 of its seeds" in told
        assert ("its steps are gone" in told) == (left == "tokens")
        log.rebuild()


def test_dropped_triggers_are_reported_and_put_back_with_a_note(database, log):
    live(log)
    database.drop_guards()
    (problem,) = problems(log)
    assert "steps" in problem.message and "dropped or switched off" in problem.message
    assert "put them back" in log.rebuild().notice
    assert not log.rebuild().notice
    live(log)
    assert problems(log) == []
    with pytest.raises(database.error, match="append-only"):
        database.sql("DELETE FROM steps")
    assert "put them back" in cli.ok("--db", database.where, "audit", "--all").out


def test_a_log_cut_short_does_not_pass_for_the_whole_duel(database, log):
    pad(log, duel := live(log), 10)
    database.unguard()
    database.sql("DELETE FROM steps WHERE step > 5")
    for use in (log.show, log.replay, log.export, log.posts):
        assert "had reached step 10" in refusal(StoreError, use, duel)
    assert log.show(duel, at=5).step == log.replay(duel, last=5)[-1].step == 5


def test_a_duel_that_has_lost_its_summary_still_keeps_its_seed_secret(database, log):
    fork = log.fork(duel := live(log, seed="sesame"), 0).id
    database.sql("DELETE FROM summaries WHERE duel_id = ?", duel)
    log.do(fork, "Koll: yield")
    assert "sesame" not in log.export(fork, "jsonl", seat="spectator")
