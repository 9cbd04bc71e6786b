"""The token through which each other was issued. A token works only while all those above it do."""

from collections.abc import Iterator

from sqlalchemy import bindparam, select

from ..events.inputs import REFEREE
from . import checksums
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
