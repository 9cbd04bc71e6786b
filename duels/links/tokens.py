"""Who holds a token, and what it opens. Only its SHA-256 is stored."""

import hmac
import secrets
from base64 import urlsafe_b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from itertools import takewhile

from msgspec import Struct

from ...errors import Conflict, Forbidden, NotFound, Refusal
from ...events.inputs import REFEREE
from ...store import log, publications, quotas, token_issuers, tokens
from ...store.checksums import NO_DUEL
from ...store.quotas import Account
from ...store.record import Record
from ...store.transaction import Transaction
from ..repository import lookup
from ..secrecy import holdings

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


def account_of(tx: Transaction, holder: Holder) -> Account | None:
    """The fighter's or spectator's link that this one is, or descends from. Nobody else's is limited."""
    if holder.duel is None:
        return None
    if maker := quotas.maker_of(tx, holder.duel):
        return maker
    # A guest's fork from before there were charges, or from another store.
    guests = [fork for fork in log.ancestry(tx, holder.duel) if fork.author != REFEREE]
    if guests:
        return str(guests[-1].parent), guests[-1].author
    return None if holder.seat == REFEREE else (holder.duel, holder.seat)


def _refereed(holders: Iterable[Holder], forks: Iterable[Record]) -> set[str]:
    children: dict[str | None, list[Record]] = {}
    for fork in forks:
        children.setdefault(fork.parent, []).append(fork)
    refereed = [str(holder.duel) for holder in holders if holder.seat == REFEREE]
    for duel in refereed:
        refereed += [fork.duel_id for fork in children.pop(duel, ()) if fork.author == REFEREE]
    return set(refereed)


def _opener(tx: Transaction, holders: Iterable[Holder], duel: str) -> tuple[Holder, str] | None:
    """The first of these holders who has a seat in this duel, and that seat."""

    @cache
    def above() -> set[str | None]:
        # A referee keeps the forks that a referee made, but gains nothing of a guest's.
        return {
            fork.parent for fork in takewhile(lambda fork: fork.author == REFEREE, log.ancestry(tx, duel))
        }

    for holder in holders:
        if holder.duel == duel:
            return holder, holder.seat
        if holder.duel is None or (holder.seat == REFEREE and holder.duel in above()):
            return holder, REFEREE
    return None


def _in_on(tx: Transaction, holders: list[Holder], owners: list[str]) -> Holder | None:
    """The owner, or the referee of the duels whose secrets a fork holds."""
    referees = [each for each in holders if each.seat in (OWNER, REFEREE)]
    found = [_opener(tx, referees, owner) for owner in owners]
    return found[0][0] if found and found[0] and all(found) else None


def _seated(tx: Transaction, holders: list[Holder], duel: str) -> tuple[Holder, str] | None:
    held = publications.held_by(tx, duel)
    usual = _opener(tx, holders, duel)
    private = holdings.owners(holdings.still_secret(tx, held))
    if usual and not private:
        return usual
    # They keep it once it opens, since it was made with no links.
    if referee := _in_on(tx, holders, private or holdings.owners(held)):
        return referee, REFEREE
    if usual:
        raise holdings.refusal(duel, private)
    return None


def seats_in_family(tx: Transaction, holders: list[Holder], duel: str) -> dict[str, str]:
    """The best seat that these tokens give in each duel that they open."""
    root = lookup.root_of(tx, duel)
    forks = log.descendants(tx, root)
    refereed = _refereed(holders, forks)
    own = {each.duel: each.seat for each in reversed(holders)}
    family = [root, *(each.duel_id for each in forks)]
    private, seats = holdings.private_among(tx, family), {}
    for each in family:
        owners = private.get(each) or holdings.owners(publications.held_by(tx, each))
        if THE_OWNER in holders or (owners and refereed.issuperset(owners)):
            seats[each] = REFEREE
        elif each not in private and (seat := REFEREE if each in refereed else own.get(each)):
            seats[each] = seat
    return seats


def admit(tx: Transaction, holders: list[Holder], typed: str) -> tuple[str, Holder, str]:
    """The duel's id, whose token opens it, and the seat. Only the owner learns which duels exist."""
    try:
        duel = typed if typed == holders[0].duel else lookup.resolve(tx, typed)
    except NotFound:
        if THE_OWNER in holders:
            raise
    else:
        if found := _seated(tx, holders, duel):
            return duel, *found
    raise Forbidden("This token is for another duel.", "Ask the duel's referee for a link to it.")
