"""A SQLite store by a URL, on a network share, and on Windows."""

import errno
import fcntl
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath
from types import SimpleNamespace

import pytest

from duellog import DuelLog, StoreError
from duellog.store import copies, lock_file, permissions, sqlite
from support import windows
from support.refusals import refusal
from support.stores import Database, live, notes, pad, problems


@pytest.fixture
def database(tmp_path):
    return Database("sqlite", tmp_path)


def test_mode_ro_reads_what_others_write_and_writes_nothing(database, log, tmp_path):
    duel, url = live(log), "sqlite:///{}?mode=ro"
    with DuelLog(url.format(database.where)) as reader:
        assert refusal(StoreError, pad, reader, duel, 1).endswith("it is read-only.")
        pad(log, duel, 1)
        assert notes(reader, duel) == ["0"] and reader.backup(tmp_path / "copy.db").duels == 1
    assert "read-only" in refusal(StoreError, log.backup, url.format(tmp_path / "other.db"))


@pytest.mark.parametrize(
    ("query", "said"),
    [("mode=ro", "no such file"), ("mode=rw", "no such file"), ("mode=memory", "but ?mode=ro or")],
)
def test_a_url_that_asks_for_no_new_file_makes_none(tmp_path, query, said):
    assert said in refusal(StoreError, DuelLog, f"sqlite:///{tmp_path}/a.db?{query}")
    assert os.listdir(tmp_path) == []


def modes(folder):
    return {path.name: path.stat().st_mode & 0o777 for path in folder.iterdir()}


def test_only_its_owner_can_open_a_new_store_and_its_side_files(database, log, tmp_path):
    live(log)
    assert modes(tmp_path) == {f"duels.db{side}": 0o600 for side in ("", "-wal", "-shm", "-lock")}


def test_the_side_files_follow_a_store_that_is_shared(database, tmp_path):
    database.open().close()
    os.chmod(database.where, 0o660)
    with database.open() as log:
        live(log)
        assert set(modes(tmp_path).values()) == {0o660}


@pytest.mark.parametrize(("was", "now"), [(0o644, 0o600), (0o664, 0o660), (0o666, 0o666)])
def test_an_upgrade_shuts_out_those_who_could_only_read(database, tmp_path, was, now):
    os.chmod(database.as_released("v0.2").where, was)
    (tmp_path / "duels.db-lock").touch(0o644)
    with database.open():
        found = modes(tmp_path)
    assert found.pop("duels.db.schema-2.bak") == 0o600 and list(found.values()) == [now] * 4


def test_a_file_that_is_named_like_a_connection_string_still_opens(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with DuelLog(tmp_path / (name := "dbname=duels host=.")) as log:
        duel = live(log)
    with DuelLog(name) as log:
        assert log.show(duel).step == 0


def test_a_network_shares_path_reaches_sqlite_whole(tmp_path):
    share = PureWindowsPath(r"\\nas\club\duels.db")
    assert sqlite._uri(share) == "file:%5C%5Cnas%5Cclub%5Cduels.db"
    assert [sqlite._journal_mode(each) for each in (share, PureWindowsPath("C:/a.db"))] == ["DELETE", "WAL"]
    with closing(sqlite3.connect(sqlite._uri(PurePosixPath(f"/{tmp_path}/a.db")), uri=True)):
        assert os.listdir(tmp_path) == ["a.db"]


@pytest.fixture
def on_windows(monkeypatch):
    def locking(file, mode, length):
        try:
            fcntl.flock(file, mode)
        except BlockingIOError:
            raise OSError(errno.EACCES, "Permission denied") from None

    msvcrt = SimpleNamespace(locking=locking, LK_NBLCK=fcntl.LOCK_EX | fcntl.LOCK_NB, LK_UNLCK=fcntl.LOCK_UN)
    monkeypatch.setitem(sys.modules, "msvcrt", msvcrt)
    monkeypatch.setitem(sys.modules, "fcntl", None)
    windows.pretend(monkeypatch, lock_file, copies, permissions)


def test_on_windows_play_goes_on_during_a_backup(database, tmp_path, on_windows):
    with database.open() as log:
        duel = live(log)
        log.backup(tmp_path / "copy.db", progress=lambda *_: pad(log, duel, 1))
        assert notes(log, duel) and problems(log) == []
        assert database.sql("PRAGMA journal_mode") == [("wal",)]


def test_on_windows_the_lock_file_keeps_writers_apart(database, on_windows):
    with database.store(patience=0.01) as store:
        with lock_file.locked(f"{database.where}-lock", 0):
            assert "another writer" in refusal(StoreError, store.writing().__enter__)
        with store.writing():
            assert refusal(TimeoutError, lock_file.locked(f"{database.where}-lock", 0).__enter__)
