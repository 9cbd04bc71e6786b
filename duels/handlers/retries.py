"""Retry keys: what is sent again under one is stored only once."""

from hashlib import sha256

from ...errors import Conflict, MalformedInput, quote
from ...store import retry_keys
from ..notation.text import storable
from ..repository.codec import encode
from ..repository.stream import Stream

_LONGEST_KEY = 200
#: The sender's seat, the key, and the fingerprint of what was sent.
Retry = tuple[str, str, str]


def retry_of(seat: str, key: str, sent: object) -> Retry:
    if not 1 <= len(storable(key)) <= _LONGEST_KEY:
        raise MalformedInput(f"A retry key has 1 to {_LONGEST_KEY} characters.")
    return seat, key, sha256(encode(sent).encode()).hexdigest()


def first_reached(stream: Stream, retry: Retry) -> int | None:
    """The step that it led to, if it has been sent before."""
    seat, key, fingerprint = retry
    if (first := retry_keys.retried(stream.tx, stream.duel, seat, key)) and first[0] != fingerprint:
        raise Conflict(f"The key {quote(key)} was already used, for other lines.")
    return first[1] if first else None
