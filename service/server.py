"""Listens on a socket until it is told to stop."""

import gc
import logging
import os
import re
import socket
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress

import uvicorn

from ..api import DuelLog
from ..errors import DuellogError, MalformedInput, quote
from .app import app_of
from .middleware import SecurityMiddleware, is_loopback
from .scheduler import threads_end_within
from .service import Service
from .usage import read_limits

OWNER_TOKEN = "DUELLOG_OWNER_TOKEN"
_GOOD_TOKEN = re.compile("[A-Za-z0-9_.~-]{24,200}")
_URL = re.compile(r"https?://([A-Za-z0-9.-]+|\[[0-9A-Fa-f:]+\])(:[0-9]{1,5})?(/[A-Za-z0-9_.~-]+)*")
#: Seconds that requests, and then threads, are given to finish.
_GRACE, _LAST_WAIT = 3, 0.5
#: Seconds that a thread may keep the interpreter. Another waits that long at each of its statements.
_SWITCH = 0.001


class _Server(uvicorn.Server):
    def __init__(
        self,
        config: uvicorn.Config,
        service: Service,
        ready: Callable[[], None],
        stopping: Callable[[], None],
    ) -> None:
        super().__init__(config)
        self._service, self._ready, self._stopping = service, ready, stopping

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        self._ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._stopping()
        self._service.stop()
        await super().shutdown(sockets)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise DuellogError(
            f"Cannot listen on {quote(host)}, port {port}: {cause}.\nGive another --host or --port."
        ) from None
    # Connections inherit it. Without it, a body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _read_url(url: str) -> str:
    if not _URL.fullmatch(url := url.strip().rstrip("/")):
        raise MalformedInput(f"{quote(url)} is not an address.", "One looks like https://duels.example.org.")
    return url


def _given_token(replace: bool) -> str | None:
    given = os.environ.get(OWNER_TOKEN)
    if given is not None and not _GOOD_TOKEN.fullmatch(given):
        raise MalformedInput(f"{OWNER_TOKEN} must be 24 to 200 letters, digits, '-', '_', '.' or '~'.")
    if given and replace:
        raise MalformedInput(f"The owner's token is {OWNER_TOKEN}.", "Change that to replace it.")
    return given


def _log_to_stderr() -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%dT%H:%M:%S%z"))
    for name, level in (
        ("duellog.service", logging.INFO),
        ("duellog.notify", logging.INFO),
        ("uvicorn", logging.WARNING),
    ):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [handler], False
        logger.setLevel(level)


def serve(
    db: str | os.PathLike[str] | None,
    host: str,
    port: int,
    *,
    url: str | None,
    replace_token: bool,
    limits: Iterable[str] = (),
    ready: Callable[[str, str | None], None],
    stopping: Callable[[], None] = lambda: None,
    opening: Callable[[str | None], DuelLog] = DuelLog,
) -> None:
    """`ready` is told the server's address, and the owner's link unless the environment gave the token.

    `stopping` is the place to clean up, since after SIGTERM this never returns.
    """
    url, given = url and _read_url(url), _given_token(replace_token)
    link_limits = read_limits(limits)
    with _listen(host, port) as listener, opening(None if db is None else os.fspath(db)) as log:
        bound, port = listener.getsockname()[:2]
        service = Service(log, url, given, link_limits)
        _log_to_stderr()
        if replace_token:
            logging.getLogger("duellog.service").info("%s", service.links.revoke_owners())
        token = None if given else service.links.owners_token()
        name = socket.gethostname() if bound in ("0.0.0.0", "::") else f"[{bound}]" if ":" in bound else bound
        config = uvicorn.Config(
            SecurityMiddleware(app_of(service), url, local=is_loopback(bound)),
            interface="asgi3",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_GRACE,
        )
        address = f"http://{name}:{port}"
        link = token and f"{url or address}/#token={token}"
        sys.setswitchinterval(_SWITCH)
        # A request makes many objects and few cycles, and what exists by now is here to stay.
        gc.freeze()
        gc.set_threshold(20_000)
        with suppress(KeyboardInterrupt):
            _Server(config, service, lambda: ready(address, link), stopping).run([listener])
    if not threads_end_within(_LAST_WAIT):
        # A thread cannot be stopped, and Python would wait for it. Nobody waits for its answer any more.
        os._exit(0)
