"""The events that each kind of record must hold. Play and audit both ask here."""

from typing import Any

from msgspec.structs import replace

from ...commands import rulings, setup
from ...commands.decide import awaited as awaited_in_game
from ...commands.decide import decide
from ...commands.names import find_name
from ...commands.ruleset import RuleSet
from ...commands.settings import keys_of
from ...commands.turn import Turn
from ...errors import IllegalMove, OutOfTurn
from ...events import inputs, table
from ...events.common import Event
from ...events.inputs import Input
from ...projections.narration import listed
from .setup import SetUp
from .state import Standing, WordQuestion, awaited


def opening_events(set_up: SetUp, commitment: str) -> list[Event]:
    ruleset = set_up.ruleset
    opened = table.Opened(
        ruleset.name,
        ruleset.version,
        set_up.title,
        setup.plain(set_up.rules),
        tuple(map(setup.plain, set_up.sheets)),
        set_up.seeded,
        set_up.words,
        commitment,
    )
    return [opened, *setup.begin(ruleset, set_up.sheets, set_up.rules).events]


def set_up_of(ruleset: RuleSet[Any], standing: Standing[Any]) -> SetUp:
    state = standing.state
    return SetUp(ruleset, state.sheets, state.rules, standing.title, standing.seeded, standing.asks_words)


def wordless(ruleset: RuleSet[Any], standing: Standing[Any]) -> list[str]:
    if not standing.unworded:
        return []
    return [each.fighter for each in awaited(ruleset, standing) if isinstance(each, WordQuestion)]


def allowed(ruleset: RuleSet[Any], standing: Standing[Any], seat: str) -> str:
    """What the duel is waiting for, in words fit for this seat."""
    if names := wordless(ruleset, standing):
        return f"{listed(names)} must first give a word for the dice: '{names[0]}: word TEXT'."
    return awaited_in_game(ruleset, standing.state, seat)


def judge(ruleset: RuleSet[Any], standing: Standing[Any], given: Input, seat: str) -> list[Event]:
    """A step's events, or a refusal fit for `seat` to read."""
    state = standing.state
    match given:
        case inputs.Note(text=text):
            return [table.Noted(text)]
        case inputs.Secret(text=text):
            return [table.SecretNoted(text)]
        case inputs.Reveal():
            return [table.Revealed()]
        case inputs.Undo():
            return _undo(standing, given)
        case inputs.Commit(commitment=commitment) if state.outcome is None:
            return [table.Committed(commitment, standing.asks_words)]
        case inputs.SetDice(fighter=name, mode=mode) if state.outcome is None:
            return [table.DiceChanged(find_name(name, state.names), mode)]
        case inputs.Word(fighter=name, text=text) if name in wordless(ruleset, standing):
            return [table.WordGiven(name, text)]
        case inputs.Move() | inputs.Roll() | inputs.Draw() | inputs.Word() if wordless(ruleset, standing):
            raise OutOfTurn("The duel is waiting for words.", allowed(ruleset, standing, seat))
    return decide(ruleset, state, given, seat).events


def _undo(standing: Standing[Any], undo: inputs.Undo) -> list[Event]:
    if standing.floor >= standing.step or not standing.floor <= undo.step < standing.step:
        why = "Words, and a fork's changes, cannot be undone. " if standing.floor else ""
        span = f"steps {standing.floor} to {standing.step - 1}"
        hint = (
            f"Undo can return to {span}." if standing.floor < standing.step else "There is nothing to undo."
        )
        raise IllegalMove(f"Play cannot return to step {undo.step}.", why + hint)
    return [table.Undone(undo.step), *([table.DiceKnown()] if undo.known and not standing.known else [])]


def fork_events(ruleset: RuleSet[Any], standing: Standing[Any], fork: inputs.Fork) -> list[Event]:
    events: list[Event] = [table.Forked(fork.parent, standing.step)]
    if fork.rules or fork.sheets:
        if standing.state.outcome is not None:
            raise IllegalMove(
                f"The duel is over at step {standing.step}, so a change there would do nothing."
            )
        events += (_reopened if standing.step == 0 else _changed)(ruleset, standing, fork)
    if fork.dice == "same":
        if fork.commitment != standing.commitment:
            raise IllegalMove("A fork with the same dice keeps its parent's commitment.")
        return [*events, table.DiceKnown()] if fork.known else events
    mode: inputs.DiceMode = "seeded" if fork.dice == "fresh" else "table"
    changing = [name for name in standing.state.names if (name in standing.seeded) != (mode == "seeded")]
    return [
        *events,
        *(table.DiceChanged(name, mode) for name in changing),
        table.Committed(fork.commitment, False),
    ]


def _changed(ruleset: RuleSet[Any], standing: Standing[Any], fork: inputs.Fork) -> list[Event]:
    turn = Turn(ruleset.evolve, standing.state)
    rulings.change_rules(ruleset, turn, fork.rules)
    for name, changes in fork.sheets.items():
        for key, value in changes.items():
            rulings.set_value(ruleset, turn, rulings.still_standing(turn, name), key, value)
    ruleset.resume(turn)
    return turn.events


def _reopened(ruleset: RuleSet[Any], standing: Standing[Any], fork: inputs.Fork) -> list[Event]:
    """Before anything has happened, the duel is simply set up anew, so that round 1 has the changes too."""
    sheet_keys = {*keys_of(ruleset.sheet), *ruleset.shorthands}
    sheets, values = [], {}
    for sheet in standing.state.sheets:
        changes = {rulings.settable_key(ruleset, k): v for k, v in fork.sheets.get(sheet.name, {}).items()}
        if "name" in changes:
            raise IllegalMove("A fighter's name cannot change during a duel.")
        written = {key: value for key, value in changes.items() if key in sheet_keys}
        sheets.append(setup.plain(setup.read_sheet(ruleset, written, over=sheet)))
        values[sheet.name] = {key: value for key, value in changes.items() if key not in sheet_keys}
    rules = setup.read_house_rules(ruleset, fork.rules, over=standing.state.rules)
    anew = replace(set_up_of(ruleset, standing), sheets=setup.read_sheets(ruleset, sheets), rules=rules)
    events = opening_events(anew, standing.commitment)
    if not any(values.values()):
        return events
    begun = replace(standing, state=setup.begin(ruleset, anew.sheets, rules).state)
    return events + _changed(ruleset, begun, replace(fork, rules={}, sheets=values))
