"""Lets a request in, or not, before its body is read."""

import asyncio
from collections.abc import Callable, Hashable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, ParamSpec, TypeVar, cast

from litestar import Request
from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler
from litestar.params import QueryParameter

from ..api import THE_OWNER, Allowance, Extent, Holder, Sender, Unauthorized, messages, read_seat
from ..errors import Forbidden, MalformedInput, nearest, quote
from ..events.inputs import REFEREE, SPECTATOR
from . import costs
from .analyses import QUEUE_EACH
from .service import Service

#: A route's `opt` may ask for more than a seat in its duel.
OWNER_ONLY, REFEREE_ONLY, PLAYERS_ONLY = ({"needs": who} for who in ("owner", REFEREE, "player"))
MOST_TOKENS = 100
P = ParamSpec("P")
T = TypeVar("T")


@dataclass(frozen=True)
class Caller:
    """`duel` and `seat` are empty on a route that names no duel."""

    service: Service
    tokens: list[str]
    holders: list[Holder]
    duel: str
    seat: str
    #: Whose turns it takes in the server's queues. None for the owner.
    asker: Hashable | None
    allowance: Allowance | None
    #: The one of `tokens` that gave the seat.
    token: str
    extent: Extent

    async def read(self, cost: float, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """`work` may run in another process, so it must be picklable unless it costs nothing."""
        return await self.service.scheduler.for_reading(cost).run(self.asker, partial(work, *args, **kwargs))

    async def write(self, cost: float, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.service.scheduler.for_writing(cost).run(self.asker, partial(work, *args, **kwargs))

    async def family_cost(self) -> float:
        return costs.A_LINE * await self.read(0, self.service.links.family_size, self.duel)

    @property
    def analyses(self) -> int:
        """How many of theirs may be under way or waiting."""
        return self.allowance.limits.analyses if self.allowance else QUEUE_EACH

    def sender(self, seat: str | None = None) -> Sender:
        return Sender(self.seat or None, seat, allowance=self.allowance)

    async def send(self, message: messages.Message[T], sender: Sender | None = None) -> T:
        service, sender = self.service, sender or self.sender()
        cost, scheduler = (
            costs.of_message(message, self.extent, limited=bool(self.allowance)),
            service.scheduler,
        )
        # A link's limit on steps keeps the move brief, whatever the dice do.
        may_share = isinstance(message, messages.Inputs) and self.allowance and scheduler.is_instant(cost)
        if may_share and (
            receipt := await service.commits.send(
                self.asker, (cast(messages.Inputs, message), self.duel, sender)
            )
        ):
            return cast(T, receipt)
        is_play = isinstance(message, messages.Inputs | messages.Amend)
        lane = scheduler.for_playing(cost, self.extent.guest) if is_play else scheduler.for_writing(cost)
        return await lane.run(self.asker, partial(service.log.send, message, self.duel, sender))

    async def looking_as(self, typed: str | None) -> str:
        """The referee may look from any seat, and anybody as a spectator."""
        if typed is None and self.asker is None:
            # The owner may be playing a bot.
            return await self.read(costs.now(self.extent), self.service.log.host_seat, self.duel)
        if typed is None or typed == self.seat:
            return self.seat
        seat = read_seat(typed, (await self.read(0, self.service.log.listing, self.duel)).fighters)
        if self.seat != REFEREE and seat not in (self.seat, SPECTATOR):
            raise Forbidden(f"This token sees the duel as {self.seat}, not as {seat}.")
        return seat

    async def look(self, cost: float, query: Callable[..., T], seat: str | None, **options: Any) -> T:
        """Ask one of `DuelLog`'s questions about this duel, from a seat that the token allows."""
        return await self.read(
            cost, query, self.service.log, self.duel, seat=await self.looking_as(seat), **options
        )

    async def analyse(self, key: Hashable | None, work: Callable[[], object]) -> bytes:
        return await self.service.analyses.run(
            self.service.scheduler.analysis, self.asker, self.analyses, key, work
        )

    async def analyse_duel(self, query: Callable[..., object], duel: str, seat: str, **options: Any) -> bytes:
        """One of `DuelLog`'s analyses, as JSON. It is kept for as long as this seat sees the same."""
        log, cost = self.service.log, costs.now(self.extent) if duel == self.duel else costs.LONG
        key = query, await self.read(cost, log.edition, duel, seat), seat, *options.values()
        return await self.analyse(key, partial(query, log, duel, seat=seat, **options))


Call = Request[Caller, Any, Any]


def _tokens(connection: ASGIConnection[Any, Any, Any, Any]) -> list[str]:
    scheme, _, token = connection.headers.get("authorization", "").strip().partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthorized(
            "This needs a token.", "Send the one in your link as 'Authorization: Bearer TOKEN'."
        )
    others = connection.headers.get("other-tokens", "").replace(",", " ").split()
    if len(others) > MOST_TOKENS:
        raise MalformedInput(f"Other-Tokens has {len(others):,} tokens; the limit is {MOST_TOKENS}.")
    return [token.strip(), *others]


@cache
def _query_keys(handler: BaseRouteHandler) -> list[str]:
    fields = handler.parsed_fn_signature.parameters.items()
    return [
        kind.name or name
        for name, field in fields
        if isinstance(kind := field.kwarg_definition, QueryParameter)
    ]


def _checking_again(receive: Any, service: Service, token: str) -> Any:
    """A body can be held back until its link is replaced, so after a wait the link is checked again."""
    waited = asyncio.Event()
    asyncio.get_running_loop().call_soon(waited.set)

    async def checking() -> Any:
        message = await receive()
        if message.get("body") is not None and not message.get("more_body") and waited.is_set():
            await service.scheduler.glance(partial(service.links.admit, [token], None))
        return message

    return checking


async def admit(connection: ASGIConnection[Any, Any, Any, Any], handler: BaseRouteHandler) -> None:
    service: Service = connection.app.state.service
    tokens = _tokens(connection)
    found = await service.scheduler.glance(
        partial(service.links.admit, tokens, connection.path_params.get("duel"))
    )
    holders, seat = found.holders, found.seat
    allowance = found.account and Allowance(found.account, service.limits)
    asker = found.account or (None if found.opener == THE_OWNER else found.opener)
    connection.scope["user"] = Caller(
        service, tokens, holders, found.duel, seat, asker, allowance, found.token, found.extent
    )
    if allowance:
        held: ExitStack = connection.scope["state"]["held"]
        held.enter_context(service.usage.holding(allowance, handler.opt.get("holds", "requests")))
        connection.receive = service.usage.limited(connection.receive, allowance)
    if connection.scope.get("method") == "POST":
        connection.receive = _checking_again(connection.receive, service, found.token)
    needs = handler.opt.get("needs")
    if needs == "owner" and holders[0] != THE_OWNER:
        raise Forbidden("Only the owner may do that.", "duellog serve gives the owner's link when it starts.")
    if needs == REFEREE and seat != REFEREE:
        raise Forbidden("Only the referee may do that.")
    if needs and seat == SPECTATOR:
        raise Forbidden("A spectator only watches.")
    # Passing over `?seat=Koll` would show a referee's view to somebody who asked for Koll's.
    for key in connection.query_params if connection.scope["query_string"] else ():
        if key not in (known := _query_keys(handler)):
            hint = "The seat is given by 'as'." if key == "seat" and "as" in known else nearest(key, known)
            raise MalformedInput(f"{quote(key)} is not a parameter of this route.", hint)
