"""The parts of one server, and their start and end."""

import asyncio
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ..api import DuelLog, LinkLimits
from .analyses import Analyses
from .bots import Bots
from .feed import Feeds
from .group_commit import GroupCommit
from .jobs import Shared
from .scheduler import Scheduler
from .usage import Usage


class Service:
    def __init__(self, log: DuelLog, url: str | None, owners_token: str | None, limits: LinkLimits) -> None:
        shared = Shared(log, owners_token)
        self.log, self.links, self.url, self.limits = log, shared.links, url, limits
        self.scheduler, self.usage = Scheduler(shared), Usage()
        self.commits = GroupCommit(log, self.scheduler)
        self.feeds = Feeds(shared, self.scheduler)
        self.bots = Bots(shared, self.scheduler, limits)
        self.analyses = Analyses("Too much analysis is waiting already.")
        self.bot_moves = Analyses("Too many bots are waiting to move already.")

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        loop, announcer = asyncio.get_running_loop(), self.log.announcer()
        with self.log.tail.listening(
            lambda duels: loop.call_soon_threadsafe(self.wake, duels), self.feeds.duels
        ):
            self.bots.start()
            threading.Thread(target=announcer.run, kwargs={"wait": True}, daemon=True).start()
            try:
                yield
            finally:
                self.stop()
                announcer.stop()
                self.scheduler.close()

    def wake(self, duels: set[str]) -> None:
        """The tail calls it. So does a route whose change is no record, such as a link that is replaced."""
        if duels:
            self.feeds.wake(duels)
            self.bots.wake(duels)

    def stop(self) -> None:
        """Ends what would not end by itself, or not soon. Other requests may still finish."""
        self.feeds.close()
        self.bots.stop()
        self.scheduler.analysis.stop()
