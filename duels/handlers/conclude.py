"""After steps are stored: writes down what they have made public, and gives the answer."""

from collections.abc import Iterable
from contextlib import suppress

from msgspec import UNSET
from msgspec.structs import replace

from ...errors import StoreError
from ..queries.position import Position, position
from ..repository import publication
from ..repository.publication import Publication
from ..repository.repository import Repository
from ..repository.unit_of_work import UnitOfWork
from ..secrecy.seat_view import SeatView


def conclude(repository: Repository, work: UnitOfWork, seat: str) -> Position:
    try:
        with repository.reading(work.duel) as stream:
            view = SeatView(stream, seat)
            shown = position(view, work.state)
            if not work.may_publish:
                return shown
            given_away = view.secrets.given_away() if work.reveals else ""
            # It may have been the last to hang on a relative's secrets.
            due = list(view.secrets.due_in_family())
    except StoreError as error:
        raise StoreError(f"It was stored in duel {work.duel}, but cannot be shown. {error}") from error
    publish(repository, due)
    return with_notices(shown, [given_away])


def publish(repository: Repository, due: list[Publication]) -> None:
    # They are public all the same, and are written down before anything could hide them again.
    with suppress(StoreError):
        publication.save(repository.store, due)


def with_notices(shown: Position, notices: Iterable[str]) -> Position:
    return replace(shown, notice=" ".join(filter(None, [*notices, shown.notice or ""])) or UNSET)
