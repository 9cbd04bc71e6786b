"""Limits how many simulations may wait, and keeps their results."""

from collections.abc import Callable, Hashable
from functools import partial

from cachetools import FIFOCache

from .jobs import as_json
from .scheduler import Turns, Worker
from .usage import Busy

#: Runs that may be under way or waiting: for all links together, and for the owner or one referee.
_QUEUE, QUEUE_EACH = 8, 2
_KEPT_BYTES = 20_000_000


class Analyses:
    def __init__(self, busy: str) -> None:
        """`busy` is what it says when the queue is full."""
        self._busy, self._waiting, self._same = busy, list[Hashable](), Turns()
        self._kept = FIFOCache[Hashable, bytes](_KEPT_BYTES, len)

    async def run(
        self,
        worker: Worker,
        asker: Hashable | None,
        most: int,
        key: Hashable | None,
        work: Callable[[], object],
    ) -> bytes:
        """The result as JSON. One with a `key` is kept, since a table of players all ask for the same.

        `most` is this asker's share of the queue. The owner, who is None, has theirs even when it is full.
        """
        if found := self._kept.get(key):
            return found
        if (asker is not None and len(self._waiting) >= _QUEUE) or self._waiting.count(asker) >= most:
            raise Busy(self._busy, "Ask again in a few seconds.")
        self._waiting.append(asker)
        try:
            async with self._same.of(key):
                found = self._kept.get(key) or await worker.run_limited(asker, partial(as_json, work))
                if key is not None and len(found) <= _KEPT_BYTES:
                    self._kept[key] = found
                return found
        finally:
            self._waiting.remove(asker)
