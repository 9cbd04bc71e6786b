"""Queues analysis for a process of its own, so that it never stalls play."""

import asyncio
import tempfile
import traceback
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import json

from ..api import DuelLog
from ..duels.handlers.messages import Message, Sender
from ..errors import DuellogError, Refusal
from ..processes import Processes
from .executors import Executor

SECONDS = 60.0
#: Runs that may be under way or waiting: for all links together, and for the owner or one referee.
QUEUE, QUEUE_EACH = 8, 2
_KEPT_BYTES = 20_000_000


class Busy(Refusal):
    """Too much analysis is waiting."""


class TooLong(Refusal):
    """The work passed its time limit."""


def on_duel(db: str, method: str, duel: str, options: dict[str, Any]) -> object:
    with DuelLog(db) as log:
        return getattr(log, method)(duel, **options)


def sent(db: str, message: Message[Any], duel: str, sender: Sender) -> object:
    with DuelLog(db) as log:
        return log.send(message, duel, sender)


def on_setup(method: str, text: str, options: dict[str, Any]) -> object:
    """The library takes a set-up as a path. A request never names one, so it reads none of our files."""
    with tempfile.TemporaryDirectory(prefix="duellog-") as folder:
        path = Path(folder, "setup.duel")
        path.write_text(text, encoding="utf-8")
        try:
            return on_rules(method, path, options)
        except Refusal as refusal:
            refusal.source = refusal.source and "setup"
            raise


def on_rules(method: str, target: str | Path, options: dict[str, Any]) -> object:
    found = getattr(DuelLog, method)(target, **options)
    return found.to_json() if method == "check" else found


def _as_json(work: Callable[[], object]) -> bytes:
    try:
        return json.encode(work())
    except DuellogError:
        raise
    except Exception:
        # A bug must not pass for a bad request or a timeout, whatever its type.
        raise RuntimeError(traceback.format_exc()) from None


class Worker(Processes):
    """One process at a low priority, which is killed if it overruns."""

    def __init__(self, seconds: float) -> None:
        # The script that started the server may register rule sets.
        super().__init__(1, start="spawn", nice=10)
        self._seconds = seconds

    def run(self, work: Callable[[], object]) -> bytes:
        """The result as JSON."""
        try:
            return self.call(partial(_as_json, work), self._seconds)
        except TimeoutError:
            raise TooLong(
                f"That analysis takes more than the server's limit of {self._seconds:g} seconds.",
                "Ask for fewer duels or a quicker bot, or run it on the command line.",
            ) from None


class JobQueue:
    """One queue and its process. `busy` is what it says when the queue is full."""

    def __init__(self, busy: str) -> None:
        self._busy = busy
        self._stopping = False
        self._turn = asyncio.Lock()
        self._worker, self._executor = Worker(SECONDS), Executor("analysis", 1)
        self._waiting: list[Hashable] = []
        self._kept: OrderedDict[Hashable, bytes] = OrderedDict()

    async def run(
        self, asker: Hashable | None, most: int, key: Hashable | None, work: Callable[..., object], *args: Any
    ) -> bytes:
        """The result as JSON. One with a `key` is kept, since a table of players all ask for the same.

        `most` is this asker's share of the queue. The owner, who is None, has theirs even when it is full.
        """
        if key in self._kept:
            return self._kept[key]
        if (asker is not None and len(self._waiting) >= QUEUE) or self._waiting.count(asker) >= most:
            raise Busy(self._busy, "Ask again in a few seconds.")
        self._waiting.append(asker)
        try:
            async with self._turn:
                found = self._kept.get(key) or await self._work(partial(work, *args))
                if key is not None:
                    self._keep(key, found)
                return found
        finally:
            self._waiting.remove(asker)

    async def _work(self, work: Callable[[], object]) -> bytes:
        if self._stopping:
            raise DuellogError("The server is stopping.")
        try:
            return await self._executor(self._worker.run, work)
        except asyncio.CancelledError:
            self._worker.stop()
            raise

    def stop(self) -> None:
        """Cut the present run short, and begin no other."""
        self._stopping = True
        self._worker.stop()

    def close(self) -> None:
        self.stop()
        self._executor.close()

    def _keep(self, key: Hashable, found: bytes) -> None:
        self._kept[key] = found
        while sum(map(len, self._kept.values())) > _KEPT_BYTES:
            self._kept.popitem(last=False)
