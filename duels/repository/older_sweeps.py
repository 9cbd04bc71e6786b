"""Guesses what release 0.2 did not record, for the upgrade and for imports of its exports."""

import re
from collections.abc import Sequence

from ...store.record import Record
from .codec import decode_opened

_TITLE = re.compile(r"Simulated duel \d+ of cell \d+, seed .*")


def is_older_sweep(records: Sequence[Record]) -> bool:
    """From a duel's first two records. Only a sweep stored a bot's step together with the opening."""
    if len(records) < 2 or (records[0].step, records[0].format, records[0].parent) != (0, 1, None):
        return False
    together = (records[1].origin, records[1].time) == ("bot", records[0].time)
    return together and bool(_TITLE.fullmatch(decode_opened(records[0].events).title))
