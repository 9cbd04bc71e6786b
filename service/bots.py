"""Plays the bots' seats, by following the store's order.

Nothing is remembered between runs: that a bot is awaited is in the log. Its move is sent with the step that
it saw, so of several servers' one lands.
"""

import asyncio
import logging
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from msgspec import Struct, json
from msgspec.structs import replace

from ..analysis.seated_bots import seated_command
from ..api import DuelLog, repository_of
from ..duels.decider.state import bot_due
from ..duels.handlers.messages import Inputs, Sender
from ..duels.links import tokens
from ..duels.repository.allowance import Allowance, LinkLimits, OverLimit
from ..duels.repository.repository import Repository
from ..errors import DuellogError, Refusal, StoreError
from ..events.inputs import REFEREE
from ..store import bots, sequence
from ..store.quotas import Account
from .executors import Executors
from .feed import POLL
from .group_commit import GroupCommit
from .jobs import Busy, JobQueue

_PAGE, _REMEMBERED = 2_000, 100_000
#: Seconds before a bot tries again, when its queue was full or the database away.
_AGAIN = 1.0
Command = tuple[Sender, Inputs]
_log = logging.getLogger("duellog.service")


class _Turn(Struct, frozen=True):
    step: int
    kind: str
    #: In a guest's fork, that of the link which it was made through.
    allowance: Allowance | None


def _thought(db: str, duel: str) -> Command | None:
    with DuelLog(db) as log:
        return seated_command(repository_of(log), duel)


class Seats:
    def __init__(
        self,
        repository: Repository,
        db: str,
        run: Executors,
        commits: GroupCommit,
        limits: LinkLimits,
    ) -> None:
        self._repository, self._db, self._run, self._commits = repository, db, run, commits
        # Bots in guests' forks think in a process of their own, so no real duel ever waits for one.
        self._limits, self._searches, self._guests = limits, JobQueue(""), JobQueue("No bot may move.")
        self._tasks: set[asyncio.Task[None]] = set()
        #: The duels being played, and whether each has gained a record since it was last looked at.
        self._playing: dict[str, bool] = {}
        self._turns = WeakValueDictionary[Account, asyncio.Lock]()

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        self._searches.close()
        self._guests.close()

    def start(self) -> None:
        self._begin(self._follow())

    def _begin(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    def _news(self, after: int | None) -> tuple[int, list[str]]:
        with self._repository.store.reading() as tx:
            last = sequence.last(tx)
            if after is None or last <= after:
                return last, []
            return min(last, after + _PAGE), bots.moved(tx, after, min(last, after + _PAGE))

    async def _follow(self) -> None:
        seen: int | None = None
        while True:
            with suppress(StoreError):
                last, duels = await self._run.quick(self._news, seen)
                if seen is None:
                    self._begin(self._catch_up())
                seen = last
                for duel in duels:
                    self.wake(duel)
            await asyncio.sleep(POLL / 2)

    def _older(self, after: str) -> tuple[str, list[str]]:
        """The last of a page of unfinished duels, and those of them that wait for a bot."""
        with self._repository.store.reading() as tx:
            page = bots.unfinished(tx, after)
        return max(page, default=""), [duel for duel in page if self._waits(duel)]

    def _waits(self, duel: str) -> bool:
        try:
            with self._repository.reading(duel) as stream:
                return bot_due(stream.ruleset, stream.now) is not None
        except Exception:
            # Its turn meets the same error, and logs it or tries again.
            return True

    async def _catch_up(self) -> None:
        """The bots whose turn came before this server started."""
        after = ""
        while True:
            try:
                after, waiting = await self._run.long(self._older, after)
            except StoreError:
                await asyncio.sleep(_AGAIN)
                continue
            for duel in waiting:
                self.wake(duel)
            if not after:
                return

    def wake(self, duel: str) -> None:
        if duel not in self._playing:
            self._begin(self._play(duel))
        self._playing[duel] = True

    async def _play(self, duel: str) -> None:
        try:
            while self._playing[duel]:
                self._playing[duel] = False
                try:
                    await self._move(duel)
                except DuellogError as error:
                    if not self._may_pass(error):
                        _log.warning("No bot can play in duel %s. %s", duel, " ".join(str(error).split()))
                        continue
                    self._playing[duel] = True
                    await asyncio.sleep(_AGAIN)
                except Exception:
                    _log.exception("No bot can play in duel %s.", duel)
        finally:
            del self._playing[duel]

    def _may_pass(self, error: DuellogError) -> bool:
        # Only the database's own failures have one of them as their cause; damage does not pass.
        failed = isinstance(error.__cause__, self._repository.store.failures)
        return failed or (isinstance(error, Busy) and self._limits.analyses > 0)

    def _turn(self, duel: str) -> _Turn | bool:
        """Else whether the duel has a bot at all."""
        with self._repository.reading(duel) as stream:
            state = stream.now
            if stream.label.archived or (name := bot_due(stream.ruleset, state)) is None:
                return bool(state.bots)
            account = tokens.account_of(stream.tx, tokens.Holder(duel, REFEREE))
            if allowance := account and Allowance(account, self._limits):
                allowance.check_totals(stream.tx)
                since = max(bots.last_typed(stream.tx, duel), stream.ancestry[0].step)
                if state.step - since >= self._limits.steps:
                    raise OverLimit(f"Its bots may make {self._limits.steps:,} steps in a row.", "steps")
            return _Turn(state.step, state.bots[name], allowance or None)

    async def _move(self, duel: str) -> None:
        # All the bots share one place in the threads' queues, so a person's move never waits behind many.
        turn = await self._run.read(Seats, partial(self._turn, duel))
        if isinstance(turn, bool):
            return
        asker = turn.allowance.account if turn.allowance else None
        async with self._turns.setdefault(asker, asyncio.Lock()) if asker else asyncio.Lock():
            if (command := await self._think(duel, turn)) is None:
                return
            try:
                await self._commits(
                    (Seats, asker), (replace(command[0], allowance=turn.allowance), duel, command[1])
                )
            except Refusal:
                # Unless somebody else moved first, it would be refused again.
                if await self._run.read(Seats, partial(self._turn, duel)) == turn:
                    raise
        self._playing[duel] = True

    async def _think(self, duel: str, turn: _Turn) -> Command | None:
        if turn.allowance:
            share = turn.allowance.account, self._limits.analyses
            thought = await self._guests.run(*share, None, _thought, self._db, duel)
        elif turn.kind == "search":
            thought = await self._searches.run(None, _REMEMBERED, None, _thought, self._db, duel)
        else:
            return await self._run.long_play.in_turn(Seats, partial(seated_command, self._repository, duel))
        command: Command | None = json.decode(thought, type=Command | None)
        return command
