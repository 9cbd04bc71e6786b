"""Runs jobs here, on this machine's cores, or on a Dask cluster. No result depends on which."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    wait,
)
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self, TypeVar

from ..commands.ruleset import RuleSet
from ..duels.decider.fingerprint import fingerprint
from ..duels.decider.registry import get_ruleset
from ..errors import DuellogError, MalformedInput, NotFound, quote

Job = TypeVar("Job")
Result = TypeVar("Result")

MOST_WORKERS = 61 if sys.platform == "win32" else 1024
_QUEUED_A_WORKER = 4
_CONNECT_SECONDS = 10


class _OtherRules(DuellogError):
    """The worker lacks the rule set, or has another edition of it."""

    def __str__(self) -> str:
        return f"A worker lacks this edition of the {self.args[0]} rules. Install the same code on every one."


def _edition(ruleset: RuleSet[Any]) -> str:
    """So that no worker quietly plays other rules, or with other bots."""
    return fingerprint(ruleset, Path(__file__).parent)


def _elsewhere(work: Callable[[RuleSet[Any], Any], Result], name: str, edition: str, job: bytes) -> Result:
    """The job is unpacked last, since it needs the rule set's own types."""
    with suppress(NotFound):
        if job and _edition(ruleset := get_ruleset(name)) == edition:
            return work(ruleset, pickle.loads(job))
    raise _OtherRules(name)


def _packed(job: object) -> bytes:
    """Empty if it holds a type that no other process can import."""
    try:
        return pickle.dumps(job)
    except (pickle.PicklingError, AttributeError):
        return b""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _begin_work(lifeline: Any, parents_end: Any) -> None:
    """Ctrl-C is the parent's to handle. A worker ends when the parent lets go of the lifeline, or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parents_end.close()

    def hold() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(0)

    threading.Thread(target=hold, daemon=True).start()


@contextmanager
def _processes(count: int) -> Iterator[tuple[Executor, int]]:
    # A fork starts at once and needs no guard in the user's script, but is safe only with a single thread.
    forks = sys.platform == "linux" and threading.active_count() == 1
    context = multiprocessing.get_context("fork" if forks else "spawn")
    lifeline, our_end = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(count, context, _begin_work, (lifeline, our_end))
    try:
        yield pool, count
        pool.shutdown()
    except BrokenExecutor as error:
        hint = "" if forks else " A script must start its work under `if __name__ == '__main__':`."
        raise DuellogError(f"A worker process ended before its work was done.{hint}") from error
    finally:
        our_end.close()
        pool.shutdown()
        lifeline.close()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise DuellogError("A scheduler needs Dask: pip install 'duellog[dask]'.") from None
    connect: Any = Client
    try:
        client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise DuellogError(f"Cannot reach a Dask scheduler at {quote(address)}: {error}") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=6 * _CONNECT_SECONDS)
        except TimeoutError:
            raise DuellogError(f"The Dask scheduler at {quote(address)} has no workers.") from None
        try:
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except (KilledWorker, OSError, RuntimeError, ImportError, CancelledError) as error:
            raise DuellogError(
                f"The Dask cluster failed ({error!r}). Is it still up, with this same duellog throughout?"
            ) from error


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Holds Ctrl-C back while a worker is born, for it cannot ignore one until it has started."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


class Workers:
    """Use it in a `with`. Processes start when there is first more than one job."""

    def __init__(self, count: int | None = None, scheduler: str | None = None) -> None:
        if count is not None and not 1 <= count <= MOST_WORKERS:
            raise MalformedInput(f"There can be 1 to {MOST_WORKERS:,} workers, not {count:,}.")
        if scheduler is not None and not scheduler.strip():
            raise MalformedInput("The scheduler's address is empty.", "It looks like tcp://HOST:8786.")
        self._count = count or min(cores(), MOST_WORKERS)
        self._scheduler = scheduler
        self._stack = ExitStack()
        self._pool: tuple[Executor, int] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: Any) -> None:
        self._stack.__exit__(*exception)

    def run(
        self, work: Callable[[RuleSet[Any], Job], Result], ruleset: RuleSet[Any], jobs: Iterable[Job]
    ) -> Iterator[tuple[Job, Result]]:
        """Each job with its result, in any order. Only a few jobs are held at a time."""
        waiting = iter(jobs)
        first = list(islice(waiting, 2))
        waiting = chain(first, waiting)
        if self._scheduler is None and (self._count == 1 or len(first) < 2):
            yield from ((job, work(ruleset, job)) for job in waiting)
            return
        edition = _edition(ruleset)
        if self._pool is None:
            opened = _cluster(self._scheduler) if self._scheduler else _processes(self._count)
            self._pool = self._stack.enter_context(opened)
        pool, size = self._pool
        running: dict[Future[Result], Job] = {}
        while True:
            for job in islice(waiting, size * _QUEUED_A_WORKER - len(running)):
                with _uninterrupted():
                    running[pool.submit(_elsewhere, work, ruleset.name, edition, _packed(job))] = job
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job = running.pop(future)
                if self._scheduler is None and isinstance(future.exception(), _OtherRules):
                    # It was registered in this process only.
                    yield job, work(ruleset, job)
                else:
                    yield job, future.result()
