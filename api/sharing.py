"""Exports and posts."""

import builtins

from ..duels.formats import export, posts
from ..duels.formats.exporting import Tree, exported, to_chart
from ..duels.queries.left_out import left_out
from ..duels.repository.repository import Repository
from ..duels.secrecy.seat_view import SeatView
from ..events.inputs import SPECTATOR
from .opened import Opened


def whole_tree(repository: Repository, duel: str, format: str, seat: str | None) -> Tree:
    if not (lines := to_chart(repository, duel, format, seat)):
        return Tree({})
    from ..analysis.charts import chart

    return Tree({each: chart(repository, each, its_seat) for each, its_seat in lines.items()})


class Sharing(Opened):
    def export(
        self,
        duel: str,
        format: str = "duel",
        *,
        seat: str | None = None,
        first: int = 0,
        limit: int | None = None,
        with_secrets: bool = False,
        tree: bool = False,
    ) -> str:
        """The duel as duel, jsonl, markdown, bbcode, csv or html: the spectator's copy, or else `seat`'s.

        `first` is the step to start from, and `limit` a post's length. `with_secrets` gives the referee's
        copy with its secret seeds. `tree` gives the whole family, as jsonl or html.
        """
        format, seat = export.read_options(format, seat, first, limit, with_secrets, tree)
        family = whole_tree(self._repository, duel, format, seat) if tree else None
        return "".join(exported(self._repository, duel, format, seat, first, limit, with_secrets, family))

    def left_out(
        self,
        duel: str,
        format: str = "duel",
        *,
        seat: str | None = None,
        with_secrets: bool = False,
        tree: bool = False,
    ) -> str:
        """What that export lacks, and how to get it, in words. Empty if it has everything."""
        format, seat = export.read_options(format, seat, 0, None, with_secrets, tree)
        with self._repository.reading(duel) as stream:
            return left_out(SeatView(stream, seat), format, with_secrets=with_secrets, tree=tree)

    def posts(
        self,
        duel: str,
        format: str = "markdown",
        *,
        seat: str = SPECTATOR,
        first: int = 0,
        limit: int | None = None,
    ) -> builtins.list[str]:
        """The story from step `first` as markdown or bbcode posts, each of at most `limit` characters."""
        format = export.read_format(format, tuple(posts.MARKUPS))
        with self._repository.reading(duel) as stream:
            return posts.write(SeatView(stream, seat), format, first, limit)
