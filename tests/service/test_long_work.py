"""What a worker process does is what a thread would have done."""

import pytest
from msgspec import json

from duellog import DuelLog
from support.server import refused


@pytest.fixture
def long(server):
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
