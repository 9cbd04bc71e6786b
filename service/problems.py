"""Every error as problem+json."""

import logging
import re
from http import HTTPStatus
from traceback import clear_frames
from typing import Any

from litestar import Request, Response
from litestar.exceptions import HTTPException
from msgspec import UNSET, Struct, UnsetType, json
from msgspec.structs import replace

from .. import errors
from ..api import THE_OWNER, Unauthorized, WouldExtend
from ..duels.notation.text import printable
from ..events import limits
from .scheduler import TooLong
from .usage import Busy

MEDIA_TYPE = "application/problem+json"
logger = logging.getLogger("duellog.service")


class Gone(errors.Refusal):
    """Nobody will read the answer."""


_KINDS: dict[type[errors.Refusal], tuple[int, str]] = {
    errors.MalformedInput: (400, "malformed-input"),
    Unauthorized: (401, "unauthorized"),
    errors.Forbidden: (403, "forbidden"),
    errors.NotFound: (404, "not-found"),
    errors.Conflict: (409, "conflict"),
    errors.OutOfTurn: (409, "out-of-turn"),
    errors.IllegalMove: (422, "illegal-move"),
    TooLong: (422, "too-long"),
    Busy: (429, "busy"),
    # For the log only, as nginx has it.
    Gone: (499, "gone"),
}
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "5"}, 503: {"Retry-After": "1"}}
_UNKNOWN_FIELD = re.compile("Object contains unknown field `(.*)`", re.DOTALL)


class Problem(Struct, frozen=True):
    """An error, as in RFC 9457. `detail` is the refusal's text."""

    type: str
    title: str
    status: int
    detail: str
    #: Only from an import that `extend` would let in.
    extendable: bool | UnsetType = UNSET


def problem(status: int, kind: str, detail: str) -> Problem:
    return Problem(f"urn:duellog:{kind}", kind.replace("-", " ").capitalize(), status, detail)


def of_refusal(refusal: errors.Refusal) -> Problem:
    known = (found for kind, found in _KINDS.items() if isinstance(refusal, kind))
    found = problem(*next(known, (400, "refusal")), str(refusal))
    return replace(found, extendable=True) if isinstance(refusal, WouldExtend) else found


def _invalid(request: Request[Any, Any, Any], fault: dict[str, str]) -> str:
    if unknown := _UNKNOWN_FIELD.fullmatch(fault["message"]):
        body = request.route_handler.parsed_fn_signature.parameters["data"].annotation
        hint = errors.nearest(unknown[1], getattr(body, "__struct_fields__", ()))
        return f"{errors.quote(unknown[1])} is not a key of this request.\n{hint}"
    key = fault.get("key", "data")
    return f"{'The body' if key == 'data' else errors.quote(key)}: {fault['message'][:200]}."


def _of_http(request: Request[Any, Any, Any], error: HTTPException) -> Problem:
    status = error.status_code
    if status == 400:
        faults = [_invalid(request, each) for each in error.extra] if isinstance(error.extra, list) else []
        # Litestar's own text may quote the whole URL.
        plain = re.sub(" for (path|url) .*", "", error.detail)
        return of_refusal(errors.MalformedInput(" ".join(faults) or f"{plain[:200]}."))
    if status == 413:
        return problem(413, "too-large", f"A request's limit is {limits.FILE_BYTES // 10**6} MB.")
    kind = HTTPStatus(status).phrase.lower().replace(" ", "-")
    cause = f"This route does not take {request.method}" if status == 405 else "There is no such route"
    return problem(status, kind, f"{cause}. /api/openapi.json lists the routes and their methods.")


def _of_error(request: Request[Any, Any, Any], error: Exception) -> Problem:
    if isinstance(error, errors.Refusal):
        return of_refusal(error)
    if isinstance(error, HTTPException) and error.status_code < 500:
        return _of_http(request, error)
    if isinstance(error, HTTPException) and "client disconnected" in error.detail:
        return of_refusal(errors.MalformedInput("The body never came."))
    if isinstance(error, RecursionError | UnicodeError):
        return of_refusal(errors.MalformedInput("The body is nested too deeply, or is not UTF-8."))
    if isinstance(error, errors.DuellogError):
        logger.error("%s", printable(str(error)))
        # The cause names the database, which is nobody's business but the owner's.
        caller = request.scope.get("user")
        may_know = isinstance(error, errors.Damaged) or (caller and caller.holders[0] == THE_OWNER)
        told = str(error) if may_know else "The server cannot do that just now."
        return problem(503, "unavailable", told)
    logger.error("A request failed.", exc_info=error)
    return problem(500, "internal-error", "The server failed. Its log has the cause.")


def respond(request: Request[Any, Any, Any], error: Exception) -> Response[bytes]:
    found = _of_error(request, error)
    # Its frames hold all that was decided, in a cycle that would wait long for the collector.
    cause: BaseException | None = error
    while cause:
        clear_frames(cause.__traceback__)
        cause = cause.__context__
    headers = _HEADERS.get(found.status) or getattr(error, "headers", None)
    return Response(json.encode(found), status_code=found.status, media_type=MEDIA_TYPE, headers=headers)
