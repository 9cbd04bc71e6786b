"""The play command."""

import sys
from typing import Annotated

import typer

from ..common import Duel, assignment, command, open_log
from ..render.output import say


def play(
    context: typer.Context,
    duel: Duel,
    seat: Annotated[
        str | None,
        typer.Option(
            "--as", metavar="SEAT", help="Play one fighter, or referee. Else the players share the keyboard."
        ),
    ] = None,
    bot: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=KIND", help="Let random, greedy or search play a fighter."),
    ] = None,
    stay: Annotated[
        bool, typer.Option("--stay", help="Keep the prompt once the duel is over, to amend or comment.")
    ] = False,
) -> None:
    """Play a duel at a prompt."""
    from ..interactive.session import Session, ask_plainly
    from ..render.telling import handle

    session = Session(
        open_log(context), duel, seat, dict(assignment(each, "NAME=KIND") for each in bot or ())
    )
    if at_a_terminal := sys.stdin.isatty() and sys.stdout.isatty():
        from ..interactive.prompt import Prompt

        session.run(Prompt(session.moved_on).ask, stay=stay)
    else:
        session.run(ask_plainly, stay=stay)
    position = session.position
    if position.outcome is None:
        resume = command(context, "play", handle(position))
        say(f"Every step up to {position.step} is stored. To resume: {resume}")
    elif at_a_terminal and not stay:
        again = command(context, "play", handle(position), *(("--as", seat) if seat else ()), "--stay")
        say(f"To go back over it: {again}")
    raise typer.Exit(1 if session.refused and not sys.stdin.isatty() else 0)
