"""Appends records to the log."""

from collections.abc import Sequence

from msgspec.structs import astuple

from ..errors import Conflict
from . import derived
from .log import LostSteps, has_trace, head, lost, read
from .record import Record
from .tables import forks, steps
from .transaction import Transaction


def append(tx: Transaction, duel: str, expected: int | None, records: Sequence[Record]) -> None:
    """Add records to a duel whose last step is `expected`; None means that the duel is new.

    They get their sequence numbers as the transaction ends.
    """
    if not records:
        return
    if expected is None or not derived.move_head(tx, records[-1], only_from=(expected, records[0].prev)):
        _check_head(tx, duel, expected, records)
    tx.appended += [(each.duel_id, each.step) for each in records]
    if records[0].parent is not None:
        tx.insert(forks, [(*astuple(records[0])[:-2], records[0].parent)])
        records = records[1:]
    tx.bulk_insert(steps, [astuple(record)[:-1] for record in records])


def _check_head(tx: Transaction, duel: str, expected: int | None, records: Sequence[Record]) -> None:
    """The slow way, for a new duel or one whose summary is not where its steps end."""
    if expected is None and not has_trace(tx, duel):
        return
    found = head(tx, duel)
    if (found and found.step) != expected:
        now = f"is at step {found.step}" if found else "does not exist"
        raise Conflict(f"Duel {duel} {now}, which is not what this write expected.")
    # Writing on would hide that steps have gone, unless these are those very steps coming back.
    if loss := lost(tx, duel, [*read(tx, duel), *records], stored=-1 if found is None else found.step):
        raise LostSteps(
            f"Duel {duel} {loss.what}, so nothing is added to it. Run duellog audit on it; "
            "then restore it from a backup or a jsonl export, or fork what is left."
        )
    derived.move_head(tx, records[-1])
