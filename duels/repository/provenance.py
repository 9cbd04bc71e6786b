"""Tells a duel that people played from a copy of a fork, and from one that a sweep stored."""

from collections.abc import Sequence

from msgspec import Struct

from ...store import log, simulated
from ...store.record import Record
from ...store.transaction import Transaction
from .codec import UNDECODABLE, decode_opened


class Provenance(Struct, frozen=True):
    """It holds for a duel and for all its forks."""

    #: It was imported from the `.duel` export of a fork of this duel, which may be in another store.
    fork_of: str | None = None
    simulated: bool = False


def provenance_in(records: Sequence[Record]) -> Provenance:
    """What a line's opening says. A damaged one is for whoever reads the duel to report."""
    try:
        opened = decode_opened(records[0].events)
    except UNDECODABLE:
        return Provenance()
    return Provenance(opened.fork_of, opened.simulated)


def provenance(tx: Transaction, root: str) -> Provenance:
    opening = log.read(tx, root, 0, 0, forks=())
    if opening and opening[0].format == 1 and simulated.has(tx, root):
        return Provenance(simulated=True)
    return provenance_in(opening)
