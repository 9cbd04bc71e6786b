"""A stored duel in each of the formats that leave the store."""

from collections.abc import Iterator, Mapping
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from ...errors import MalformedInput, expect_type, quote
from ...events.inputs import REFEREE, SPECTATOR
from ...projections.narration import listed
from ..secrecy.seat_view import SeatView
from . import csv, jsonl_out, posts, transcript

FORMATS = ("duel", "jsonl", "markdown", "bbcode", "csv", "html")
#: These can be imported again. The others are for showing around.
RECORDS = ("duel", "jsonl")
#: These can hold a whole family.
TREES = ("jsonl", "html")


def read_format(typed: str, known: tuple[str, ...] = FORMATS) -> str:
    format = typed.strip().lower()
    format = "markdown" if format == "md" else format
    if format not in known:
        raise MalformedInput(f"{quote(typed)} is not a format.", f"Choose {listed(known, 'or')}.")
    return format


class Export(Struct, frozen=True):
    format: str = "duel"
    #: Empty for the usual one.
    seat: str = ""
    first: int = 0
    #: The length of a post.
    limit: int | None = None
    with_secrets: bool = False
    #: The whole family.
    tree: bool = False

    def checked(self) -> "Export":
        """With its format's own name and its seat, if the options go together."""
        expect_type(self.with_secrets, bool, "with_secrets")
        expect_type(self.tree, bool, "tree")
        format, seat = read_format(self.format), self.seat or (REFEREE if self.with_secrets else SPECTATOR)
        if self.tree and format not in TREES:
            raise MalformedInput(f"An export as {format} holds one line of play.", "A tree is jsonl or html.")
        if self.first and format in (*RECORDS, "html"):
            raise MalformedInput(f"An export as {format} is always the whole duel, from step 0.")
        if self.limit is not None and format not in posts.MARKUPS:
            raise MalformedInput("Only markdown and bbcode are split to a length limit.")
        if self.with_secrets and (format not in RECORDS or seat.strip().lower() != REFEREE):
            raise MalformedInput("Only the referee's export as duel or jsonl can carry the secrets.")
        return replace(self, format=format, seat=seat)


class Recipient(Struct, frozen=True):
    """By default, whoever runs the store."""

    owner: bool = True
    #: The seat that their tokens give in each duel that they open. None opens all.
    opened: Mapping[str, str] | None = None
    #: Where they reach the server.
    url: str | None = None


def write(view: SeatView, asked: Export, to: Recipient) -> Iterator[str]:
    """Any format but html, which is handed its audit too."""
    if asked.format == "csv":
        return csv.write(view, view.stream.check_step(asked.first))
    if asked.format == "duel":
        return transcript.write(view, with_secrets=asked.with_secrets)
    if asked.format == "jsonl":
        return jsonl_out.write(view, with_secrets=asked.with_secrets, owner=to.owner)
    first_post, *more = posts.write(view, asked.format, asked.first, asked.limit, to.url)
    cuts = (f"\n\n----- post {n} of {len(more) + 1} -----\n\n{post}" for n, post in enumerate(more, 2))
    return chain([first_post], cuts, ["\n"])
