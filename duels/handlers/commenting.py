"""Attaches a comment to a step, or replaces or retracts one."""

from hashlib import sha256

from msgspec.structs import replace

from ...errors import Conflict, Forbidden, MalformedInput, NotFound, quote
from ...events.inputs import REFEREE
from ...store import comments
from ...store.comments import CommentRow
from ..notation.comments import read_comment
from ..notation.text import storable
from ..queries.comments import Comment, as_comment
from ..repository.allowance import Allowance
from ..repository.repository import Repository
from ..repository.stream import Stream
from ..repository.unit_of_work import UnitOfWork
from ..secrecy.seat_view import read_seat


def comment(
    repository: Repository,
    duel: str,
    step: int,
    typed: str,
    by: str,
    replaces: str | None = None,
    private: bool = False,
    key: str | None = None,
    allowance: Allowance | None = None,
) -> Comment:
    text = read_comment(typed)
    with repository.writing(duel) as stream:
        author, step = read_seat(by, stream.now.game.names), stream.check_step(step)
        if private and author != REFEREE:
            raise Forbidden("Only the referee makes a private comment.")
        work = UnitOfWork.continuing(stream, allowance)
        if replaces is not None:
            old = _own(stream, replaces, author, retracting=False)
            if private and old.kind != "private":
                raise MalformedInput("A comment cannot be made private.", "Retract it, and make another.")
            return _replace(work, stream, _on_step(stream, old, step), text, author)
        # The key gives the id, so a retry finds the first.
        id = key and sha256(f"{stream.duel}\n{author}\n{storable(key)}".encode()).hexdigest()[:10]
        if id and (first := comments.by_id(stream.tx, stream.duel, id)):
            if (first.step, first.text) != (step, text):
                raise Conflict(f"The key {quote(key)} was already used, for another comment.")
            return as_comment(first)
        row = work.comment(step, author, text, "private" if private else "comment", id=id)
        work.save(stream.tx)
        return as_comment(row)


def retract(
    repository: Repository, duel: str, id: str, by: str, allowance: Allowance | None = None
) -> Comment:
    with repository.writing(duel) as stream:
        author = read_seat(by, stream.now.game.names)
        old = _own(stream, id, author, retracting=True)
        return _replace(UnitOfWork.continuing(stream, allowance), stream, old, "", author)


def _own(stream: Stream, id: str, seat: str, *, retracting: bool) -> CommentRow:
    """Its author may change a comment, and the referee may retract any."""
    old = comments.by_id(stream.tx, stream.duel, storable(id).strip().lower())
    if old is None or old.replaces or (old.kind == "private" and seat != REFEREE):
        hint = "One that a fork shows from its parent is changed in the parent." * stream.loaded.is_fork
        raise NotFound(f"No comment {quote(id)} was made in this duel.", hint)
    if seat != old.author and not (retracting and seat == REFEREE):
        raise Forbidden(f"That comment is by {old.author}, so {seat} cannot change it.")
    # Or its author could put back what the referee took down.
    if not retracting and any(e.replaces == old.id and not e.text for e in stream.comments_on(old.step)):
        raise Conflict(f"Comment {old.id} has been retracted.", "Make a new one.")
    return old


def _on_step(stream: Stream, old: CommentRow, step: int) -> CommentRow:
    source: int | None = step
    while source is not None and source != old.step:
        source = stream.now.source_of(source)
    if source is None:
        raise MalformedInput(f"Comment {old.id} is on step {old.step}, not on step {step}.")
    return old


def _replace(work: UnitOfWork, stream: Stream, old: CommentRow, text: str, author: str) -> Comment:
    row = work.comment(old.step, author, text, old.kind, old.fighter, replaces=old.id)
    work.save(stream.tx)
    return as_comment(replace(old, text=text), row.time)
