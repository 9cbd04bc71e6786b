"""Routes that simulate duels."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import Annotated, Any, cast

from litestar import Response, get, post
from litestar.params import QueryParameter
from msgspec.structs import asdict

from ...analysis.reports.results import Odds, Review, Sweep
from ...api import DuelLog, Position, messages
from ...duels.notation.text import storable
from ...errors import MalformedInput
from .. import costs, jobs
from ..auth import OWNER_ONLY, PLAYERS_ONLY
from ..caller import Call, unless_gone
from ..schemas import MOST_ODDS, MOST_REVIEW, As, At, CheckOf, SweepOf

Bot = Annotated[str, QueryParameter(description="`random`, `greedy` or `search`.")]
Seed = Annotated[int, QueryParameter(ge=0, le=2**53)]


async def _answer(request: Call, result: Coroutine[Any, Any, bytes]) -> Any:
    return Response(await unless_gone(request, result), media_type="application/json")


async def _run(request: Call, work: Callable[..., object], *args: Any) -> Any:
    return await _answer(request, request.user.analyse(None, partial(work, *args)))


async def _of_duel(request: Call, query: Callable[..., object], seat: str | None, **options: Any) -> Any:
    caller = request.user
    return await _answer(
        request, caller.analyse_duel(query, caller.duel, await caller.looking_as(seat), **options)
    )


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
    return cast(
        Odds, await _of_duel(request, DuelLog.odds, seat, at=at, bot=bot, n=n, seed=seed, moves=moves)
    )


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
    return cast(Review, await _of_duel(request, DuelLog.review, seat, bot=bot, n=n, seed=seed))


@get("/chance")
async def chance(request: Call, at: At = None, seat: As = None) -> dict[str, float]:
    """For each fighter who is to roll, the exact chance that the roll succeeds."""
    return await request.user.look(costs.since(request.user.extent, at), DuelLog.chance, seat, at=at)


@post("/bot", status_code=200, opt=PLAYERS_ONLY)
async def bot_move(request: Call, data: messages.BotMove) -> Position:
    """Let a bot make a fighter's awaited move. A fighter's token does that only for that fighter."""
    caller, service = request.user, request.user.service
    sender = caller.sender(await caller.looking_as(None))
    worker, move = (
        service.scheduler.for_thinking(caller.extent.guest),
        caller.if_still_admitted(partial(service.log.send, data, caller.duel, sender)),
    )
    moving = service.bot_moves.run(worker, caller.asker, caller.analyses, None, move)
    return cast(Position, await _answer(request, moving))


@post("/sweep", status_code=200, opt=OWNER_ONLY)
async def sweep(request: Call, data: SweepOf) -> Sweep:
    """Play many duels for each cell of a grid of sheets and house rules."""
    options = asdict(data)
    setup, duel = options.pop("setup"), options.pop("duel")
    if (setup is None) == (duel is None):
        raise MalformedInput("Give either 'setup' or 'duel'.")
    if duel is not None:
        setup = (await request.user.read(0, request.user.service.log.roster.opening_of, duel)).decode()
    return cast(Sweep, await _run(request, jobs.on_setup, partial(jobs.sweep, **options), storable(setup)))


@post("/check", status_code=200, opt=OWNER_ONLY)
async def check(request: Call, data: CheckOf) -> dict[str, Any]:
    """Property-test a rule set or a set-up."""
    work = partial(jobs.check, **{k: v for k, v in asdict(data).items() if k not in ("ruleset", "setup")})
    if data.setup is not None and data.ruleset is None:
        return cast(dict[str, Any], await _run(request, jobs.on_setup, work, storable(data.setup)))
    if data.ruleset is None or data.setup is not None:
        raise MalformedInput("Give either 'ruleset' or 'setup'.")
    # The library would take any other word for a path.
    name = (await request.user.read(0, DuelLog.rules, data.ruleset)).name
    return cast(dict[str, Any], await _run(request, work, name))


DUEL_ROUTES, ROUTES = [odds, review, chance, bot_move], [sweep, check]
