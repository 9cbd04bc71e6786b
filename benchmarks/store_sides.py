"""The stores that benchmarks/store.py compares. All commit with an fsync, in WAL mode.

Each is given the same decoded events, and hands what it reads to the same fold.
"""

import sqlite3
from datetime import UTC, datetime
from functools import cache
from hashlib import sha256
from os import urandom
from typing import Any, Union

from eventsourcing.application import Application
from eventsourcing.persistence import Mapper, StoredEvent
from eventsourcing.utils import get_topic, resolve_topic
from msgspec import Struct, json
from store_duels import append

from duellog.duels.decider.evolve import History
from duellog.duels.repository.codec import decode_steps
from duellog.events.table import TABLE_EVENTS
from duellog.store import log
from duellog.store.chain import is_linked
from duellog.store.database import Store
from duellog.store.record import NO_HASH

ENCODER = json.Encoder()


class Side:
    """`write` takes (id, duel, first step, last step + 1) spans, and stores them in one transaction."""

    def replay(self, id, duel):
        history = History(duel.ruleset)
        for step, events in enumerate(self.read(id, duel)):
            history.advance(history.after(step, events))
        return history.now.game


class Duellog(Side):
    """The calls by which DuelLog saves and loads steps, with no snapshot or cache to skip any."""

    def __init__(self, where):
        self.store = Store(where)
        self.heads = {}

    def write(self, spans):
        with self.store.writing(spans[0][0]) as tx:
            self.prepare(tx)
            for id, duel, first, end in spans:
                self.heads[id] = append(tx, id, duel, first, end, self.heads.get(id, NO_HASH))[-1].hash

    def read(self, id, duel):
        with self.store.reading() as tx:
            self.prepare(tx)
            records = log.read(tx, id)
        assert is_linked(records)
        return decode_steps(duel.ruleset, [record.events for record in records])

    def close(self):
        self.store.close()

    def prepare(self, tx):
        pass


class CoreOnly(Duellog):
    """The same, with every statement executed by SQLAlchemy, to show what the driver's cursor gains."""

    def prepare(self, tx):
        tx.direct = lambda statement, **values: tx.connection.execute(statement, values)
        tx.bulk_insert = tx.insert


@cache
def _steps_decoder(ruleset):
    return json.Decoder(list[list[Union[(*TABLE_EVENTS, *ruleset.evolve)]]])


class Floor(Side):
    """Bare sqlite3, msgspec and the same hash chain: no guards, summaries, locks, pool or forks."""

    def __init__(self, path):
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.executescript("""
            PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
            CREATE TABLE steps (duel_id, step, format, prev, input, author, time, origin, rules_version,
                                salt, events, hash, PRIMARY KEY (duel_id, step)) WITHOUT ROWID""")
        self.heads = {}

    def write(self, spans):
        rows = []
        for id, duel, first, end in spans:
            prev, time, version = self.heads.get(id, NO_HASH), datetime.now(UTC).isoformat(), 1
            for step, (given, author, origin, events) in enumerate(duel.steps[first:end], first):
                given, events = ENCODER.encode(given).decode(), ENCODER.encode(events).decode()
                salt = urandom(16).hex()
                text = f"1\n{prev}\n{id}\n{step}\n{given}\n{author}\n{time}\n{origin}\n{version}\n{salt}\n"
                hash = sha256((text + events).encode()).hexdigest()
                rows.append((id, step, 1, prev, given, author, time, origin, version, salt, events, hash))
                prev = hash
            self.heads[id] = prev
        self.db.execute("BEGIN IMMEDIATE")
        self.db.executemany("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        self.db.execute("COMMIT")

    def read(self, id, duel):
        rows = self.db.execute("SELECT * FROM steps WHERE duel_id = ? ORDER BY step", (id,)).fetchall()
        for _, step, _, prev, given, author, time, origin, version, salt, events, hash in rows:
            text = f"1\n{prev}\n{id}\n{step}\n{given}\n{author}\n{time}\n{origin}\n{version}\n{salt}\n"
            assert sha256((text + events).encode()).hexdigest() == hash
        return _steps_decoder(duel.ruleset).decode(f"[{','.join([row[10] for row in rows])}]")

    def close(self):
        self.db.close()


class Placed(Struct, frozen=True, gc=False):
    """An event with the two fields that eventsourcing asks of one."""

    originator_id: str
    originator_version: int
    event: Any


@cache
def _topic_decoder(topic):
    return json.Decoder(resolve_topic(topic))


class MsgspecMapper(Mapper):
    def to_stored_event(self, placed):
        event = placed.event
        return StoredEvent(
            placed.originator_id, placed.originator_version, get_topic(type(event)), ENCODER.encode(event)
        )

    def to_domain_event(self, stored):
        event = _topic_decoder(stored.topic).decode(stored.state)
        return Placed(stored.originator_id, stored.originator_version, event)


class Duels(Application[str]):
    def construct_mapper(self):
        return MsgspecMapper(self.construct_transcoder())


class Tuned(Side):
    """eventsourcing with immutable msgspec events and its own Mapper. It keeps no inputs and no hashes."""

    def __init__(self, path):
        env = {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "ORIGINATOR_ID_TYPE": "text"}
        self.app = Duels(env={**env, "SQLITE_DBNAME": str(path)})
        with self.app.recorder.datastore.transaction(commit=False) as cursor:
            cursor.execute("SELECT * FROM pragma_synchronous, pragma_journal_mode")
            assert tuple(cursor.fetchone()) == (2, "wal"), "the sides must be equally durable"
        self.versions = {}

    def write(self, spans):
        placed = []
        for id, duel, first, end in spans:
            events = [event for step in duel.steps[first:end] for event in step[3]]
            start = self.versions.get(id, 0)
            placed += [Placed(id, version, event) for version, event in enumerate(events, start)]
            self.versions[id] = start + len(events)
        self.app.events.put(placed)

    def read(self, id, duel):
        return [[placed.event for placed in self.app.events.get(id)]]

    def close(self):
        self.app.close()
