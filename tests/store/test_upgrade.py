"""The stores that each release wrote reach today's schema. test_format.py plays on in them."""

import multiprocessing
import os
import shutil
import signal
import tempfile
from pathlib import Path

import pytest

from duellog import DuelLog, StoreError
from duellog.store import copies, log, schema, sqlite, tables
from duellog.store.database import Store
from duellog.store.migrations import schema_3
from support.cli import ok
from support.faults import start
from support.refusals import refusal
from support.server import Server
from support.stores import RELEASES, SCHEMA_1, Database, fill, live, pad, problems

KEPT = SCHEMA_1 - {"duellog_schema"}


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def older(database, release):
    return database.as_released(release)


@pytest.fixture
def file(tmp_path):
    return Database("sqlite", tmp_path).as_released("v0.2")


def copies_in(folder):
    return sorted(path.name for path in folder.glob("duels.db.*"))


def test_it_gives_the_numbers_that_play_would_have_given_and_shows_progress(database):
    with database.open() as opened:
        for duel in fill(opened) * 2:
            pad(opened, duel, 2)
    whole, told = database.dump(chosen := [*KEPT, tables.sequence, tables.step_facts]), []
    database.downgrade()
    for _ in range(2):
        DuelLog(database.where, progress=lambda *each: told.append(each)).close()
    records = len(whole["duellog_sequence"])
    assert database.dump(chosen) == whole and told[:2] == [(5, 5), (records, records)] and told[-1] == (5, 5)
    assert "append-only" in refusal(database.error, database.sql, "DELETE FROM duellog_sequence")


def test_wrong_clocks_never_put_a_record_before_one_that_it_follows(database, monkeypatch):
    times = (f"2026-01-01T00:00:{second:02}.000000Z" for second in range(59, 0, -1))
    monkeypatch.setattr("duellog.duels.repository.draft.now", lambda: next(times))
    with database.open() as opened:
        duel = live(opened)
        for step in range(1, 5):
            duel = opened.fork(pad(opened, duel, 1).id, step).id
        order = [each.hash for each in opened.follow()]
    database.downgrade()
    with database.open() as opened:
        assert [each.hash for each in opened.follow()] == order


def test_a_file_is_copied_first_and_the_command_line_says_where_once(tmp_path, release):
    older = Database("sqlite", tmp_path).as_released(release)
    before, kept = older.dump(everything := [*SCHEMA_1, "sqlite_master"]), Database("sqlite", tmp_path)
    kept.where += f".schema-{RELEASES[release]}.bak"
    ran = ok("--db", older.where, "list", "--json")
    assert f"is kept as {kept.where}\n" in ran.err and ran.json and ok("--db", older.where, "list").err == ""
    assert copies_in(tmp_path) == [Path(kept.where).name]
    assert all(rows >= before[name] for name, rows in kept.dump(everything).items())
    assert (kept.version(), older.version()) == (RELEASES[release], 3)


def test_a_copy_of_another_store_is_never_replaced(file, tmp_path):
    (tmp_path / "duels.db.schema-2.bak").write_text("last year's")
    file.open().close()
    assert copies_in(tmp_path) == ["duels.db.schema-2.2.bak", "duels.db.schema-2.bak"]
    assert (tmp_path / "duels.db.schema-2.bak").read_text() == "last year's"


def test_nothing_upgrades_it_without_the_rule_sets_part(older, release):
    assert "must be upgraded first" in refusal(StoreError, Store, older.where)
    assert older.version() == RELEASES[release]


def test_that_part_finds_the_summaries_even_if_they_were_dropped(older, release, monkeypatch):
    duels, seen = len(older.sql("SELECT * FROM summaries")), []
    older.sql("DROP TABLE summaries")
    monkeypatch.setattr(
        "duellog.duels.upgrade.record_secrets", lambda tx, was, _: seen.append((was, log.count(tx)))
    )
    older.open().close()
    assert seen == [(RELEASES[release], duels)]


def open_and_die(database, module, name):
    real = getattr(module, name)
    setattr(module, name, lambda *given: (real(*given), os.kill(os.getpid(), signal.SIGKILL)))
    database.open()


def test_one_that_is_killed_changes_nothing_and_leaves_one_copy(older, release, tmp_path):
    before = older.dump(SCHEMA_1)
    copying = [] if older.server else [(copies, "copy_pages"), (copies, "put_in_place")]
    for after in (*copying, (schema_3, "create"), (schema, "migrate"), *copying[:1]):
        (process := start(open_and_die, older, *after)).join(60)
        assert process.exitcode == -9 and older.dump(SCHEMA_1) == before
    with older.open() as opened:
        for name, added in (("steps", ""), ("summaries", 0)):
            before[name] = {(*row, added) for row in before[name]}
        assert problems(opened) == [] and older.dump(KEPT) == {name: before[name] for name in KEPT}
    assert copies_in(tmp_path) == ([] if older.server else [f"duels.db.schema-{RELEASES[release]}.bak"])


def open_together(database, barrier):
    barrier.wait()
    database.open().close()


def test_it_is_safe_to_race(older, tmp_path):
    barrier = multiprocessing.get_context("fork").Barrier(3)
    for process in [start(open_together, older, barrier) for _ in range(3)]:
        process.join(60)
        assert process.exitcode == 0
    with older.open() as opened:
        assert problems(opened) == [] and len(copies_in(tmp_path)) == (not older.server)


@pytest.mark.parametrize(("release", "table"), [("v0.1", "seeds"), ("v0.2", "published_seeds")])
def test_a_lost_table_is_not_made_anew(older, table):
    older.sql(f"DROP TABLE {table}")
    assert f"damaged: it has no table {table}" in refusal(StoreError, older.open)


def test_a_damaged_duel_does_not_stop_it(older):
    older.unguard()
    older.sql("UPDATE steps SET events = '[' WHERE step = 66")
    older.sql("DELETE FROM steps WHERE step = 30")
    with older.open() as opened:
        assert problems(opened) and list(opened.rows(live(opened)))


def test_facts_that_the_first_release_left_behind_are_not_shown(database):
    # It went on playing after 0.2.0 had upgraded the store.
    database.as_released("v0.2").sql("DELETE FROM step_facts WHERE step > 69")
    unknown = "SELECT DISTINCT duel_id FROM event_rows WHERE round IS NULL AND step = 1"
    before = set(database.sql(unknown))
    with database.open() as opened:
        assert set(database.sql(unknown)) == before != set()
        assert opened.rebuild().ok and database.sql(unknown) == []


def read_only(database):
    if database.server:
        return f"{database.where}%20-cdefault_transaction_read_only%3Don"
    return f"sqlite:///{database.where}?mode=ro"


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def test_a_read_only_one_is_read_through_a_temporary_copy(older, release, temporary, tmp_path):
    before = older.dump(SCHEMA_1)
    with DuelLog(read_only(older)) as reader:
        assert {path.stat().st_mode & 0o777 for path in temporary.glob("*/*")} == {0o600}
        said = refusal(StoreError, pad, reader, "koll", 1)
        assert said.endswith("it is read-only.") and "temporary" not in said.replace(tmp_path.name, "")
        assert reader.backup(tmp_path / "copy.db").duels == len(before["summaries"])
        seen = list(reader.follow()), list(reader.rows()), list(reader.audit_all())
    assert (older.dump(SCHEMA_1), list(temporary.iterdir()), copies_in(tmp_path)) == (before, [], [])
    with older.open() as owner:
        assert seen == (list(owner.follow()), list(owner.rows()), list(owner.audit_all()))


def test_so_is_a_file_that_may_not_be_written(file, tmp_path, monkeypatch):
    before = Path(file.where).read_bytes()
    monkeypatch.setattr(sqlite, "_may_write", lambda path: tmp_path not in path.parents)
    ran = ok("--db", file.where, "show", "koll", "--json")
    assert ran.json["step"] == 50 and "is read-only, so a temporary copy" in ran.err
    assert (Path(file.where).read_bytes(), os.listdir(tmp_path)) == (before, ["duels.db"])


def test_worker_processes_read_the_same_copy(file):
    with DuelLog(read_only(file)) as reader:
        shutil.move(file.where, f"{file.where}.gone")
        assert list(reader.audit_all(workers=2)) == list(reader.audit_all(workers=1))


def test_so_do_a_servers(file):
    token = "o" * 43
    with Server(read_only(file), env={"DUELLOG_OWNER_TOKEN": token}) as server:
        [(duel,)] = file.sql("SELECT duel_id FROM labels WHERE name = 'koll'")
        shutil.move(file.where, f"{file.where}.gone")
        assert server.get(f"/api/duels/{duel}/odds", token, at=10, n=2).status_code == 200
