"""The position that answers a request."""

from collections.abc import Iterable

from msgspec import UNSET
from msgspec.structs import replace

from ...store.transaction import Transaction
from ..queries.position import Position, position
from ..repository.draft import Draft
from ..repository.stream import Stream
from ..secrecy.seat_view import SeatView
from .execute import Answer, First, UnitOfWork


def after(tx: Transaction, draft: Draft, seat: str | None) -> Position:
    """Once a draft that continues a duel is saved."""
    read = draft.continued
    assert read
    # Unless it has published something, only the head has moved, and that saves a query.
    moved = replace(read.loaded, head=draft.records[-1]) if draft.records else read.loaded
    stream = Stream(tx, draft.duel, read.cache, moved if draft.publishes is None else None)
    stream.ruleset, stream.now = draft.ruleset, draft.state
    return position(SeatView(stream, seat), draft.state)


def as_host(work: UnitOfWork, first: First, notices: Iterable[str] = ()) -> Answer[Position]:
    """The duel that a request made, at the step that it reached."""

    def answer(tx: Transaction) -> Position:
        stream = work.repository.stream(tx, first.made)
        return with_notices(position(SeatView.of_host(stream, None), stream.at(first.step)), notices)

    return answer


def add_new(work: UnitOfWork, draft: Draft, notices: Iterable[str] = ()) -> Answer[Position]:
    """For a new duel or fork."""
    work.add(draft, made=draft.duel)
    return as_host(work, First(draft.state.step, draft.duel), notices)


def with_notices(shown: Position, notices: Iterable[str]) -> Position:
    notice = " ".join(filter(None, [*notices, shown.notice or ""]))
    return replace(shown, notice=notice or UNSET)
