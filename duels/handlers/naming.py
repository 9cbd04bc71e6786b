"""Names and archives duels. Neither is a step."""

from collections.abc import Callable

from msgspec.structs import replace

from ...store import labels
from ...store.backend import NAMES
from ..repository.lookup import Listing, listing_of
from ..repository.names import give_name
from ..repository.repository import Repository
from ..repository.stream import Stream
from ..secrecy.holdings import marked
from .execute import Answer, UnitOfWork, execute
from .messages import Archive, Rename, Sender


def rename(repository: Repository, sender: Sender, duel: str, asked: Rename) -> Listing:
    def change(stream: Stream) -> None:
        if asked.name is not None:
            give_name(stream.tx, stream.duel, asked.name)
        elif stream.label.name is not None:
            labels.keep_label(stream.tx, stream.duel, replace(stream.label, name=None, name_key=None))

    return _relabel(repository, sender, duel, change)


def archive(repository: Repository, sender: Sender, duel: str, asked: Archive) -> Listing:
    def change(stream: Stream) -> None:
        if stream.label.archived != asked.archived:
            labels.keep_label(stream.tx, stream.duel, replace(stream.label, archived=asked.archived))

    return _relabel(repository, sender, duel, change)


def _relabel(repository: Repository, sender: Sender, duel: str, change: Callable[[Stream], None]) -> Listing:
    def decide(work: UnitOfWork) -> Answer[Listing]:
        change(stream := work.load(duel, NAMES))
        if sender.allowance:
            sender.allowance.charge(work.tx)
        return lambda tx: marked(tx, [listing_of(tx, stream.duel)])[0]

    return execute(repository, sender, decide, locks=())
