"""Gives a duel a name that no other has."""

from msgspec.structs import replace

from ...commands.names import name_key, read_label
from ...errors import Conflict, quote
from ...store import labels, log
from ...store.transaction import Transaction


def give_name(tx: Transaction, duel: str, typed: str) -> None:
    """The writer must hold the lock `NAMES`."""
    name = read_label(typed, "A duel's name")
    if (found := log.load(tx, name_key(name))) and found.head.duel_id != duel:
        # Not which, since a guest may ask.
        raise Conflict(f"The name {quote(name)} belongs to another duel.")
    label = labels.label_of(tx, duel)
    if label.name != name:
        labels.keep_label(tx, duel, replace(label, name=name, name_key=name_key(name)))
