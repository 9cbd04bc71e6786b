"""Who holds a token, and what it opens. Only its SHA-256 is stored."""

import secrets
from collections.abc import Iterable
from hashlib import sha256
from itertools import takewhile

from msgspec import Struct

from ..duels.repository import lookup
from ..errors import Forbidden, NotFound, Refusal
from ..events.inputs import REFEREE
from ..store import ledgers, log
from ..store.transaction import Transaction

OWNER = "owner"
#: The owner's tokens are filed under this, which is no duel's id.
NO_DUEL = ""


class Unauthorized(Refusal):
    """There is no token, or it is not one of this store's."""


class Holder(Struct, frozen=True):
    """Whose a token is. The owner has no duel, and sits as the referee of every one."""

    duel: str | None
    seat: str


THE_OWNER = Holder(None, OWNER)


def digest(token: str) -> str:
    # A token is 192 random bits, so a slow hash would add nothing.
    return sha256(token.encode(errors="replace")).hexdigest()


def issue(tx: Transaction, duel: str, seat: str) -> str:
    """A new token, in place of that seat's last."""
    token = secrets.token_urlsafe(24)
    ledgers.keep_token(tx, duel, seat, digest(token))
    return token


def holder_of(tx: Transaction, token: str, owners_digest: str | None) -> Holder | None:
    """Where the server was given the owner's token, no stored one stands in for it."""
    hashed = digest(token)
    if owners_digest and secrets.compare_digest(hashed, owners_digest):
        return THE_OWNER
    found = ledgers.holder(tx, hashed)
    if found and found[0] == NO_DUEL:
        return None if owners_digest else THE_OWNER
    return Holder(*found) if found else None


def seat_in(tx: Transaction, holders: Iterable[Holder], duel: str) -> str | None:
    """The seat of the first of these holders who has one in this duel."""
    # A referee keeps the forks that a referee made, but gains nothing of a guest's.
    above = {fork.parent for fork in takewhile(lambda fork: fork.author == REFEREE, log.ancestry(tx, duel))}
    for holder in holders:
        if holder.duel == duel:
            return holder.seat
        if holder.duel is None or (holder.seat == REFEREE and holder.duel in above):
            return REFEREE
    return None


def admit(tx: Transaction, holders: list[Holder], typed: str) -> tuple[str, str]:
    """The duel's id and the seat in it. Only the owner learns whether some other duel exists."""
    if typed == holders[0].duel:
        return typed, holders[0].seat
    try:
        duel = lookup.resolve(tx, typed)
    except NotFound:
        if THE_OWNER in holders:
            raise
    else:
        if seat := seat_in(tx, holders, duel):
            return duel, seat
    raise Forbidden("This token is for another duel.", "Ask the duel's referee for a link to it.")
