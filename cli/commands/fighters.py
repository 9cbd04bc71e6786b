"""The fighters command."""

from typing import TYPE_CHECKING, Annotated

import typer

from ..common import Json, complete_ruleset, open_log
from ..render.output import Piece, complain, emit, say, table

if TYPE_CHECKING:
    from ...api import StoredFighter

_HEADINGS = ["fighter", "rules", "won", "lost", "drawn", "live", "latest duel", "wounds"]


def _row(each: "StoredFighter") -> list[Piece]:
    from ...projections.narration import wounds_in_words

    record = map(str, (each.wins, each.losses, each.draws, each.unfinished))
    latest = each.duel_name or each.duel
    return [(each.name, "bold"), each.ruleset, *record, latest, wounds_in_words(each.wounds)]


def fighters(
    context: typer.Context,
    ruleset: Annotated[
        str | None, typer.Argument(help="Only this rule set's.", autocompletion=complete_ruleset)
    ] = None,
    json: Json = False,
) -> None:
    """List the stored fighters, with their records."""
    found = open_log(context).fighters(ruleset)
    if json:
        emit(found)
    elif found:
        say(*table(list(map(_row, found)), _HEADINGS))
    else:
        say("No fighter is stored yet. Whoever fights a duel is kept, under their name.")
    for notice in dict.fromkeys(each.notice for each in found if each.notice):
        complain(notice)
