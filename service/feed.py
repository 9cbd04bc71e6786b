"""A duel's steps, or the whole store's records, as server-sent events.

A follower reads the log from its own last step, and is only ever told when to look. So it can neither miss
nor repeat a step, whoever wrote it and whatever became of the signal. One task tells them all, by following
the store's sequence numbers.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial

from msgspec import json

from ..duels.links.links import Access
from ..duels.subscriptions.follow import Follower
from ..errors import Refusal, StoreError
from ..events.inputs import REFEREE
from ..store import comments, sequence
from .executors import Executors

#: Seconds between looks for steps that another process wrote.
POLL = 0.1
#: The same for comments, which have no sequence number, and so take longer to look for.
COMMENT_POLL = 1.0
#: Seconds of silence after which a comment keeps proxies from hanging up, and the token is checked again.
PULSE = 15.0
#: After more new records than this, it is quicker to let every follower look than to find out whose they are.
_FLOOD = 2_000
#: Stands for the duel, of those who follow the whole store.
_STORE = ""

#: A follower's next events, and whether it has then caught up.
Look = Callable[[], Awaitable[tuple[bytes, bool]]]

_EVENT = b"id: %d\ndata: %b\n\n"


class Feeds:
    def __init__(self, access: Access, run: Executors) -> None:
        self._access, self._run = access, run
        self._bells: dict[str, set[asyncio.Event]] = {}
        self._closed = False

    def ring(self, duel: str) -> None:
        """Have its followers look. Only what is no record needs this, such as a link that is replaced."""
        for bell in self._bells.get(duel, ()):
            bell.set()

    def close(self) -> None:
        self._closed = True
        for duel in self._bells:
            self.ring(duel)

    def _changed(self, after: int | None) -> tuple[int, set[str] | None]:
        """The store's last number, and the duels that have moved since `after`. None is any of them."""
        with self._access.store.reading() as tx:
            last = sequence.last(tx)
            if after is None or not 0 <= last - after <= _FLOOD:
                return last, None
            return last, sequence.duels(tx, after, last) | {_STORE} if last > after else set()

    def _comments(self, duels: Sequence[str]) -> set[tuple[str, int]]:
        with self._access.store.reading() as tx:
            return comments.counts(tx, duels)

    async def watch(self) -> None:
        loop, committed, seen = asyncio.get_running_loop(), asyncio.Event(), None
        said, counted_at = set[tuple[str, int]](), loop.time()

        def wake() -> None:
            if self._bells and not self._closed:
                loop.call_soon_threadsafe(committed.set)

        self._access.store.on_commit.append(wake)
        try:
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL):
                        await committed.wait()
                committed.clear()
                # While the database is away, the followers wait for it.
                with suppress(StoreError):
                    if self._bells:
                        seen, duels = await self._run.glance(self._changed, seen)
                        for duel in self._bells if duels is None else duels:
                            self.ring(duel)
                    if self._bells and loop.time() >= counted_at + COMMENT_POLL:
                        before, said = said, await self._run.glance(self._comments, [*self._bells])
                        counted_at = loop.time()
                        for duel, _ in said - before:
                            self.ring(duel)
        finally:
            self._access.store.on_commit.remove(wake)

    async def _stream(self, duel: str, look: Look) -> AsyncIterator[bytes]:
        self._bells.setdefault(duel, set()).add(bell := asyncio.Event())
        try:
            yield b"retry: 1000\n\n"
            while not self._closed:
                bell.clear()
                try:
                    events, caught_up = await look()
                except StoreError as error:
                    # Only the owner is told of damage, which would otherwise look like a quiet store.
                    if duel == _STORE and await self._run.quick(self._access.store.is_reachable):
                        yield b"event: problem\ndata: %b\n\n" % json.encode({"detail": str(error)})
                        return
                    # The bell that it answered may have been the last.
                    asyncio.get_running_loop().call_later(10 * POLL, bell.set)
                    events, caught_up = b"", True
                except Refusal:
                    return
                if events:
                    yield events
                if caught_up:
                    try:
                        async with asyncio.timeout(PULSE):
                            await bell.wait()
                    except TimeoutError:
                        yield b":\n\n"
        finally:
            self._bells[duel].discard(bell)
            if not self._bells[duel]:
                del self._bells[duel]

    def follow(
        self,
        asker: Hashable | None,
        tokens: Sequence[str],
        duel: str,
        seat: str,
        after: int,
        positions: bool,
        with_comments: bool = False,
    ) -> AsyncIterator[bytes]:
        caught_up, told = False, ""

        def new_comments() -> bytes:
            nonlocal told
            with self._access.store.reading() as tx:
                was, told = told, comments.latest(tx, duel, private_too=seat == REFEREE)
            return b"event: comments\ndata: %b\n\n" % json.encode({"latest": told}) * (was != told)

        async def look() -> tuple[bytes, bool]:
            nonlocal after, caught_up
            news = partial(self._access.news, tokens, duel, seat, after, positions)
            steps, head = await self._run.read(asker, news, self._run.glance if caught_up else None)
            after = steps[-1][0] if steps else after
            caught_up = after >= head
            said = await self._run.glance(new_comments) if with_comments else b""
            return b"".join(_EVENT % each for each in steps) + said, caught_up

        return self._stream(duel, look)

    def follow_store(self, tokens: Sequence[str], reader: Follower, after: int) -> AsyncIterator[bytes]:
        def look() -> tuple[bytes, bool]:
            nonlocal after
            page = reader.page(after)
            # After the read, so that a token that was replaced gets nothing that was written since.
            self._access.admit(tokens, None)
            after += len(page)
            return b"".join(_EVENT % (each.sequence, json.encode(each)) for each in page), not page

        return self._stream(_STORE, lambda: self._run.quick(look))
