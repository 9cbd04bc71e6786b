"""Reads from records what `LineOfPlay` needs."""

from collections.abc import Callable

from ...errors import StoreError
from ...events.inputs import LASTING
from ...events.table import Undone
from ...store import log
from ...store.record import Record
from ...store.transaction import Transaction
from ..decider.line_of_play import LineOfPlay
from .codec import decode_table_events

_CHUNK = 64
_LASTING = tuple(f'{{"type":"{each.__struct_config__.tag}"' for each in LASTING)


def lasts(record: Record) -> bool:
    """No undo takes it back."""
    return record.input.startswith(_LASTING)


def returns_to(record: Record) -> int | None:
    """None if it is no undo."""
    if not record.events.startswith('[{"type":"Undone"'):
        return None
    undone = decode_table_events(record.events)[0]
    return undone.step if isinstance(undone, Undone) else None


def line_of(step_at: Callable[[int], Record], first: int = 0) -> LineOfPlay:
    return LineOfPlay(lambda step: returns_to(step_at(step)), first)


def changes(
    tx: Transaction, duel: str, old: int, new: int, first: int = 0
) -> tuple[list[Record], list[Record]]:
    """`LineOfPlay.parting` for a stored duel, of which it reads only those steps."""
    read: dict[int, Record] = {}

    def step_at(step: int) -> Record:
        if step not in read:
            chunk = log.read(tx, duel, max(step - _CHUNK, first), step)
            read.update((each.step, each) for each in chunk if each.parent is None)
        if (record := read.get(step)) is None or not record.is_sound:
            raise StoreError(f"Duel {duel} is damaged at step {step}. Run duellog audit on it.")
        return record

    taken, brought = line_of(step_at, first).parting(old, new)
    return [read[step] for step in taken], [read[step] for step in brought]
