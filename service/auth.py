"""Lets a request in, or not, before its body is read."""

import asyncio
from collections.abc import Callable, Hashable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from typing import Annotated, Any, ParamSpec, TypeVar

from litestar import Request
from litestar.connection import ASGIConnection
from litestar.handlers import BaseRouteHandler
from litestar.params import QueryParameter

from ..api import DuelLog, repository_of
from ..duels.handlers.messages import Message, Sender
from ..duels.links.links import Access
from ..duels.links.tokens import OWNER, THE_OWNER, Holder, Unauthorized
from ..duels.repository.allowance import Allowance, LinkLimits
from ..errors import Forbidden, MalformedInput, nearest, quote
from ..events.inputs import REFEREE, SPECTATOR
from ..store.sqlite import SQLite
from .bots import Seats
from .executors import Executors
from .feed import Feeds
from .group_commit import GroupCommit
from .jobs import JobQueue
from .usage import Usage

#: A route's `opt` may ask for more than a seat in its duel.
OWNER_ONLY, REFEREE_ONLY, PLAYERS_ONLY = ({"needs": who} for who in (OWNER, REFEREE, "player"))
MOST_TOKENS = 100
P = ParamSpec("P")
T = TypeVar("T")

At = Annotated[int | None, QueryParameter(description="The step; left out, the last.")]
As = Annotated[
    str | None,
    QueryParameter(name="as", description="A fighter, `spectator` or `referee`; left out, the token's seat."),
]
Limit = Annotated[int, QueryParameter(ge=1, le=1000, description="The most that one page holds.")]
After = Annotated[str | None, QueryParameter(description="The `next` of the page before.")]


class Service:
    """The parts of one server. `owners_digest` is set where it was given the owner's token."""

    def __init__(self, log: DuelLog, url: str | None, owners_digest: str | None, limits: LinkLimits) -> None:
        self.log, self.url, self.limits = log, url, limits
        self.repository, self.usage = repository_of(log), Usage()
        #: What worker processes open the store by.
        self.db = self.repository.store.backend.address
        self.access = Access(self.repository, owners_digest)
        local = isinstance(self.access.store.backend, SQLite)
        self.run = Executors(networked=not local)
        self.commits = GroupCommit(self.repository, self.run, shared=local)
        self.feeds = Feeds(self.access, self.run)
        self.analysis = JobQueue("Too much analysis is waiting already.")
        # A bot's move is play, so it has a process of its own and never waits for analysis.
        self.bots = JobQueue("Too many bots are waiting to move already.")
        self.seats = Seats(self.repository, self.db, self.run, self.commits, limits)


@dataclass(frozen=True)
class Caller:
    """`duel` and `seat` are empty on a route that names no duel."""

    service: Service
    tokens: list[str]
    holders: list[Holder]
    duel: str
    seat: str
    #: Whose turns it takes on the server's threads. None for the owner.
    asker: Hashable | None
    allowance: Allowance | None
    #: The one of `tokens` that gave the seat.
    token: str

    async def read(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.service.run.read(self.asker, partial(work, *args, **kwargs))

    async def read_long(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.service.run.long.in_turn(self.asker, partial(work, *args, **kwargs))

    async def write(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        return await self.service.run.long_play.in_turn(self.asker, partial(work, *args, **kwargs))

    def sender(self, seat: str | None = None) -> Sender:
        return Sender(self.seat or None, seat, allowance=self.allowance)

    async def send(self, message: Message[T], seat: str | None = None) -> T:
        return await self.write(self.service.log.send, message, self.duel, self.sender(seat))

    async def looking_as(self, typed: str | None) -> str:
        """The referee may look from any seat, and anybody as a spectator."""
        if typed is None and self.asker is None:
            # The owner may be playing a bot.
            return await self.read(self.service.access.host_seat, self.duel)
        if typed is None or typed == self.seat:
            return self.seat
        seat = await self.read(self.service.access.seat_named, self.duel, typed)
        if self.seat != REFEREE and seat not in (self.seat, SPECTATOR):
            raise Forbidden(f"This token sees the duel as {self.seat}, not as {seat}.")
        return seat

    async def look(
        self, query: Callable[..., T], seat: str | None, *, long: bool = False, **options: Any
    ) -> T:
        """Ask one of `DuelLog`'s questions about this duel, from a seat that the token allows."""
        executor = self.read_long if long else self.read
        return await executor(query, self.service.log, self.duel, seat=await self.looking_as(seat), **options)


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
            await service.run.glance(service.access.admit, [token], None)
        return message

    return checking


async def admit(connection: ASGIConnection[Any, Any, Any, Any], handler: BaseRouteHandler) -> None:
    service: Service = connection.app.state.service
    tokens = _tokens(connection)
    found = await service.run.glance(service.access.admit, tokens, connection.path_params.get("duel"))
    holders, seat, allowance = (
        found.holders,
        found.seat,
        found.account and Allowance(found.account, service.limits),
    )
    asker = found.account or (None if found.opener == THE_OWNER else found.opener)
    connection.scope["user"] = Caller(
        service, tokens, holders, found.duel, seat, asker, allowance, found.token
    )
    if allowance:
        held: ExitStack = connection.scope["state"]["held"]
        held.enter_context(service.usage.holding(allowance, handler.opt.get("holds", "requests")))
        connection.receive = service.usage.limited(connection.receive, allowance)
    if connection.scope.get("method") == "POST":
        connection.receive = _checking_again(connection.receive, service, found.token)
    needs = handler.opt.get("needs")
    if needs == OWNER and holders[0] != THE_OWNER:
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
