"""Routes that look at one duel."""

from collections.abc import AsyncIterator
from contextlib import suppress
from os import SEEK_END
from typing import IO, Annotated, cast
from urllib.parse import quote as url_quote

from litestar import Response, get
from litestar.params import FromPath, HeaderParameter, QueryParameter
from litestar.response import Stream
from msgspec import Raw
from msgspec.structs import replace

from ...api import DuelLog
from ...duels.audit.report import Audit
from ...duels.formats.export import Export, Recipient, read_format
from ...duels.formats.exporting import spooled
from ...duels.links.tokens import THE_OWNER
from ...duels.queries.diff import Diff
from ...duels.queries.position import Choice, Position, Sheets
from ...duels.queries.replay import Step
from ...duels.queries.stats import Stats
from ...duels.repository.lookup import listing_of
from ...duels.repository.orders import Orders
from ...errors import Forbidden, MalformedInput, NotFound, quote
from ...events.inputs import REFEREE, SPECTATOR
from ..auth import After, As, At, Call, Caller, Limit
from ..exports import chart_of, disposition
from ..jobs import QUEUE_EACH, TooLong
from ..middleware import PIECE
from ..schemas import Duels, Steps

Positions = Annotated[bool, QueryParameter(description="Each step comes with the position after it.")]
Head = Annotated[str | None, QueryParameter(description="A hash that was noted earlier.")]

#: Each format's media type and file ending.
FILES = {
    "duel": ("text/plain", "duel"),
    "jsonl": ("application/jsonl", "jsonl"),
    "markdown": ("text/markdown", "md"),
    "bbcode": ("text/plain", "txt"),
    "csv": ("text/csv", "csv"),
    "html": ("text/html", "html"),
}


@get("/")
async def show(request: Call, at: At = None, seat: As = None) -> Position:
    """The position."""
    return await request.user.look(DuelLog.show, seat, at=at)


@get("/choices")
async def choices(request: Call, at: At = None, seat: As = None) -> dict[str, list[Choice]]:
    """Each awaited fighter's legal moves, with their cost and a line of help."""
    return await request.user.look(DuelLog.choices, seat, at=at)


@get("/orders")
async def orders(request: Call, seat: As = None) -> dict[str, Orders]:
    """The standing orders that this seat may know of: a fighter's own, or all for the referee."""
    return await request.user.look(DuelLog.orders, seat)


@get("/sheets")
async def sheets(request: Call, at: At = None) -> Sheets:
    """The sheets and house rules in force."""
    caller, service = request.user, request.user.service
    return await caller.read(service.log.sheets, caller.duel, at=at)


@get("/steps")
async def replay(
    request: Call,
    first: Annotated[int, QueryParameter(name="from", description="The first step, or a page's `next`.")] = 0,
    last: Annotated[int | None, QueryParameter(name="to")] = None,
    seat: As = None,
    positions: Positions = False,
    limit: Limit = 200,
) -> Steps:
    """A page of the story, with its arithmetic."""
    caller, service = request.user, request.user.service
    seat = await caller.looking_as(seat)
    steps, last = await caller.read(service.access.steps, caller.duel, seat, first, last, limit, positions)
    reached = steps[-1][0]
    return Steps([cast(Step, Raw(text)) for _, text in steps], reached + 1 if reached < last else None)


@get("/feed", media_type="text/event-stream", opt={"holds": "feeds"})
async def feed(
    request: Call,
    first: Annotated[int, QueryParameter(name="from", ge=0, description="The first step to send.")] = 0,
    resumed: Annotated[
        str | None, HeaderParameter(name="Last-Event-ID", description="Overrides `from`.")
    ] = None,
    seat: As = None,
    positions: Positions = False,
    comments: Annotated[
        bool, QueryParameter(description="Also send an event named `comments` when those change.")
    ] = False,
) -> Stream:
    """Server-sent events: one for each step, past and to come, whose id is the step's number."""
    caller, service = request.user, request.user.service
    if resumed:
        if not (resumed.isascii() and resumed.isdigit() and len(resumed) < 10):
            raise MalformedInput(f"Last-Event-ID is {quote(resumed)}, which is not a step's number.")
        first = int(resumed) + 1
    seat = await caller.looking_as(seat)
    head = (await caller.look(DuelLog.show, seat)).step
    if first > head + 1:
        raise NotFound(f"There is no step {first - 1}.", f"This duel has steps 0 to {head}.")
    events = service.feeds.follow(
        caller.asker, caller.tokens, caller.duel, seat, first - 1, positions, comments
    )
    return Stream(events, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


@get("/tree")
async def tree(request: Call, limit: Limit = 200, after: After = None) -> Duels:
    """A page of the duel's family, as far as the tokens open it. Each fork comes after its parent."""
    caller, service = request.user, request.user.service
    lines = await caller.read_long(service.access.tree_for, caller.holders, caller.duel)
    ids = [each.id for each in lines]
    if after is not None and after not in ids:
        raise NotFound(f"{quote(after)} is not in this tree.")
    rest = lines[0 if after is None else ids.index(after) + 1 :]
    return Duels(rest[:limit], rest[limit - 1].id if len(rest) > limit else None)


@get("/diff/{other:str}")
async def diff(request: Call, other: FromPath[str], seat: As = None) -> Diff:
    """Where two lines part, and how they end. The tokens must open both."""
    caller, service = request.user, request.user.service
    found = await caller.read(service.access.admit, caller.tokens, other)
    other, there = found.duel, found.seat
    if seat is None and caller.asker is None:
        # Either line may have a bot, or be private.
        return await caller.read(service.log.diff, caller.duel, other)
    looking = await caller.looking_as(seat)
    if there != REFEREE and looking not in (there, SPECTATOR):
        if seat is not None:
            raise Forbidden(f"This token sees duel {other} as {there}, not as {looking}.")
        looking = there if looking == REFEREE else SPECTATOR
    return await caller.read(service.log.diff, caller.duel, other, seat=looking)


@get("/audit")
async def audit(request: Call, head: Head = None, seat: As = None) -> Audit:
    """Check the chain, the dice and the rules."""
    return await request.user.look(DuelLog.audit, seat, head=head, long=True)


@get("/stats")
async def stats(request: Call, seat: As = None) -> Stats:
    """Each fighter's rolls, moves and damage."""
    return await request.user.look(DuelLog.stats, seat)


@get("/export", media_type="text/plain")
async def export(
    request: Call,
    format: Annotated[str, QueryParameter(description=", ".join(FILES))] = "duel",
    seat: Annotated[
        str | None,
        QueryParameter(name="as", description="Left out, `spectator`."),
    ] = None,
    first: Annotated[int, QueryParameter(name="from")] = 0,
    limit: Annotated[int | None, QueryParameter(description="The length of a post.")] = None,
    with_secrets: Annotated[
        bool, QueryParameter(description="Lets a live seed leave; for the owner.")
    ] = False,
    tree: Annotated[
        bool, QueryParameter(description="The family as jsonl or html, as far as the tokens open it.")
    ] = False,
) -> Response[str]:
    """The duel as a file."""
    caller = request.user
    format, owner = read_format(format), caller.holders[0] == THE_OWNER
    if with_secrets and not owner:
        raise Forbidden("Only the owner may take a live seed out of the store.")
    asked = Export(format, seat or "", first, limit, with_secrets, tree).checked()
    seat, service = await caller.looking_as(asked.seat), caller.service
    opened = await caller.read_long(service.access.seats_opened, caller.holders, caller.duel) if tree else {}
    asked, to = replace(asked, seat=seat), Recipient(owner, opened, service.url)
    pieces = service.log.export_pieces(caller.duel, asked, to, await _charts(caller, asked, to))
    file = await caller.read_long(spooled, pieces)
    media_type, ending = FILES[format]
    headers = {
        "Content-Type": media_type + "; charset=utf-8" * media_type.startswith("text/"),
        "Content-Length": str(file.seek(0, SEEK_END)),
        "Content-Disposition": disposition(await caller.read(_title, caller), caller.duel, ending),
    }
    if caller.seat == REFEREE:
        lacks, access = caller.service.log.left_out, caller.service.access
        # It must not tell of a private fork that these tokens do not open.
        lines = await caller.read_long(access.tree_for, caller.holders, caller.duel) if tree else []
        private = any(each.private for each in lines)
        told = await caller.read_long(
            lacks, caller.duel, format, seat=seat, with_secrets=with_secrets, tree=private
        )
        headers |= {"Left-Out": url_quote(told, safe=" ,.:'")} if told else {}
    return cast(Response[str], Stream(_pieces(file), headers=headers))


def _title(caller: Caller) -> str:
    with caller.service.access.store.reading() as tx:
        duel = listing_of(tx, caller.duel)
    title = duel.title or duel.name or " against ".join(duel.fighters)
    # A fork has its parent's title.
    return f"{title} - {duel.name or duel.id}" if duel.parent and title != duel.name else title


async def _charts(caller: Caller, asked: Export, to: Recipient) -> dict[str, Raw]:
    service = caller.service
    lines = await caller.read_long(service.log.to_chart, caller.duel, asked, to)
    most, charts = caller.allowance.limits.analyses if caller.allowance else QUEUE_EACH, {}
    for duel, its_seat in lines.items():
        key = "chart", await caller.read(service.access.edition, duel, its_seat), its_seat
        with suppress(TooLong):
            job = chart_of, service.db, duel, its_seat
            charts[duel] = Raw(await service.analysis.run(caller.asker, most, key, *job))
    return charts


async def _pieces(file: IO[bytes]) -> AsyncIterator[bytes]:
    with file:
        file.seek(0)
        while piece := file.read(PIECE):
            yield piece


ROUTES = [show, choices, orders, sheets, replay, feed, tree, diff, audit, stats, export]
