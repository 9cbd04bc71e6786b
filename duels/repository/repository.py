"""An open store, and the transactions on its duels."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import TracebackType
from typing import Self

from msgspec import DecodeError

from ...errors import NotFound, StoreError
from ...store.chain import check_chain
from ...store.database import Store
from ..notation.text import storable
from . import lookup, rebuild
from .stream import DAMAGE, Line, Recent


def default_store() -> str | Path:
    if named := os.environ.get("DUELLOG_DB"):
        return named
    from platformdirs import user_data_path

    try:
        return user_data_path("duellog", appauthor=False, ensure_exists=True) / "duellog.db"
    except OSError as error:
        raise StoreError(f"Cannot make the folder {error.filename}: {error.strerror}. Give --db.") from None


@contextmanager
def _blaming_damage(line: Line) -> Iterator[None]:
    """A broken chain, or stored JSON that does not parse, gets a clear message. A bug keeps its traceback."""
    try:
        yield
    except DAMAGE as error:
        problem = check_chain(line.records(), may_be_sealed=False).problem
        if problem is not None:
            message = f"Duel {problem.duel} is damaged at step {problem.step}. {problem.message}"
        elif isinstance(error, DecodeError):
            message = f"A record that duel {line.duel} needs cannot be read. Run duellog audit --all."
        else:
            raise
        raise StoreError(message) from error


class Shelf:
    def __init__(self, db: str | os.PathLike[str] | None = None) -> None:
        """`db` is a SQLite file or a URL; else `DUELLOG_DB`, else a file in the user's data folder."""
        self._store = Store(default_store() if db is None else db)
        self._recent = Recent()
        try:
            rebuild.rebuild_if_empty(self._store)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    @contextmanager
    def _reading(self, duel: str) -> Iterator[Line]:
        with self._store.reading() as tx:
            line = Line(tx, lookup.resolve(tx, duel), self._recent)
            with _blaming_damage(line):
                yield line

    @contextmanager
    def _writing(self, duel: str, *locks: str) -> Iterator[Line]:
        # The lock is the id's, so a name needs a second transaction once its id is known.
        with self._store.writing(storable(duel), *locks) as tx:
            try:
                line = Line(tx, duel, self._recent)
            except NotFound:
                duel = lookup.resolve(tx, duel)
            else:
                with _blaming_damage(line):
                    yield line
                return
        with self._store.writing(duel, *locks) as tx:
            line = Line(tx, duel, self._recent)
            with _blaming_damage(line):
                yield line
