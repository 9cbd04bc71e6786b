"""Attaches a comment to a step, or replaces or retracts one."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from msgspec.structs import replace

from ...errors import Conflict, Forbidden, MalformedInput, NotFound, Refusal, quote
from ...events.inputs import REFEREE, SPECTATOR
from ...store import comments
from ...store.comments import CommentRow
from ..notation.comments import read_comment
from ..notation.text import storable
from ..queries.comments import Comment, as_comment
from ..repository.draft import Draft
from ..repository.repository import Repository
from ..repository.stream import Stream
from ..secrecy.seat_view import read_seat
from . import messages
from .execute import Answer, UnitOfWork, execute
from .messages import Sender


def comment(repository: Repository, sender: Sender, duel: str, asked: messages.Comment) -> Comment:
    # Under the lock, since a comment moves no head by which a race would show.
    return execute(repository, sender, partial(_comment, duel, asked), locks=())


def _comment(duel: str, asked: messages.Comment, work: UnitOfWork) -> Answer[Comment]:
    text, stream = read_comment(asked.text), work.load(duel)
    author, step = _author(work, stream), stream.check_step(asked.step)
    _check_author(author, kind := "private" if asked.private else "comment", None)
    if asked.replaces is not None:
        old = _own(stream, asked.replaces, author, retracting=False)
        if asked.private and old.kind != "private":
            raise MalformedInput("A comment cannot be made private.", "Retract it, and make another.")
        return _replace(work, stream, _on_step(stream, old, step), text, author)
    first = work.repeats(asked.key, (step, text), stream.duel, f"{author} comments")
    if not (row := first and comments.by_id(work.tx, stream.duel, first.made)):
        draft = Draft.continuing(stream, work.sender.allowance)
        row = draft.comment(step, author, text, kind)
        work.add(draft, made=row.id)
    return lambda _: as_comment(row)


def retract(repository: Repository, sender: Sender, duel: str, asked: messages.Retract) -> Comment:
    def decide(work: UnitOfWork) -> Answer[Comment]:
        author = _author(work, stream := work.load(duel))
        return _replace(work, stream, _own(stream, asked.comment, author, retracting=True), "", author)

    return execute(repository, sender, decide, locks=())


def _author(work: UnitOfWork, stream: Stream) -> str:
    return read_seat(work.sender.author, stream.now.game.names)


def _own(stream: Stream, id: str, seat: str, *, retracting: bool) -> CommentRow:
    old = comments.by_id(stream.tx, stream.duel, storable(id).strip().lower())
    if old is None or old.replaces or (old.kind == "private" and seat != REFEREE):
        hint = "One that a fork shows from its parent is changed in the parent."
        raise NotFound(
            f"No comment {quote(id)} was made in this duel.", hint if stream.loaded.is_fork else ""
        )
    _check_change(old, seat, stream.comments_on(old.step), retracting=retracting)
    return old


def _check_author(author: str, kind: str, speaker: str | None) -> None:
    if kind == "private" and author != REFEREE:
        raise Forbidden("Only the referee makes a private comment.")
    if kind == "speech" and author not in (speaker, REFEREE):
        raise Forbidden(f"{author} cannot speak for {speaker or 'the referee'}.")


def _check_change(old: CommentRow, seat: str, rows: Iterable[CommentRow], *, retracting: bool) -> None:
    """Its author may change a comment, and the referee may retract any. `rows` are those on its step."""
    if seat != old.author and not (retracting and seat == REFEREE):
        raise Forbidden(f"That comment is by {old.author}, so {seat} cannot change it.")
    # Or its author could put back what the referee took down.
    if not retracting and any(each.replaces == old.id and not each.text for each in rows):
        raise Conflict(f"Comment {old.id} has been retracted.", "Make a new one.")


def check_imported(
    rows: Iterable[CommentRow], stored: Mapping[str, CommentRow], fighters: Sequence[str]
) -> None:
    """Each of a duel's new rows must be one that could have been typed. `stored` has its others, by id."""
    known = dict(stored)
    retractions = {each.replaces: each for each in stored.values() if not each.text}
    for row in rows:
        try:
            if row.author not in (*fighters, REFEREE, SPECTATOR) or row.fighter not in (None, *fighters):
                raise MalformedInput("It is by nobody in this duel.")
            if row.replaces is None:
                if not row.text.strip() or (row.fighter and row.kind != "speech"):
                    raise MalformedInput("It has no text, or has a speaker though it is no speech.")
                _check_author(row.author, row.kind, row.fighter)
            else:
                old = known.get(row.replaces)
                if (
                    not old
                    or old.replaces
                    or (old.step, old.kind, old.fighter) != (row.step, row.kind, row.fighter)
                ):
                    raise MalformedInput("It replaces no such comment on that step.")
                earlier = [retractions[old.id]] if old.id in retractions else []
                _check_change(old, row.author, earlier, retracting=not row.text)
        except Refusal as refusal:
            raise MalformedInput(
                f"Comment {row.id}, on step {row.step}, is refused. {refusal.cause}"
            ) from None
        known[row.id] = row
        if not row.text:
            retractions[row.replaces] = row


def _on_step(stream: Stream, old: CommentRow, step: int) -> CommentRow:
    source: int | None = step
    while source is not None and source != old.step:
        source = stream.now.source_of(source)
    if source is None:
        raise MalformedInput(f"Comment {old.id} is on step {old.step}, not on step {step}.")
    return old


def _replace(work: UnitOfWork, stream: Stream, old: CommentRow, text: str, author: str) -> Answer[Comment]:
    draft = Draft.continuing(stream, work.sender.allowance)
    row = draft.comment(old.step, author, text, old.kind, old.fighter, replaces=old.id)
    work.add(draft)
    return lambda _: as_comment(replace(old, text=text), row.time)
