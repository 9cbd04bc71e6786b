"""Tells a duel that people played from a copy of a fork, and from one that a sweep stored."""

import re
from collections.abc import Sequence

from msgspec import Struct

from ...store import log
from ...store.record import Record
from ...store.transaction import Transaction
from .codec import UNDECODABLE, decode_opened

TITLE = "Simulated duel {number} of cell {cell}, seed {seed}"
_TITLE = re.compile(TITLE.format(number=r"\d+", cell=r"\d+", seed=".*"))


class Provenance(Struct, frozen=True):
    """It holds for a duel and for all its forks."""

    #: It was imported from the `.duel` export of a fork of this duel, which may be in another store.
    fork_of: str | None = None
    simulated: bool = False


def provenance_in(records: Sequence[Record]) -> Provenance:
    """From a line's first two records. A damaged opening is for whoever reads the duel to report."""
    try:
        opened = decode_opened(records[0].events)
    except UNDECODABLE:
        return Provenance()
    return Provenance(opened.fork_of, opened.simulated or _is_older_sweep(opened.title, records))


def is_sweeps_title(title: str) -> bool:
    return bool(_TITLE.fullmatch(title))


def _is_older_sweep(title: str, records: Sequence[Record]) -> bool:
    """Release 0.2 did not record it, but only a sweep stored a bot's step together with the opening."""
    if len(records) < 2 or not is_sweeps_title(title):
        return False
    return records[1].origin == "bot" and records[1].time == records[0].time


def provenance(tx: Transaction, root: str) -> Provenance:
    return provenance_in(log.read(tx, root, 0, 1))
