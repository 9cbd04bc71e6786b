"""A rule set's reference, and sheets, as lines of text."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ...commands.settings import flatten
from ...duels.notation.reference import KeyInfo, Rules
from ...projections.narration import written
from .output import Piece, StyledLine, line, table, text

if TYPE_CHECKING:
    from ...api import Sheets


def _keys(values: dict[str, Any]) -> str:
    return ", ".join(
        f"{key}={written(value)}" for key, value in values.items() if key != "name" and value != ""
    )


def sheet_rows(sheets: Iterable[dict[str, Any]]) -> list[StyledLine]:
    return table([((sheet["name"], "bold"), _keys(flatten(sheet))) for sheet in sheets], indent=2)


def sheets_in_force(sheets: "Sheets", rules: Rules) -> Iterator[StyledLine]:
    usual = {info.key: written(info.default) for info in rules.house_rules}
    changed = {key: value for key, value in sheets.house_rules.items() if written(value) != usual.get(key)}
    changed = {key: value for key, value in changed.items() if value or key in usual}
    yield line(("Sheets", "bold"))
    yield from sheet_rows(sheets.sheets)
    yield line(("House rules", "bold"))
    yield line(f"{_keys(changed)}; the rest are the defaults." if changed else "The defaults.", margin="  ")


def _default(info: KeyInfo) -> Piece:
    if info.required:
        return " (required)", "yellow"
    return "" if info.default in (None, "") else (f" = {written(info.default)}", "cyan")


def _described(keys: Iterable[KeyInfo]) -> list[StyledLine]:
    rows = [
        (text(each.key, _default(each)), text(f"{each.help}; " if each.help else "", (each.takes, "dim")))
        for each in keys
    ]
    return table(rows, indent=2)


def summary(rules: Rules) -> Piece:
    fewest, most = rules.fighters
    count = f"{most if fewest == most else f'{fewest} to {most}'} fighters"
    if rules.credit.startswith(rules.title):
        return f"{rules.credit}. For {count}."
    return f"{rules.title}, for {count}. {rules.credit}"


def reference(rules: Rules) -> Iterator[StyledLine]:
    yield line((rules.name, "bold"), f" (version {rules.version}): ", summary(rules))
    moves = [
        (each.move, text((f"{each.cost}. " if each.cost else "", "cyan"), each.help)) for each in rules.moves
    ]
    sections: dict[str, Iterable[StyledLine]] = {
        "Moves": table(moves, indent=2),
        "Sheet keys": _described([*rules.sheet, *rules.alternatives]),
        "House rules": _described(rules.house_rules),
        'A move that house rules add, under [house_rules.moves."NAME"]': _described(rules.move_keys),
        "The referee can set any sheet key, and": _described(rules.settable),
        "Rulings": (line(f"referee: {form}", margin="  ") for form in rules.rulings),
        "Ready-made fighters": sheet_rows(rules.ready_made),
    }
    for title, lines in sections.items():
        if lines := list(lines):
            yield from (line(), line((title, "bold")), *lines)
