"""An export of a stored duel, piece by piece, so that a long one is never all in memory."""

from collections.abc import Iterable, Iterator, Mapping
from tempfile import SpooledTemporaryFile
from typing import IO

from msgspec import Struct

from ...errors import DuellogError
from ..audit.stored import audit_stored
from ..repository.repository import Repository
from ..secrecy.family import variations
from ..secrecy.seat_view import SeatView
from . import export, html, jsonl_family, jsonl_out

_IN_MEMORY = 500_000
#: A chart takes seconds, and a family may have a thousand lines.
MOST_CHARTS = 8


class Tree(Struct, frozen=True):
    """Asks for the whole family."""

    #: The review of each duel in `to_chart`.
    charts: Mapping[str, object]
    #: The seat that a request's tokens give in each duel that they open. None opens all.
    opened: Mapping[str, str] | None = None


def exported(
    repository: Repository,
    duel: str,
    format: str,
    seat: str | None,
    first: int,
    limit: int | None,
    with_secrets: bool,
    tree: Tree | None = None,
    *,
    owner: bool = True,
    url: str | None = None,
) -> Iterator[str]:
    """It holds a transaction, and may raise, until its last piece is taken. `url` is the server's."""
    format, seat = export.read_options(format, seat, first, limit, with_secrets, tree is not None)
    with repository.reading(duel) as stream:
        stream.end()
        view = SeatView(stream, seat)
        lines, charts = ([*variations(view, tree.opened)], tree.charts) if tree else ([], {})
        if format == "html":
            records = (
                jsonl_family.write(view, lines, with_secrets=False)
                if tree
                else jsonl_out.write(view, with_secrets=False, owner=False)
            )
            yield from html.write(
                view, records, lines, lambda duel, seat: audit_stored(stream.tx, duel, None, seat), charts
            )
        elif tree:
            yield from jsonl_family.write(view, lines, with_secrets=with_secrets)
        else:
            yield from export.write(view, format, first, limit, with_secrets, owner, url)


def to_chart(
    repository: Repository, duel: str, format: str, seat: str | None, opened: Mapping[str, str] | None = None
) -> dict[str, str]:
    """The duels that have a chart in the family's export, each with its seat."""
    format, seat = export.read_options(format, seat, 0, None, False, tree=True)
    if format != "html":
        return {}
    with repository.reading(duel) as stream:
        lines = [*variations(SeatView(stream, seat), opened)]
        lines.sort(key=lambda each: (each.listing.id != stream.duel, each.listing.archived))
    return {each.listing.id: each.seat for each in lines[:MOST_CHARTS]}


def spooled(pieces: Iterable[str]) -> IO[bytes]:
    """The whole text, in a temporary file if it is long. So a slow reader holds no transaction open."""
    file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
    try:
        for piece in pieces:
            file.write(piece.encode())
    except OSError as error:
        raise DuellogError(f"Cannot write a temporary file: {error.strerror}.") from error
    file.seek(0)
    return file
