"""Issues tokens, and says whose each is. Only its SHA-256 is stored."""

import hmac
import secrets
from base64 import urlsafe_b64encode
from hashlib import sha256

from msgspec import Struct

from ...errors import Conflict, Refusal
from ...store import token_issuers, tokens
from ...store.checksums import NO_DUEL
from ...store.transaction import Transaction

OWNER = "owner"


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


def issue(tx: Transaction, duel: str, seat: str, issuer: str | None, token: str | None = None) -> str:
    """A new token, in place of that seat's last. `issuer` is the digest of the one that it descends from."""
    if token is None:
        token = secrets.token_urlsafe(24)
    elif tokens.was_issued(tx, digest(token)):
        raise Conflict("That token has been used before.", "Send a new random one.")
    tokens.keep_token(tx, duel, seat, digest(token))
    if issuer:
        token_issuers.keep(tx, duel, digest(token), issuer)
    return token


def works(tx: Transaction, token: str, duel: str, seat: str) -> bool:
    return token_issuers.holder(tx, digest(token)) == (duel, seat)


def derived(secret: str, duel: str, seat: str) -> str:
    """A token that a repeated request can be told again, though only its hash is stored."""
    # The secret is the message: HMAC hashes a long key first, and that hash is stored as the retry key.
    mixed = hmac.digest(f"{duel} {seat}".encode(), secret.encode(errors="replace"), "sha256")
    return urlsafe_b64encode(mixed[:24]).decode()


def holder_of(tx: Transaction, token: str, owners_digest: str | None) -> Holder | None:
    """Where the server was given the owner's token, no stored one stands in for it."""
    hashed = digest(token)
    if owners_digest and secrets.compare_digest(hashed, owners_digest):
        return THE_OWNER
    found = token_issuers.holder(tx, hashed)
    if found and found[0] == NO_DUEL:
        return None if owners_digest else THE_OWNER
    return Holder(*found) if found else None
