"""How a duel stands after a step: the game's state, and the dice, words and reveals around it."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Generic, TypeVar

from msgspec import Struct, convert
from msgspec.structs import replace

from ...commands.questions import DrawQuestion, Question, RollQuestion
from ...commands.ruleset import RuleSet
from ...commands.settings import nest
from ...events import table
from ...events.common import DiceRolled, Event, SecretEvent
from ...events.inputs import Draw, Roll
from ...projections.state import State
from . import dice

S = TypeVar("S", bound=State)


class Standing(Struct, Generic[S], frozen=True, kw_only=True):
    step: int = 0
    title: str = ""

    # An undo takes these back.
    state: S
    seeded: tuple[str, ...] = ()
    #: How many rolls each fighter has made for each purpose.
    counts: dict[str, int] = {}

    # It leaves these as they are.
    commitment: str = ""
    asks_words: bool = False
    words: dict[str, str] = {}
    #: Those who have still to give a word for this commitment.
    unworded: tuple[str, ...] = ()
    #: The present seed has been public.
    known: bool = False
    #: The referee has revealed the present seed.
    revealed: bool = False
    revealed_at: int = -1
    #: Nothing secret has happened since the last reveal.
    exposed: bool = False
    undone_at: int = -1
    #: The earliest step that an undo may return to.
    floor: int = 0


#: Gives the standing at an earlier step of the same line.
Earlier = Callable[[int], Standing[Any]]


class WordQuestion(Struct, frozen=True):
    fighter: str


def opening(ruleset: RuleSet[Any], opened: table.Opened) -> Standing[Any]:
    rules = convert(nest({**ruleset.older_values, **opened.house_rules}), ruleset.house_rules)
    state = ruleset.start(tuple(convert(nest(sheet), ruleset.sheet) for sheet in opened.sheets), rules)
    return Standing(
        title=opened.title,
        state=state,
        seeded=opened.seeded,
        commitment=opened.commitment,
        asks_words=opened.words,
        unworded=state.names if opened.words else (),
    )


def fold(
    ruleset: RuleSet[Any],
    standing: Standing[Any],
    steps: Iterable[tuple[int, Sequence[Event]]],
    earlier: Earlier,
) -> Standing[Any]:
    """The standing after these numbered steps. Every replay runs through this loop."""
    handler_of = ruleset.evolve.get
    state, counts, exposed, step = standing.state, dict(standing.counts), standing.exposed, standing.step
    for step, events in steps:
        for event in events:
            handler = handler_of(type(event))
            if handler is None:
                standing = replace(standing, state=state, counts=counts, exposed=exposed, step=step)
                standing = _around(ruleset, standing, event, events, earlier)
                state, counts, exposed = standing.state, dict(standing.counts), standing.exposed
                continue
            state = handler(state, event)
            if type(event) is DiceRolled:
                key = f"{event.fighter}:{event.purpose}"
                counts[key] = counts.get(key, 0) + 1
            elif exposed and isinstance(event, SecretEvent):
                exposed = False
    return replace(standing, state=state, counts=counts, exposed=exposed, step=step)


def _around(
    ruleset: RuleSet[Any], now: Standing[Any], event: Event, events: Sequence[Event], earlier: Earlier
) -> Standing[Any]:
    match event:
        case table.Opened():
            return opening(ruleset, event)
        case table.Forked():
            # An undo past a fork's changes would silently drop them.
            changes = any(not isinstance(each, table.Forked | table.DiceKnown) for each in events)
            return replace(now, floor=now.step) if changes else now
        case table.Committed(commitment=commitment, words=words):
            unworded = tuple(now.state.standing()) if words else now.unworded
            return replace(now, commitment=commitment, unworded=unworded, known=False, revealed=False)
        case table.WordGiven(fighter=name, text=text):
            unworded = tuple(each for each in now.unworded if each != name)
            return replace(now, words=now.words | {name: text}, unworded=unworded, floor=now.step)
        case table.DiceChanged(fighter=name, mode=mode):
            seeded = {*now.seeded, name} if mode == "seeded" else set(now.seeded) - {name}
            return replace(now, seeded=tuple(each for each in now.state.names if each in seeded))
        case table.DiceKnown():
            return replace(now, known=True)
        case table.Revealed():
            return replace(now, known=True, revealed=True, revealed_at=now.step, exposed=True)
        case table.Undone(step=step):
            then = earlier(step)
            return replace(now, state=then.state, seeded=then.seeded, counts=then.counts, undone_at=now.step)
    return now


def undo_targets(steps: Iterable[Sequence[Event]]) -> set[int]:
    return {events[0].step for events in steps if events and type(events[0]) is table.Undone}


def awaited(ruleset: RuleSet[Any], standing: Standing[Any]) -> Sequence[Question | WordQuestion]:
    state = standing.state
    words = [WordQuestion(name) for name in standing.unworded if not state.fighter(name).out]
    if words and state.outcome is None:
        return words
    questions = ruleset.questions(state)
    drawing = {each.fighter for each in questions if isinstance(each, DrawQuestion)}
    # Real cards are drawn first: a seeded deal could take one that somebody is already holding.
    if drawing.difference(standing.seeded):
        return [each for each in questions if each.fighter not in drawing.intersection(standing.seeded)]
    return questions


def chance(standing: Standing[Any], question: RollQuestion | DrawQuestion, seed: str) -> Roll | Draw:
    """What the seed answers to this question."""
    name = question.fighter
    words = [standing.words[each] for each in standing.state.names if each in standing.words]
    if isinstance(question, DrawQuestion):
        cards = dice.shuffle(seed, words, standing.state.round, question.deck)
        return Draw(name, tuple(cards[: question.count]))
    earlier = standing.counts.get(f"{name}:{question.purpose}", 0)
    return Roll(name, dice.roll(seed, words, name, question.purpose, earlier, question.count, question.sides))
