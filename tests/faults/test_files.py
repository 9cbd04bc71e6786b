"""A SQLite file on a full disk, read-only, damaged or not ours: a clear message, and nothing changed."""

import os
import resource
import signal
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from duellog import DuelLog, StoreError
from support import cli
from support.faults import start
from support.refusals import refusal
from support.stores import Database, example, live, notes, pad, problems

LONG_NOTES = [f"referee: note {'x' * 3_000}"] * 100
NOBODY = 65534


@pytest.fixture
def database():
    # Not pytest's own folder, which only its owner may enter.
    with tempfile.TemporaryDirectory() as folder:
        made = Database("sqlite", Path(folder))
        with made.open() as log:
            example(log)
            log.rename(live(log), "live")
            log.replay("koll")
        yield made


def files(database):
    return {path.name: path.read_bytes() for path in Path(database.where).parent.iterdir()}


@contextmanager
def as_its_owner(database):
    """Root may write to anything, so root hands the store to nobody and becomes nobody."""
    if os.geteuid() != 0:
        yield
        return
    for path in (folder := Path(database.where).parent, *folder.iterdir()):
        os.chown(path, NOBODY, -1)
    os.seteuid(NOBODY)
    try:
        yield
    finally:
        os.seteuid(0)


def test_a_full_database_refuses_and_play_goes_on_once_there_is_room(database):
    before = database.dump()
    with database.open() as log:
        with log._repository.store.writing() as tx:
            tx.connection.exec_driver_sql("PRAGMA max_page_count = 1")
        assert refusal(StoreError, log.do, "live", *LONG_NOTES).endswith("the disk is full.")
        assert database.dump() == before
        with log._repository.store.writing() as tx:
            tx.connection.exec_driver_sql("PRAGMA max_page_count = 1000000")
        assert log.do("live", *LONG_NOTES).step == 100
        assert problems(log) == []


def _write_with_no_room(database, diary):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))
    with database.open() as log:
        diary.note("said", refusal(StoreError, log.do, "live", *LONG_NOTES))
        diary.note("said", refusal(StoreError, log.backup, f"{database.where}.copy"))
        assert log.show("live").step == 0


def test_a_disk_that_fails_in_mid_write_changes_nothing(database, diary):
    before = database.dump(), set(files(database))
    (writer := start(_write_with_no_room, database, diary)).join(60)
    assert writer.exitcode == 0
    (writing,), (copying,) = diary.entries("said")
    assert "Cannot write to the store" in writing and "full" in writing
    assert "Cannot back up to" in copying and "full" in copying
    assert (database.dump(), set(files(database))) == before


def _upgrade_with_no_room(older, diary):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))
    diary.note("said", refusal(StoreError, older.open))


def test_an_upgrade_stops_if_there_is_no_room_for_its_copy(tmp_path, diary):
    older = Database("sqlite", tmp_path).as_released("v0.2")
    start(_upgrade_with_no_room, older, diary).join(60)
    [(said,)] = diary.entries("said")
    assert "no copy of it can be kept" in said and "full" in said
    assert (older.version(), set(files(older))) == (2, {"duels.db", "duels.db-lock", "diary"})


@pytest.mark.parametrize("locked", ["file", "folder", "both"])
def test_a_read_only_store_is_read_and_refuses_writes_and_nothing_is_left_beside_it(database, locked):
    path, before = Path(database.where), files(database)
    with as_its_owner(database):
        path.chmod(0o644 if locked == "folder" else 0o444)
        path.parent.chmod(0o755 if locked == "file" else 0o555)
        with database.open() as log:
            assert (log.show("koll").step, problems(log)) == (50, [])
            assert refusal(StoreError, log.do, "live", "Koll: push 0").endswith("it is read-only.")
            assert files(database) == before
            path.parent.chmod(0o755)
            path.chmod(0o644)
            pad(log, "live", 1)
            assert notes(log, "live") == ["0"]


def test_a_read_only_store_is_backed_up_to_a_copy_that_can_be_played_on(database):
    copy = f"{database.where}.copy"
    with as_its_owner(database):
        os.chmod(database.where, 0o440)
        with database.open() as log:
            assert log.backup(copy).duels == 2
        with DuelLog(copy) as log:
            assert pad(log, "live", 1).step == 1
    assert os.stat(copy).st_mode & 0o777 == 0o600


def test_a_read_only_reader_sees_what_the_owner_writes(database):
    with database.open() as owner:
        pad(owner, "live", 2)
        os.chmod(database.where, 0o444)
        with as_its_owner(database), database.open() as reader:
            assert notes(reader, "live") == ["0", "1"]
            assert "read-only" in refusal(StoreError, pad, reader, "live", 1)


def test_a_store_cannot_be_made_in_a_read_only_folder(database):
    folder = Path(database.where).parent
    with as_its_owner(database):
        folder.chmod(0o555)
        assert "its folder is read-only" in refusal(StoreError, DuelLog, folder / "new.db")
        folder.chmod(0o755)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda _: b"ruleset = 'heroic'\n" * 50, "it is not a duellog store"),
        (lambda whole: bytes(16) + whole[16:], "its header is damaged"),
        (lambda whole: whole[: len(whole) // 2], "the file is damaged"),
        (lambda whole: whole[:100] + b"\xff" * (len(whole) - 100), "the file is damaged"),
    ],
    ids=["a text file", "no header", "cut in half", "overwritten"],
)
def test_a_damaged_file_is_named_and_left_as_it_is(database, damage, said):
    path = Path(database.where)
    path.write_bytes(damage(path.read_bytes()))
    before = files(database)
    for command in (["do", "live", "Koll: push 0"], ["audit", "--all"], ["rebuild"], ["backup", path.parent]):
        ran = cli.run("--db", path, *command)
        assert ran.status == 1 and said in ran.err and str(path) in ran.err
    assert files(database) == before


def test_another_programs_database_is_left_byte_for_byte(tmp_path):
    database = Database("sqlite", tmp_path)
    database.sql("CREATE TABLE invoices (total INTEGER)")
    before = files(database)
    assert "another program's tables" in refusal(StoreError, database.open)
    assert files(database) == before


def test_broken_text_is_never_quoted(database):
    with database.open() as log:
        log.do("live", "referee: secret the floor is weak")
    database.unguard()
    database.sql("UPDATE steps SET events = events || CAST(x'ff' AS TEXT) WHERE events LIKE '%floor%'")
    with database.open() as log:
        message = refusal(StoreError, log.show, "live", seat="spectator")
        assert "damaged" in message and "floor" not in message
        assert len(problems(log)) == len(log.rebuild().damaged) == 1
