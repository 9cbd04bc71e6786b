"""What one fighter's or spectator's link may cause, with everything that descends from it."""

import signal
import socket
import sqlite3
from contextlib import ExitStack, closing

import pytest

from duellog import DuelLog
from support import cli
from support.server import Server, bearer, begin_endless_odds, refused

LIMITS = ("forks=3", "Stored-MB=1", "request_mb=1", "steps=300", "lines=200", "feeds=2", "requests=3")
ENDLESS = {f"costs.{move}": 20 for move in ("attack", "wait", "recover", "flee")}
ENDLESS |= {"one_ap_exception": False, "round_limit": 100_000}
NOTE = "referee: note " + "x" * 4_000


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    options = (part for each in LIMITS for part in ("--limit", each))
    with Server(tmp_path_factory.mktemp("limits") / "duels.db", *options) as running:
        yield running
        assert "Traceback" not in running.log


@pytest.fixture
def over(server):
    duel = server.new("swashbuckler")
    assert duel.do("referee", "Ana: yield").is_success
    return duel


def too_much(response, limit):
    assert f"--limit {limit}=N" in refused(response, 400, "malformed-input")


def stored(server):
    with closing(sqlite3.connect(server.db)) as raw:
        return raw.execute("SELECT count(*) FROM duellog_sequence").fetchone()


def test_one_request_makes_only_so_many_steps_however_it_asks(server, over):
    long, mine = server.new("swashbuckler"), over.fork("spectator", 0, dice="table", rules=ENDLESS)
    end = long.do("owner", *["referee: note x"] * 400, "Ana: yield").json()["step"]
    before = stored(server)
    too_much(over.post("spectator", "/fork", at=0, rules=ENDLESS), "steps")
    too_much(long.post("Bo", "/fork", at=0, follow=True), "steps")
    too_much(mine.do("referee", "referee: dice Ana seeded", "referee: dice Bo seeded"), "steps")
    assert stored(server) == before
    for seat in ("owner", "referee"):
        assert long.fork(seat, 0, follow=True).position["step"] == end


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_are_counted_not_list_items(over, end):
    mine = over.fork("spectator", 0)
    too_much(mine.do("referee", f"referee: note x{end}" * 201), "lines")
    too_much(mine.post("referee", "/fork", at=0, then=[f"referee: note x{end}" * 201]), "lines")
    assert mine.do("referee", f"referee: note x{end}" * 200).is_success
    assert "1,001 lines" in refused(over.do("referee", "referee: note x\n" * 1_001), 400, "malformed-input")
    assert over.do("owner", "referee: note x\n" * 1_001).is_success


def test_a_body_is_counted_as_it_comes(server, over):
    pieces = iter([b'{"at": 0, "name": "', *[b"x" * 100_000] * 11, b'"}'])
    headers = bearer(over.tokens["spectator"]) | {"Content-Type": "application/json"}
    too_much(server.client.post(f"{over.path}/fork", content=pieces, headers=headers), "request_mb")


def test_forks_count_against_the_link_that_they_descend_from_even_once_it_is_replaced(over):
    child = over.fork("spectator", 0, then=["Ana: yield"])
    # This one leaves before its parent's own steps, so the log does not show where it came from.
    grandchild = child.fork("Bo", 0, then=["Bo: yield"])
    last = grandchild.fork("referee", 0, then=["Bo: yield"])
    for duel, seat in ((child, "referee"), (grandchild, "Ana"), (last, "spectator")):
        too_much(duel.post(seat, "/fork", at=0), "forks")
    over.tokens["spectator"] = over.post("referee", "/links", seats=["spectator"]).json()["spectator"][
        "token"
    ]
    too_much(over.post("spectator", "/fork", at=0), "forks")
    for duel, seat in ((over, "Ana"), (over, "referee"), (last, "owner")):
        duel.fork(seat, 0)


def test_everything_that_a_link_stores_counts(over):
    mine = over.fork("spectator", 0, dice="table")
    too_much(mine.do("referee", *[NOTE] * 150), "request_mb")
    for _ in range(2):
        assert mine.do("referee", *[NOTE] * 70).is_success
    for response in (
        mine.do("referee", "referee: note x"),
        mine.do("Ana", "orders parry"),
        mine.post("referee", "/rename", name="x"),
        mine.post("referee", "/archive"),
        mine.post("referee", "/links", seats=["Ana"]),
        over.post("spectator", "/fork", at=0),
    ):
        too_much(response, "stored_mb")
    assert mine.get("spectator", "/steps").is_success
    assert mine.do("owner", "referee: note x").is_success


def test_a_fighter_who_has_stored_all_that_they_may_still_plays_their_own_duel(tmp_path):
    with Server(tmp_path / "duels.db", "--limit", "stored_mb=0") as server:
        duel = server.new(
            "heroic", [{"name": name, "level": 1, "con": 9, "damage": "1d6"} for name in ("Ana", "Bo")]
        )
        too_much(duel.do("Ana", "orders block"), "stored_mb")
        assert duel.do("Ana", "push 0").json()["step"] == 1


def test_feeds_and_requests_are_held_only_so_many_at_once(over):
    mine = over.fork("spectator", 0)
    with over.feed("spectator"), mine.feed("Ana"):
        assert "2 feeds" in refused(mine.get("Bo", "/feed"), 429, "busy")
        assert mine.get("Bo").is_success
        with over.feed("Ana") as steps:
            assert next(steps)["step"] == 0
    with ExitStack() as held:
        for _ in range(3):
            connection = held.enter_context(socket.create_connection(("127.0.0.1", over.server.port)))
            head = (
                f"Host: localhost\r\nAuthorization: Bearer {mine.tokens['Ana']}\r\nContent-Length: 9\r\n\r\n"
            )
            connection.sendall(f"POST {mine.path}/inputs HTTP/1.1\r\n{head}".encode())
        assert over.get("Ana").is_success
        assert "3 requests" in refused(over.get("spectator"), 429, "busy")


def test_a_forks_tokens_share_their_makers_place_in_the_analysis_queue(over):
    mine = over.fork("spectator", 0)
    with begin_endless_odds(mine, "Ana"), begin_endless_odds(mine, "Bo"):
        for _ in range(3):
            assert over.get("Ana").is_success
        refused(mine.get("referee", "/odds", n=1), 429, "busy")


def test_a_page_of_steps_ends_early_where_it_would_be_large(server):
    duel, found, first = server.new("swashbuckler"), [], 0
    end = duel.do("owner", *[NOTE] * 200).json()["step"]
    while first is not None:
        page = duel.get("spectator", "/steps", limit=1000, **{"from": first})
        assert len(page.content) < 1_100_000
        found, first = found + [each["step"] for each in page.json()["steps"]], page.json()["next"]
    assert found == list(range(end + 1))


def test_a_taken_name_does_not_say_whose_it_is(server, over):
    other = server.new(name="private")
    assert other.id not in refused(over.post("spectator", "/fork", at=0, name="private"), 409, "conflict")


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
def test_a_server_that_is_stopped_during_long_work_says_so_and_logs_no_traceback(tmp_path, how):
    with DuelLog(tmp_path / "duels.db") as log:
        duel = log.do(log.new("heroic", ["Koll", "Ogre"]).id, "referee: note x\n" * 3_000).id
    with Server(tmp_path / "duels.db") as server, ExitStack() as held:
        head = f"Host: localhost\r\nAuthorization: Bearer {server.owner}\r\n\r\n"
        for _ in range(40):
            connection = held.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            connection.sendall(f"GET /api/duels/{duel}/export?format=html HTTP/1.1\r\n{head}".encode())
        assert server.get("/health", None).is_success
        server.stop(how)
        assert connection.recv(12) == b"HTTP/1.1 503"
        assert "Traceback" not in server.log


@pytest.mark.parametrize(("typed", "told"), [("fork=3", "Choose lines, steps"), ("forks=-1", "whole number")])
def test_a_limit_that_cannot_be_read_stops_the_start(tmp_path, typed, told):
    ran = cli.run("--db", str(tmp_path / "duels.db"), "serve", "--port", "0", "--limit", typed)
    assert (ran.status, told in ran.err) == (1, True)


def test_comments_and_speech_count_and_never_stop_a_move(server):
    duel = server.new()
    for _ in range(2):
        assert duel.do("Ana", *["say " + "x" * 4_000] * 120).is_success
    too_much(duel.post("Ana", "/comment", step=0, text="one more"), "stored_mb")
    too_much(duel.do("Ana", "say one more"), "stored_mb")
    assert duel.do("Ana", duel.moves("Ana")[0]).is_success
    assert duel.post("Bo", "/comment", step=0, text="mine").is_success
