"""Where `serve` puts the owner's link when its output may be kept."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from platformdirs import user_state_path

from ..errors import DuellogError


def _folders() -> Iterator[Path]:
    # systemd sets this for a service that has RuntimeDirectory=. Such a user often has no home.
    if given := os.environ.get("RUNTIME_DIRECTORY"):
        yield Path(given.split(os.pathsep)[0])
    yield user_state_path("duellog", appauthor=False)
    yield Path(tempfile.gettempdir())


def _create() -> tuple[int, str]:
    for folder in _folders():
        with suppress(OSError):
            folder.mkdir(0o700, parents=True, exist_ok=True)
            # It has mode 0600 and a new name from the start, so it is never another's file or a symlink.
            return tempfile.mkstemp(".txt", "owners-link-", folder)
    raise OSError


@contextmanager
def link_file() -> Iterator[tuple[IO[str], str]]:
    """An empty file that only this user can read, and its path. It is deleted afterwards."""
    try:
        descriptor, path = _create()
    except OSError:
        raise DuellogError(
            "There is no folder to write the owner's link in.\n"
            "Name one in RUNTIME_DIRECTORY, or set DUELLOG_OWNER_TOKEN."
        ) from None
    try:
        with open(descriptor, "w", encoding="utf-8") as file:
            yield file, path
    finally:
        with suppress(OSError):
            os.unlink(path)
