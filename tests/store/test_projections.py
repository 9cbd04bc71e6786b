"""A user's projection: its rows and its checkpoint commit together, and the log is out of its reach."""

import multiprocessing
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import pytest
from sqlalchemy import Column, Integer, MetaData, Table, Text, text

from duellog import Conflict, IllegalMove, MalformedInput, Projection, ProjectionError
from duellog.duels.subscriptions import follow
from support.cli import ok, run
from support.faults import SEED, size, start
from support.refusals import refusal
from support.stores import example, fill, live, pad, play, problems


class Journal(Projection):
    """No row can be written twice, or left out, without it showing."""

    def __init__(self, name="journal", version=1, also=None):
        self.name, self.version, self.also = name, version, also
        columns = [Column(each, Integer) for each in ("sequence", "step", "steps", "stands")]
        self.tables = [Table(name, MetaData(), Column("duel", Text), *columns)]

    def handle(self, record, connection):
        [table] = self.tables
        own = table.update().where(table.c.duel == record.duel)
        for steps, stands in ((record.takes_back, 0), (record.brings_back, 1)):
            if steps:
                connection.execute(own.where(table.c.step.in_(steps)).values(stands=stands))
        row = {"duel": record.duel, "sequence": record.sequence, "step": record.step, "steps": 0, "stands": 1}
        connection.execute(table.insert(), row)
        if self.also:
            self.also(record, connection)
        connection.execute(own.where(table.c.step == record.step - 1).values(steps=table.c.steps + 1))


def rows(database, name="journal"):
    return database.sql(f"SELECT * FROM {name} ORDER BY sequence")


def test_it_goes_on_from_its_checkpoint_and_a_new_version_starts_again(database, log):
    duel, handled = live(log), []
    journal = Journal(also=lambda record, _: handled.append(record.sequence))
    assert log.project(journal) == 1
    pad(log, duel, 2)
    assert (log.project(journal), log.project(journal), handled) == (3, 3, [1, 2, 3])
    before, journal.version = rows(database), 2
    assert (log.project(journal), handled[3:], rows(database)) == (3, [1, 2, 3], before)
    database.sql("DROP TABLE journal")
    assert (log.project(journal), rows(database)) == (3, before)
    journal.tables = Journal("diary").tables
    assert (log.project(journal), rows(database, "diary")) == (3, before)
    assert "journal" in refusal(database.error, rows, database)


def test_a_handler_that_fails_loses_nothing_and_is_located(database, log):
    example(log)
    said = refusal(ProjectionError, log.project, Journal(also=lambda record, _: 1 / (record.step - 30)))
    assert "record 31, step 30" in said and "ZeroDivisionError" in said and __file__ in said
    assert database.sql("SELECT sequence FROM duellog_checkpoints") == [(len(rows(database)),)]
    log.project(Journal())
    log.project(Journal("other"))
    assert rows(database) == rows(database, "other") and len(rows(database)) == 51


def test_it_cannot_write_to_the_log(database, log):
    fill(log)
    before = database.dump()
    statements = [
        "INSERT INTO seeds VALUES ('a', 'b')",
        "INSERT INTO duellog_sequence VALUES (9999, 'a', 1)",
        "UPDATE steps SET author = 'x'",
        "UPDATE summaries SET title = 'x'",
        "DELETE FROM Snapshots",
        "DELETE FROM duellog_checkpoints",
        "DROP TABLE tokens",
        "DROP VIEW events",
        "ALTER TABLE labels ADD COLUMN more TEXT",
        "DROP TRIGGER steps_" + ("append_only ON steps" if database.server else "no_delete"),
        "COMMIT",
        "ROLLBACK",
    ]
    attempts = [lambda r, connection, s=s: r.sequence > 1 or connection.execute(text(s)) for s in statements]
    attempts += [lambda _, connection: connection.commit(), lambda record, _: pad(log, record.duel, 1)]
    for attempt in attempts:
        assert "may not commit" in refusal(ProjectionError, log.project, Journal(also=attempt))
        assert rows(database) == []
    refusal(ProjectionError, log.project, Journal(also=lambda _, connection: connection.rollback()))
    assert (database.dump(), rows(database), problems(log)) == (before, [], [])

    def reads(record, connection):
        assert connection.scalar(text("SELECT count(*) FROM seeds")) and log.show(record.duel)

    assert log.project(Journal(also=reads)) == len(rows(database)) > 0
    assert pad(log, live(log), 1).step == 1


def test_it_never_takes_a_table_that_is_not_its_own(database, log):
    database.sql("CREATE TABLE invoices (total INTEGER)")
    log.project(Journal())
    rival = Journal()
    rival.name = "rival"
    assert "log's own tables" in refusal(Conflict, log.project, Journal("Steps"))
    assert "not made for 'invoices'" in refusal(Conflict, log.project, Journal("invoices"))
    assert "not made for 'rival'" in refusal(Conflict, log.project, rival)
    assert "whole number" in refusal(MalformedInput, log.project, Journal(version="2"))
    rival.tables = [Table("untyped", MetaData(), Column("anything"))]
    assert "'rival' cannot be made" in refusal(ProjectionError, log.project, rival)
    assert "an instance" in refusal(TypeError, log.project, Journal)


def test_two_runners_share_the_work_and_a_newer_version_stops_an_older(database, log, monkeypatch):
    monkeypatch.setattr(follow, "PAGE", 5)
    duel = example(log)
    with database.open() as other, ThreadPoolExecutor(2) as pool:
        assert list(pool.map(lambda each: each.project(Journal()), (log, other))) == [51, 51]
        assert [row[1] for row in rows(database)] == list(range(1, 52))
        reached = multiprocessing.Event()
        waiting = pool.submit(other.project, Journal(), wait=True, progress=lambda *_: reached.set())
        pad(log, duel, 1)
        assert reached.wait(60)
        log.project(Journal(version=2))
        pad(log, duel, 1)
        assert "Another version" in refusal(Conflict, waiting.result, 60)


def project_for_ever(database, handling):
    def slowly(*_):
        handling.send(None)
        time.sleep(0.004)

    with database.open() as log:
        log.project(Journal(also=slowly), wait=True)


def test_one_that_is_killed_again_and_again_ends_with_the_same_rows(database):
    random, kills, checkpoints = Random(SEED), size(12, 200), []
    with database.open() as log:
        duels = [live(log, name) for name in ("koll", "zenda", "maximus")]
    for kill in range(kills):
        with database.open() as log:
            for _ in range(2):
                head = play(log, duel := random.choice(duels), 3, kill).step
                pad(log, duel, 4)
                with suppress(IllegalMove):
                    log.do(duel, f"referee: undo {random.randint(max(head - 8, 0), head)}")
                duels.append(log.fork(duel, random.randint(0, head)).id)
        told, handling = multiprocessing.Pipe(False)
        process = start(project_for_ever, database, handling)
        assert told.poll(60)
        time.sleep(random.uniform(0, 0.13))
        process.kill()
        process.join()
        assert process.exitcode == -9
        checkpoints += database.sql(
            "SELECT sequence, (SELECT count(*) FROM journal), (SELECT max(sequence) FROM duellog_sequence) "
            "FROM duellog_checkpoints"
        )
    assert all(at == written for at, written, _ in checkpoints)
    with database.open() as log:
        assert log.project(Journal()) == log.project(Journal("never_killed"))
    assert rows(database) == rows(database, "never_killed")
    assert {row[-1] for row in rows(database)} == {0, 1}
    midway = sum(at < last for at, _, last in checkpoints)
    assert midway
    print(f"\n{database.kind}: {kills} kills, {midway} with work left, {len(rows(database))} records")


SOURCE = "from duellog import Projection\nclass {0}(Projection):\n  name = '{0}'\n  def handle(*_): pass\n"


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("x = 1", "It has no projections"),
        ("def (", "line 1: This is not Python"),
        ("\n1 / 0", "line 2: It fails to load: ZeroDivisionError"),
        (SOURCE.format("A") + SOURCE.format("B"), "It has 2 projections"),
        (SOURCE.format("A").replace("name", "title"), "A needs a name"),
        (SOURCE.format("A").replace("handle", "handel"), "abstract"),
        (SOURCE.format("A").replace("def handle", "async def handle"), "no async or yield"),
    ],
)
def test_the_command_names_what_is_wrong_with_a_file(db, tmp_path, source, said):
    (file := tmp_path / "mine.py").write_text(source)
    ok("new", "heroic", "Koll", "Ogre")
    ran = run("project", file)
    assert ran.status == 1 and said in ran.err
    file.write_bytes(b"\xef\xbb\xbf" + SOURCE.format("A").replace("\n", "\r\n").encode())
    assert ok("project", file, "--json").json == {"name": "A", "version": 1, "sequence": 1}
