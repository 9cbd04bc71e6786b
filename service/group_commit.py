"""Lets the moves that arrive during one commit share the next.

SQLite has one writer, and each commit waits for the disk. Nobody is answered until their move is durable.
"""

import asyncio
from collections import deque
from collections.abc import Hashable, Sequence

from ..api import DuelLog, Inputs, Receipt, Sender
from .scheduler import Scheduler

Move = tuple[Inputs, str, Sender]
Result = Receipt | Exception | None
_MOST = 100


class GroupCommit:
    def __init__(self, log: DuelLog, scheduler: Scheduler) -> None:
        self._log, self._scheduler = log, scheduler
        self._queue: deque[tuple[Move, asyncio.Future[Result]]] = deque()
        self._draining: asyncio.Task[None] | None = None

    async def send(self, asker: Hashable | None, move: Move) -> Receipt | None:
        """None if the move must be sent by itself."""
        async with self._scheduler.writes.turns.of(asker):
            self._queue.append((move, answer := asyncio.get_running_loop().create_future()))
            if self._draining is None or self._draining.done():
                self._draining = asyncio.create_task(self._drain())
            result: Result = await answer
        if isinstance(result, Exception):
            raise result
        return result

    async def _drain(self) -> None:
        while self._queue:
            batch = [self._queue.popleft() for _ in range(min(len(self._queue), _MOST))]
            results: Sequence[Result]
            try:
                results = await self._together([move for move, _ in batch])
            except Exception as error:
                results = [error] * len(batch)
            for (_, answer), result in zip(batch, results, strict=True):
                if not answer.cancelled():
                    answer.set_result(result)

    async def _together(self, moves: list[Move]) -> list[Receipt | None]:
        """Only the waits, for the lock and the disk, are on another thread.

        Two threads would hand the interpreter to and fro at every statement, which is slower than one.
        """
        batch = self._log.batch(moves)
        await self._scheduler.commits.run(None, batch.lock)
        batch.save()
        return await self._scheduler.commits.run(None, batch.commit)
