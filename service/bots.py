"""Has the seated bots move whenever their duels change. Of several servers' moves, one lands."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from functools import partial
from typing import Any

from ..api import Allowance, LinkLimits
from ..errors import DuellogError, Outage
from . import costs
from .jobs import Shared
from .scheduler import Scheduler

#: Seconds before another try, while the database is away.
_AGAIN = 1.0
_log = logging.getLogger("duellog.service")


async def _patiently(work: Callable[[], Awaitable[Any]]) -> Any:
    while True:
        try:
            return await work()
        except Outage:
            await asyncio.sleep(_AGAIN)


class Bots:
    def __init__(self, shared: Shared, scheduler: Scheduler, limits: LinkLimits) -> None:
        self._bots, self._links = shared.log.bots, shared.links
        self._scheduler, self._limits = scheduler, limits
        self._tasks: set[asyncio.Task[None]] = set()
        #: The duels being played, and whether each has changed since it was last looked at.
        self._playing: dict[str, bool] = {}
        self._stopped = False

    def start(self) -> None:
        self._begin(self._catch_up())

    def wake(self, duels: Iterable[str]) -> None:
        self._begin(self._play_among([*duels]))

    def stop(self) -> None:
        self._stopped = True
        for task in self._tasks:
            task.cancel()

    def _begin(self, work: Coroutine[Any, Any, None]) -> None:
        if self._stopped:
            work.close()
            return
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def _play_among(self, duels: list[str]) -> None:
        for duel in await _patiently(lambda: self._scheduler.glance(partial(self._bots.among, duels))):
            self._play_soon(duel)

    async def _catch_up(self) -> None:
        """The bots whose turn came before this server started. It checks one duel at a time."""
        for duel in await _patiently(lambda: self._scheduler.reads.run(Bots, self._bots.everywhere)):
            # If it fails, its turn meets the same error, and logs it or tries again.
            (found,) = await asyncio.gather(self._next_move(duel), return_exceptions=True)
            if found:
                self._play_soon(duel)

    def _play_soon(self, duel: str) -> None:
        if duel not in self._playing:
            self._begin(self._play(duel))
        self._playing[duel] = True

    async def _play(self, duel: str) -> None:
        while self._playing[duel]:
            self._playing[duel] = False
            try:
                await _patiently(partial(self._move, duel))
            except DuellogError as error:
                _log.warning("No bot can play in duel %s. %s", duel, " ".join(str(error).split()))
            except Exception:
                _log.exception("No bot can play in duel %s.", duel)
        del self._playing[duel]

    async def _move(self, duel: str) -> None:
        while move := await self._next_move(duel):
            await move()

    async def _next_move(self, duel: str) -> Callable[[], Awaitable[bool]] | None:
        scheduler = self._scheduler
        extent = await scheduler.reads.run(Bots, partial(self._links.extent, duel))
        # The bots share one place in each queue, and one more for each guest, so no person waits behind many.
        cost, guest, asker = costs.now(extent), extent.guest, (Bots, extent.guest)
        lane = scheduler.for_reading(cost, guest)
        if not (kind := await lane.run(asker, partial(self._bots.awaited, duel))):
            return None
        move = partial(self._bots.move, duel, Allowance(guest, self._limits) if guest else None)
        if kind == "search" or guest:
            return partial(scheduler.for_thinking(guest).run_limited, asker, move)
        return partial(scheduler.for_playing(cost, guest).run, asker, move)
