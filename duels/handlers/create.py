"""New duels: from a set-up, from a `.duel` file or from a jsonl export."""

from collections.abc import Mapping, Sequence
from typing import IO

from ...errors import placed
from ...events import limits
from ...store.addresses import note_imported
from ...store.ledgers import IMPORTS, NAMES
from ..decider.setup import SetUp
from ..formats import jsonl
from ..notation.addressing import Lines
from ..notation.comments import Say
from ..notation.duelfile import read_duel_file
from ..notation.exported import warning_of
from ..queries.position import Position
from ..repository.repository import Repository
from ..repository.unit_of_work import UnitOfWork
from ..secrecy import holdings
from ..secrecy.seat_view import SeatView
from .conclude import conclude, with_notices
from .import_jsonl import import_jsonl
from .naming import give_name
from .once import claim
from .requests import settle, take_as_written


def create(
    repository: Repository,
    set_up: SetUp,
    lines: Lines,
    name: str | None,
    comments: Mapping[int, Sequence[Say]] = {},
    *,
    imported: bool = False,
) -> Position:
    with repository.store.reading() as tx:
        work = UnitOfWork.opening(tx, repository.cache, set_up)
        take_as_written(work, lines, set_up.seed, comments)
        settle(work)
        work.holdings = holdings.seeds_of(tx, work)
        work.finish()
    return save_as(repository, work, name, imported=imported)


def save_as(
    repository: Repository, work: UnitOfWork, name: str | None, *, imported: bool = False
) -> Position:
    """Store a new duel or fork."""
    with repository.store.writing(IMPORTS, NAMES) as tx:
        claim(tx, work.duel, work.state.step)
        if name is not None:
            give_name(tx, work.duel, name)
        work.save(tx)
        if imported:
            note_imported(tx, work.duel)
    return conclude(repository, work, None, SeatView.of_host)


def import_file(repository: Repository, file: IO[bytes], name: str | None, source: str | None) -> Position:
    with placed(source):
        start = file.read(400)
        if jsonl.is_jsonl(start):
            file.seek(0)
            return import_jsonl(repository, jsonl.read(file), name)
        read = read_duel_file(start + file.read(limits.FILE_BYTES), source)
        with warning_of(read.warnings):
            return with_notices(
                create(repository, read.setup, read.lines, name, read.comments, imported=True), read.warnings
            )
