"""The commands that only look: show, sheets, replay, diff, tree, list and stats."""

import os
import sys
from itertools import chain
from typing import Annotated

import typer

from ..common import At, Duel, Json, Seat, command, complete_ruleset, duel_argument, open_log, say_if_private
from ..render.output import complain, emit, emit_list, say
from . import files

Ruleset = Annotated[
    str | None,
    typer.Option("--ruleset", metavar="NAME", help="Only this rule set.", autocompletion=complete_ruleset),
]


DuelOrFile = Annotated[str, duel_argument("DUEL|FILE", "A stored duel, a .duel file or a jsonl export.")]


def _is_file(target: str) -> bool:
    """A file that merely has a duel's name does not hide the duel."""
    is_path = bool(os.path.splitext(target)[1] or os.path.dirname(target))
    return is_path and os.path.exists(target) and not os.path.isdir(target)


def show(
    context: typer.Context, duel: DuelOrFile, at: At = None, seat: Seat = None, json: Json = False
) -> None:
    """Show the position."""
    from ..render.telling import board, standing_orders

    if _is_file(duel):
        files.show(duel, at, seat, json)
        return
    log = open_log(context)
    position = log.show(duel, at=at, seat=seat)
    if json:
        emit(position)
    else:
        live = at is None and position.outcome is None
        say(*board(position), *standing_orders(log.orders(position.id, seat=seat) if live else {}))


def sheets(context: typer.Context, duel: Duel, at: At = None, json: Json = False) -> None:
    """Show a duel's sheets and house rules."""
    from ..render.reference import sheets_in_force

    log = open_log(context)
    in_force = log.sheets(duel, at=at)
    emit(in_force) if json else say(*sheets_in_force(in_force, log.rules(log.show(duel).ruleset)))
    say_if_private(log, duel)


def replay(
    context: typer.Context,
    duel: DuelOrFile,
    first: Annotated[int, typer.Option("--from", metavar="STEP", help="The first step.")] = 0,
    last: Annotated[int | None, typer.Option("--to", metavar="STEP", help="The last step.")] = None,
    step: Annotated[bool, typer.Option("--step", help="Walk through it with the keys.")] = False,
    seat: Seat = None,
    json: Json = False,
) -> None:
    """Tell the story, with its arithmetic."""
    from ...api import PAGE
    from ..render import telling

    if step and (json or not (sys.stdin.isatty() and sys.stdout.isatty())):
        raise typer.BadParameter("it needs a terminal, and cannot print JSON.", param_hint="--step")
    if _is_file(duel):
        files.replay(duel, first, last, step, seat, json)
        return
    log = open_log(context)
    duel, first, last = log.step_range(duel, first, last)
    # A page at a time, with no transaction open while a reader takes theirs.
    starts = range(first, last + 1, PAGE)
    pages = (log.replay(duel, first=start, last=min(start + PAGE - 1, last), seat=seat) for start in starts)
    if json:
        emit_list(pages)
        say_if_private(log, duel)
        return
    end = log.show(duel, at=last, seat=seat)
    if step:
        from ..interactive.stepper import Stepper

        at = Stepper([*chain(*pages)], lambda at: log.show(duel, at=at, seat=seat)).run()
        say(f"To fork it there: {command(context, 'fork', telling.handle(end), '--at', at)}")
    else:
        for page in pages:
            say(*telling.story(page, end.fighters))
        say("", *telling.board(end))


def diff(
    context: typer.Context,
    a: Annotated[str, duel_argument("A", "One duel.")],
    b: Annotated[str, duel_argument("B", "The other.")],
    seat: Seat = None,
    json: Json = False,
) -> None:
    """Show where two duels diverge, and how each ends."""
    from ..render.telling import differences

    found = open_log(context).diff(a, b, seat=seat)
    emit(found) if json else say(*differences(found))


def tree(context: typer.Context, duel: Duel, json: Json = False) -> None:
    """Show a duel's family of forks."""
    from ..render.telling import family

    duels = open_log(context).tree(duel)
    emit(duels) if json else say(*family(duels))


def list_duels(
    context: typer.Context,
    ruleset: Ruleset = None,
    fighter: Annotated[str | None, typer.Option(metavar="NAME", help="Only this fighter's.")] = None,
    status: Annotated[
        str | None, typer.Option(metavar="live|over", help="Only live or finished duels.")
    ] = None,
    archived: Annotated[bool, typer.Option("--archived", help="Include archived duels.")] = False,
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=10**9, help="How many to a page.")] = 50,
    after: Annotated[str | None, typer.Option(metavar="DUEL", help="Start the list after this duel.")] = None,
    json: Json = False,
) -> None:
    """List the stored duels, newest first."""
    from ..render.telling import listing

    found = open_log(context).list(
        ruleset=ruleset, fighter=fighter, status=status, archived=archived, limit=limit + 1, after=after
    )
    page = found[:limit]
    if json:
        emit(page)
    elif page:
        say(*listing(page))
    else:
        narrowed = ruleset or fighter or status or after
        say("No duel matches." if narrowed else "No duels to list. 'duellog new' sets one up.")
    if len(found) > limit:
        complain(f"There are more: add --after {page[-1].id}")


def stats(
    context: typer.Context,
    duel: Annotated[str | None, duel_argument("[DUEL]")] = None,
    fighter: Annotated[str | None, typer.Option(metavar="NAME", help="A fighter, across duels.")] = None,
    ruleset: Ruleset = None,
    forks: Annotated[bool, typer.Option("--forks", help="Count a fighter's forks too.")] = False,
    simulated: Annotated[bool, typer.Option("--simulated", help="Count the duels of sweeps too.")] = False,
    seat: Seat = None,
    json: Json = False,
) -> None:
    """Count wins, hit rates and damage by move."""
    from ..render.figures import statistics

    if duel is not None and not (fighter or ruleset or forks or simulated):
        found = open_log(context).stats(duel, seat=seat)
    elif fighter and duel is None and seat in (None, "referee"):
        found = open_log(context).career(fighter, ruleset=ruleset, forks=forks, simulated=simulated)
    else:
        raise typer.BadParameter(
            "give DUEL [--as SEAT], or --fighter NAME [--ruleset NAME] [--forks] [--simulated]."
        )
    emit(found) if json else say(*statistics(found))
    if found.notice:
        complain(found.notice)
