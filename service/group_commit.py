"""Lets the inputs that arrive during one commit share the next.

SQLite has one writer, and each commit waits for the disk. Nobody is answered until their input is durable.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence

from ..duels.queries.position import Position
from ..store.database import Store
from .executors import Executor

Work = Callable[[], Position]
_MOST = 32


def together(store: Store, works: Sequence[Work]) -> list[Position | Exception]:
    results: list[Position | Exception] = []
    with store.batch():
        for work in works:
            try:
                results.append(work())
            except store.failures:
                raise
            except Exception as error:
                results.append(error)
    return results


class GroupCommit:
    def __init__(self, store: Store, executor: Executor, *, shared: bool) -> None:
        """Without `shared`, each input has its own transaction: PostgreSQL runs those side by side."""
        self._store, self._executor, self._shared = store, executor, shared
        self._queue: deque[tuple[Work, asyncio.Future[Position | Exception]]] = deque()
        self._draining: asyncio.Task[None] | None = None

    async def __call__(self, work: Work) -> Position:
        if not self._shared:
            return await self._executor(work)
        answer: asyncio.Future[Position | Exception] = asyncio.get_running_loop().create_future()
        self._queue.append((work, answer))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        if isinstance(result := await answer, Exception):
            raise result
        return result

    async def _drain(self) -> None:
        while self._queue:
            batch = [self._queue.popleft() for _ in range(min(len(self._queue), _MOST))]
            try:
                results = await self._executor(together, self._store, [work for work, _ in batch])
            except Exception as error:
                results = [error] * len(batch)
            for (_, answer), result in zip(batch, results, strict=True):
                if not answer.cancelled():
                    answer.set_result(result)
