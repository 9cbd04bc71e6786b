"""Analysis is capped, and never stalls play."""

import asyncio
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

import pytest

from duellog import DuellogError
from duellog.service.jobs import Shared
from duellog.service.scheduler import Scheduler, TooLong
from support.server import begin_endless_odds, refused


def test_people_and_bots_play_on_while_analysis_runs_and_a_run_that_is_given_up_makes_way(duel):
    with begin_endless_odds(duel, "Ana") as first, begin_endless_odds(duel, "Ana") as second:
        # Each of these passes through the thread that the two above needed before they joined the queue.
        for _ in range(3):
            assert duel.get("Ana").is_success
        third = duel.get("Ana", "/odds", n=1)
        assert "Too much analysis" in refused(third, 429, "busy")
        assert third.headers["retry-after"]
        assert duel.do("Bo", duel.moves("Bo")[0]).json()["step"] == 3
        step = duel.post("Ana", "/bot", fighter="Ana").json()["step"]
        assert duel.get("Ana", "/steps").json()["steps"][4]["origin"] == "bot"
        for connection in (first, second):
            with pytest.raises(BlockingIOError):
                connection.recv(1, socket.MSG_DONTWAIT)
    assert duel.get("Bo", "/odds", n=1).json()["step"] == step


def test_a_kept_result_is_not_given_for_another_seat_or_step(duel):
    def odds(seat):
        found = duel.get(seat, "/odds", n=1, moves=True).json()
        return found["step"], {each["fighter"] for each in found["moves"]}

    assert [odds(seat) for seat in ("Ana", "Bo", "spectator")] == [(2, {"Ana"}), (2, {"Bo"}), (2, set())]
    duel.do("Ana", duel.moves("Ana")[0])
    assert odds("Ana") == (3, set())


def test_a_worker_that_overruns_or_dies_is_replaced(log):
    async def ask(worker):
        with pytest.raises(TooLong, match=r"limit of 0\.05 seconds"):
            await worker.run_limited(None, partial(time.sleep, 600), 0.05)
        with pytest.raises(DuellogError, match="ended before its work was done"):
            await worker.run(None, partial(os._exit, 1))
        assert await worker.run(None, partial(os.nice, 0)) == min(os.nice(0) + 10, 19)

    # On a thread, since the browser tests may have left an event loop running on this one.
    with closing(Scheduler(Shared(log, None))) as scheduler, ThreadPoolExecutor(1) as pool:
        pool.submit(asyncio.run, ask(scheduler.analysis)).result()
