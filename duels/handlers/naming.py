"""Names and archives duels. Neither is a step."""

from msgspec.structs import replace

from ...commands.names import name_key, read_label
from ...errors import Conflict, quote
from ...store import backend, labels, log
from ...store.transaction import Transaction
from ..repository.lookup import Listing, listing_of
from ..repository.repository import Repository
from ..secrecy.holdings import marked


def give_name(tx: Transaction, duel: str, typed: str) -> None:
    """The writer must hold the lock `NAMES`."""
    name = read_label(typed, "A duel's name")
    if (found := log.load(tx, name_key(name))) and found.head.duel_id != duel:
        # Not which, since a guest may ask.
        raise Conflict(f"The name {quote(name)} belongs to another duel.")
    label = labels.label_of(tx, duel)
    if label.name != name:
        labels.keep_label(tx, duel, replace(label, name=name, name_key=name_key(name)))


def rename(repository: Repository, duel: str, name: str | None) -> Listing:
    """With None, the duel is left with no name."""
    with repository.writing(duel, backend.NAMES) as stream:
        if name is not None:
            give_name(stream.tx, stream.duel, name)
        elif stream.label.name is not None:
            labels.keep_label(stream.tx, stream.duel, replace(stream.label, name=None, name_key=None))
        return marked(stream.tx, [listing_of(stream.tx, stream.duel)])[0]


def archive(repository: Repository, duel: str, archived: bool) -> Listing:
    with repository.writing(duel, backend.NAMES) as stream:
        if (label := stream.label).archived != archived:
            labels.keep_label(stream.tx, stream.duel, replace(label, archived=archived))
        return marked(stream.tx, [listing_of(stream.tx, stream.duel)])[0]
