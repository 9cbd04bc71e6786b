"""A stored duel in each of the formats that leave the store."""

from collections.abc import Iterator
from itertools import chain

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


def read_options(
    typed: str, seat: str | None, first: int, limit: int | None, secrets: bool, tree: bool = False
) -> tuple[str, str]:
    """The format and the seat, if the options go together."""
    expect_type(secrets, bool, "with_secrets")
    expect_type(tree, bool, "tree")
    format = read_format(typed)
    if tree and format not in TREES:
        raise MalformedInput(f"An export as {format} holds one line of play.", "A tree is jsonl or html.")
    seat = seat or (REFEREE if secrets else SPECTATOR)
    if first and format in (*RECORDS, "html"):
        raise MalformedInput(f"An export as {format} is always the whole duel, from step 0.")
    if limit is not None and format not in posts.MARKUPS:
        raise MalformedInput("Only markdown and bbcode are split to a length limit.")
    if secrets and (format not in RECORDS or seat.strip().lower() != REFEREE):
        raise MalformedInput("Only the referee's export as duel or jsonl can carry the secrets.")
    return format, seat


def write(
    view: SeatView, format: str, first: int, limit: int | None, secrets: bool, owner: bool, url: str | None
) -> Iterator[str]:
    """Any format but html, which is handed its audit too."""
    if format == "csv":
        return csv.write(view, view.stream.check_step(first))
    if format == "duel":
        return transcript.write(view, with_secrets=secrets)
    if format == "jsonl":
        return jsonl_out.write(view, with_secrets=secrets, owner=owner)
    first_post, *more = posts.write(view, format, first, limit, url)
    cuts = (f"\n\n----- post {n} of {len(more) + 1} -----\n\n{post}" for n, post in enumerate(more, 2))
    return chain([first_post], cuts, ["\n"])
