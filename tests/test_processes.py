import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import count, islice

import psutil
import pytest

from duellog import DuellogError, MalformedInput
from duellog.processes import Processes, cores, worker_count
from support.refusals import refusal

posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals")


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def script(tmp_path, text):
    (tmp_path / "script.py").write_text(f"import os, time\nfrom duellog.processes import Processes\n{text}")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, tmp_path / "script.py"], text=True, process_group=0, **pipes)


def test_the_number_of_workers():
    assert (worker_count(None), worker_count(3)) == (cores(), 3)
    assert "workers, not 0" in refusal(MalformedInput, Processes, 0)


def test_results_come_in_order_and_few_jobs_are_read_ahead():
    numbers = count()
    with Processes(2) as pool:
        assert list(pool.map(lambda seconds: time.sleep(seconds) or seconds, [0.3, 0, 0.1])) == [0.3, 0, 0.1]
        assert list(islice(pool.map(abs, numbers), 3)) == [0, 1, 2]
    assert next(numbers) <= 3 + 2 * 4


def test_closing_the_results_kills_the_workers():
    with Processes(1) as pool:
        pid = pool.call(os.getpid, 60)
        results = pool.map(time.sleep, [0, 600, 600])
        next(results)
        results.close()
        assert is_gone(pid)


def test_large_jobs_that_were_never_read_leave_no_thread_behind():
    before = set(threading.enumerate())
    with Processes(1) as pool, pytest.raises(DuellogError):
        list(pool.map(lambda _: os._exit(1), [bytes(1_000_000)] * 3))
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()


def test_an_error_in_a_job_is_raised_in_its_turn():
    with Processes(2) as pool:
        results = pool.map(int, ["1", "one"])
        assert next(results) == 1
        assert "'one'" in refusal(ValueError, next, results)


def test_another_thread_may_stop_the_work():
    with Processes(1) as pool, ThreadPoolExecutor(1) as thread:
        pid = pool.call(os.getpid, 60)
        running = thread.submit(pool.call, partial(time.sleep, 600), 600)
        while not running.done():
            time.sleep(0.1)
            pool.stop()
        assert "ended before its work was done" in refusal(DuellogError, running.result)
        assert is_gone(pid)


def test_a_worker_that_died_while_idle_is_replaced():
    with Processes(1) as pool:
        pid = pool.call(os.getpid, 60)
        psutil.Process(pid).kill()
        while psutil.pid_exists(pid):
            time.sleep(0.01)
        time.sleep(1)  # loky reaps a worker a moment before it marks the pool as broken.
        assert pool.call(os.getpid, 60) != pid


@pytest.mark.parametrize("start", ["loky", "fork"])
def test_a_script_needs_no_guard_and_runs_once(tmp_path, start):
    text = f"for _ in 1, 2:\n with Processes(2, start={start!r}) as pool: print(*pool.map(abs, [-1, -2]))"
    assert script(tmp_path, text).communicate(timeout=60) == ("1 2\n1 2\n", "")


@posix
@pytest.mark.parametrize("start", ["loky", "spawn", "fork"])
def test_workers_end_when_their_parent_is_killed(tmp_path, start):
    text = f"""if __name__ == "__main__":
        pool = Processes(2, start={start!r})
        for _ in pool.map(time.sleep, [0, 600, 600]):
            print(flush=True)"""
    parent = script(tmp_path, text)
    parent.stdout.readline()
    parent.kill()
    # The pipes stay open for as long as any worker has them.
    parent.communicate(timeout=60)


@posix
@pytest.mark.parametrize("start", ["loky", "spawn", "fork"])
def test_ctrl_c_is_quiet_even_while_workers_start(tmp_path, start):
    text = f"""def jobs():
        yield 600
        time.sleep(0.05)
        os.killpg(0, {signal.SIGINT})
        time.sleep(600)\nif __name__ == "__main__":
        try:
            list(Processes(2, start={start!r}).map(time.sleep, jobs()))
        except KeyboardInterrupt:
            print("Stopped.")"""
    assert script(tmp_path, text).communicate(timeout=60) == ("Stopped.\n", "")
