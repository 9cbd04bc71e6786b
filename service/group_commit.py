"""Lets the brief inputs that arrive during one commit share the next.

SQLite has one writer, and each commit waits for the disk. Nobody is answered until their input is durable.
"""

import asyncio
from collections import deque
from collections.abc import Hashable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import cast

from ..duels.handlers import submit
from ..duels.handlers.execute import Answer, Overtaken, UnitOfWork
from ..duels.handlers.messages import Inputs, Receipt, Sender
from ..duels.repository.repository import Repository
from ..errors import OutOfTurn, Refusal
from ..store.log import LostSteps
from ..store.transaction import Transaction
from .executors import Executors

Command = tuple[Sender, str, Inputs]
#: None is for an input that must be handled by itself.
Result = Receipt | Refusal | None
Decided = tuple[UnitOfWork, Answer[Receipt]] | Result
_MOST = 32


def _decided(repository: Repository, tx: Transaction, command: Command) -> Decided:
    sender, duel, asked = command
    try:
        with UnitOfWork(repository, tx, sender) as work:
            answer = submit.decide(duel, asked, work)
            return answer(tx) if work.is_empty else (work, answer)
    except OutOfTurn:
        return None
    except Refusal as refusal:
        return refusal
    except Exception:
        # By itself it will fail again, and be told why.
        return None


def decide_all(repository: Repository, commands: Sequence[Command]) -> list[Decided]:
    with repository.store.reading() as tx:
        return [_decided(repository, tx, command) for command in commands]


def _saved(tx: Transaction, decided: Decided) -> Result:
    if not isinstance(decided, tuple):
        return decided
    try:
        decided[0].save(tx)
    except (Overtaken, LostSteps):
        # Both come before any write. Whatever else fails takes the whole commit with it.
        return None
    return decided[1](tx)


class GroupCommit:
    def __init__(self, repository: Repository, run: Executors, *, shared: bool) -> None:
        """Without `shared`, each input has its own transaction: PostgreSQL runs those side by side."""
        self._repository, self._run, self._shared = repository, run, shared
        self._queue: deque[tuple[Command, asyncio.Future[Result | Exception]]] = deque()
        self._draining: asyncio.Task[None] | None = None

    async def __call__(self, asker: Hashable | None, command: Command) -> Receipt:
        alone = partial(submit.submit, self._repository, *command)
        async with self._run.play.turn(asker):
            result = await (self._share(command) if self._shared else self._run.play(alone))
            if isinstance(result, Exception):
                raise result
            if result:
                return result
        return await self._run.long_play.in_turn(asker, alone)

    def _share(self, command: Command) -> asyncio.Future[Result | Exception]:
        answer: asyncio.Future[Result | Exception] = asyncio.get_running_loop().create_future()
        self._queue.append((command, answer))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        return answer

    async def _drain(self) -> None:
        while self._queue:
            batch = [self._queue.popleft() for _ in range(min(len(self._queue), _MOST))]
            results: Sequence[Result | Exception]
            try:
                results = await self._together([each for each, _ in batch])
            except Exception as error:
                results = [error] * len(batch)
            for (_, answer), result in zip(batch, results, strict=True):
                if not answer.cancelled():
                    answer.set_result(result)

    async def _together(self, commands: Sequence[Command]) -> list[Result]:
        """Only the waits, for the lock and the disk, are on another thread.

        Two threads would hand the interpreter to and fro at every statement, which is slower than one.
        """
        decided = decide_all(self._repository, commands)
        if not any(isinstance(each, tuple) for each in decided):
            return cast(list[Result], decided)
        with ExitStack() as held:
            tx = await self._run.play(held.enter_context, self._repository.store.writing())
            results = [_saved(tx, each) for each in decided]
            await self._run.play(held.pop_all().close)
        return results
