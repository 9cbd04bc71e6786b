"""Names and archives duels. Neither is a step."""

from msgspec.structs import replace

from ...commands.names import name_key, read_label
from ...errors import Conflict, quote
from ...events.inputs import REFEREE
from ...store import ledgers, log
from ...store.transaction import Transaction
from ..queries.position import Position, position
from ..queries.seat_view import SeatView
from ..repository.lookup import Listing, listing_of
from ..repository.repository import Repository
from ..repository.unit_of_work import UnitOfWork
from .requests import settle


def give_name(tx: Transaction, duel: str, typed: str) -> None:
    """The writer must hold the lock `NAMES`."""
    name = read_label(typed, "A duel's name")
    if (found := log.load(tx, name_key(name))) and (owner := found.head.duel_id) != duel:
        raise Conflict(f"The name {quote(name)} belongs to duel {owner}.")
    label = ledgers.label(tx, duel)
    if label.name != name:
        ledgers.keep_label(tx, duel, replace(label, name=name, name_key=name_key(name)))


def save_as(repository: Repository, work: UnitOfWork, name: str | None) -> Position:
    """Store a new duel or fork, once it waits for somebody."""
    settle(work)
    if name is not None:
        give_name(work.tx, work.duel, name)
    return position(SeatView(work.save(repository.cache), REFEREE), work.state)


def rename(repository: Repository, duel: str, name: str) -> Listing:
    with repository.writing(duel, ledgers.NAMES) as stream:
        give_name(stream.tx, stream.duel, name)
        return listing_of(stream.tx, stream.duel)


def archive(repository: Repository, duel: str, archived: bool) -> Listing:
    with repository.writing(duel, ledgers.NAMES) as stream:
        if (label := stream.label).archived != archived:
            ledgers.keep_label(stream.tx, stream.duel, replace(label, archived=archived))
        return listing_of(stream.tx, stream.duel)
