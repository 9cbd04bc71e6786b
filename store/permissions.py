"""Who may open a SQLite store's files. Whoever can read one can read every secret."""

import os
import stat
import sys
import threading
from contextlib import suppress
from pathlib import Path

PRIVATE = 0o600
_creating = threading.Lock()


def create(path: Path) -> None:
    """Unless it is there. SQLite would let everybody read it, and gives its side files the same mode."""
    # Closing a descriptor drops the locks of any thread that has opened the file meanwhile.
    with _creating, suppress(FileExistsError):
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, PRIVATE))


def shut_out_readers(path: Path) -> None:
    """A group, or everybody, that may write was let in on purpose, and stays."""
    mode = stat.S_IMODE(path.stat().st_mode)
    for write, everything in ((stat.S_IWGRP, stat.S_IRWXG), (stat.S_IWOTH, stat.S_IRWXO)):
        if not mode & write:
            mode &= ~everything
    # Only its owner may.
    with suppress(OSError):
        path.chmod(mode)


def match(side_file: str, path: Path) -> None:
    """As far as we may, open a side file to just those who can open the store."""
    with suppress(OSError):
        store = path.stat()
        # Whoever else can write to the folder could have put a link there.
        if sys.platform != "win32" and not os.path.islink(side_file):
            os.chmod(side_file, stat.S_IMODE(store.st_mode) | PRIVATE)
            os.chown(side_file, store.st_uid if os.geteuid() == 0 else -1, store.st_gid)
