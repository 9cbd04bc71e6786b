"""New duels: from a set-up, from a `.duel` file or from a jsonl export."""

from functools import partial
from typing import IO

from msgspec.structs import replace

from ...errors import MalformedInput, expect_type, placed
from ...events import limits
from ...store import publications
from ...store.backend import IMPORTS, NAMES
from ...store.notifications import note_imported
from ..decider.dice import commitment_of
from ..decider.setup import SetUp
from ..notation.duelfile import DuelFile, read_duel_file
from ..queries.position import Position
from ..repository import jsonl
from ..repository.draft import Draft
from ..repository.repository import Repository
from ..secrecy import holdings
from ..secrecy.seat_view import SeatView
from .conclude import conclude, with_notices
from .import_jsonl import import_jsonl
from .naming import give_name
from .once import claim
from .playing_files import play_file


def create(repository: Repository, set_up: SetUp, name: str | None) -> Position:
    return _store(repository, DuelFile({}, set_up, []), name, imported=False)


def _store(repository: Repository, read: DuelFile, name: str | None, *, imported: bool) -> Position:
    with repository.store.reading() as tx:
        seed = read.setup.seed
        if seed and not read.lines and publications.has_seed(tx, commitment_of(seed)):
            read = replace(read, setup=replace(read.setup, known_dice=(0,)))
        draft, notices = play_file(read, partial(Draft.opening, tx, repository.cache), going_on=True)
        draft.holdings = holdings.seeds_of(tx, draft)
        draft.finish()
    return with_notices(save_as(repository, draft, name, imported=imported), notices)


def save_as(repository: Repository, draft: Draft, name: str | None, *, imported: bool = False) -> Position:
    """Store a new duel or fork."""
    with repository.store.writing(IMPORTS, NAMES) as tx:
        claim(tx, draft.duel, draft.state.step)
        if name is not None:
            give_name(tx, draft.duel, name)
        draft.save(tx)
        if imported:
            note_imported(tx, draft.duel)
    return conclude(repository, draft, None, SeatView.of_host)


def import_file(
    repository: Repository, file: IO[bytes], name: str | None, source: str | None, extend: bool
) -> Position:
    expect_type(extend, bool, "extend")
    with placed(source):
        start = file.read(400)
        if jsonl.is_jsonl(start):
            file.seek(0)
            return import_jsonl(repository, jsonl.read(file), name, extend)
        if extend:
            raise MalformedInput("A .duel file is always a new duel, so only a jsonl export can extend one.")
        read = read_duel_file(start + file.read(limits.FILE_BYTES), source)
        return _store(repository, read, name, imported=True)
