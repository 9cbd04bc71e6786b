"""Corrections and comments, and files that are read with no store."""

import os

from msgspec.structs import asdict, replace

from ..analysis.seated_bots import played_on
from ..duels.formats.browsing import OpenFile
from ..duels.handlers import amending, commenting
from ..duels.handlers.amending import Amendment
from ..duels.notation.addressing import numbered
from ..duels.queries.comments import Comment
from ..duels.queries.position import Position
from ..duels.queries.replay import Step
from ..events.inputs import REFEREE
from .opened import Opened


class Studying(Opened):
    def amend(
        self,
        duel: str,
        step: int,
        line: str,
        *,
        seat: str | None = None,
        by: str = REFEREE,
        expect: int | None = None,
        dry_run: bool = False,
        key: str | None = None,
    ) -> Amendment:
        """Correct an old input, and enter the later ones again while they fit. Only the referee may.

        A `dry_run` says what would change, and stores nothing. `expect` is the last step that the sender saw.
        """
        made = amending.amend(self._repository, duel, step, numbered([line]), seat, by, expect, dry_run, key)
        return made if dry_run else replace(made, **asdict(played_on(self._repository, made, seat)))

    def comment(
        self,
        duel: str,
        step: int,
        text: str,
        *,
        by: str = REFEREE,
        replaces: str | None = None,
        private: bool = False,
        key: str | None = None,
    ) -> Comment:
        """Attach text to a step, past or present. It is no step, and changes nothing in play.

        `replaces` is the id of an earlier comment by the same seat. Only the referee reads a `private` one.
        """
        return commenting.comment(self._repository, duel, step, text, by, replaces, private, key)

    def retract(self, duel: str, comment: str, *, by: str = REFEREE) -> Comment:
        """Take a comment down, by its id. Its author may, and so may the referee."""
        return commenting.retract(self._repository, duel, comment, by)

    @staticmethod
    def show_file(
        path: str | os.PathLike[str], *, at: int | None = None, seat: str | None = None
    ) -> Position:
        """`show` for a `.duel` file or a jsonl export. A sealed copy's stops at its first hidden move."""
        return OpenFile(path, seat).show(at)

    @staticmethod
    def replay_file(
        path: str | os.PathLike[str], *, first: int = 0, last: int | None = None, seat: str | None = None
    ) -> list[Step]:
        """`replay` for the same. It needs no store."""
        return OpenFile(path, seat).replay(first, last)
