"""The route that follows the whole store."""

from typing import Annotated

from litestar import get
from litestar.params import HeaderParameter, QueryParameter
from litestar.response import Stream

from ...errors import MalformedInput, quote
from ..auth import OWNER_ONLY
from ..caller import Call


@get("/feed", media_type="text/event-stream", opt=OWNER_ONLY)
async def follow(
    request: Call,
    after: Annotated[int, QueryParameter(ge=0, description="The last sequence number seen.")] = 0,
    resumed: Annotated[
        str | None, HeaderParameter(name="Last-Event-ID", description="Overrides `after`.")
    ] = None,
) -> Stream:
    """Server-sent events: one for each record of every duel, whose id is its sequence number."""
    caller, service = request.user, request.user.service
    if resumed:
        if not (resumed.isascii() and resumed.isdigit() and len(resumed) < 20):
            raise MalformedInput(f"Last-Event-ID is {quote(resumed)}, which is not a sequence number.")
        after = int(resumed)
    reader = service.log.follower()
    events = service.feeds.follow_store(caller.tokens, reader, await caller.read(0, reader.check, after))
    return Stream(events, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


ROUTES = [follow]
