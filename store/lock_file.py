"""A lock between processes, which the system gives up when its holder dies.

Not `filelock.FileLock`, which takes nearly thirty times as long to lock and unlock: every move would pay.
"""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from .backend import BUSY
from .permissions import PRIVATE


def _set(file: int, *, locked: bool) -> None:
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file, msvcrt.LK_NBLCK if locked else msvcrt.LK_UNLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB if locked else fcntl.LOCK_UN)


def _take(file: int, deadline: float) -> None:
    while True:
        try:
            return _set(file, locked=True)
        except (BlockingIOError, PermissionError):
            if time.monotonic() > deadline:
                raise TimeoutError(BUSY) from None
            time.sleep(0.001)


@contextmanager
def locked(path: str, patience: float) -> Iterator[None]:
    file = os.open(path, os.O_RDONLY | os.O_CREAT, PRIVATE)
    try:
        _take(file, time.monotonic() + patience)
        try:
            yield
        finally:
            # Closing is not enough, since a forked child may have the descriptor too.
            _set(file, locked=False)
    finally:
        os.close(file)
