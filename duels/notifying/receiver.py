"""One address, as Apprise reaches it. Nothing here may put its URL into an error."""

import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from urllib.parse import unquote

from ...errors import DuellogError, MalformedInput, expect_type
from ..formats import announcement
from ..formats.posts import MARKUPS
from ..queries.turns import Run

_TITLE = "duellog"
_LONGEST = 2_000
_URL = re.compile(r"[a-z][a-z0-9]{1,30}://\S+", re.IGNORECASE)
_NAMES_A_FILE = re.compile(r"[?&;][+:-]?(template|pgp\w+|(?!profile)\w*file)=", re.IGNORECASE)
#: These show markdown in a plain message too.
_MARKDOWN = ("Discord", "Guilded", "Mattermost", "Rocket.Chat")
#: Apprise's limit is higher, but ntfy turns a message of over 4,096 bytes into an attachment.
_ROOM = {"ntfy": 4_000}
#: These loggers quote URLs. A program's own use of them is left alone.
_QUOTING = (
    "apprise",
    *(f"urllib3.{e}" for e in ("connection", "connectionpool", "poolmanager", "util.retry")),
)
_may_log = ContextVar("may_log", default=True)


def _is_not_ours(_: logging.LogRecord) -> bool:
    return _may_log.get()


@contextmanager
def _unlogged() -> Iterator[None]:
    for name in _QUOTING:
        logging.getLogger(name).addFilter(_is_not_ours)
    before = _may_log.set(False)
    try:
        yield
    finally:
        _may_log.reset(before)


def names_a_file(url: str) -> bool:
    return bool(_NAMES_A_FILE.search(re.sub(r"\s", "", unquote(url)).replace("+", "")))


class Receiver:
    @_unlogged()
    def __init__(self, typed: str) -> None:
        try:
            import apprise
        except ImportError:
            raise DuellogError(
                'Word of a turn needs Apprise. In your clone, run: pip install ".[notify]"'
            ) from None
        expect_type(typed, str, "an address")
        self.url, self._apprise = typed.strip().strip("<>\"'“”‘’"), apprise.Apprise()
        sound = len(self.url) <= _LONGEST and self.url.isprintable() and _URL.fullmatch(self.url)
        if not (sound and self._apprise.add(self.url) and len(self._apprise) == 1):
            raise MalformedInput(
                "That is not one address that Apprise can send to.",
                "Give a Discord or Slack webhook's URL, ntfys://HOST/TOPIC, or mailto://USER:PASSWORD@DOMAIN.",
            )

    @_unlogged()
    def send(self, run: Run) -> bool:
        service: Any = self._apprise[0]
        name = str(service.service_name)
        escape = MARKUPS["markdown"].escape if name in _MARKDOWN else announcement.plain
        room = min(service.body_maxlen, _ROOM.get(name, service.body_maxlen)) - len(_TITLE) - 2
        body = announcement.write(run, escape, room)
        if service.body_max_line_count:
            body = body.replace("\n", " ")
        return bool(self._apprise.notify(body, _TITLE, body_format="text"))
