"""An open store, which the other parts of `DuelLog` share."""

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Self

from ..duels.repository.repository import Repository
from ..duels.secrecy.upgrade import record_secrets

if TYPE_CHECKING:
    with_log = staticmethod
else:

    class with_log(staticmethod):  # noqa: N801
        """A static method, which is also given the log if it is called on one."""

        def __get__(self, log, owner=None):
            return self.__func__ if log is None else partial(self.__func__, log=log)


class Opened:
    def __init__(
        self,
        db: str | os.PathLike[str] | None = None,
        *,
        progress: Callable[[int, int], object] | None = None,
    ) -> None:
        """`db` is a SQLite file or a URL; else `DUELLOG_DB`, else a file in the user's data folder.

        An older store is upgraded first, and `progress` is told how far each pass of that has come.
        """
        self._repository = Repository(db, record_secrets, progress)

    def close(self) -> None:
        self._repository.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, trace: object) -> None:
        self.close()
