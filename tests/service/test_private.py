"""Private forks over HTTP. test_access.py tries every route on one."""

import re
from urllib.parse import unquote

import pytest

from duellog import DuelLog
from duellog.duels.links import tokens
from support.receiver import Receiver
from support.server import refused
from support.stores import repository_of

AS_REFEREE, HIDDEN = {"as": "referee"}, ["??"] * 5


@pytest.fixture
def fork(duel):
    """It holds both hands. Its `maker` is the referee of `duel`."""
    made = duel.fork("referee", 2)
    made.tokens["maker"] = duel.tokens["referee"]
    return made


def tree(duel, seat, *others):
    lines = duel.get(seat, "/tree", {"Other-Tokens": ",".join(others)}).json()["duels"]
    return {each["id"]: each["private"] for each in lines}


def left_out(response):
    assert response.is_success, response.text
    return unquote(response.headers.get("left-out", ""))


def test_a_fork_is_private_if_it_holds_a_hand_or_a_live_seed(server, duel):
    dice = server.new("heroic", [{"from": "Knight"}, {"from": "Ogre"}])
    for parent, at, asked, private in [
        (duel, 2, {"dice": "fresh"}, True),
        (duel, 0, {"follow": True, "dice": "table"}, True),
        (duel, 0, {}, False),
        (dice, 0, {"dice": "same"}, True),
        (dice, 0, {}, False),
    ]:
        made = parent.fork("referee", at, **asked)
        assert (made.position["private"], len(made.links)) == (private, 0 if private else 4), asked


def test_a_forks_referee_cannot_fork_again_for_its_parents_secrets(server):
    duel = server.new("heroic", [{"from": "Knight"}, {"from": "Ogre"}])
    fork = duel.fork("referee", duel.do("referee", "referee: note one").json()["step"])
    assert "would be private" in refused(fork.post("referee", "/fork", at=0, dice="same"), 403, "forbidden")
    # The fork's own seed is its referee's secret.
    own = fork.fork("referee", fork.do("referee", "referee: note two").json()["step"], dice="same")
    assert own.position["private"] and server.get(own.path, fork.tokens["referee"]).is_success


def test_it_is_listed_only_for_the_owner_and_the_referee(server, duel, fork):
    other = duel.fork("referee", 0)
    assert tree(duel, "owner") == tree(duel, "referee") == {duel.id: False, fork.id: True, other.id: False}
    assert tree(other, "referee", duel.tokens["Ana"]) == {duel.id: False, other.id: False}
    listed = server.get("/api/duels", server.owner, limit=3).json()["duels"]
    assert [each["id"] for each in listed if each["private"]] == [fork.id]
    refused(other.get("referee", f"/diff/{fork.id}"), 403, "forbidden")
    assert duel.get("referee", f"/diff/{fork.id}").json()["b"]["end"]["private"]


def test_it_takes_no_link_and_no_address(server, fork):
    for seat in ("referee", "Ana", "spectator"):
        assert "is private" in refused(fork.post("maker", "/links", seats=[seat]), 403, "forbidden")
    with Receiver() as receiver:
        added = server.post("/api/notify", server.owner, url=receiver.url, duel=fork.id)
    assert "is private" in refused(added, 403, "forbidden")


def test_it_is_exported_only_as_referee(duel, fork):
    for format in ("duel", "jsonl", "markdown", "bbcode", "csv", "html"):
        assert "is private" in refused(fork.get("maker", "/export", format=format), 403, "forbidden")
        assert "is private" in left_out(fork.get("maker", "/export", format=format, **AS_REFEREE))
    usual, whole = (duel.get("referee", "/export", format="jsonl", tree=True, **e) for e in ({}, AS_REFEREE))
    assert fork.id not in usual.text and "private forks" in left_out(usual)
    assert fork.id in whole.text
    other = duel.fork("referee", 0).get("referee", "/export", format="jsonl", tree=True)
    assert fork.id not in other.text and "private forks" not in left_out(other)


def test_an_export_tells_a_guest_of_no_private_comment(duel):
    assert duel.post("referee", "/comment", step=0, text="hush", private=True).is_success
    assert duel.do("Ana", "yield").is_success
    assert "private comments" in left_out(duel.get("referee", "/export"))
    assert left_out(duel.get("Ana", "/export")) == ""
    assert "private comments" not in left_out(duel.fork("Ana", 2).get("referee", "/export"))


@pytest.mark.parametrize("line", ["Ana: yield", "referee: reveal"])
def test_it_opens_with_its_parent_and_not_by_itself(duel, line):
    fork = duel.fork("referee", 2, dice="same")
    fork.tokens["maker"] = duel.tokens["referee"]
    assert fork.do("maker", "referee: reveal").json()["private"]
    assert duel.get("Bo").json()["fighters"]["Ana"]["hand"] == HIDDEN
    assert duel.do("referee", line).is_success
    assert tree(fork, "maker") == {duel.id: False, fork.id: False}
    fork.tokens["Bo"] = fork.post("maker", "/links", seats=["Bo"]).json()["Bo"]["token"]
    shown = fork.get("Bo").json()
    assert (shown["private"], shown["known_dice"], shown["known_cards"]) == (False, True, True)
    assert fork.get("Bo", "/export").is_success


def test_an_older_forks_links_wait_until_it_opens(server, duel, fork):
    with DuelLog(server.db) as log, repository_of(log).store.writing(fork.id) as tx:
        old = {seat: tokens.issue(tx, fork.id, seat, None) for seat in ("referee", "Ana", "spectator")}
    fork.tokens |= old
    for seat in old:
        for route in ("", "/feed", "/tree", "/sheets"):
            assert re.search(f"private.*{duel.id}", refused(fork.get(seat, route), 403, "forbidden"))
    assert tree(duel, "Ana", *old.values()) == {duel.id: False}
    assert duel.do("Ana", "yield").is_success
    assert [fork.get(seat).status_code for seat in old] == [200] * 3


def test_no_answer_shows_the_owner_a_bots_hand_unasked(server):
    duel = server.new()
    fork = duel.fork("owner", 0, then=["referee: bot Bo random"])
    answers = [fork.position, fork.get("owner").json(), fork.post("owner", "/bot", fighter="Ana").json()]
    answers.append(duel.get("owner", f"/diff/{fork.id}").json()["b"]["end"])
    assert [set(each["fighters"]["Bo"]["hand"]) for each in answers] == [{"??"}] * 4
