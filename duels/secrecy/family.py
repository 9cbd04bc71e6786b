"""Which lines of a duel's family one seat may take away."""

from collections.abc import Iterator, Mapping

from msgspec import Struct

from ...events.inputs import REFEREE, SPECTATOR
from ...store import log
from ...store.record import Record
from ..repository import lookup
from ..repository.lookup import Listing
from ..repository.stream import Stream
from .holdings import marked
from .seat_view import SeatView


class Variation(Struct, frozen=True):
    """One duel of a family. It holds no steps, so a thousand take little room."""

    listing: Listing
    seat: str
    ancestry: list[Record]

    def stream(self, relative: Stream) -> Stream:
        stream = relative.relative(self.listing.id)
        stream.ancestry = self.ancestry
        return stream

    def view(self, relative: Stream) -> SeatView:
        return SeatView(self.stream(relative), self.seat)


def _seat_there(seat: str, token: str) -> str:
    """As near to `seat` as a token for the other seat allows."""
    return seat if token in (REFEREE, seat) else token if seat == REFEREE else SPECTATOR


def variations(view: SeatView, opened: Mapping[str, str] | None = None) -> Iterator[Variation]:
    """The root first, and each fork after its parent. The view's own duel is always among them.

    `opened` has the seat that a request's tokens give in each duel that they open. None opens all.
    """
    asked = view.stream
    forks = {each.duel_id: each for each in log.descendants(asked.tx, asked.root)}
    ancestries: dict[str | None, list[Record]] = {}
    for listing in marked(asked.tx, lookup.tree(asked.tx, asked.duel)):
        duel = listing.id
        ancestries[duel] = [forks[duel], *ancestries[listing.parent]] if listing.parent else []
        if duel == asked.duel:
            yield Variation(listing, view.seat, ancestries[duel])
        elif opened is None or duel in opened:
            seat = _seat_there(view.seat, opened[duel] if opened else REFEREE)
            if seat == REFEREE or not listing.private:
                yield Variation(listing, seat, ancestries[duel])
