"""Reads what a store is given as: a file's name, a URL, or libpq's `host=… dbname=…`."""

import os
import re
from pathlib import Path
from urllib.parse import unquote_to_bytes

from ..errors import StoreError

_KEYWORDS = re.compile(
    r"\s*(\w+\s*=.*[\s;])?(host|hostaddr|port|dbname|user|password|pwd|service)\s*=",
    re.IGNORECASE | re.DOTALL,
)
# A URL that has lost a slash, as it does in a Path, or its whole scheme. One letter is a drive.
_MISTYPED = re.compile(r"\s*(postgres(ql)?(\+\w+)?:|[\w.-]{2,}:[^/\\]*@[^/\\]*/)", re.IGNORECASE)
_SCHEME = re.compile(r"([\w+]+)://")
_SQLITE = re.compile(r"sqlite:///(?!:memory:)(?P<path>[^?]+)(?:\?mode=(?P<mode>ro|rw))?")
NOT_A_URL = "That is not a database URL. One looks like postgresql://user@host/name."


def is_file_name(where: str | os.PathLike[str]) -> bool:
    """Anything else may hold a password."""
    text = os.fspath(where)
    if isinstance(where, str) and "://" in text:
        return False
    doubtful = _MISTYPED.match(text) or (isinstance(where, str) and _KEYWORDS.match(text))
    return not doubtful or os.path.exists(text)


def sqlite_file(where: str | os.PathLike[str]) -> tuple[Path, str] | None:
    """The file, and SQLite's mode of opening it. None for a PostgreSQL database."""
    text = os.fspath(where)
    if not text.strip() or "\0" in text:
        raise StoreError("A store is a SQLite file or a PostgreSQL URL, and that is the name of neither.")
    if is_file_name(where):
        return Path(os.path.expanduser(text)), "rwc"
    scheme = _SCHEME.match(text)
    if not scheme and not _KEYWORDS.match(text):
        raise StoreError(NOT_A_URL)
    if not scheme or scheme[1] == "postgresql":
        return None
    if (url := _SQLITE.fullmatch(text)) and "%00" not in text:
        return Path(os.fsdecode(unquote_to_bytes(os.fsencode(url["path"])))), url["mode"] or "rwc"
    if scheme[1].startswith("sqlite"):
        raise StoreError("A SQLite URL is sqlite:///PATH, with nothing after it but ?mode=ro or ?mode=rw.")
    if scheme[1].startswith("postgres"):
        raise StoreError(f"Write postgresql:// in place of {scheme[0]} in the store's URL.")
    raise StoreError(
        f"A store is a SQLite file or a PostgreSQL database, and this {scheme[1]} URL is neither."
    )
