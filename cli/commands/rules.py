"""The rules command."""

from typing import Annotated

import typer

from ..common import Json, complete_ruleset
from ..render.output import deliver, emit, say, table


def rules(
    ruleset: Annotated[
        str | None,
        typer.Argument(
            metavar="[RULESET]", help="Leave it out to list the rule sets.", autocompletion=complete_ruleset
        ),
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="Print a ready-made fighter as a sheet file.")
    ] = None,
    json: Json = False,
) -> None:
    """List moves, sheet keys and house rules."""
    import tomli_w

    from ...api import get_ruleset, ruleset_names
    from ...duels.notation.reference import rules_of
    from ...duels.notation.roster import ready_made
    from ..render.reference import reference, summary

    if ruleset is None:
        if sheet is not None:
            raise typer.BadParameter("name the rule set too.", param_hint="--sheet")
        every = [rules_of(get_ruleset(name)) for name in ruleset_names()]
        listed = table([((each.name, "bold"), summary(each)) for each in every])
        emit(every) if json else say(
            *listed, "", "'duellog rules RULESET' gives its moves, keys and house rules."
        )
    elif sheet is not None:
        keys = ready_made(get_ruleset(ruleset), sheet)
        emit(keys) if json else deliver(tomli_w.dumps(keys), None)
    else:
        found = rules_of(get_ruleset(ruleset))
        emit(found) if json else say(*reference(found))
