"""Replacing a link revokes those that descend from it, and a referee's takes new seeds."""

import json
import secrets
import shutil
import socket
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from duellog import DuelLog
from duellog.duels.links import tokens
from duellog.duels.links.tokens import Unauthorized
from duellog.events import limits
from duellog.store import checksums
from duellog.store.record import checksum
from support import postgres
from support.server import Server, at_once, refused
from support.stores import repository_of

SEATS = {"referee", "Ana", "Bo", "spectator"}


def working(duel):
    return {seat for seat in SEATS if duel.get(seat).status_code != 401}


def new_seeds(duel):
    return sum(step["line"].startswith("referee: commit") for step in steps_of(duel) if step["line"])


def steps_of(duel):
    own = duel.position["step"] + 1
    return duel.get("owner", "/steps").json()["steps"][own:]


def replace(duel, by, *seats, **more):
    """The new links, which `duel` then has."""
    answer = duel.post(by, "/links", seats=seats, **more)
    assert answer.is_success, answer.text
    duel.tokens |= {seat: link["token"] for seat, link in answer.json().items()}
    return answer.json()


def revoked(link):
    return {(each["duel"], each["seat"]) for each in link["revoked"]}


def test_all_that_descend_from_a_replaced_link_are_revoked_and_listed(duel):
    fork, owners = duel.fork("referee", 0, dice="fresh"), duel.fork("owner", 0, dice="table")
    deeper = fork.fork("referee", 0, dice="fresh")
    replace(duel, "referee", "Ana")
    replace(fork, "referee", "referee")
    replace(fork, "owner", "Bo")
    assert (working(fork), working(deeper)) == (SEATS, set())
    deeper = fork.fork("referee", 0, dice="fresh")
    made = replace(duel, "owner", "referee")["referee"]
    assert [working(each) for each in (duel, fork, deeper, owners)] == [SEATS - {"Ana"}, {"Bo"}, set(), SEATS]
    assert revoked(made) == {
        (duel.id, "Ana"),
        *((fork.id, seat) for seat in SEATS - {"Bo"}),
        *((deeper.id, seat) for seat in SEATS),
    }
    refused(fork.do("referee", "referee: reveal"), 401, "unauthorized")


def test_a_link_that_replaces_itself_keeps_what_it_makes_and_a_retry_takes_no_second_seed(duel):
    replace(duel, "referee", "Bo")
    drawn = {seat: secrets.token_urlsafe(24) for seat in ("Ana", "referee")}
    first, second = (replace(duel, "referee", *drawn, tokens=drawn) for _ in range(2))
    assert first == second and revoked(first["referee"]) == {(duel.id, "Bo")}
    assert (working(duel), new_seeds(duel)) == (SEATS - {"Bo"}, 1)
    assert revoked(replace(duel, "owner", "referee")["referee"]) == {(duel.id, "Ana")}


def test_a_guests_forks_go_with_their_link_and_the_referee_is_not_told_of_them(duel):
    assert duel.do("Ana", "yield").is_success
    fork = duel.fork("Bo", 0, dice="fresh")
    assert replace(duel, "referee", "Bo")["Bo"]["revoked"] == []
    assert (working(fork), new_seeds(fork)) == (set(), 1)


def test_seeds_are_renewed_wherever_the_old_referee_could_read_them(duel):
    fresh, same = (duel.fork("owner", 2, dice=dice) for dice in ("fresh", "same"))
    ended = duel.fork("owner", 2, dice="fresh", then=["Ana: yield"])
    replace(duel, "owner", "Ana")
    replace(duel, "owner", "referee", new_seed=False)
    assert new_seeds(duel) == new_seeds(fresh) == 0
    assert duel.post("owner", "/archive").is_success
    assert "notice" not in replace(duel, "owner", "referee")["referee"]
    assert [new_seeds(each) for each in (duel, fresh, same, ended)] == [1, 1, 0, 0]
    replace(duel, "owner", "Ana", new_seed=True)
    assert (new_seeds(duel), new_seeds(fresh)) == (2, 1)
    assert duel.get("owner", "/audit").json()["ok"]


def test_a_full_duels_link_is_replaced_and_a_first_link_takes_no_seed(log, monkeypatch):
    access, made = log.links(), log.new("gladiator", [{"name": "A"}, {"name": "B"}])
    renew = partial(access.replace, access.owners_token(), made.id, ["referee"], {}, None, None)
    old = renew().tokens["referee"]
    monkeypatch.setattr(limits, "STEPS", made.step)
    assert access.admit([renew().tokens["referee"]], made.id).seat == "referee"
    assert log.show(made.id).step == made.step
    with pytest.raises(Unauthorized):
        access.admit([old], made.id)


def test_the_link_that_opened_the_duel_is_the_issuer_and_a_retry_brings_nothing_back(server, duel):
    other, body = server.new(), {"at": 0, "dice": "fresh", "key": secrets.token_urlsafe(24)}
    both = {"Other-Tokens": duel.tokens["referee"]}
    fork = server.duel(server.post(f"{duel.path}/fork", other.tokens["Ana"], both, **body))
    replace(duel, "owner", "referee")
    refused(server.post(f"{duel.path}/fork", other.tokens["Ana"], both, **body), 403, "forbidden")
    again = fork.post("owner", "/links", seats=["Ana"], tokens={"Ana": fork.tokens["Ana"]})
    refused(again, 409, "conflict")
    assert working(fork) == set()


def test_feeds_end_when_the_link_that_gave_their_seat_is_revoked(server, duel):
    fork, other = duel.fork("referee", 0), server.new()
    others = {"Other-Tokens": f"{duel.tokens['referee']},{duel.tokens['spectator']}"}
    duel.tokens["stranger"] = other.tokens["Ana"]
    with fork.feed("referee", **{"from": 2}) as one, duel.feed("stranger", others, **{"from": 2}) as two:
        assert next(one)["step"] == next(two)["step"] == 2
        replace(duel, "owner", "referee")
        assert all(step["step"] == 2 for step in one) and list(two) == []


def test_a_request_whose_body_comes_after_its_link_was_replaced_is_refused(server, duel):
    body = json.dumps({"lines": ["referee: reveal"]})
    head = f"Host: localhost\r\nAuthorization: Bearer {duel.tokens['referee']}\r\nExpect: 100-continue\r\n"
    with socket.create_connection(("127.0.0.1", server.port)) as held:
        held.sendall(
            f"POST {duel.path}/inputs HTTP/1.1\r\n{head}Content-Length: {len(body)}\r\n\r\n".encode()
        )
        assert held.recv(100).startswith(b"HTTP/1.1 100")
        replace(duel, "owner", "referee")
        held.sendall(body.encode())
        assert held.recv(12) == b"HTTP/1.1 401"


def test_no_link_survives_a_race_with_the_replacement_of_its_issuer():
    with postgres.Server() as database, Server(database.fresh_url()) as server:
        for _ in range(6):
            duel = server.new()
            replaced, *raced = at_once(
                partial(duel.post, "owner", "/links", seats=["referee"]),
                partial(duel.post, "referee", "/fork", at=0, dice="fresh"),
                partial(duel.post, "referee", "/links", seats=["referee", "Ana"]),
            )
            assert {each.status_code for each in raced} <= {201, 401}
            for answer in (each.json() for each in raced if each.is_success):
                for link in answer.get("links", answer).values():
                    refused(server.get("/api/me", link["token"]), 401, "unauthorized")
            assert server.get(duel.path, replaced.json()["referee"]["token"]).is_success


def test_replacing_the_owners_token_takes_back_what_a_referee_could_know(db):
    with Server(db) as first:
        duel = first.new()
        replace(duel, "referee", "Bo")
    with Server(db, "--replace-token") as second:
        duel = duel.through(second)
        assert "Referees' links revoked: 1. New seeds: 1." in second.log
        assert ({"Ana", "spectator"}, 1) == (working(duel), new_seeds(duel))
        replace(duel, "owner", "referee")
        assert duel.get("referee").is_success and new_seeds(duel) == 1


@pytest.mark.parametrize("version", ["v0.1", "v0.2"])
def test_an_older_forks_links_work_until_its_makers_is_replaced(db, version):
    shutil.copy(Path(__file__).parents[1] / "store" / "fixtures" / version / "store.sqlite", db)
    with closing(sqlite3.connect(db)) as old, old:
        parent, fork = old.execute("SELECT parent, duel_id FROM forks WHERE author = 'referee'").fetchone()
        held = {
            "old": (parent, "referee", 0),
            "fork's": (fork, "referee", 0),
            "later": (parent, "spectator", 1),
        }
        for token, link in held.items():
            row = (*link, tokens.digest(token), "2026-01-01T00:00:00.000000Z")
            old.execute("INSERT INTO tokens VALUES (?, ?, ?, ?, ?, ?)", (*row, checksum(*row)))
    with DuelLog(db) as log:
        access = log.links()
        assert [access.admit([token], None).opener.duel for token in held] == [parent, fork, parent]
        access.replace(access.owners_token(), parent, ["referee"], {}, None, None)
        for token in held:
            with pytest.raises(Unauthorized):
                access.admit([token], None)
        with repository_of(log).store.reading() as tx:
            assert not list(checksums.all_damaged(tx))
