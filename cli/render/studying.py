"""An amendment as lines of text."""

from collections.abc import Iterator

from ...api import Amendment
from .output import StyledLine, counted, line
from .telling import board, verdict


def amendment(made: Amendment) -> Iterator[StyledLine]:
    for change in made.changes:
        yield line((" ".join(change.was) or "(nothing)", "dim"), margin=(f"{change.step:3}  was  ", "red"))
        yield line(" ".join(change.now), margin=("     now  ", "green"))
    yield line()
    yield line(_later_inputs(made))
    if made.before.outcome != made.outcome:
        was = verdict(made.before.outcome) if made.before.outcome else "It was unfinished."
        yield line((f"That changes the result. Before: {was}", "yellow"))
    yield line()
    yield from board(made)
    if not made.stored:
        yield line(("Nothing has been stored.", "yellow"))


def _later_inputs(made: Amendment) -> str:
    assert made.followed
    followed, again = made.followed, f"Entered again: {counted(made.followed.inputs, 'later input')}."
    if followed.stopped_at is None:
        return f"{again} They all fit." if followed.inputs else "No input follows it."
    left = f"Left undone from there on: {counted(made.dropped, 'input')}."
    return f"{again} Step {followed.stopped_at} no longer fits: {followed.why} {left}"
