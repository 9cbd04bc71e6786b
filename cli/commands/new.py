"""The new command."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...errors import NotFound, Refusal, quote
from ..common import (
    Json,
    Name,
    Rule,
    RulesFile,
    SheetKeys,
    command,
    complete_ruleset,
    house_rules,
    open_log,
    sheet_changes,
)
from ..render.output import complain, emit, say

if TYPE_CHECKING:
    from ...commands.ruleset import Keys, RuleSet


def entrant(ruleset: "RuleSet[Any]", typed: str) -> "Keys":
    """A sheet file or a ready-made fighter, perhaps under another name: `Kay=Knight`."""
    from ...commands.settings import plain_word
    from ...commands.setup import read_sheet
    from ...duels.notation.roster import ready_made, sheet_file

    name, _, source = ("", "", typed) if os.path.exists(typed) else typed.rpartition("=")
    from_file = os.path.isfile(source) or source.endswith(".toml")
    keys = sheet_file(ruleset, Path(source)) if from_file else ready_made(ruleset, source)
    sheet = {plain_word(key): value for key, value in keys.items()} | ({"name": name} if name else {})
    try:
        sheet["name"] = read_sheet(ruleset, {k: v for k, v in sheet.items() if k != "dice"}).name
    except Refusal as refusal:
        raise refusal.at(source if from_file else None) from None
    return sheet


def _head(source: str | None, fighters: list[str], *, ask_dice: bool) -> dict[str, Any]:
    from ...duels.decider.registry import get_ruleset, ruleset_names
    from ...duels.notation.duelfile import read_duel_file
    from ...duels.notation.text import read_file

    if source is not None and source.strip().lower() not in ruleset_names():
        if not os.path.exists(source):
            installed = f"Installed: {', '.join(ruleset_names())}."
            raise NotFound(f"{quote(source)} is neither a rule set nor a file.", installed)
        file = read_duel_file(read_file(source), source)
        head, ruleset = dict(file.head), file.setup.ruleset
        if file.lines:
            head.pop("seed", None)
            complain(f"Only the set-up of {source} is used. 'duellog import' stores its play too.")
        named = zip(head["fighters"], file.setup.sheets, strict=True)
        head["fighters"] = [_with(typed, {"name": sheet.name}) for typed, sheet in named]
        head["fighters"] += [entrant(ruleset, each) for each in fighters]
        return head | {"words": file.setup.words}
    if source is not None and fighters:
        return {"ruleset": source, "fighters": [entrant(get_ruleset(source), each) for each in fighters]}
    from ..interactive.interview import interview

    return interview(source, entrant, ask_dice=ask_dice)


def _with(sheet: "Keys", changes: "Keys") -> "Keys":
    from ...commands.settings import flatten, plain_word

    return {plain_word(key): value for key, value in flatten(sheet).items()} | changes


def new(
    context: typer.Context,
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[RULESET|FILE]", help="A rule set, or a set-up file.", autocompletion=complete_ruleset
        ),
    ] = None,
    fighters: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[FIGHTER]...", help="Sheet files or ready-made fighters; Kay=Knight renames one."
        ),
    ] = None,
    name: Name = None,
    title: Annotated[str | None, typer.Option(metavar="TEXT", help="A title for the story.")] = None,
    dice: Annotated[
        str | None,
        typer.Option(metavar="seeded|table", help="Who rolls. For one fighter: --set NAME.dice=table."),
    ] = None,
    words: Annotated[
        bool, typer.Option("--words", help="Mix a word from each fighter into the seed.")
    ] = False,
    rule: Rule = None,
    rules: RulesFile = None,
    changes: SheetKeys = None,
    json: Json = False,
) -> None:
    """Set a duel up, from sheets or by questions."""
    from ..render.telling import board, handle, story

    log = open_log(context)
    head = _head(source, fighters or [], ask_dice=dice is None)
    changed = sheet_changes(changes, [sheet["name"] for sheet in head["fighters"]])
    position = log.new(
        head["ruleset"],
        [_with(sheet, changed.get(sheet["name"], {})) for sheet in head["fighters"]],
        name=name,
        title=head.get("title", "") if title is None else title,
        house_rules=house_rules(rule, rules, head.get("house_rules")),
        dice=dice or head.get("dice", "seeded"),
        words=words or head.get("words", False),
        seed=head.get("seed"),
    )
    if json:
        emit(position)
        return
    # The players may be looking on.
    say(*story(log.replay(position.id, seat="spectator"), position.fighters), "")
    say(*board(log.show(position.id, seat="spectator")))
    say("", f"To play it: {command(context, 'play', handle(position))}")
