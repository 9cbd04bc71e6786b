"""The owner follows the whole store."""

import json
import sqlite3
from contextlib import closing, contextmanager
from itertools import islice

import msgspec

from duellog import DuelLog
from support.server import Server, bearer, refused


@contextmanager
def following(server, headers=None, **query):
    headers = bearer(server.owner) | (headers or {})
    with server.client.stream("GET", "/api/feed", params=query, headers=headers) as response:
        assert response.headers["content-type"].startswith("text/event-stream"), response.read()
        yield (line for line in response.iter_lines() if line.startswith(("id", "data", "event")))


def test_it_gives_what_any_process_writes_and_resumes(server, duel):
    with DuelLog(server.db) as elsewhere:
        *_, last = elsewhere.follow()
        with following(server, {"Last-Event-ID": str(last.sequence - 1)}, after=0) as lines:
            got = list(islice(lines, 2))
            duel.do("referee", "referee: secret here")
            got += islice(lines, 2)
            elsewhere.fork(duel.id, 2)
            got += islice(lines, 2)
        records = list(elsewhere.follow(last.sequence - 1))
    assert got[::2] == [f"id: {each.sequence}" for each in records]
    assert [json.loads(each[6:]) for each in got[1::2]] == json.loads(msgspec.json.encode(records))


def test_it_is_the_owners_alone_and_no_seat_is_shown_a_number(server, duel):
    for seat in ("referee", "Ana", "spectator"):
        refused(server.get("/api/feed", duel.tokens[seat]), 403, "forbidden")
        for route in ("", "/steps", "/export?format=jsonl", "/export?format=csv", "/audit", "/tree"):
            assert "sequence" not in duel.get(seat, route).text
    refused(server.get("/api/feed", server.owner, {"Last-Event-ID": "x"}), 400, "malformed-input")
    refused(server.get("/api/feed", server.owner, after=10**18), 404, "not-found")


def test_it_tells_of_damage_and_ends_when_its_token_is_withdrawn(tmp_path):
    with (
        Server(tmp_path / "own.db") as server,
        closing(sqlite3.connect(server.db, isolation_level=None)) as raw,
    ):
        server.new()
        raw.execute("DROP TRIGGER steps_no_update")
        raw.execute("UPDATE steps SET author = 'x' WHERE step = 1")
        with following(server) as lines:
            *_, kind, problem = lines
        assert kind == "event: problem" and "Record 2 is missing or damaged" in problem
        with following(server, after=3) as lines, Server(server.db, "--replace-token") as other:
            other.new(title="Not for the old token")
            assert list(lines) == []
