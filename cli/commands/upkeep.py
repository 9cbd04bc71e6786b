"""The commands that look after a store: backup and rebuild."""

from typing import TYPE_CHECKING, Annotated

import typer

from ..common import Json, given_db, open_log
from ..render.output import complain, counted, emit, line, progress, say

if TYPE_CHECKING:
    from ...api import DuelLog


def open_existing(context: typer.Context, *, unless: bool = False) -> "DuelLog":
    from ...api import existing_store

    if not unless:
        existing_store(given_db(context) or None)
    return open_log(context)


def backup(
    context: typer.Context,
    to: Annotated[
        str,
        typer.Argument(
            metavar="TO", help="A new SQLite file, a folder to make one in, or an empty PostgreSQL database."
        ),
    ],
    json: Json = False,
) -> None:
    """Copy the whole store, secrets included, while play goes on."""
    if to == "-":
        raise typer.BadParameter(
            "a backup is a database, so it cannot go to standard output.", param_hint="TO"
        )
    from ...api import DuelLog

    with progress("Copying") as advance:
        made = DuelLog.backup_of(given_db(context), to, progress=advance)
    emit(made) if json else say(f"Backed up {counted(made.duels, 'duel')} to {made.to}")
    if made.notice:
        complain(made.notice)


def rebuild(context: typer.Context, json: Json = False) -> None:
    """Remake the lists and snapshots from the steps."""
    log = open_existing(context)
    with progress("Rebuilding") as advance:
        done = log.rebuild(progress=advance)
    if json:
        emit(done)
    else:
        for each in done.damaged:
            where = "" if each.step is None else f", step {each.step}"
            say(
                line(
                    ("SKIPPED" if each.check == "rules" else "DAMAGED", "bold red"),
                    f" {each.duel}{where}: {each.message}",
                )
            )
        mended = f"{done.mended:,} mended" if done.mended else "none needed mending"
        say(f"Rebuilt {counted(done.duels - len(done.damaged), 'duel')}: {mended}.")
        if done.notice:
            say(done.notice)
        if done.damaged:
            say(f"Left {counted(len(done.damaged), 'duel')} untouched. duellog audit tells more.")
    raise typer.Exit(0 if done.ok else 1)
