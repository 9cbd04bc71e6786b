"""The notify command."""

from typing import TYPE_CHECKING, Annotated

import typer

from ..common import Json, command, open_log
from ..render.output import Piece, complain, counted, emit, say, table
from ..system import read_line

if TYPE_CHECKING:
    from ...api import Address


def _row(each: "Address") -> list[Piece]:
    scope = f"{each.seat} in {each.duel}" if each.seat else each.duel or "the whole store"
    failing = f"{counted(each.failures, 'failure')}; next try at {each.next_try}" if each.failures else ""
    return [(each.id, "bold"), f"{each.service}://...", scope, ("paused" if each.paused else failing, "red")]


def _tell_of_pause(context: typer.Context, found: "list[Address]") -> None:
    from ...api import PAUSED

    if any(each.paused for each in found):
        complain(f"{PAUSED} If it has replaced the original: {command(context, 'notify', '--resume')}")


def notify(
    context: typer.Context,
    url: Annotated[
        str | None, typer.Argument(help="An Apprise URL to add; - reads it from standard input.")
    ] = None,
    duel: Annotated[str | None, typer.Option("--duel", metavar="DUEL", help="Only this duel.")] = None,
    seat: Annotated[str | None, typer.Option(metavar="NAME", help="Only this fighter's turns in it.")] = None,
    remove: Annotated[str | None, typer.Option(metavar="ID", help="Remove this address.")] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Resume the addresses in a copy of a store.")
    ] = False,
    send: Annotated[bool, typer.Option("--send", help="Send what is due, as serve does.")] = False,
    wait: Annotated[bool, typer.Option("--wait", help="Go on sending, until Ctrl-C.")] = False,
    json: Json = False,
) -> None:
    """List or set where turn notifications are sent."""
    if sum([url is not None, remove is not None, resume, send or wait]) > 1:
        raise typer.BadParameter("give one of a URL, --remove, --resume and --send.")
    if (seat is not None and url is None) or (
        duel is not None and (remove is not None or resume or send or wait)
    ):
        raise typer.BadParameter("--duel and --seat go with a URL.")
    log = open_log(context)
    if send or wait:
        sent = log.announce(wait=wait)
        emit({"sent": sent}) if json else say(f"Sent {counted(sent, 'message')}.")
        _tell_of_pause(context, found := log.addresses())
        raise typer.Exit(1 if any(each.failures and not each.paused for each in found) else 0)
    if resume:
        found = log.resume_addresses()
        said = f"Resumed {', '.join(each.id for each in found)}." if found else "No address is paused."
        emit(found) if json else say(said)
    elif remove is not None:
        gone = log.remove_address(remove)
        emit(gone) if json else say(f"Address {gone.id} is removed.")
    elif url is not None:
        added = log.notify(read_line() if url == "-" else url, duel=duel, seat=seat)
        sender = f"Messages go out while a server runs, or: {command(context, 'notify', '--wait')}"
        emit(added) if json else say(*table([_row(added)]), sender)
    elif json:
        emit(log.addresses(duel))
    elif found := log.addresses(duel):
        say(*table(list(map(_row, found)), ["id", "address", "for", ""]))
        _tell_of_pause(context, found)
    else:
        say("No address is set.")
