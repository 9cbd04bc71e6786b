"""Routes that add to one duel."""

from litestar import post
from msgspec.structs import asdict

from ...duels.queries.position import Position
from ...duels.repository.lookup import Listing
from ..auth import PLAYERS_ONLY, REFEREE_ONLY, As, Call
from ..schemas import Archive, Created, Fork, Inputs, Link, Rename, Seats


async def _links(request: Call, duel: str, seats: list[str] | None) -> dict[str, Link]:
    service = request.user.service
    base = service.url or f"{request.scope['scheme']}://{request.headers.get('host', 'localhost')}"
    tokens = await service.lanes.play(service.log.issue, duel, seats)
    return {seat: Link(token, f"{base}/#duel={duel}&token={token}") for seat, token in tokens.items()}


async def created(request: Call, position: Position) -> Created:
    return Created(**asdict(position), links=await _links(request, position.id, None))


@post("/inputs", status_code=200, opt=PLAYERS_ONLY)
async def do(request: Call, data: Inputs, seat: As = None) -> Position:
    """Submit inputs, all or none. A fighter's token acts only for that fighter."""
    visit, service = request.user, request.user.service
    seat = await visit.looking_as(seat)
    position = await service.commits(
        lambda log: log.do(
            visit.duel, *data.lines, seat=seat, by=visit.seat, key=data.key, expect=data.expect
        )
    )
    service.feeds.ring(visit.duel)
    return position


@post("/fork")
async def fork(request: Call, data: Fork) -> Created:
    """Start a new line of play. Until a duel's secrets are public, only its referee may."""
    visit, service = request.user, request.user.service
    return await created(
        request, await service.lanes.long(service.log.fork, visit.duel, **asdict(data), by=visit.seat)
    )


@post("/links", opt=REFEREE_ONLY)
async def links(request: Call, data: Seats) -> dict[str, Link]:
    """Make new links for these seats. Their earlier ones stop working."""
    visit = request.user
    made = await _links(request, visit.duel, data.seats)
    visit.service.feeds.ring(visit.duel)
    return made


@post("/rename", status_code=200, opt=REFEREE_ONLY)
async def rename(request: Call, data: Rename) -> Listing:
    """Name the duel."""
    visit, service = request.user, request.user.service
    return await service.lanes.play(service.log.rename, visit.duel, data.name)


@post("/archive", status_code=200, opt=REFEREE_ONLY)
async def archive(request: Call, data: Archive) -> Listing:
    """Hide the duel from the list, or bring it back."""
    visit, service = request.user, request.user.service
    return await service.lanes.play(service.log.archive, visit.duel, data.archived)


ROUTES = [do, fork, links, rename, archive]
