"""A copy of a store sends nothing to the original's addresses until its owner resumes them."""

import os
import shutil
import subprocess

import pytest

from duellog import DuelLog
from support import postgres
from support.cli import ok
from support.receiver import Receiver
from support.stores import KINDS, Database, pad

pytest.importorskip("apprise")


@pytest.fixture
def receiver(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Receiver() as listening:
        yield listening


def announcing(where, receiver):
    with DuelLog(where) as log:
        log.new("heroic", ["Koll", "Ogre"], name="live")
        log.notify(receiver.url, duel="live")
    return "live"


def announcing_as_released(database, receiver):
    database.as_released("v0.2")
    [(duel,)] = database.sql("SELECT duel_id FROM labels WHERE name = 'koll'")
    since = "(SELECT max(sequence) FROM duellog_sequence)"
    database.sql(
        f"INSERT INTO duellog_addresses VALUES ('0a1b2c3d', ?, '', ?, {since}, 0, 0)", duel, receiver.url
    )
    return duel


def sends(where, duel):
    with DuelLog(where) as log:
        pad(log, duel, 1)
        sent, [address] = log.announce(), log.addresses()
    assert address.paused == (not sent)
    return bool(sent)


@pytest.mark.parametrize("set_up", ["today", "as released"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_backup_is_paused_and_its_original_is_not(database, kind, set_up, receiver, tmp_path):
    duel = (
        announcing(database.where, receiver)
        if set_up == "today"
        else announcing_as_released(database, receiver)
    )
    copy = Database(kind, tmp_path, "copy").where
    ok("--db", database.where, "backup", copy)
    assert not sends(copy, duel) and receiver.messages == []
    assert sends(database.where, duel)
    with DuelLog(copy) as log:
        assert [each.paused for each in log.resume_addresses()] == [False] and log.resume_addresses() == []
    assert sends(copy, duel)


def test_so_is_the_copy_from_before_an_upgrade(receiver, tmp_path):
    duel = announcing_as_released(database := Database("sqlite", tmp_path), receiver)
    assert sends(database.where, duel) and not sends(f"{database.where}.schema-2.bak", duel)


def test_so_is_a_backup_that_the_last_release_made(receiver, tmp_path):
    duel = announcing_as_released(database := Database("sqlite", tmp_path), receiver)
    database.sql("PRAGMA journal_mode = DELETE")
    assert not sends(database.where, duel)


def test_so_is_a_backup_that_is_written_over_its_original(receiver, tmp_path):
    duel = announcing(store := tmp_path / "duels.db", receiver)
    shutil.copyfile(DuelLog.backup_of(store, tmp_path / "copy.db").to, store)
    assert not sends(store, duel)


def test_so_is_a_file_that_another_program_copied_but_not_one_that_was_renamed(receiver, tmp_path):
    duel = announcing(store := tmp_path / "duels.db", receiver)
    assert not sends(shutil.copy(store, tmp_path / "copy.db"), duel)
    os.rename(store, tmp_path / "moved.db")
    assert sends(tmp_path / "moved.db", duel)


def test_so_is_a_restored_dump(receiver):
    server, programs = postgres.shared(), postgres.programs()
    duel, copy = announcing(store := server.fresh_url(), receiver), server.fresh_url()
    dump = subprocess.run([programs / "pg_dump", "-Fc", store], check=True, capture_output=True).stdout
    subprocess.run([programs / "pg_restore", "-d", copy], input=dump, check=True)
    assert not sends(copy, duel) and sends(store, duel)


def test_the_command_says_so_and_an_address_added_to_a_copy_resumes_no_other(receiver, tmp_path):
    duel = announcing(store := tmp_path / "duels.db", receiver)
    notify = "--db", shutil.copy(store, tmp_path / "copy.db"), "notify"
    with Receiver() as own:
        ok(*notify, own.url)
        ok(*notify[:2], "do", duel, "referee: note on the copy")
        for ran in (ok(*notify, "--send"), listed := ok(*notify)):
            assert "are paused" in ran.err and "notify --resume" in ran.err
        assert (listed.out.count("paused"), len(own.messages), receiver.messages) == (1, 1, [])
        assert ok(*notify, "--resume").out.startswith("Resumed ")
        assert (ok(*notify, "--send").err, len(receiver.messages)) == ("", 1)
