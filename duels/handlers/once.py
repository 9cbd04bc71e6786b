"""Makes a new duel or fork once, however often its request is sent under the same retry key."""

from collections.abc import Callable
from contextvars import ContextVar

from msgspec import Struct

from ...errors import Conflict
from ...store import retry_keys
from ...store.checksums import NO_DUEL
from ...store.transaction import Transaction
from ..queries.position import Position, position
from ..repository.repository import Repository
from ..secrecy.seat_view import SeatView


class Retry(Struct, frozen=True):
    key: str
    #: A hash of the request.
    fingerprint: str


class _Repeated(Exception):
    """Its arguments are the duel that the key made, and the step that that reached."""


_retry: ContextVar[Retry | None] = ContextVar("retry", default=None)


def once(repository: Repository, retry: Retry, make: Callable[[], Position]) -> Position:
    """What `make` gives, or the position that it gave the first time."""
    token = _retry.set(retry)
    try:
        with repository.store.reading() as tx:
            _check(tx, retry)
        return make()
    except _Repeated as first:
        duel, step = first.args
        with repository.reading(duel) as stream:
            return position(SeatView.of_host(stream, None), stream.at(step))
    finally:
        _retry.reset(token)


def claim(tx: Transaction, duel: str, step: int) -> None:
    """For the transaction that stores a new duel, which must hold the lock `IMPORTS`."""
    if retry := _retry.get():
        _check(tx, retry)
        retry_keys.keep_retry(tx, NO_DUEL, "", retry.key, f"{retry.fingerprint} {duel}", step)


def _check(tx: Transaction, retry: Retry) -> None:
    if first := retry_keys.retried(tx, NO_DUEL, "", retry.key):
        fingerprint, duel = first[0].split()
        if fingerprint != retry.fingerprint:
            raise Conflict("That key was already used, for another request.")
        raise _Repeated(duel, first[1])
