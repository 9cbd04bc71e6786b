"""A stored duel in each of the formats that leave the store."""

from ..errors import MalformedInput, expect_type, quote
from ..events.inputs import REFEREE, SPECTATOR
from ..projections.narration import listed
from .formats import csv, jsonl, posts, transcript
from .queries.position import position
from .queries.replay import tell
from .queries.seat_view import Sight
from .reading import Reading

FORMATS = ("duel", "jsonl", "markdown", "bbcode", "csv", "html")
#: These can be imported again, and default to the referee's seat. The others are for showing around.
_RECORDS = ("duel", "jsonl")


def read_format(typed: str, known: tuple[str, ...] = FORMATS) -> str:
    format = typed.strip().lower()
    format = "markdown" if format == "md" else format
    if format not in known:
        raise MalformedInput(f"{quote(typed)} is not a format.", f"Choose {listed(known, 'or')}.")
    return format


class Exporting(Reading):
    def export(
        self,
        duel: str,
        format: str = "duel",
        *,
        seat: str | None = None,
        first: int = 0,
        limit: int | None = None,
        with_secrets: bool = False,
        whole_ancestors: bool = True,
    ) -> str:
        """The duel as duel, jsonl, markdown, bbcode, csv or html.

        `first` is the step to start from, and `limit` a post's length. `with_secrets` lets a live seed leave
        the store. Without `whole_ancestors`, jsonl has only those steps of theirs that this duel shares.
        """
        expect_type(with_secrets, bool, "with_secrets")
        format = read_format(format)
        seat = seat or (REFEREE if format in _RECORDS else SPECTATOR)
        if first and format in (*_RECORDS, "html"):
            raise MalformedInput(f"An export as {format} is always the whole duel, from step 0.")
        if limit is not None and format not in posts.MARKUPS:
            raise MalformedInput("Only markdown and bbcode are split to a length limit.")
        if with_secrets and (format not in _RECORDS or seat.strip().lower() != REFEREE):
            raise MalformedInput("Only the referee's export as duel or jsonl can carry the secrets.")
        if format == "html":
            return self._page(duel, seat)
        if format in posts.MARKUPS:
            first_post, *more = self.posts(duel, format, seat=seat, first=first, limit=limit)
            cuts = (
                f"\n\n----- post {n} of {len(more) + 1} -----\n\n{post}" for n, post in enumerate(more, 2)
            )
            return "".join([first_post, *cuts, "\n"])
        with self._reading(duel) as line:
            sight = Sight(line, seat)
            if format == "csv":
                return csv.write(sight, line.check_step(first))
            if format == "duel":
                return "".join(transcript.write(sight, with_secrets=with_secrets))
            return "".join(jsonl.write(sight, with_secrets=with_secrets, whole_ancestors=whole_ancestors))

    def posts(
        self,
        duel: str,
        format: str = "markdown",
        *,
        seat: str = SPECTATOR,
        first: int = 0,
        limit: int | None = None,
    ) -> list[str]:
        """The story from step `first` as markdown or bbcode posts, each of at most `limit` characters."""
        format = read_format(format, tuple(posts.MARKUPS))
        with self._reading(duel) as line:
            sight = Sight(line, seat)
            steps = tell(sight, line.check_step(first), line.head.step)
            return posts.posts(format, steps, position(sight, line.now), limit)

    def _page(self, duel: str, seat: str) -> str:
        """The replay as one page, which a higher layer makes."""
        raise MalformedInput("Only DuelLog exports html.")
