"""Which steps an undo takes back. One that returns to an undone step also brings some back."""

from collections.abc import Sequence

from ...errors import StoreError
from ...events.inputs import LASTING
from ...events.table import Undone
from ...store import log
from ...store.record import Record
from ...store.transaction import Transaction
from . import budget
from .codec import decode_table_events

_CHUNK = 64
_LASTING = tuple(f'{{"type":"{each.__struct_config__.tag}"' for each in LASTING)


def lasts(record: Record) -> bool:
    """No undo takes it back."""
    return record.input.startswith(_LASTING)


def is_undo(record: Record) -> bool:
    return record.events.startswith('[{"type":"Undone"')


def goes_on_from(record: Record) -> int:
    """The step before this one on its line of play."""
    undone = decode_table_events(record.events)[0] if is_undo(record) else None
    return undone.step if isinstance(undone, Undone) else record.step - 1


def standing(records: Sequence[Record]) -> set[int]:
    """Those of a stream's last steps that no undo has taken back, and the step that they go on from."""
    stand, live = set(), records[-1].step
    for record in reversed(records):
        if record.parent is None and record.step == live:
            stand.add(live)
            live = goes_on_from(record)
    return stand | {live}


def changes(
    tx: Transaction, duel: str, old: int, new: int, first: int = 0
) -> tuple[list[Record], list[Record]]:
    """The steps that leave the line, and those that rejoin it, when play goes on from `new`, not `old`.

    They are in order, from step `first` on. Those that last are among them.
    """
    read: dict[int, Record] = {}

    def step_at(step: int) -> Record:
        budget.spend(1)
        budget.pause(tx)
        if step not in read:
            chunk = log.read(tx, duel, max(step - _CHUNK, first), step)
            read.update((each.step, each) for each in chunk if each.parent is None)
        if (record := read.get(step)) is None or not record.is_sound:
            raise StoreError(f"Duel {duel} is damaged at step {step}. Run duellog audit on it.")
        return record

    # Walk back along both lines of play until they meet.
    taken, brought = list[Record](), list[Record]()
    while old != new and max(old, new) >= first:
        if old > new:
            taken.append(step_at(old))
            old = goes_on_from(taken[-1])
        else:
            brought.append(step_at(new))
            new = goes_on_from(brought[-1])
    return taken[::-1], brought[::-1]
