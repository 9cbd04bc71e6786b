import gc
import os
import socket
import sys
import threading
import tracemalloc
from contextlib import contextmanager
from dataclasses import replace

import pexpect
import pytest

from duellog import DuelLog, DuellogError, get_ruleset
from duellog.analysis import workers
from duellog.analysis.workers import Workers
from duellog.duels.decider.registry import registered
from support.analysis import brawl, twins
from support.duels import EXAMPLES
from support.needs import need
from support.refusals import refusal

KOLL = EXAMPLES / "koll.duel"


def everything(log, duel, **where):
    return (
        log.sweep(KOLL, vary={"Koll.con": "1,2"}, set={"Fell Beast": {"con": 2}}, n=110, seed=4, **where),
        log.odds(duel, seat="Maximus", moves=True, n=5, **where),
        log.review(duel, seat="Maximus", n=5, **where),
    )


@contextmanager
def another_thread():
    stop = threading.Event()
    thread = threading.Thread(target=stop.wait)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@pytest.fixture
def distributed():
    need("distributed")
    return __import__("distributed")


def test_any_number_of_workers_gives_the_same_result(log):
    duel, _ = twins(log, "gladiator")
    assert everything(log, duel, workers=1) == everything(log, duel, workers=3)


def test_fresh_processes_leave_a_rule_set_that_only_this_one_has_to_it():
    with another_thread():
        assert DuelLog.sweep(brawl(), n=250, workers=2) == DuelLog.sweep(brawl(), n=250)


def test_nor_do_they_play_the_stock_rules_for_a_variant_of_the_same_name():
    def sweep(workers):
        return DuelLog.sweep(EXAMPLES / "zenda.duel", rules={"round_limit": 1}, n=101, workers=workers)

    stock = sweep(1)
    timid = replace(get_ruleset("swashbuckler"), policy=lambda view, question, random: question.moves[-1])
    with registered(timid), another_thread():
        assert sweep(2) == sweep(1) != stock


def test_a_dask_cluster_does_the_work_and_gives_the_same_result(log, distributed, tmp_path):
    duel, _ = twins(log, "gladiator")
    options = {"threads_per_worker": 1, "dashboard_address": None, "local_directory": str(tmp_path)}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, host="127.0.0.1", **options) as cluster:
        address = cluster.scheduler_address
        assert everything(log, duel, scheduler=address) == everything(log, duel)
        assert cluster.scheduler.n_tasks >= 10
        assert "lacks this edition of the brawl" in refusal(
            DuellogError, log.sweep, brawl(), scheduler=address
        )


def test_a_scheduler_that_is_not_there(distributed, monkeypatch):
    monkeypatch.setattr(workers, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{ours.getsockname()[1]}", "bad://address"):
            assert "Cannot reach a Dask" in refusal(DuellogError, DuelLog.sweep, KOLL, scheduler=address)


def test_a_scheduler_with_no_dask_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert 'pip install ".[dask]"' in refusal(DuellogError, DuelLog.sweep, KOLL, scheduler="unused")


class Fatal:
    """A job that ends the worker that unpacks it."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_worker_that_dies_is_an_error_and_not_a_hang():
    def run():
        with Workers(2) as pool:
            return list(pool.run(max, get_ruleset("heroic"), [Fatal(), Fatal()]))

    assert "A worker process ended" in refusal(DuellogError, run)


def test_progress_counts_up_to_the_whole():
    told = []
    DuelLog.sweep(brawl(), vary={"Cook.grit": "1,2"}, n=150, progress=lambda *now: told.append(now))
    assert told == [(100, 300), (150, 300), (250, 300), (300, 300)]


def test_memory_does_not_grow_with_the_number_of_duels():
    held = []

    def weigh(done, _):
        if done in (300, 1500):
            gc.collect()
            held.append(tracemalloc.get_traced_memory()[0])

    tracemalloc.start()
    try:
        DuelLog.sweep(brawl(cook="grit = 1", sailor="grit = 1"), n=1500, progress=weigh)
    finally:
        tracemalloc.stop()
    assert held[1] - held[0] < 4_000


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_ctrl_c_stops_a_long_run_and_its_workers(tmp_path):
    arguments = ["sweep", str(KOLL), "-n", "999999999", "--bot", "random", "--workers", "2"]
    child = pexpect.spawn(
        sys.executable,
        ["-c", "from duellog.cli import main; main()", *arguments, "--csv", str(tmp_path / "a.csv")],
        env=os.environ | {"TERM": "xterm"},
        encoding="utf-8",
        timeout=120,
    )
    with child:
        child.expect(r"[1-9]00/999999999")
        child.sendintr()
        # The terminal stays open for as long as any worker has it.
        child.expect(pexpect.EOF)
    assert child.exitstatus == 130 and child.before.rstrip().endswith("Stopped.")
    assert "Traceback" not in child.before and not (tmp_path / "a.csv").exists()
