"""Stored fighters, bots' seats and word of a turn, through real servers."""

import re
import signal
import time
from itertools import pairwise

from duellog import DuelLog
from duellog.duels.handlers.messages import NewDuelWithSeed
from support.duels import head_of
from support.receiver import SECRET, Receiver
from support.server import PATIENCE, Duel, Server, refused
from support.stores import Database

BOTH = {"Ana": "greedy", "Bo": "random"}


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def test_fighters_wounds_rematches_and_sweeps(server):
    first = server.new("heroic", [{"from": "Koll", "name": "Zz Aldric"}, {"from": "Ogre"}])
    assert first.do("referee", "referee: set Zz con 7", "Ogre: yield").status_code == 200
    (listed,) = server.get("/api/fighters", server.owner, after="Zz@heroic", limit=1).json()["fighters"]
    assert (listed["name"], listed["wins"], listed["wounds"]) == ("Zz Aldric", 1, {"con": 7})
    again = Duel(server, server.post("/api/duels", server.owner, rematch=first.id, wounded=True))
    assert "con 7/16" in again.position["status"]["Zz Aldric"]
    assert server.post("/api/sweep", server.owner, duel=again.id, n=2).json()["n"] == 2
    refused(server.get("/api/fighters", first.tokens["referee"]), 403, "forbidden")
    refused(server.post("/api/duels", server.owner), 400, "malformed-input")


def test_the_server_plays_a_seat_from_the_start_or_once_it_is_given(server):
    duel = server.new(bots={"Bo": "search"})
    assert duel.position["waiting"]["Bo"]["moves"] == [], "The answer shows the bot's hand."
    until(lambda: "Bo" not in duel.get("Ana").json()["waiting"])
    later = server.new()
    assert later.do("referee", "referee: note No bot yet.").status_code == 200
    assert later.do("referee", "referee: bot Ana greedy", "referee: bot Bo greedy").status_code == 200
    until(lambda: later.get("spectator").json()["outcome"])


def test_a_seat_that_was_given_after_the_end_is_played_once_an_amendment_takes_the_end_back(server):
    def caught_up():
        marker = server.new(bots={"Bo": "random"})
        until(lambda: "Bo" not in marker.get("Ana").json()["waiting"])

    duel = server.new("heroic", [{"from": "Koll", "name": "Ana"}, {"from": "Ogre", "name": "Bo"}])
    caught_up()
    assert duel.do("referee", "Ana: yield", "referee: bot Bo greedy").status_code == 200
    caught_up()
    amended = duel.post("referee", "/amend", step=1, line="Ana: push 0").json()
    assert list(amended["waiting"]) == ["Bo"]
    until(lambda: duel.get("referee").json()["step"] > amended["step"])


def test_two_servers_play_the_bots_that_waited_for_them_once_each(tmp_path):
    where, fighters = Database("postgresql", tmp_path).where, ["Ana=Koll", "Bo=Ogre"]
    with DuelLog(where) as log:
        alone = log.new("heroic", fighters, bots=BOTH, seed="once")
        waiting = log.send(NewDuelWithSeed(ruleset="heroic", fighters=fighters, bots=BOTH, seed="once"))
        with Server(where) as one, Server(where) as other:
            racing = log.send(NewDuelWithSeed(ruleset="heroic", fighters=fighters, bots=BOTH, seed="once"))
            until(lambda: log.show(waiting.id).outcome and log.show(racing.id).outcome)
            assert not re.search("Traceback|No bot", one.log + other.log)
        played = [[step.line for step in log.replay(each.id)] for each in (alone, waiting, racing)]
        assert played[0] == played[1] == played[2]


def test_bots_in_a_guests_fork_stop_at_the_links_limits(tmp_path):
    with Server(tmp_path / "duels.db", "--limit", "steps=20") as server:
        over = server.new("heroic", [{"from": "Koll", "name": "Ana"}, {"from": "Ogre", "name": "Bo"}])
        assert over.do("Ana", "yield").status_code == 200
        seats, tough = [f"referee: bot {name} greedy" for name in BOTH], {name: {"con": 999} for name in BOTH}
        fork = over.fork("spectator", 0, set=tough, then=seats)
        until(lambda: f"No bot can play in duel {fork.id}" in server.log)
        assert 22 <= fork.get("referee").json()["step"] < 30
        charged = Database("sqlite", tmp_path).sql("SELECT count(*) FROM duellog_charges")[0][0]
        steps = fork.get("referee", "/steps").json()["steps"]
        assert charged == 1 + sum(step["origin"] == "bot" for step in steps)


def test_only_the_owner_sets_or_lists_addresses(server, duel):
    with Receiver() as receiver:
        refused(server.post("/api/notify", duel.tokens["referee"], url=receiver.url), 403, "forbidden")
        refused(server.get("/api/notify", duel.tokens["Ana"]), 403, "forbidden")
        named = server.post("/api/notify", server.owner, url=f"{receiver.url}?template=a.json")
        assert "name a file" in refused(named, 400, "malformed-input")
        added = server.post("/api/notify", server.owner, url=receiver.url, duel=duel.id, seat="bo")
        assert server.get("/api/notify", server.owner, duel=duel.id).json() == [added.json()]
        assert added.json()["seat"] == "Bo" and SECRET not in added.text
        gone = server.post(f"/api/notify/{added.json()['id']}/remove", server.owner)
        assert gone.status_code == 200 and server.get("/api/notify", server.owner, duel=duel.id).json() == []


def test_every_turn_is_announced_past_a_receiver_that_is_down_busy_and_slow_and_a_killed_server(tmp_path):
    db, env = tmp_path / "duels.db", {"no_proxy": "127.0.0.1"}

    def take_a_turn():
        name = next(iter(duel.get("referee").json()["waiting"]))
        answer = duel.do(name, duel.moves(name)[0])
        assert answer.status_code == 200 and answer.json()["outcome"] is None
        ends.append(answer.json()["step"])

    with Receiver() as receiver:
        receiver.become("down")
        with Server(db, env=env) as server:
            assert server.post("/api/notify", server.owner, url=f"{receiver.url}?rto=600").status_code == 201
            duel = server.new("heroic", [{"from": "Koll", "con": 999}, {"from": "Ogre", "con": 999}])
            ends = [-1, 0]
            for mood in ("down", "busy", "slow"):
                receiver.become(mood)
                take_a_turn()
                receiver.until(lambda mood=mood: mood in receiver.tries)
            # The receiver holds the sender for as long as the test likes, and play goes on.
            for _ in range(3):
                take_a_turn()
            server.stop(signal.SIGKILL)
            logged = server.log
        assert receiver.taken == []
        receiver.become("ok")
        with Server(db, env=env) as server:
            duel = duel.through(server)
            take_a_turn()
            receiver.until(lambda: len(receiver.taken) == len(ends) - 1)
            logged += server.log
    told = [[int(n) for n in re.findall(r"^Step (\d+):", each, re.MULTILINE)] for each in receiver.messages]
    assert told == [[*range(before + 1, end + 1)] for before, end in pairwise(ends)]
    assert all("turn." in each.split("\n")[0] for each in receiver.messages)
    assert not any(token in str(receiver.taken) for token in duel.tokens.values())
    assert "will be tried again" in logged and SECRET not in logged and receiver.host not in logged


def test_a_bot_waits_in_silence_while_its_duel_is_archived(tmp_path):
    with DuelLog(db := tmp_path / "duels.db") as log:
        head = head_of("koll").replace("---", '[bots]\nKoll = "greedy"\n---')
        shelved = log.archive(log.import_text(head).id).id
        other = log.import_text(head).id
        with Server(db) as server:
            until(lambda: log.show(other).step)
            assert log.show(shelved).step == 0
            assert server.post(f"/api/duels/{shelved}/archive", server.owner, archived=False).is_success
            until(lambda: log.show(shelved).step)
            assert not re.search("Traceback|No bot", server.log)
