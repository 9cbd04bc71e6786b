"""A PostgreSQL server that goes away, crashes, fills up or is read-only."""

from contextlib import suppress

import pytest

from duellog import DuelLog, Projection, StoreError
from duellog.duels.repository.stream import Stream
from support import postgres
from support.faults import size
from support.refusals import refusal
from support.stores import Database, live, notes, pad, problems, write_within


@pytest.fixture(scope="module")
def server():
    with postgres.Server() as own:
        yield own


@pytest.fixture
def database(server):
    if not server.running:
        server.start()
    return Database("postgresql", None, server=server)


def on_insert(database, statement, *, at_commit=False):
    body, when = f"BEGIN {statement}; RETURN NULL; END", "INITIALLY DEFERRED" if at_commit else ""
    database.sql(f"CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$")
    trigger = f"AFTER INSERT ON steps {when} FOR EACH ROW EXECUTE FUNCTION fault()"
    database.sql(f"CREATE CONSTRAINT TRIGGER fault {trigger}")


def test_while_the_server_is_away_each_call_says_so_and_afterwards_none_notices(database, log, server):
    pad(log, duel := live(log), 1)
    server.stop()
    for action in (lambda: pad(log, duel, 1), lambda: log.show(duel), log.rebuild, database.open):
        assert "connection" in refusal(StoreError, action)
    server.start()
    pad(log, duel, 2)
    server.restart()
    assert (notes(log, duel), problems(log)) == (["0", "0", "1"], [])


def test_a_lost_server_stops_an_audit_rather_than_failing_every_duel(database, log, server):
    for _ in range(3):
        live(log)
    reports = log.audit_all()
    assert next(reports).ok
    server.stop()
    refusal(StoreError, next, reports)


@pytest.mark.parametrize("then", ["queries", "hides the error", "asks the log"])
def test_a_restart_during_a_projection_is_not_blamed_on_its_handler(database, log, server, then):
    duel = live(log)

    class Restarting(Projection):
        name, restarts = "restarting", True

        def handle(self, record, connection):
            if not self.restarts:
                return
            server.stop()
            if then == "asks the log":
                log.show(duel)
            server.start()
            with suppress(*[Exception] if then == "hides the error" else []):
                connection.exec_driver_sql("SELECT 1")

    projection = Restarting()
    assert "connection" in refusal(StoreError, log.project, projection)
    if not server.running:
        server.start()
    projection.restarts = False
    assert log.project(projection) == 1


def test_nor_is_a_full_disk(log):
    live(log)

    class Filling(Projection):
        name = "filling"

        def handle(self, record, connection):
            connection.exec_driver_sql("DO $$ BEGIN RAISE disk_full; END $$")

    assert refusal(StoreError, log.project, Filling()).endswith("the server's disk is full.")


def test_a_connection_lost_in_mid_transaction_stores_nothing(database, log):
    duel = live(log)
    before = database.dump()
    with (
        database.store() as store,
        pytest.raises(StoreError, match="the connection was lost"),
        store.writing(duel) as tx,
    ):
        write_within(tx, log, duel, "referee: note never")
        database.sql("SELECT pg_terminate_backend(?, 10000)", tx.driver.info.backend_pid)
        Stream(tx, duel)
    assert database.dump() == before
    assert pad(log, duel, 1).step == 1


def test_a_connection_lost_in_the_commit_says_that_the_outcome_is_unknown_and_a_retry_is_safe(database, log):
    duel = live(log)
    on_insert(
        database, "PERFORM pg_terminate_backend(pg_backend_pid()); PERFORM pg_sleep(10)", at_commit=True
    )
    assert "whole or not at all" in refusal(StoreError, log.do, duel, "referee: note once", key="k")
    database.sql("DROP TRIGGER fault ON steps")
    for _ in range(2):
        log.do(duel, "referee: note once", key="k")
    assert notes(log, duel) == ["once"]


def test_a_crash_loses_no_acknowledged_step_even_where_the_server_is_set_to_be_careless(database, server):
    with DuelLog(f"{database.where}%20-csynchronous_commit%3Doff") as log:
        duel = live(log)
        for crash in range(size(1, 20)):
            for _ in range(5):
                pad(log, duel, 1)
            server.restart("immediate")
            assert log.show(duel).step == 5 * (crash + 1)
        assert problems(log) == []


def test_a_full_disk_changes_nothing(database, log):
    duel = live(log)
    before = database.dump()
    # The server's own error for it, raised once the summary and the step have been written.
    on_insert(database, "RAISE disk_full")
    assert refusal(StoreError, pad, log, duel, 1).endswith("the server's disk is full.")
    assert database.dump() == before


def test_a_read_only_database_is_read_and_refuses_writes(database, log):
    duel = live(log)
    before = database.dump()
    with DuelLog(f"{database.where}%20-cdefault_transaction_read_only%3Don") as reader:
        assert reader.audit(duel).ok
        assert refusal(StoreError, pad, reader, duel, 1).endswith("it is read-only.")
    assert database.dump() == before


def test_a_damaged_page_is_named(database, log, server):
    duel = live(log)
    ((file,),) = database.sql(
        "SELECT current_setting('data_directory') || '/' || pg_relation_filepath('steps')"
    )
    server.stop()
    with open(file, "r+b") as table:
        table.write(b"\xff" * 8192)
    server.start()
    for action in (lambda: log.show(duel), lambda: pad(log, duel, 1)):
        assert "the database is damaged" in refusal(StoreError, action)
