"""What a store promises, on every database."""

import json

import pytest

from duellog import Conflict, NotFound, StoreError
from duellog.store import log as steps
from duellog.store import orders, tables, tokens
from duellog.store.append import append as append_records
from duellog.store.record import NO_HASH, new_record, now
from support.refusals import refusal
from support.stores import KINDS, Database, example, fill, live, notes, pad, play, problems

ODD = "100% é ♠ 𝄞 \\u0041 \\N \t ' \" ; -- %s ? :name"


def chain(duel, count, after=None):
    records = [after] if after else []
    for _ in range(count):
        prev, step = (records[-1].hash, records[-1].step + 1) if records else (NO_HASH, 0)
        records.append(
            new_record(prev, duel, step, json.dumps(ODD), ODD, now(), "typed", 1, '[ {"b":1.0, "a":1e2} ]')
        )
    return records[-count:]


@pytest.mark.parametrize("count", [1, 3, 2 * steps._PAGE + 1])
def test_records_come_back_byte_for_byte(database, count):
    records = chain("duel", count)
    with database.store() as store, store.writing("duel") as tx:
        append_records(tx, "duel", None, records)
    with database.store() as store, store.reading() as tx:
        assert steps.read(tx, "duel") == records
        assert steps.read(tx, "duel", 1, 2) == records[1:3]
        assert steps.head(tx, "duel") == records[-1]
        assert steps.head(tx, "other") is None


def test_an_append_names_the_step_that_it_expects(database):
    records = chain("duel", 3)
    with database.store() as store:

        def append(duel, expected, new):
            with store.writing(duel) as tx:
                append_records(tx, duel, expected, new)

        append("duel", None, records[:2])
        assert "is at step 1" in refusal(Conflict, append, "duel", None, records)
        assert "is at step 1" in refusal(Conflict, append, "duel", 0, records[1:])
        assert "is at step 1" in refusal(Conflict, append, "duel", 2, chain("duel", 1, records[2]))
        assert "does not exist" in refusal(Conflict, append, "other", 0, chain("other", 2)[1:])
        append("duel", 1, records[2:])
        with store.reading() as tx:
            assert steps.read(tx, "duel") == records


@pytest.mark.parametrize("interruption", [ValueError, KeyboardInterrupt])
def test_an_interrupted_transaction_stores_nothing_and_frees_its_locks(database, interruption):
    with database.store(patience=5) as store, database.store(patience=5) as other:
        with pytest.raises(interruption), store.writing("duel") as tx:
            append_records(tx, "duel", None, chain("duel", 20))
            raise interruption
        for each in (store, other):
            with each.writing("duel") as tx:
                assert steps.head(tx, "duel") is None


def test_a_reader_keeps_one_view_and_never_holds_up_a_writer(database, log):
    duel = live(log)
    with database.store() as store, store.reading() as tx:
        before = steps.read(tx, duel)
        pad(log, duel, 2)
        assert steps.read(tx, duel) == before
    assert notes(log, duel) == ["0", "1"]


def test_the_database_refuses_to_change_any_primary_row(database, log):
    fill(log)
    before = database.dump()
    for table in tables.PRIMARY:
        name, last, key = table.name, table.columns.keys()[-1], ", ".join(table.primary_key.columns.keys())
        assert before[name], name
        attempts = [
            f"UPDATE {name} SET {last} = {last}",
            f"DELETE FROM {name}",
            f"INSERT INTO {name} SELECT * FROM {name} WHERE true ON CONFLICT({key}) DO UPDATE SET {last}=1",
        ]
        if database.kind == "sqlite":
            attempts += [
                f"{verb} INTO {name} SELECT * FROM {name}" for verb in ("INSERT OR REPLACE", "REPLACE")
            ]
        else:
            attempts += [
                f"TRUNCATE {name}",
                f"MERGE INTO {name} USING (SELECT 1) s ON true WHEN MATCHED THEN DELETE",
            ]
        with database.connect() as connection:
            for attempt in attempts:
                if not (attempt.startswith("MERGE") and connection.info.server_version < 150000):
                    assert "the log is append-only" in refusal(database.error, connection.execute, attempt), (
                        attempt
                    )
    assert database.dump() == before


def test_the_view_gives_a_row_an_event(database, log):
    duel = example(log)
    told = [(s.step, n, e["type"], e) for s in log.replay(duel) for n, e in enumerate(s.events)]
    rows = database.sql(
        "SELECT step, number, type, CAST(event AS TEXT) FROM events WHERE duel_id = ? ORDER BY 1, 2", duel
    )
    assert [(*row[:3], json.loads(row[3])) for row in rows] == told


def test_a_fork_is_one_row_at_any_step_and_leaves_its_parent_alone(database, log):
    duel = example(log)
    before, told = database.dump([tables.steps]), log.replay(duel)
    for step in (0, 35, 50):
        fork = log.fork(duel, step).id
        assert [each.hash for each in log.replay(fork)] == [each.hash for each in told[: step + 1]]
    assert database.dump([tables.steps]) == before
    assert database.sql("SELECT count(*) FROM forks") == [(3,)]


def test_a_line_is_read_through_its_ancestors_in_any_range(database, log):
    line = [live(log)]
    for at in (2, 4, 4, 7, 3):
        pad(log, line[-1], 4)
        line.append(log.fork(line[-1], at).id)
    with database.store() as store, store.reading() as tx:
        for duel in line:
            whole = steps.read(tx, duel)
            assert [record.prev for record in whole] == [NO_HASH, *(record.hash for record in whole[:-1])]
            for first in range(whole[-1].step + 1):
                for last in range(first, whole[-1].step + 1, 2):
                    part = [record for record in whole if first <= record.step <= last]
                    assert steps.read(tx, duel, first, last) == part


def test_a_retry_after_a_restart_gets_the_first_result_and_another_payload_is_a_conflict(database):
    with database.open() as log:
        duel = live(log)
        first = log.do(duel, "Koll: push 1", key=ODD)
        log.do(duel, "Fell Beast: push 0")
    before = database.dump()
    with database.open() as log:
        assert log.do(duel, "Koll: push 1", key=ODD) == first
        assert "already used" in refusal(Conflict, log.do, duel, "Koll: push 2", key=ODD)
    assert database.dump() == before


def test_a_retry_key_belongs_to_one_duel_and_seat(log):
    one, two = live(log), live(log)
    assert log.do(one, "push 1", by="Koll", key="k").step == 1
    assert log.do(two, "push 2", by="Koll", key="k").step == 1
    assert log.do(one, "push 0", by="Fell Beast", key="k").step > 1


def test_the_latest_name_token_and_orders_are_the_ones_in_force(database, log):
    duel = live(log)
    log.rename(duel, "old")
    log.rename(duel, "100% 'new' ♠")
    assert log.show("100% 'NEW' ♠").id == duel
    refusal(NotFound, log.show, "old")
    log.rename(live(log), "old")
    log.do(duel, "Koll: orders block", "Koll: orders take")
    with database.store() as store, store.writing(duel) as tx:
        tokens.keep_token(tx, duel, "Koll", "first")
        tokens.keep_token(tx, duel, "Koll", "second")
        assert (tokens.present_holder(tx, "first"), tokens.present_holder(tx, "second")) == (
            None,
            (duel, "Koll"),
        )
        assert orders.standing_orders(tx, duel, "Koll").moves == ("take",)


def test_a_list_is_paged_newest_first_and_filtered(log):
    koll, zenda, playing, hidden = example(log), example(log, "zenda"), live(log), live(log, "maximus")
    log.archive(hidden)

    def ids(**filters):
        return [each.id for each in log.list(**filters)]

    assert ids() == [playing, zenda, koll]
    assert ids(limit=2) + ids(limit=2, after=zenda) == ids()
    assert ids(archived=True) == [hidden, *ids()]
    assert ids(fighter="koll") == ids(ruleset="heroic") == [playing, koll]
    assert (ids(status="live"), ids(status="over", fighter="Koll")) == ([playing], [koll])


def test_a_wildcard_is_not_the_start_of_an_id(log):
    duel = live(log)
    assert log.show(duel[:3]).id == duel
    for typed in ("%", "_" * 8, f"{duel[:3]}%"):
        refusal(NotFound, log.show, typed)


@pytest.mark.parametrize("name", ["koll", "zenda", "maximus"])
def test_a_seeded_duel_is_played_out_and_reads_the_same_in_another_process(database, log, name):
    duel = live(log, name)
    end = play(log, duel)
    assert end.outcome is not None
    with database.open() as other:
        assert other.show(duel) == end
        assert (other.audit(duel).dice, problems(other)) == ("ok", [])


@pytest.mark.parametrize("kind", KINDS)
def test_a_duel_moved_between_databases_keeps_its_hashes(database, log, kind, tmp_path):
    fork = fill(log)[2]
    log.do(fork, f"referee: note {ODD}")
    exported, other = log.export(fork, "jsonl", with_secrets=True), Database(kind, tmp_path, "other")
    with other.open() as there:
        there.import_text(exported)
        assert there.export(fork, "jsonl", with_secrets=True) == exported
        assert there.audit(fork) == log.audit(fork)
    assert other.dump()["steps"] <= database.dump()["steps"]


def test_a_writer_that_cannot_get_its_turn_is_told_so(database):
    with database.store() as slow, database.store(patience=0.05) as other:

        def write():
            with other.writing("duel"):
                pass

        with slow.writing("duel"):
            message = refusal(StoreError, write)
        assert "busy" in message and "locked" not in message
        write()
