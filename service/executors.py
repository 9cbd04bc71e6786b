"""The threads on which the store is used, so that one kind of work never queues behind another."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Executor:
    def __init__(self, name: str, threads: int) -> None:
        """With no threads, the work runs on the event loop's own."""
        self._pool = ThreadPoolExecutor(threads, f"duellog-{name}") if threads else None

    async def __call__(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        if self._pool is None:
            return work(*args, **kwargs)
        return await asyncio.get_running_loop().run_in_executor(self._pool, partial(work, *args, **kwargs))

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


class Executors:
    def __init__(self, *, networked: bool) -> None:
        #: Tokens and a feed's newest steps. From a local file they cost less than a change of thread does.
        self.glance = Executor("glance", 2 if networked else 0)
        #: Positions and feeds.
        self.quick = Executor("quick", 3 if networked else 1)
        #: SQLite takes one writer at a time, and more threads would only contend for the interpreter.
        self.play = Executor("play", 4 if networked else 1)
        #: What grows with a duel's length: import, fork, replay, audit and export.
        self.long = Executor("long", 2)

    def close(self) -> None:
        for executor in (self.glance, self.quick, self.play, self.long):
            executor.close()
