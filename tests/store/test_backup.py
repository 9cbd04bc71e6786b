"""`backup` copies one moment of a live store, whole or not at all."""

import os
from pathlib import Path

import pytest

from duellog import Backup, Conflict, DuelLog, StoreError
from duellog.store import copies, tables, transaction
from support import cli
from support.refusals import refusal
from support.stores import KINDS, RELEASES, SCHEMA_1, Database, example, fill, live, notes, pad, problems


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "backups").mkdir()
    return tmp_path / "backups"


@pytest.mark.parametrize("kind", KINDS)
def test_a_backup_has_every_row_of_the_moment_that_it_began(database, log, folder, kind, monkeypatch):
    monkeypatch.setattr(copies, "_PAGES", 8)
    duel = fill(log)[0]
    pad(log, duel, transaction._PAGE)
    copy, before, told = Database(kind, folder), database.dump(), []

    def write_meanwhile(done, total):
        told.append((done, total))
        log.do(duel, "referee: note meanwhile")

    assert log.backup(copy.where, progress=write_meanwhile).duels == 5
    assert len(told) > 1 and told == sorted(told)
    assert os.listdir(folder) == ["duels.db"] * (kind == "sqlite")
    assert copy.dump() == before and all(
        before[table.name] for table in (*tables.PRIMARY, *tables.NOTIFYING[:2])
    )
    assert "append-only" in refusal(copy.error, copy.sql, "DELETE FROM steps")
    with copy.open() as restored:
        restored.do(duel, "referee: note restored")
        assert "meanwhile" not in notes(restored, duel)
        assert problems(restored) == []


def test_it_never_replaces_a_file_or_adds_to_a_store(database, log, folder):
    live(log)
    (folder / "taken.db").write_text("last night's")
    (folder / "open.db-wal").write_text("")
    before = database.dump()
    assert "taken.db exists already" in refusal(Conflict, log.backup, folder / "taken.db")
    assert "open.db-wal exists already" in refusal(Conflict, log.backup, folder / "open.db")
    refusal(Conflict, log.backup, database.where)
    for nowhere in (f"{folder}/no/x.db", f"{folder}/no/"):
        assert "Cannot back up" in refusal(StoreError, log.backup, nowhere)
    assert (folder / "taken.db").read_text() == "last night's"
    assert (sorted(os.listdir(folder)), database.dump()) == (["open.db-wal", "taken.db"], before)


def test_an_interrupted_backup_leaves_nothing(log, folder):
    live(log)

    def interrupt(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        log.backup(folder, progress=interrupt)
    assert os.listdir(folder) == []


def test_only_its_owner_can_read_a_backup(database, log, folder):
    if database.kind == "sqlite":
        os.chmod(database.where, 0o666)
    assert log.backup(folder / "copy.db") == Backup(to=str(folder / "copy.db"), duels=0)
    assert (folder / "copy.db").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("kind", KINDS)
def test_the_command_changes_nothing_in_an_older_store(database, folder, kind, release):
    before, copy = database.as_released(release).dump(SCHEMA_1), Database(kind, folder)
    files = {path: path.read_bytes() for path in folder.parent.glob("*.*")}
    ran = cli.ok("--db", database.where, "backup", copy.where, "--json")
    assert (ran.json["duels"], ran.err) == (len(before["summaries"]), "")
    assert database.dump(SCHEMA_1) == before
    assert {path: path.read_bytes() for path in folder.parent.glob("*.*")} == files
    if database.kind == kind == "sqlite":
        # So the release that wrote it can open it.
        assert copy.dump(["sqlite_master"])["sqlite_master"] >= set(
            database.sql("SELECT * FROM sqlite_master")
        )
        assert copy.dump(SCHEMA_1) == before
    with copy.open() as there, database.open() as here:
        assert problems(there) == [] and list(there.follow()) == list(here.follow())
    assert copy.dump(tables.PRIMARY) | {"duellog_schema": 0} == database.dump(tables.PRIMARY) | {
        "duellog_schema": 0
    }


def test_an_older_stores_broken_hash_is_noticed(database, folder):
    database.as_released("v0.1").unguard()
    database.sql("UPDATE steps SET author = 'Nobody' WHERE step = 70")
    assert "steps were changed or lost in" in DuelLog.backup_of(database.where, folder).notice


def test_an_older_store_is_no_place_for_a_backup(log, tmp_path):
    older = Database("postgresql", tmp_path).as_released("v0.2")
    assert "is not empty" in refusal(Conflict, log.backup, older.where) and older.version() == 2


def test_an_empty_database_is_not_made_a_store_and_backed_up(folder):
    empty = Database("postgresql", folder)
    assert "There is no store at" in refusal(StoreError, DuelLog.backup_of, empty.where, folder)
    assert empty.sql("SELECT to_regclass('steps')") == [(None,)] and os.listdir(folder) == []


def test_a_damaged_file_is_not_passed_off_as_a_backup(tmp_path, folder):
    database = Database("sqlite", tmp_path)
    with database.open() as log:
        example(log)
    ((page,),) = database.sql("SELECT rootpage FROM sqlite_master WHERE name = 'labels_by_name'")
    with open(database.where, "r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    with database.open() as log:
        made = log.backup(folder)
        assert "DAMAGED" in made.notice
        assert ["damaged" in each.message for each in problems(log)] == [True]
    assert os.listdir(folder) == [os.path.basename(made.to)]
    ran = cli.run("--db", database.where, "audit", "--all")
    assert ran.status == 1 and ran.out.startswith("The store is DAMAGED.")


def test_the_command_names_a_backup_in_a_folder_by_its_time(database, log, folder):
    example(log)
    made = cli.ok("--db", database.where, "backup", folder, "--json").json
    assert made["duels"] == 1 and Path(made["to"]).match(f"{folder}/duellog-????-??-??T??????Z.db")
    assert cli.ok("--db", made["to"], "show", "koll", "--json").json["step"] == 50


@pytest.mark.parametrize("command", [["backup", "copy.db"], ["rebuild"]])
def test_a_mistyped_store_is_not_made_and_looked_after(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    ran = cli.run("--db", "dules.db", *command)
    assert (ran.status, ran.err, os.listdir()) == (1, "There is no store at dules.db.\n", [])
