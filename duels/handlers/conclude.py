"""The answer to a request, once its steps are stored."""

from collections.abc import Callable, Iterable

from msgspec import UNSET
from msgspec.structs import replace

from ...errors import StoreError
from ..queries.position import Position, position
from ..repository.draft import Draft
from ..repository.repository import Repository
from ..repository.stream import Stream
from ..secrecy.seat_view import SeatView


def conclude(
    repository: Repository,
    draft: Draft,
    seat: str | None,
    view: Callable[[Stream, str | None], SeatView] = SeatView,
) -> Position:
    try:
        with repository.reading(draft.duel) as stream:
            return position(view(stream, seat), draft.state)
    except StoreError as error:
        raise StoreError(f"It was stored in duel {draft.duel}, but cannot be shown. {error}") from error


def with_notices(shown: Position, notices: Iterable[str]) -> Position:
    return replace(shown, notice=" ".join(filter(None, [*notices, shown.notice or ""])) or UNSET)
