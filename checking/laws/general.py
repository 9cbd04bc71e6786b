"""The laws that every rule set must keep. Each checks the last step of a playout."""

from collections.abc import Callable, Iterator
from functools import cache, lru_cache, reduce
from operator import or_
from random import Random
from typing import Any

import msgspec
from msgspec import Struct

from ...commands.decide import decide
from ...commands.moves import is_disabled
from ...commands.questions import MoveQuestion
from ...commands.ruleset import RuleSet
from ...commands.spelling import as_listed
from ...commands.turn import Turn
from ...duels.notation.lines import read_line, write_line
from ...errors import Refusal, located
from ...events.common import DuelEnded
from ...events.inputs import Draw, Input, Move, Roll, Ruling, Yield
from ..playout import Playout
from .secrecy import leak

#: A round this long is called endless.
LONGEST_ROUND = 10_000
_LONGEST_CIRCLE = 40


class Law(Struct, frozen=True):
    name: str
    #: Says what is wrong, if anything is.
    breach: Callable[[Playout], str | None]
    #: Its cost, in steps of play. A search checks it on about one step in so many.
    cost: int = 1


LAWS: list[Law] = []


def law(name: str, cost: int = 1) -> Callable[[Callable[[Playout], str | None]], Law]:
    def declare(breach: Callable[[Playout], str | None]) -> Law:
        LAWS.append(Law(name, breach, cost))
        return LAWS[-1]

    return declare


@law("an unfinished duel always waits for something")
def waits(duel: Playout) -> str | None:
    state = duel.state
    if state.outcome is not None:
        return None
    asked = set()
    for question in duel.ruleset.waiting(state):
        name = question.fighter
        if name in asked or state.fighter(name).out:
            return f"{name} is asked {'two things at once' if name in asked else 'while out of the duel'}."
        if isinstance(question, MoveQuestion) and not question.moves:
            return f"{name} is asked for a move, and has none."
        asked.add(name)
    return None if asked else "Nobody is asked for anything."


@law("every duel ends")
def ends(duel: Playout) -> str | None:
    steps, state = duel.steps, duel.state
    if state.outcome is not None:
        return None
    if state.round > max(state.rules.round_limit, steps[-1].before.round):
        return f"Round {state.round} begins, beyond the round limit."
    if len(steps) > LONGEST_ROUND and steps[-LONGEST_ROUND].before.round == state.round:
        return f"Round {state.round} has run for {LONGEST_ROUND:,} steps."
    # Dice alone may go round in a circle, as a tie-break does: nobody can choose to stay in it.
    chosen = False
    for number in range(len(steps) - 1, max(len(steps) - _LONGEST_CIRCLE, 0), -1):
        step = steps[number]
        if step.before.round != state.round or isinstance(step.input, Ruling):
            break
        chosen = chosen or type(step.input) is Move
        if chosen and step.before == state:
            return f"Round {state.round} can go on for ever: play is back where it was at step {number - 1}."
    return None


@law("no fighter acts after the end")
def stops(duel: Playout) -> str | None:
    step = duel.steps[-1]
    if step.after.outcome is None:
        return None
    kinds = [type(event) for event in step.events]
    if DuelEnded not in kinds:
        return "The duel has an outcome, and no DuelEnded."
    if later := kinds[kinds.index(DuelEnded) + 1 :]:
        return f"{later[0].__name__} follows DuelEnded."
    again = [step.input] if len(duel.steps) > 1 else []
    return _taken(duel, [*again, *map(Yield, step.after.names)])


def _taken(duel: Playout, inputs: list[Input]) -> str | None:
    for given in inputs:
        try:
            decide(duel.ruleset, duel.state, given)
        except Refusal:
            continue
        return f"'{write_line(given)}' is accepted."
    return None


@cache
def _decoder(ruleset: RuleSet[Any]) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(tuple[reduce(or_, ruleset.evolve), ...])  # type: ignore[misc]


def chance_in_the_rules(what: str) -> str:
    return (
        f"{what}: the same input gave different events. Ask for dice in `waiting`, and never call `random`."
    )


@law("the same input gives the same events", cost=2)
def repeats(duel: Playout) -> str | None:
    step, ruleset, opening = duel.steps[-1], duel.ruleset, len(duel.steps) == 1
    try:
        if opening:
            ruleset.begin(turn := Turn(ruleset.evolve, duel.case.start()))
        else:
            turn = decide(ruleset, step.before, step.input)
    except Exception:
        # It was taken the first time.
        same = False
    else:
        same = (tuple(turn.events), turn.state) == (step.events, step.after)
    return None if same else chance_in_the_rules("The opening" if opening else f"'{write_line(step.input)}'")


@law("events survive encoding", cost=4)
def encodes(duel: Playout) -> str | None:
    events = duel.steps[-1].events
    for event, decoded in zip(
        events, _decoder(duel.ruleset).decode(msgspec.json.encode(events)), strict=True
    ):
        if event != decoded:
            return f"{event} comes back as {decoded}."
    return None


@law("folding any prefix equals the live state", cost=2)
def folds(duel: Playout) -> str | None:
    # Each step starts from the last one's state, so by induction this covers every prefix.
    step = duel.steps[-1]
    folded = reduce(duel.ruleset.evolve, step.events, step.before)
    return None if folded == step.after else f"The events give {_difference(folded, step.after)} in play."


@law("a state is a value that survives encoding", cost=20)
def snapshots(duel: Playout) -> str | None:
    hash(duel.state)
    decoded = msgspec.json.decode(msgspec.json.encode(duel.state), type=duel.ruleset.state)
    return None if decoded == duel.state else f"It comes back with {_difference(decoded, duel.state)} before."


def _difference(one: Struct, other: Struct) -> str:
    name = next(name for name in one.__struct_fields__ if getattr(one, name) != getattr(other, name))
    return f"{name} = {getattr(one, name)}, against {getattr(other, name)}"


def _listed(duel: Playout) -> Iterator[tuple[MoveQuestion, str]]:
    for question in duel.ruleset.questions(duel.state):
        if isinstance(question, MoveQuestion):
            yield from ((question, move) for move in question.moves)


@law("each move's text parses back to itself", cost=8)
def parses(duel: Playout) -> str | None:
    ruleset, names, given = duel.ruleset.under(duel.state.rules), duel.state.names, duel.steps[-1].input
    if isinstance(given, Roll | Draw) and (read := read_line(ruleset, names, write_line(given))) != [given]:
        return f"'{write_line(given)}' is read as {read}."
    found = (_misread(ruleset, names, question, move) for question, move in _listed(duel))
    return next(filter(None, found), None)


@lru_cache(maxsize=2**14)
def _misread(ruleset: RuleSet[Any], names: tuple[str, ...], question: MoveQuestion, move: str) -> str | None:
    if all(info.name != ruleset.kind(move) for info in ruleset.moves):
        return f"'{move}' is listed, and is not in the catalogue of moves."
    if question.answer and ruleset.answers is not None and ruleset.kind(move) not in ruleset.answers:
        return f"'{move}' is listed as an answer, and is not among the rule set's answers."
    match read := read_line(ruleset, names, write_line(Move(question.fighter, move))):
        case [Move(fighter=question.fighter, move=text)] if as_listed(text, question.moves) == move:
            return None
    return f"'{move}' is read as {read}."


@law("every listed move is accepted", cost=50)
def accepts(duel: Playout) -> str | None:
    for question, move in _listed(duel):
        try:
            decide(duel.ruleset, duel.state, Move(question.fighter, move))
        except Exception as error:
            return f"'{question.fighter}: {move}' fails with {explain(error)}"
    return None


@law("every other move is refused, with the state unchanged", cost=150)
def refuses(duel: Playout) -> str | None:
    state = duel.state
    before = msgspec.json.encode(state)
    listed = {Move(question.fighter, move) for question, move in _listed(duel)}
    bare = [info.name for info in duel.ruleset.under(state.rules).moves]
    aimed = [f"{move} at {name}" for move in bare for name in state.names[1:3]]
    played = [step.input.move for step in duel.steps[-50:] if isinstance(step.input, Move)]
    asked = {move.fighter for move in listed}
    others: list[Input] = [
        Move(name, move)
        for name in state.names
        for move in (dict.fromkeys([*bare, *aimed, *played]) if name in asked else bare[:1])
        if Move(name, move) not in listed
    ]
    if taken := _taken(duel, others):
        return taken
    return None if msgspec.json.encode(state) == before else "A refusal changes the state."


@law("no seat sees another's secret", cost=10)
def keeps_secrets(duel: Playout) -> str | None:
    return leak(duel)


@law("every step can be shown, and a bot can play on from any view", cost=50)
def shows(duel: Playout) -> str | None:
    ruleset, state, random = duel.ruleset, duel.state, Random(len(duel.steps))
    for event in duel.steps[-1].events:
        ruleset.narrate(event)
    for seat in (None, *state.names):
        view = ruleset.view(state, seat)
        msgspec.json.encode(ruleset.scene(view))
        for show in filter(None, (ruleset.describe, ruleset.status)):
            msgspec.json.encode([show(view, name) for name in state.names])
        question = ruleset.question_for(state, seat) if seat else None
        if not isinstance(question, MoveQuestion):
            continue
        guess = ruleset.resample(view, random)
        if ruleset.view(guess, seat) != view or ruleset.question_for(guess, question.fighter) != question:
            return f"A resampled state contradicts what {seat} can see."
        for move in question.moves if ruleset.cost else ():
            ruleset.cost(view, question.fighter, move)  # type: ignore[misc]
        move = ruleset.policy(view, question, random) if ruleset.policy else question.moves[0]
        if move not in question.moves and not is_disabled(move, state.rules.disabled_moves):
            return f"The policy chooses '{move}' for {seat}, which is not legal."
    return None


def explain(error: Exception) -> str:
    """A refusal's cause, or a crash with the line that raised it."""
    return f"a refusal: {error.cause}" if isinstance(error, Refusal) else located(error)
