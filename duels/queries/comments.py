"""The comments on a step, as they stand and as one seat sees them."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from ...store.comments import CommentRow
from ..decider.state import DuelState
from ..secrecy.seat_view import SeatView, Seen


class Comment(Struct, frozen=True, kw_only=True):
    #: It stays the same when the text is replaced.
    id: str
    #: The duel in which it was made: this one, or an ancestor.
    duel: str
    #: The step on which it was made. An amendment may have entered that step again since.
    step: int
    author: str
    time: str
    #: comment; speech, which is in character; or private, which only the referee reads.
    kind: str
    #: Who speaks, if it is speech.
    fighter: str | None
    #: Empty once it has been retracted.
    text: str
    #: When its text was last replaced.
    edited: str | None = None


def as_comment(row: CommentRow, edited: str | None = None) -> Comment:
    fields = {name: getattr(row, name) for name in CommentRow.__struct_fields__ if name != "replaces"}
    return Comment(**fields, edited=edited)


def in_force(rows: Iterable[CommentRow]) -> list[tuple[CommentRow, str | None]]:
    """Each comment that is not retracted, oldest first, with its last text and the time of any edit."""
    found: dict[tuple[str, str], tuple[CommentRow, str | None]] = {}
    for row in rows:
        if row.replaces is None:
            found[row.duel, row.id] = row, None
        elif (key := (row.duel, row.replaces)) in found:
            found[key] = replace(found[key][0], text=row.text), row.time
    return sorted((each for each in found.values() if each[0].text), key=lambda each: each[0].time)


def comments_on(view: SeatView, seen: Seen, after: DuelState) -> list[Comment]:
    """They go with a step that an amendment enters again."""
    if seen.moved:
        return []
    rows: list[CommentRow] = []
    step: int | None = seen.record.step
    while step is not None:
        rows[:0] = view.stream.comments_on(step)
        step = after.source_of(step)
    if not rows:
        return []
    return [as_comment(*each) for each in in_force(row for row in rows if view.may_read(row, seen))]
