"""Reads a PostgreSQL store's address, in either of libpq's forms. No message shows its password."""

import re
from urllib.parse import unquote

from msgspec import Struct
from psycopg import ProgrammingError, pq
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from .. import errors
from ..errors import StoreError
from .url import NOT_A_URL

_KEYS = {"requiressl", "ssl", *(each.keyword.decode() for each in pq.Conninfo.get_defaults())}
# An @ in the place means that a password was not escaped, and libpq would take some of it for a name.
_URL = re.compile(
    r"postgresql://(?:(?P<user>[^:@/]*)(?P<password>:[^@/]*)?@)?(?P<place>[^@?]*)(?:\?(?P<query>.*))?",
    re.DOTALL,
)
_BAD_URL = f"{NOT_A_URL} Write a space, @, /, % or = in any part of it as %20, %40, %2F, %25 or %3D."
_ASTRAY = re.compile(r"(password|pwd)\s*=", re.IGNORECASE)
_THRESHOLD = "prepare_threshold"
_SEARCH_PATH = re.compile(r"(?<!\S)(?:-c\s*|--)search[_-]path=((?:\\.|\S)*)")
_NOT_KEYWORDS = "That is not a connection string of libpq's. One looks like host=HOST dbname=NAME."
_SECRET = ("password", "sslpassword", "oauth_client_secret", "scram_client_key", "scram_server_key")


class Conninfo(Struct, frozen=True):
    #: For messages.
    name: str
    #: libpq's own.
    parameters: dict[str, str]
    #: Taken out of `options`, which a pooler refuses or drops.
    search_path: str | None
    #: psycopg's `prepare_threshold`, if it was given. With None it prepares no statement.
    tuning: dict[str, int | None]


def read(address: str) -> Conninfo:
    is_url = address.startswith("postgresql://")
    name, parameters = _of_url(address) if is_url else _of_keywords(address)
    # Both the name and the server's complaint would show a password that was taken for something else.
    plain = (value for key, value in parameters.items() if key not in _SECRET)
    if any(map(_ASTRAY.search, plain)) or not re.fullmatch(r"[0-9,\s]*", parameters.get("port", "")):
        raise StoreError(_BAD_URL if is_url else _NOT_KEYWORDS)
    if any(re.search(r"^[^:]*:[0-9]+$", host) for host in parameters.get("host", "").split(",")):
        raise StoreError(
            "In the store's address, give the port apart from the host: host=HOST and port=PORT."
        )
    threshold = parameters.pop(_THRESHOLD, "").lower()
    if not re.fullmatch("none|[0-9]{0,9}", threshold):
        raise StoreError(f"Cannot open the store {name}: prepare_threshold must be a whole number or none.")
    tuning = {_THRESHOLD: None if threshold == "none" else int(threshold)} if threshold else {}
    paths = [re.sub(r"\\(.)", r"\1", each) for each in _SEARCH_PATH.findall(parameters.get("options", ""))]
    if paths:
        parameters["options"] = _SEARCH_PATH.sub("", parameters["options"]).strip()
    return Conninfo(name, parameters, paths[-1] if paths else None, tuning)


def _parsed(address: str, refusal: str) -> dict[str, str]:
    try:
        return {key: str(value) for key, value in conninfo_to_dict(address).items()}
    except (ProgrammingError, UnicodeError):
        # libpq's message may quote the password.
        raise StoreError(refusal) from None


def _of_keywords(address: str) -> tuple[str, dict[str, str]]:
    parameters = _parsed(address, _NOT_KEYWORDS)
    shown = {key: value for key, value in parameters.items() if key not in _SECRET}
    return make_conninfo("", **shown), parameters


def _of_url(address: str) -> tuple[str, dict[str, str]]:
    if not (url := _URL.fullmatch(address)):
        raise StoreError(_BAD_URL)
    query = [(unquote(each.partition("=")[0]), each) for each in (url["query"] or "").split("&") if each]
    # Before an @, a stray key may be part of a password.
    if "@" not in (url["query"] or ""):
        _check_keys([key for key, _ in query])

    def with_query(start: str, without: tuple[str, ...]) -> str:
        kept = "&".join(each for key, each in query if key not in without)
        return f"{start}?{kept}" if kept else start

    parameters = _parsed(with_query(address[: url.end("place")], (_THRESHOLD,)), _BAD_URL)
    parameters |= {key: each.partition("=")[2] for key, each in query if key == _THRESHOLD}
    user = "" if url["user"] is None else f"{url['user']}{':***' if url['password'] else ''}@"
    return with_query(f"postgresql://{user}{url['place']}", _SECRET), parameters


def _check_keys(keys: list[str]) -> None:
    for before, key in zip(["", *keys], keys, strict=False):
        if key not in _KEYS and key != _THRESHOLD:
            what = "what follows the password" if before in _SECRET else errors.quote(key)
            raise StoreError(f"In the store's URL, {what} is no parameter of libpq's.")
