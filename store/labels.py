"""Duels' names, and whether they are archived."""

from msgspec import Struct

from .backend import Row
from .checksums import is_sound, keep, latest, next_serial
from .record import now
from .tables import labels
from .transaction import Transaction

_LABEL = latest(labels, "duel_id")


class Label(Struct, frozen=True):
    name: str | None = None
    #: What the name is looked up by.
    name_key: str | None = None
    archived: bool = False


def read_label(row: Row | None) -> Label:
    return Label(row[2], row[3], bool(row[4])) if row and is_sound(row) else Label()


def label_of(tx: Transaction, duel: str) -> Label:
    return read_label(tx.row(_LABEL, duel_id=duel))


def keep_label(tx: Transaction, duel: str, new: Label) -> None:
    row = tx.row(_LABEL, duel_id=duel)
    keep(tx, labels, duel, next_serial(row, 1), new.name, new.name_key, int(new.archived), now())
