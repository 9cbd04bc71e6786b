"""What a worker process does is what a thread would have done."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest
from msgspec import json

from duellog import DuelLog
from support.server import Server, bearer, refused


@pytest.fixture
def long(server):
    return long_duel(server)


def long_duel(server):
    duel = server.new("heroic", [{"from": "Koll"}, {"from": "Ogre"}])
    assert duel.do("referee", *["referee: note x"] * 400).is_success
    return duel


def plain(value):
    return json.decode(json.encode(value))


def test_a_long_duel_reads_as_the_library_reads_it(server, long):
    with DuelLog(server.db) as log:
        assert long.get("Koll", at=3).json() == plain(log.show(long.id, at=3, seat="Koll"))
        assert long.get("Koll", "/steps", to=5).json()["steps"] == plain(
            log.replay(long.id, last=5, seat="Koll")
        )
        assert long.get("Koll", "/export", format="csv").text == log.export(long.id, "csv")
    assert long.get("Koll", "/audit").json()["ok"]


def test_an_undo_far_back_reaches_the_feed_and_play_goes_on(long):
    with long.feed("spectator", **{"from": 401}) as steps:
        assert "line 2" in refused(
            long.do("referee", "referee: note x", "referee: undo 999"), 422, "illegal-move"
        )
        assert long.do("referee", "referee: undo 1").json()["step"] == next(steps)["step"] == 401
        assert long.do("Koll", "push 0").json()["step"] == next(steps)["step"] == 402


@contextmanager
def workers_paused(server):
    workers = psutil.Process(server.process.pid).children()
    for each in workers:
        each.suspend()
    try:
        yield
    finally:
        for each in workers:
            each.resume()


@pytest.mark.parametrize(
    "ask",
    [
        lambda duel: duel.post("Koll", "/comment", step=0, text="Too late"),
        lambda duel: duel.post("Koll", "/bot", fighter="Koll", bot="random"),
        lambda duel: duel.get("Koll", "/odds", n=2),
    ],
    ids=["comment", "bot", "odds"],
)
def test_a_link_that_is_replaced_while_its_request_waits_gets_nothing(server, long, ask):
    # So that the workers are there to be paused.
    assert long.get("Koll", "/audit").is_success and long.get("Koll", "/odds", n=1).is_success
    with ThreadPoolExecutor(1) as pool, workers_paused(server):
        waiting = pool.submit(ask, long)
        time.sleep(0.2)
        assert long.post("referee", "/links", seats=["Koll"]).is_success
    refused(waiting.result(), 401, "unauthorized")
    assert long.get("referee").json()["step"] == 400
    assert not long.get("referee", "/steps", to=0).json()["steps"][0]["comments"]


def test_a_real_duel_does_not_wait_for_a_guests_fork(tmp_path):
    with Server(tmp_path / "duels.db") as server:
        ended = server.new()
        assert ended.do("Ana", "yield").is_success
        fork = ended.fork("spectator", 0)
        assert fork.get("referee", "/audit").is_success
        with workers_paused(server):
            assert long_duel(server).get("Koll", "/steps").is_success


def test_an_export_that_is_being_sent_has_no_name_on_the_disk(tmp_path):
    (folder := tmp_path / "temporary").mkdir()
    with Server(tmp_path / "duels.db", env={"TMPDIR": str(folder)}) as server:
        duel = server.new()
        for _ in range(10):
            assert duel.do("referee", *[f"referee: note {'x' * 900}"] * 900).is_success
        path = f"{duel.path}/export?format=jsonl&with_secrets=true"
        with server.client.stream("GET", path, headers=bearer(server.owner)) as response:
            (held,) = folder.glob("duellog-*")
            assert not [*held.iterdir()]
            assert len(response.read()) > 10_000_000


def test_a_rule_set_that_the_program_registers_is_served_at_any_length(tmp_path):
    (program := tmp_path / "serve.py").write_text(
        "import dataclasses, duellog, duellog.cli, duellog.rulesets.swashbuckler as base\n"
        "if __name__ == '__main__':\n"
        "    duellog.register(dataclasses.replace(base.RULESET, name='mine'))\n"
        "    duellog.cli.main()\n"
    )
    with Server(tmp_path / "duels.db", program=[program]) as server:
        duel = server.new("mine", [{"from": "Rudolf"}, {"from": "Rudolf", "name": "Twin"}])
        assert duel.do("referee", *["referee: note x"] * 400).is_success
        assert duel.get("Twin", "/audit").json()["ok"]
