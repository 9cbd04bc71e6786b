"""What each fighter's or spectator's link has under way on this server, and the limits on that."""

import asyncio
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from msgspec.structs import replace

from ..api import Allowance, LinkLimits, OverLimit
from ..errors import MalformedInput, Refusal, quote
from ..projections.narration import listed
from .scheduler import Turns

_SMALL, _BYTES_A_SECOND = 10_000, 10_000_000


class Busy(Refusal):
    """Too much is under way or waiting."""


def read_limits(typed: Iterable[str]) -> LinkLimits:
    """From `KEY=N`, as `serve --limit` takes them."""
    limits = LinkLimits()
    for each in typed:
        key, _, number = (part.strip() for part in each.lower().replace("-", "_").partition("="))
        if key not in LinkLimits.__struct_fields__:
            raise MalformedInput(
                f"{quote(key)} is not a limit.", f"Choose {listed(LinkLimits.__struct_fields__, 'or')}."
            )
        if not (number.isascii() and number.isdigit() and len(number) < 10):
            raise MalformedInput(f"{quote(each)} does not give a whole number.", f"One looks like {key}=50.")
        limits = replace(limits, **{key: int(number)})
    return limits


class Usage:
    def __init__(self) -> None:
        self._held = Counter[tuple[Hashable, str]]()
        self._sending = Turns()

    @contextmanager
    def holding(self, allowance: Allowance, kind: Literal["requests", "feeds"]) -> Iterator[None]:
        key, most = (allowance.account, kind), getattr(allowance.limits, kind)
        if self._held[key] >= most:
            raise Busy(
                f"This link, with those of its forks, has its {most:,} {kind} open already.",
                f"Ask again soon. The server's owner can raise that with 'serve --limit {kind}=N'.",
            )
        self._held[key] += 1
        try:
            yield
        finally:
            self._held[key] -= 1
            if not self._held[key]:
                del self._held[key]

    def limited(self, receive: Any, allowance: Allowance) -> Any:
        """Counts the body as it comes, since a request need not say how long it is."""
        size, most = 0, allowance.limits.request_mb

        async def counting() -> Any:
            nonlocal size
            message = await receive()
            size += (piece := len(message.get("body", b"")))
            if size > most * 10**6:
                raise OverLimit(f"One request by this link may send {most} MB.", "request_mb")
            if size > _SMALL:
                # Bodies are decoded on the event loop, so one link's must not come too fast.
                async with self._sending.of(allowance.account):
                    await asyncio.sleep(piece / _BYTES_A_SECOND)
            return message

        return counting
