"""Tells a duel that a sweep stored from one that people played, by its hashed records alone."""

import re
from collections.abc import Sequence

from ...store import log
from ...store.record import Record
from ...store.transaction import Transaction

TITLE = "Simulated duel {number} of cell {cell}, seed {seed}"
_TITLE = re.compile(TITLE.format(number=r"\d+", cell=r"\d+", seed=".*"))


def is_sweeps_title(title: str) -> bool:
    return bool(_TITLE.fullmatch(title))


def begins_simulated(title: str, records: Sequence[Record]) -> bool:
    """Anybody can type that title, but only a sweep stores a bot's step together with the opening."""
    if len(records) < 2 or not _TITLE.fullmatch(title):
        return False
    return records[1].origin == "bot" and records[1].time == records[0].time


def is_simulated(tx: Transaction, root: str, title: str) -> bool:
    """Of a duel and of all its forks."""
    return bool(_TITLE.fullmatch(title)) and begins_simulated(title, log.read(tx, root, 0, 1))
