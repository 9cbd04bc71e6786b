"""Reads a stored duel into what a review needs, so that the store is let go before the long work."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ...commands.questions import MoveQuestion
from ...duels.decider.state import Standing
from ...duels.notation.lines import write_line
from ...duels.queries.knowledge import Known, known
from ...duels.queries.seat_view import Seen, Sight
from ...duels.repository.codec import decode_input
from ...events.inputs import REFEREE, Draw, FighterInput, Input, Move, Roll
from ...events.table import Hidden, Undone


class Decision(Struct, frozen=True):
    """A move, with what the mover knew. It is judged by that, never with hindsight."""

    known: Known
    question: MoveQuestion
    move: str


class Moment(Struct, frozen=True, kw_only=True):
    step: int
    round: int
    fighter: str | None
    line: str | None
    undone: bool
    #: It counts toward the totals: it is neither undone nor an undo.
    stands: bool
    #: What its swing is put down to: "luck", "choice" or "ruling".
    cause: str
    decision: Decision | None
    after: Known
    #: What play goes on from. It differs from `after` where a fork changed something.
    then: Known


def _decision(sight: Sight, before: Standing[Any], given: Move) -> Decision | None:
    """None unless this seat knows all that the mover knew."""
    ruleset, ours = sight.line.ruleset, known(sight, before)
    question = ruleset.question_for(before.state, given.fighter)
    # Under an older version of the rules, the move may have been legal where it is not now.
    if not isinstance(question, MoveQuestion) or given.move not in question.moves:
        return None
    theirs = before.state if before.exposed else ruleset.view(before.state, given.fighter)
    outsider = ours.hidden and sight.seat != given.fighter
    if outsider and (question.secret or ruleset.view(ours.state, given.fighter) != theirs):
        return None
    return Decision(Known(theirs, theirs != before.state), question, given.move)


def _whose(seen: Seen, given: Input | None) -> str | None:
    if given is not None:
        return given.fighter if isinstance(given, FighterInput) else None
    owner = next(event.owner for event in seen.events if isinstance(event, Hidden))
    return None if owner == REFEREE else owner


def moments(sight: Sight) -> list[Moment]:
    found: list[Moment] = []
    before = None
    for entry, seen in zip(sight.line.walk(), sight.records(), strict=True):
        record, here = entry.record, known(sight, entry.standing)
        if record.parent is not None:
            found[-1] = replace(found[-1], then=here)
        else:
            given = None if seen.sealed else decode_input(record.input)
            decision = _decision(sight, before, given) if before and isinstance(given, Move) else None
            fighter = _whose(seen, given)
            # To a seat that could not see the options, a move only brings something hidden to light.
            lucky = given is None or (isinstance(given, Roll | Draw | Move) and not decision)
            found.append(
                Moment(
                    step=record.step,
                    round=before.state.round if before else 0,
                    fighter=fighter,
                    line=write_line(given) if given and record.step else None,
                    undone=seen.undone,
                    stands=not seen.undone and not any(isinstance(event, Undone) for event in seen.events),
                    cause="ruling" if fighter is None else "luck" if lucky else "choice",
                    decision=decision,
                    after=here,
                    then=here,
                )
            )
        before = entry.standing
    return found
