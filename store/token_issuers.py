"""The token through which each other was issued. A token works only while all those above it do."""

from collections.abc import Iterator
from datetime import datetime

from sqlalchemy import bindparam, select

from ..events.inputs import REFEREE
from . import checksums, log, quotas
from .backend import Row
from .checksums import NO_DUEL
from .tables import token_issuers, tokens
from .tokens import present_holder
from .transaction import Transaction

_OWN = select(token_issuers).filter_by(digest=bindparam("digest"))
_LATEST = select(tokens.c.duel_id, tokens.c.seat, tokens.c.digest).where(checksums.in_force(tokens))
_ISSUED_BY = _LATEST.join(token_issuers, token_issuers.c.digest == tokens.c.digest).where(
    token_issuers.c.issuer == bindparam("issuer")
)
_OWNERS_REFEREES = _LATEST.where(
    tokens.c.seat == REFEREE, tokens.c.digest != "", tokens.c.digest.not_in(select(token_issuers.c.digest))
)
_OF_SEAT = (
    select(tokens.c.digest)
    .filter_by(duel_id=bindparam("duel"), seat=bindparam("seat"))
    .order_by(tokens.c.serial.desc())
    .limit(1)
    .offset(1)
)


def keep(tx: Transaction, duel: str, digest: str, issuer: str) -> None:
    checksums.keep(tx, token_issuers, duel, digest, issuer)


def issuer_of(tx: Transaction, digest: str) -> str | None:
    """None if the owner issued it. A damaged row names itself, which no chain survives."""
    row = tx.direct(_OWN, digest=digest).fetchone()
    return None if row is None else row[2] if checksums.is_sound(row) else digest


def holder(tx: Transaction, digest: str) -> tuple[str, str] | None:
    """The token's duel and seat, unless it or any of its issuers has been replaced.

    The chain is checked at each use, so a token that is issued while its issuer is replaced never works.
    """
    found, seen = present_holder(tx, digest), {digest}
    while found and (issuer := issuer_of(tx, digest)):
        if issuer in seen or present_holder(tx, issuer) is None:
            return None
        seen.add(digest := issuer)
    return found


def replaced(tx: Transaction, duel: str, seat: str) -> str | None:
    """The token that this seat's latest took the place of."""
    row = tx.row(_OF_SEAT, duel=duel, seat=seat)
    return (row[0] or None) if row else None


def descendants(tx: Transaction, digest: str) -> Iterator[tuple[str, str]]:
    """The duel and seat of each link that descends from this token, and has not itself been replaced."""
    issuers, seen = [digest], {digest}
    for issuer in issuers:
        for duel, seat, issued in sorted(map(tuple, tx.rows(_ISSUED_BY, issuer=issuer))):
            if issued not in seen:
                seen.add(issued)
                issuers.append(issued)
                yield duel, seat


def refereed_through_owner(tx: Transaction) -> list[str]:
    """The duels whose referee's link descends from no other."""
    return [duel for duel, _, _ in tx.rows(_OWNERS_REFEREES)]


def guess_older(tx: Transaction) -> None:
    """Schema 2 kept no issuers. Each link is put under one that may have made it, so none stops working."""
    links: dict[str, dict[str, Row]] = {}
    for row in tx.rows(select(tokens).where(checksums.in_force(tokens), tokens.c.duel_id != NO_DUEL)):
        if checksums.is_sound(row) and row[3]:
            links.setdefault(row[0], {})[row[1]] = row
    for duel, seats in links.items():
        makers = (links.get(each, {}).get(seat) for each, seat in _makers(tx, duel))
        maker, referee = next(filter(None, makers), None), seats.get(REFEREE)
        for seat, row in seats.items():
            issuer = referee if referee and seat != REFEREE and _made_later(row, referee) else maker
            if issuer:
                keep(tx, duel, row[3], issuer[3])


def _made_later(token: Row, referees: Row) -> bool:
    """A new duel's links are made together."""
    apart = datetime.fromisoformat(token[4]) - datetime.fromisoformat(referees[4])
    return bool(token[2]) or apart.total_seconds() > 1


def _makers(tx: Transaction, duel: str) -> Iterator[tuple[str, str]]:
    """The links that may have made this fork, the likeliest first."""
    account = quotas.maker_of(tx, duel)
    for fork in log.ancestry(tx, duel):
        # A fork's parent is the duel that recorded its step, which may lie above the link that made it.
        if account and quotas.maker_of(tx, str(fork.parent)) != account:
            break
        yield str(fork.parent), fork.author
    if account:
        yield account
