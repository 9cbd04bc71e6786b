"""Lets a request in, or not, before its body is read."""

import asyncio
from contextlib import ExitStack
from functools import cache, partial
from typing import Any

from litestar.handlers import BaseRouteHandler
from litestar.params import QueryParameter

from ..api import THE_OWNER, Allowance, Unauthorized
from ..errors import Forbidden, MalformedInput, nearest, quote
from ..events.inputs import REFEREE, SPECTATOR
from .caller import Call, Caller
from .service import Service

#: A route's `opt` may ask for more than a seat in its duel.
OWNER_ONLY, REFEREE_ONLY, PLAYERS_ONLY = ({"needs": who} for who in ("owner", REFEREE, "player"))
MOST_TOKENS = 100


def _tokens(request: Call) -> list[str]:
    scheme, _, token = request.headers.get("authorization", "").strip().partition(" ")
    if scheme.lower() != "bearer" or not token.strip():
        raise Unauthorized(
            "This needs a token.", "Send the one in your link as 'Authorization: Bearer TOKEN'."
        )
    others = request.headers.get("other-tokens", "").replace(",", " ").split()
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


async def admit(request: Call) -> None:
    handler = request.route_handler
    service: Service = request.app.state.service
    tokens = _tokens(request)
    found = await service.scheduler.glance(
        partial(service.links.admit, tokens, request.path_params.get("duel"))
    )
    holders, seat = found.holders, found.seat
    allowance = found.account and Allowance(found.account, service.limits)
    asker = found.account or (None if found.opener == THE_OWNER else found.opener)
    request.scope["user"] = Caller(
        service, tokens, holders, found.duel, seat, asker, allowance, found.token, found.extent
    )
    if allowance:
        held: ExitStack = request.scope["state"]["held"]
        held.enter_context(service.usage.holding(allowance, handler.opt.get("holds", "requests")))
        request.receive = service.usage.limited(request.receive, allowance)
    if request.scope.get("method") == "POST":
        request.receive = _checking_again(request.receive, service, found.token)
    needs = handler.opt.get("needs")
    if needs == "owner" and holders[0] != THE_OWNER:
        raise Forbidden("Only the owner may do that.", "duellog serve gives the owner's link when it starts.")
    if needs == REFEREE and seat != REFEREE:
        raise Forbidden("Only the referee may do that.")
    if needs and seat == SPECTATOR:
        raise Forbidden("A spectator only watches.")
    # Passing over `?seat=Koll` would show a referee's view to somebody who asked for Koll's.
    for key in request.query_params if request.scope["query_string"] else ():
        if key not in (known := _query_keys(handler)):
            hint = "The seat is given by 'as'." if key == "seat" and "as" in known else nearest(key, known)
            raise MalformedInput(f"{quote(key)} is not a parameter of this route.", hint)
