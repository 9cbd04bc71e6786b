"""A follower gets every record once, in order, whatever the writers do."""

import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from random import Random

import pytest
from msgspec import json

from duellog import IllegalMove, MalformedInput, NotFound, StoreError
from duellog.duels.subscriptions import follow
from duellog.events import Forked, Opened
from duellog.events.heroic import Wounded
from support.cli import ok, run
from support.faults import size
from support.refusals import refusal
from support.stores import KINDS, Database, example, fill, live, pad, problems, write_within


def stored(database):
    return set(
        database.sql("SELECT duel_id, step, hash FROM steps UNION SELECT duel_id, step, hash FROM forks")
    )


def assert_whole_and_in_order(records, database):
    assert [each.sequence for each in records] == list(range(1, len(records) + 1))
    assert sorted((each.duel, each.step, each.hash) for each in records) == sorted(stored(database))
    heads = {}
    for each in records:
        if each.duel in heads:
            assert each.step == heads[each.duel] + 1
        else:
            assert each.step <= heads[each.parent] if each.input["type"] == "fork" else each.step == 0
        heads[each.duel] = each.step


def test_it_gives_every_record_with_typed_events(database, log, monkeypatch):
    monkeypatch.setattr(follow, "PAGE", 7)
    (duel, fork, *_), koll = fill(log), example(log)
    records = list(log.follow())
    assert_whole_and_in_order(records, database)
    told = [(s.step, s.events, s.author, s.time, s.origin) for s in log.replay(koll)]
    own = [each for each in records if each.duel == koll]
    assert [(r.step, json.decode(json.encode(r.events)), r.author, r.time, r.origin) for r in own] == told
    assert type(own[0].events[0]) is Opened and type(own[50].events[1]) is Wounded
    assert own[46].input == {"type": "move", "fighter": "Koll", "move": "attack feint"}
    first = next(each for each in records if each.duel == fork)
    assert (first.events[0], first.step, first.parent) == (Forked(duel, 65), 65, duel)
    assert (first.ruleset, first.fighters, first.simulated) == ("heroic", ("Koll", "Fell Beast"), False)
    for after in (1, first.sequence - 1, first.sequence, len(records)):
        assert list(log.follow(after)) == records[after:]


def test_a_number_that_the_store_has_not_reached_is_refused(log):
    assert list(log.follow()) == []
    live(log)
    assert "This store's last is 1" in refusal(NotFound, log.follow, 2)
    refusal(MalformedInput, log.follow, -1)
    refusal(TypeError, log.follow, "1")


def test_racing_stalled_and_rolled_back_writers_hide_nothing_from_a_follower(database, log):
    duels, turns = [live(log) for _ in range(8)], size(12, 300)
    stalled, seen = threading.Event(), []

    class RolledBack(Exception):
        pass

    def write(number):
        with database.open() as own:
            repository, random = own._repository, Random(number)
            if number:
                assert stalled.wait(60)
            for turn in range(turns):
                with suppress(RolledBack), repository.store.writing(duels[number]) as tx:
                    write_within(tx, own, duels[number], *[f"referee: note {turn}"] * 2)
                    if (number, turn) == (0, 0):
                        stalled.set()
                        stall()
                    if number % 2 and turn % 3 == 0:
                        raise RolledBack
                if random.random() < 0.2:
                    own.fork(duels[number], 0)

    def stall():
        """On PostgreSQL the others overtake it, and are followed. On SQLite they can only queue."""
        for _ in range(6_000 if database.server else 20):
            if len(seen) < 8 + 40:
                threading.Event().wait(0.01)
        assert (len(seen) >= 8 + 40) == bool(database.server)

    def watch():
        for record in log.follow(wait=True):
            seen.append(record)
            if record.input.get("text") == "the end":
                return

    with ThreadPoolExecutor(9) as pool:
        watching = pool.submit(watch)
        try:
            list(pool.map(write, range(8)))
        finally:
            log.do(duels[0], "referee: note the end")
        watching.result(60)
    assert_whole_and_in_order(seen, database)
    assert sum(each.input["type"] == "note" for each in seen) == 2 * (8 * turns - 4 * turns // 3) + 1


def test_on_postgresql_nobody_overtakes_a_writer_who_has_a_number(tmp_path):
    database = Database("postgresql", tmp_path)
    waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
    with database.open() as log, ThreadPoolExecutor(2) as pool, database.connect() as gate:
        slow, quick = live(log), live(log)
        # As if its commit had begun, and the disk were slow.
        body = "BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END"
        gate.execute(f"""
            CREATE FUNCTION slow() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$;
            CREATE CONSTRAINT TRIGGER slow AFTER INSERT ON steps INITIALLY DEFERRED FOR EACH ROW
                WHEN (NEW.duel_id = '{slow}') EXECUTE FUNCTION slow();
            SELECT pg_advisory_lock(1)""")
        writers = []
        for duel in (slow, quick):
            writers.append(pool.submit(pad, log, duel, 1))
            while database.sql(waiting) != [(len(writers),)] and not writers[-1].done():
                wait(writers, 0.01)
        seen, overtook = list(log.follow(2)), writers[1].done()
        gate.execute("SELECT pg_advisory_unlock(1)")
        assert (seen, overtook, [each.result(60).step for each in writers]) == ([], False, [1, 1])
        assert [each.duel for each in log.follow(2)] == [slow, quick]


def test_lost_steps_that_come_back_keep_their_numbers(database, log):
    pad(log, duel := live(log), 4)
    export, records = log.export(duel, "jsonl", with_secrets=True), list(log.follow())
    database.unguard()
    database.sql("DELETE FROM steps WHERE step > 2")
    log.import_text(export, extend=True)
    assert (list(log.follow()), problems(log)) == (records, [])


def test_an_undo_says_what_it_takes_back_and_brings_back(log):
    duel = live(log)
    pad(log, duel, 4)
    log.do(duel, "referee: undo 1", "referee: note six", "referee: undo 3")
    log.do(fork := log.fork(duel, 6).id, "referee: undo 0")
    undos = [(r.duel, r.step, r.takes_back, r.brings_back) for r in log.follow() if r.input["type"] == "undo"]
    assert undos == [(duel, 5, (2, 3, 4), ()), (duel, 7, (6,), (2, 3)), (fork, 7, (1, 6), ())]


def test_what_is_taken_back_adds_up_to_what_a_replay_strikes_out(log):
    duel, random, undone = live(log), Random(0), set()
    for _ in range(25):
        head = pad(log, duel, random.choice([1, 2, 70])).step
        with suppress(IllegalMove):
            log.do(duel, f"referee: undo {random.randrange(head)}")
    for record in log.follow():
        assert undone.isdisjoint(record.takes_back) and undone.issuperset(record.brings_back)
        undone = undone.union(record.takes_back).difference(record.brings_back)
    assert undone == {step.step for step in log.replay(duel) if step.undone}


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE steps SET author = 'Nobody' WHERE step = 9",
        "DELETE FROM steps WHERE step = 9",
        "DELETE FROM duellog_sequence WHERE sequence = 10",
    ],
)
def test_damage_stops_a_follower_just_there(database, log, damage):
    example(log)
    database.unguard()
    database.sql(damage)
    records = log.follow()
    assert [each.step for each in islice(records, 9)] == list(range(9))
    assert "Record 10 is missing or damaged" in refusal(StoreError, next, records)
    assert len(list(log.follow(10))) == 41 and problems(log)


def test_the_numbers_show_that_a_whole_duel_was_removed(database, log):
    gone, _ = live(log), live(log)
    database.unguard()
    for table in ("steps", "duellog_comments", "duellog_seed_owners", "summaries", "entrants", "step_facts"):
        database.sql(f"DELETE FROM {table} WHERE duel_id = ?", gone)
    assert [each.message for each in problems(log)] == [
        "A record that was given a sequence number is missing."
    ]


def test_a_missing_rule_set_stops_a_follower_and_is_named(database, log):
    pad(log, live(log), 1)
    other = live(log, "zenda")
    [(events,)] = database.sql("SELECT events FROM steps WHERE duel_id = ? AND step = 0", other)
    database.rewrite(other, 0, events=events.replace('"swashbuckler"', '"jousting"'))
    records = log.follow()
    assert len(list(islice(records, 2))) == 2
    said = refusal(StoreError, next, records)
    assert f"Record 3, step 0 of duel {other}" in said and "no rule set 'jousting'" in said


def test_records_without_a_number_are_found_and_numbered(database, log):
    duel = live(log)
    pad(log, log.fork(pad(log, duel, 2).id, 1).id, 1)
    database.unguard()
    database.sql("DELETE FROM duellog_sequence WHERE sequence > 1")
    assert ["no sequence number" in each.message for each in problems(log)] == [True]
    assert log.rebuild().ok and problems(log) == []
    assert_whole_and_in_order(list(log.follow()), database)


@pytest.mark.parametrize("kind", KINDS)
def test_a_backup_keeps_the_numbers_and_an_import_gets_new_ones(database, log, kind, tmp_path):
    ids = fill(log)
    pad(log, ids[0], 1)
    records, copy, other = list(log.follow()), *(Database(kind, tmp_path, name) for name in "ab")
    log.backup(copy.where)
    with copy.open() as there:
        pad(there, ids[0], 1)
        assert list(there.follow())[:-1] == records and problems(there) == []
    with other.open() as there:
        live(there)
        for _ in range(2):
            there.import_text(log.export(ids[2], "jsonl", seat="referee"))
        assert_whole_and_in_order(list(there.follow()), other)


def test_the_command_prints_a_line_a_record(database, log):
    duel = live(log)
    log.do(duel, "referee: note \x1b[31m[red]")
    fork = log.fork(duel, 1).id
    lines = [line.split(maxsplit=3) for line in ok("--db", database.where, "follow").out.splitlines()]
    assert [each[:3] for each in lines] == [["1", duel, "0"], ["2", duel, "1"], ["3", fork, "1"]]
    assert "\x1b" not in lines[1][3] and lines[2][3] == f"forked from {duel}"
    as_json = ok("--db", database.where, "follow", "--after", 2, "--json").json
    assert as_json == json.decode(json.encode(next(log.follow(2))))
    assert "There is no record 4" in run("--db", database.where, "follow", "--after", 4).err
