"""The threads on which the store is used, so that one kind of work never queues behind another."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")


class Lane:
    def __init__(self, name: str, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads, f"duellog-{name}")

    async def __call__(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._pool, partial(work, *args, **kwargs))

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)


class Here(Lane):
    """The event loop's own thread."""

    def __init__(self) -> None:
        pass

    async def __call__(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return work(*args, **kwargs)

    def close(self) -> None:
        pass


class Lanes:
    def __init__(self, *, networked: bool) -> None:
        #: Tokens and a feed's newest steps. From a local file they cost less than a change of thread does.
        self.glance: Lane = Lane("glance", 2) if networked else Here()
        #: Positions and feeds.
        self.quick = Lane("quick", 3 if networked else 1)
        #: SQLite takes one writer at a time, and more threads would only contend for the interpreter.
        self.play = Lane("play", 4 if networked else 1)
        #: What grows with a duel's length: import, fork, replay, audit and export.
        self.long = Lane("long", 2)

    def close(self) -> None:
        for lane in (self.glance, self.quick, self.play, self.long):
            lane.close()
