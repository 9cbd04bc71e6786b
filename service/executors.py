"""The threads on which the store is used, so that one kind of work never queues behind another."""

import asyncio
import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar
from weakref import WeakValueDictionary

P = ParamSpec("P")
T = TypeVar("T")


class Executor:
    def __init__(self, name: str, threads: int) -> None:
        """With no threads, the work runs on the event loop's own."""
        self._pool = ThreadPoolExecutor(threads, f"duellog-{name}") if threads else None
        self._turns = WeakValueDictionary[Hashable, asyncio.Lock]()

    async def __call__(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        if self._pool is None:
            return work(*args, **kwargs)
        return await self._start(partial(work, *args, **kwargs))

    def _start(self, work: Callable[[], T]) -> asyncio.Future[T]:
        return asyncio.get_running_loop().run_in_executor(self._pool, work)

    def turn(self, asker: Hashable | None) -> asyncio.Lock:
        """One asker has one place in the queue at a time. The owner, who is None, takes no turns."""
        return asyncio.Lock() if asker is None else self._turns.setdefault(asker, asyncio.Lock())

    async def in_turn(self, asker: Hashable | None, work: Callable[[], T]) -> T:
        if self._pool is None:
            return work()
        await (turn := self.turn(asker)).acquire()

        def done(ended: asyncio.Future[T]) -> None:
            turn.release()
            # Or else a failure that nobody waits for any more would be logged.
            if not ended.cancelled():
                ended.exception()

        # The turn lasts as long as the work does, even if the asker hangs up.
        (running := self._start(work)).add_done_callback(done)
        return await asyncio.shield(running)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)


class Executors:
    def __init__(self, *, networked: bool) -> None:
        #: Tokens and a feed's newest steps. From a local file they cost less than a change of thread does.
        self.glance = Executor("glance", 2 if networked else 0)
        #: Other brief reads.
        self.quick = Executor("quick", 3 if networked else 1)
        #: Brief moves. SQLite takes one writer at a time, and more threads would only contend.
        self.play = Executor("play", 4 if networked else 1)
        #: The other moves, and forks.
        self.long_play = Executor("long-play", 2)
        #: Reads that grow with a duel's length, and imports.
        self.long = Executor("long", 2)

    async def read(self, asker: Hashable | None, work: Callable[[], T], first: Executor | None = None) -> T:
        return await (first or self.quick).in_turn(asker, work)

    def close(self) -> None:
        for executor in (self.glance, self.quick, self.play, self.long_play, self.long):
            executor.close()

    @staticmethod
    def wait(seconds: float) -> bool:
        """Whether the threads have all ended within this time."""
        deadline = time.monotonic() + seconds
        ours = [each for each in threading.enumerate() if each.name.startswith("duellog-")]
        for thread in ours:
            thread.join(max(deadline - time.monotonic(), 0))
        return not any(thread.is_alive() for thread in ours)
