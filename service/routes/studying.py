"""Routes that go back over a duel: amendments and comments."""

from litestar import post

from ...api import Amendment, Comment, messages
from ..auth import REFEREE_ONLY
from ..caller import Call
from ..schemas import As


@post("/amend", status_code=200, opt=REFEREE_ONLY)
async def amend(request: Call, data: messages.Amend, seat: As = None) -> Amendment:
    """Correct an old input, and enter the later ones again while they fit."""
    caller = request.user
    return await caller.send(data, caller.sender(await caller.looking_as(seat)))


@post("/comment")
async def comment(request: Call, data: messages.Comment) -> Comment:
    """Attach text to a step, as the token's seat, or replace that seat's earlier comment."""
    caller, service = request.user, request.user.service
    made = await caller.send(data)
    service.wake({caller.duel})
    return made


@post("/retract", status_code=200)
async def retract(request: Call, data: messages.Retract) -> Comment:
    """Take a comment down. Its author may, and so may the referee."""
    caller, service = request.user, request.user.service
    gone = await caller.send(data)
    service.wake({caller.duel})
    return gone


ROUTES = [amend, comment, retract]
