"""The legal moves, numbered, as `play` offers them."""

from ...api import Choice
from ...commands.moves import split_target
from ...projections.narration import listed
from ..render.output import Piece, StyledLine, line, table, text


def numbered(choices: list[Choice]) -> dict[str, Choice]:
    """Moves that end in a number go by that, so that 1 is never `push 0`."""
    own = {each.move.split()[-1]: each for each in choices}
    if len(own) == len(choices) and all(map(str.isdigit, own)):
        return own
    return {str(number): each for number, each in enumerate(choices, 1)}


def menu(choices: list[Choice]) -> list[StyledLine]:
    """A row a move. A cost and help that only repeat the row above are left out."""
    rows: list[list[Piece]] = []
    above = None
    for number, each in numbered(choices).items():
        about = text((f"{each.cost}. " if each.cost else "", "cyan"), each.help)
        rows.append([(number, "dim"), (each.move, "bold"), "" if about == above else about])
        above = about
    return table(rows, right=[0], indent=2)


def short_menu(choices: list[Choice]) -> list[StyledLine]:
    """For a small terminal: a row a cost, and each move once, whomever it may be aimed at."""
    targets = dict.fromkeys(filter(None, (split_target(each.move)[1] for each in choices)))
    by_cost: dict[str, dict[str, str]] = {}
    for number, each in numbered(choices).items():
        by_cost.setdefault(each.cost, {})[split_target(each.move)[0]] = "" if targets else f"{number} "
    rows = [
        (
            (cost, "cyan"),
            text(", ").join(text((number, "dim"), (move, "bold")) for move, number in moves.items()),
        )
        for cost, moves in by_cost.items()
    ]
    aim = f"Aim with {listed((f'at {name}' for name in targets), 'or')}. " if targets else ""
    return [*table(rows, indent=2), line(aim, ("Tab, or 'moves', explains each.", "dim"), margin="  ")]
