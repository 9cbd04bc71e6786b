"""`show` and `replay` of a file. Neither opens a store."""

from ..render.output import complain, emit, say


def show(path: str, at: int | None, seat: str | None, json: bool) -> None:
    from ...api import OpenFile
    from ..render.telling import board

    position = OpenFile(path, seat).show(at)
    emit(position) if json else say(*board(position))
    if position.notice:
        complain(position.notice)


def replay(path: str, first: int, last: int | None, stepping: bool, seat: str | None, json: bool) -> None:
    from ...api import OpenFile
    from ..render.telling import board, story

    file = OpenFile(path, seat)
    steps, known = file.replay(first, last), file.stream.known_until
    end = file.show(steps[-1].step if steps[-1].step <= known else None)
    if json:
        emit(steps)
    elif stepping:
        from ..interactive.stepper import Stepper

        # The keys show a position beside each step.
        Stepper(file.replay(min(first, known), end.step), file.show).run()
    else:
        say(*story(steps, end.fighters))
        if end.step == steps[-1].step:
            say("", *board(end))
    if end.notice:
        complain(end.notice)
