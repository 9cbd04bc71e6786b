"""A duel's steps, or the whole store's records, as server-sent events.

A follower reads the log from its own last step, whenever the store's tail says that it has changed.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Iterable, Sequence
from functools import partial

from msgspec import json

from ..api import Follower
from ..errors import Forbidden, Outage, Refusal, StoreError
from ..events.inputs import REFEREE, SPECTATOR
from . import costs
from .jobs import Shared, page_of_steps
from .scheduler import Scheduler

#: Seconds of silence after which a comment keeps proxies from hanging up, and the token is checked again.
_PULSE = 15.0
#: Seconds before a look that failed is tried again.
_AGAIN = 1.0
_BATCH = 200
#: Stands for the duel, of those who follow the whole store.
_STORE = ""

#: A follower's next events, and whether it has then caught up.
Look = Callable[[], Awaitable[tuple[bytes, bool]]]

_EVENT = b"id: %d\ndata: %b\n\n"


class Feeds:
    def __init__(self, shared: Shared, scheduler: Scheduler) -> None:
        self._log, self._links, self._scheduler = shared.log, shared.links, scheduler
        #: Each duel that is followed, with a bell for each follower.
        self.duels: dict[str, set[asyncio.Event]] = {}
        self._closed = False

    def wake(self, duels: Iterable[str]) -> None:
        for duel in (*duels, _STORE):
            for bell in self.duels.get(duel, ()):
                bell.set()

    def close(self) -> None:
        self._closed = True
        self.wake(self.duels)

    async def _stream(self, duel: str, look: Look) -> AsyncIterator[bytes]:
        self.duels.setdefault(duel, set()).add(bell := asyncio.Event())
        try:
            yield b"retry: 1000\n\n"
            while not self._closed:
                bell.clear()
                try:
                    events, caught_up = await look()
                except StoreError as error:
                    # Only the owner is told of damage, which would otherwise look like a quiet store.
                    if duel == _STORE and not isinstance(error, Outage):
                        yield b"event: problem\ndata: %b\n\n" % json.encode({"detail": str(error)})
                        return
                    # The bell that it answered may have been the last.
                    asyncio.get_running_loop().call_later(_AGAIN, bell.set)
                    events, caught_up = b"", True
                except Refusal:
                    return
                if events:
                    yield events
                if caught_up:
                    try:
                        async with asyncio.timeout(_PULSE):
                            await bell.wait()
                    except TimeoutError:
                        yield b":\n\n"
        finally:
            self.duels[duel].discard(bell)
            if not self.duels[duel]:
                del self.duels[duel]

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
        told, glance = "", self._scheduler.glance

        async def look() -> tuple[bytes, bool]:
            nonlocal after, told
            # It gets no step that was written after its token was checked.
            found = await glance(partial(self._links.admit, tokens, duel))
            if found.seat != REFEREE and seat not in (found.seat, SPECTATOR):
                raise Forbidden(f"The token that saw the duel as {seat} has been replaced.")
            head, events = found.extent.last_step, []
            if after < head:
                # Each read runs to the duel's end, so a fixed batch would make catching up quadratic.
                last = min(head, after + max(_BATCH, (head - after) // 20))
                read = partial(page_of_steps, self._log, duel, seat, after + 1, last, positions)
                steps = await glance(read, costs.since(found.extent, after), asker)
                after, events = steps[-1][0], [_EVENT % each for each in steps]
            if (
                with_comments
                and (latest := await glance(partial(self._log.latest_comment, duel, seat))) != told
            ):
                events.append(b"event: comments\ndata: %b\n\n" % json.encode({"latest": (told := latest)}))
            return b"".join(events), after >= head

        return self._stream(duel, look)

    def follow_store(self, tokens: Sequence[str], reader: Follower, after: int) -> AsyncIterator[bytes]:
        def look() -> tuple[bytes, bool]:
            nonlocal after
            page = reader.page(after)
            # After the read, so that a token that was replaced gets nothing that was written since.
            self._links.admit(tokens, None)
            after += len(page)
            return b"".join(_EVENT % (each.sequence, json.encode(each)) for each in page), not page

        return self._stream(_STORE, lambda: self._scheduler.reads.run(None, look))
