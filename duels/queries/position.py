"""A duel at one step, as one seat sees it."""

from collections.abc import Iterator
from typing import Any

from msgspec import UNSET, Struct, UnsetType, to_builtins

from ...commands.decide import decide, may_see
from ...commands.questions import DrawQuestion, MoveQuestion, Question, RollQuestion
from ...commands.ruleset import RuleSet
from ...commands.settings import flatten
from ...commands.setup import plain
from ...errors import IllegalMove
from ...events.common import SecretEvent
from ...events.inputs import REFEREE, Move
from ...projections.narration import written
from ...projections.state import Outcome
from ...store import derived
from ..decider.state import Standing, WordQuestion, awaited
from .seat_view import Sight


class Followed(Struct, frozen=True):
    """How far a fork could go on with its parent's inputs."""

    inputs: int
    #: The parent's first step that did not fit, or None if they all did.
    stopped_at: int | None
    why: str


class Position(Struct, frozen=True, kw_only=True):
    id: str
    name: str | None
    title: str
    ruleset: str
    step: int
    round: int
    fighters: dict[str, dict[str, Any]]
    #: Each fighter's values in one line.
    status: dict[str, str]
    #: What lies between the fighters: who has the momentum, the card led.
    scene: dict[str, Any]
    waiting: dict[str, dict[str, Any]]
    outcome: Outcome | None
    #: The fighters whose dice duellog rolls.
    seeded: tuple[str, ...]
    #: Their seed has been public.
    known_dice: bool
    #: Only from a fork that follows its parent.
    followed: Followed | UnsetType = UNSET
    #: Only where an import or a reveal has a consequence that the user should know.
    notice: str | UnsetType = UNSET


class Choice(Struct, frozen=True):
    """A legal move, as a prompt or a button shows it."""

    move: str
    cost: str
    help: str
    #: Other seats are not told of it yet, so a shared screen should not show it being chosen.
    secret: bool = False


class Sheets(Struct, frozen=True):
    """The sheets and house rules in force at a step. They are public."""

    sheets: list[dict[str, Any]]
    house_rules: dict[str, Any]


def describe(ruleset: RuleSet[Any], view: Any, name: str) -> dict[str, Any]:
    values: dict[str, Any] = to_builtins(
        ruleset.describe(view, name) if ruleset.describe else view.fighter(name)
    )
    return {key: _as_json(value) for key, value in values.items() if key != "name"}


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_json(each) for key, each in value.items()}
    return list(map(_as_json, value)) if isinstance(value, list | tuple) else value


def _status(ruleset: RuleSet[Any], view: Any, name: str) -> str:
    if ruleset.status:
        return ruleset.status(view, name)
    values = flatten(describe(ruleset, view, name))
    return ", ".join(
        f"{key} {written(value)}" for key, value in values.items() if value not in ("", None, [])
    )


def _asked(question: Question | WordQuestion, seat: str) -> dict[str, Any]:
    match question:
        case MoveQuestion():
            return {"moves": list(question.moves) if may_see(question, seat) else []}
        case RollQuestion(count=count, sides=sides, purpose=purpose):
            return {"roll": f"{count}d{sides}", "for": purpose}
        case DrawQuestion(count=count):
            return {"draw": count}
    return {"word": True}


def position(sight: Sight, standing: Standing[Any]) -> Position:
    line, ruleset = sight.line, sight.line.ruleset
    view = sight.state(standing)
    seat = REFEREE if sight.sees_all(standing) else sight.seat
    playing = bool(standing.seeded) and view.outcome is None
    # A reveal in a relative gives away this duel's dice too, though its own log cannot show that.
    given_away = playing and standing is line.now and derived.seed_revealed(line.tx, standing.commitment)
    return Position(
        id=line.duel,
        name=line.name,
        title=standing.title,
        ruleset=ruleset.name,
        step=standing.step,
        round=view.round,
        fighters={name: describe(ruleset, view, name) for name in view.names},
        status={name: _status(ruleset, view, name) for name in view.names},
        scene=_as_json(to_builtins(ruleset.scene(view))),
        waiting={each.fighter: _asked(each, seat) for each in awaited(ruleset, standing)},
        outcome=view.outcome,
        seeded=standing.seeded,
        known_dice=bool(standing.seeded) and (standing.known or given_away),
    )


def choices(sight: Sight, standing: Standing[Any]) -> dict[str, list[Choice]]:
    ruleset, view = sight.line.ruleset, sight.state(standing)
    catalogue = {info.name: info for info in ruleset.moves}

    def offered(name: str, moves: list[str]) -> Iterator[Choice]:
        secret = bool(moves) and _is_secret(ruleset, standing.state, Move(name, moves[0]))
        for move in moves:
            info = catalogue[ruleset.kind(move)]
            yield Choice(
                move, ruleset.cost(view, name, move) if ruleset.cost else info.cost, info.help, secret
            )

    waiting = position(sight, standing).waiting
    return {name: list(offered(name, asked["moves"])) for name, asked in waiting.items() if "moves" in asked}


def _is_secret(ruleset: RuleSet[Any], state: Any, move: Move) -> bool:
    try:
        events = decide(ruleset, state, move).events
    except IllegalMove:
        return False
    return bool(events) and isinstance(events[0], SecretEvent)


def sheets(standing: Standing[Any]) -> Sheets:
    return Sheets([plain(sheet) for sheet in standing.state.sheets], plain(standing.state.rules))


def asked_in_words(name: str, asked: dict[str, Any]) -> str:
    """One entry of a position's `waiting`."""
    if "roll" in asked:
        return f"{name} is to roll {asked['roll']} for {asked['for']}."
    if "draw" in asked:
        return f"{name} is to draw {asked['draw']} {'card' if asked['draw'] == 1 else 'cards'}."
    if "word" in asked:
        return f"{name} is to give a word for the dice."
    return f"{name} may: {', '.join(asked['moves'])}." if asked["moves"] else f"{name} is to choose a move."
