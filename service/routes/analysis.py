"""Routes that simulate duels."""

import asyncio
from collections.abc import Callable, Hashable
from typing import Annotated, Any, cast

from litestar import Response, get, post
from litestar.params import QueryParameter
from msgspec.structs import asdict

from ...analysis.reports.results import Odds, Review, Sweep
from ...api import DuelLog
from ...duels.handlers.messages import BotMove
from ...duels.notation.text import storable
from ...duels.queries.position import Position
from ...errors import MalformedInput
from ..auth import OWNER_ONLY, PLAYERS_ONLY, As, At, Call
from ..jobs import QUEUE_EACH, JobQueue, on_duel, on_rules, on_setup, sent
from ..schemas import MOST_ODDS, MOST_REVIEW, CheckOf, SweepOf

Bot = Annotated[str, QueryParameter(description="`random`, `greedy` or `search`.")]
Seed = Annotated[int, QueryParameter(ge=0, le=2**53)]
#: For the log only, as nginx has it: the client has gone.
_GONE = 499


async def _hung_up(request: Call) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass


async def _result(
    request: Call, queue: JobQueue, key: Hashable | None, work: Callable[..., object], *args: Any
) -> bytes | None:
    """A run that nobody waits for any more gives way to the next."""
    caller = request.user
    most = caller.allowance.limits.analyses if caller.allowance else QUEUE_EACH
    running = asyncio.create_task(queue.run(caller.asker, most, key, work, *args))
    leaving = asyncio.create_task(_hung_up(request))
    try:
        await asyncio.wait([running, leaving], return_when=asyncio.FIRST_COMPLETED)
        return running.result() if running.done() else None
    finally:
        running.cancel()
        leaving.cancel()


def _response(found: bytes | None) -> Any:
    return Response(found or b"", status_code=200 if found else _GONE, media_type="application/json")


async def _run(request: Call, key: Hashable | None, work: Callable[..., object], *args: Any) -> Any:
    return _response(await _result(request, request.user.service.analysis, key, work, *args))


async def _analyse(request: Call, method: str, seat: str | None, **options: Any) -> Any:
    caller, service = request.user, request.user.service
    options["seat"] = await caller.looking_as(seat)
    edition = await caller.read(service.access.edition, caller.duel, options["seat"])
    key = (method, edition, *options.values())
    return await _run(request, key, on_duel, service.db, method, caller.duel, options)


@get("/odds")
async def odds(
    request: Call,
    at: At = None,
    seat: As = None,
    bot: Bot = "greedy",
    n: Annotated[int | None, QueryParameter(ge=1, le=MOST_ODDS, description="Duels to play out.")] = None,
    seed: Seed = 0,
    moves: Annotated[bool, QueryParameter(description="The same after each legal move.")] = False,
) -> Odds:
    """Each fighter's chance to win, from what this seat knows."""
    return cast(Odds, await _analyse(request, "odds", seat, at=at, bot=bot, n=n, seed=seed, moves=moves))


@get("/review")
async def review(
    request: Call,
    seat: As = None,
    bot: Bot = "greedy",
    n: Annotated[
        int | None, QueryParameter(ge=1, le=MOST_REVIEW, description="Duels a step, at most.")
    ] = None,
    seed: Seed = 0,
) -> Review:
    """The chances at every step, the turning points and the mistakes."""
    return cast(Review, await _analyse(request, "review", seat, bot=bot, n=n, seed=seed))


@get("/chance")
async def chance(request: Call, at: At = None, seat: As = None) -> dict[str, float]:
    """For each fighter who is to roll, the exact chance that the roll succeeds."""
    return await request.user.look(DuelLog.chance, seat, at=at, long=True)


@post("/bot", status_code=200, opt=PLAYERS_ONLY)
async def bot_move(request: Call, data: BotMove) -> Position:
    """Let a bot make a fighter's awaited move. A fighter's token does that only for that fighter."""
    caller, service = request.user, request.user.service
    sender = caller.sender(await caller.looking_as(None))
    moved = await _result(request, service.bots, None, sent, service.db, data, caller.duel, sender)
    return cast(Position, _response(moved))


@post("/sweep", status_code=200, opt=OWNER_ONLY)
async def sweep(request: Call, data: SweepOf) -> Sweep:
    """Play many duels for each cell of a grid of sheets and house rules."""
    options = asdict(data)
    setup, duel = options.pop("setup"), options.pop("duel")
    if (setup is None) == (duel is None):
        raise MalformedInput("Give either 'setup' or 'duel'.")
    if duel is not None:
        setup = (await request.user.read_long(request.user.service.log.roster.opening_of, duel)).decode()
    return cast(Sweep, await _run(request, None, on_setup, "sweep", storable(setup), options))


@post("/check", status_code=200, opt=OWNER_ONLY)
async def check(request: Call, data: CheckOf) -> dict[str, Any]:
    """Property-test a rule set or a set-up."""
    service = request.user.service
    options = {k: v for k, v in asdict(data).items() if k not in ("ruleset", "setup")} | {"keep": False}
    if data.setup is not None and data.ruleset is None:
        return cast(
            dict[str, Any], await _run(request, None, on_setup, "check", storable(data.setup), options)
        )
    if data.ruleset is None or data.setup is not None:
        raise MalformedInput("Give either 'ruleset' or 'setup'.")
    # The library would take any other word for a path.
    name = (await service.run.long(service.log.rules, data.ruleset)).name
    return cast(dict[str, Any], await _run(request, None, on_rules, "check", name, options))


DUEL_ROUTES, ROUTES = [odds, review, chance, bot_move], [sweep, check]
