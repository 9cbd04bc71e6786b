"""What every request passes through: the check of where it came from, the protective headers and the log."""

import asyncio
import ipaddress
import logging
import re
import time
from contextlib import ExitStack
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from msgspec import json

from ..errors import Forbidden
from .problems import MEDIA_TYPE, Problem, of_refusal, problem

logger = logging.getLogger("duellog.service")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
#: Bytes of an answer that are sent at once.
PIECE = 65_536
#: Seconds before "busy" is said, so that a client that asks again at once does not keep the server busy.
_BUSY_DELAY = 0.2
_PORT = re.compile(r":[0-9]*$")


@lru_cache(16)
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


class SecurityMiddleware:
    """`url` is the address that people use, if a proxy stands in front. `local` is a server on loopback."""

    def __init__(self, app: Any, url: str | None, *, local: bool) -> None:
        self._app = app
        self._public = urlsplit(url).netloc.lower() if url else None
        self._local = local

    def _refusal(self, headers: dict[bytes, bytes]) -> Forbidden | None:
        host = headers.get(b"host", b"").decode("latin-1").lower()
        name = _PORT.sub("", host)
        # A name that somebody has pointed at this machine would make their page the same site as ours.
        if self._local and not is_loopback(name) and name != _PORT.sub("", self._public or "localhost"):
            return Forbidden(
                "This server does not go by that host name.", "Behind a proxy, start it with --url."
            )
        origin = headers.get(b"origin")
        if origin and origin.decode("latin-1").lower().partition("://")[2] not in (host, self._public):
            return Forbidden(
                "Another site's page may not use this server.", "Behind a proxy, start it with --url."
            )
        return None

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        began, answered, method = time.perf_counter(), False, scope["method"]
        if method == "HEAD":
            scope, send = scope | {"method": "GET"}, _headers_only(send)

        async def guarded(message: Any) -> None:
            nonlocal answered
            if message["type"] == "http.response.start":
                # Only the page's own files have a tag, and only they may be kept.
                own = dict(message["headers"])
                caching = b"no-cache" if b"etag" in own else b"no-store"
                # /verify has its code inside it, so brings a policy of its own.
                usual = (each for each in _HEADERS if each[0] not in own)
                message["headers"] = [*message["headers"], *usual, (b"cache-control", caching)]
                if message["status"] == 429:
                    await asyncio.sleep(_BUSY_DELAY)
                answered = True
                _log(scope, method, message["status"], time.perf_counter() - began)
            elif len(body := message.get("body", b"")) > PIECE:
                # Each piece waits for the client, so an unread answer still counts against its link.
                for start in range(0, len(body), PIECE):
                    await send(message | {"body": body[start : start + PIECE], "more_body": True})
                message["body"] = b""
            await send(message)

        if refusal := self._refusal(dict(scope["headers"])):
            await _answer(guarded, of_refusal(refusal))
            return
        try:
            with ExitStack() as held:
                scope.setdefault("state", {})["held"] = held
                await self._app(scope, receive, guarded)
        except asyncio.CancelledError:
            # Only a server that is stopping cancels a request.
            if not answered:
                await _answer(guarded, problem(503, "unavailable", "The server is stopping."))


def _headers_only(send: Any) -> Any:
    """Ends the answer after its headers, since a feed would never end."""

    async def sending(message: Any) -> None:
        if message["type"] == "http.response.start":
            await send(message)
            await send({"type": "http.response.body"})

    return sending


async def _answer(send: Any, found: Problem) -> None:
    body = json.encode(found)
    headers = [(b"content-type", MEDIA_TYPE.encode()), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": found.status, "headers": headers})
    await send({"type": "http.response.body", "body": body})


def _log(scope: Any, method: str, status: int, seconds: float) -> None:
    """The route's pattern, never the path as it was sent: somebody may have pasted a token into that."""
    route = scope.get("path_template", "-")
    if (caller := scope.get("user")) and caller.duel:
        route = route.replace("{duel}", caller.duel)
    client = scope["client"][0] if scope.get("client") else "-"
    logger.info("%s %s %s %d %.1f ms", client, method, route, status, seconds * 1000)
