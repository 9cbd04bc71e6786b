"""Starts a new line of play from a step, and follows the parent's inputs along it."""

from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import UNSET, json
from msgspec.structs import replace

from ...commands.names import find_name
from ...commands.questions import RollQuestion
from ...commands.settings import flatten, key_of
from ...errors import Forbidden, MalformedInput, OutOfTurn, Refusal, expect_type
from ...events import inputs, limits
from ...events.common import DiceRolled
from ...events.inputs import REFEREE, ForkDice
from ...store.ledgers import NAMES
from ...store.record import Record
from ..decider import dice
from ..notation.addressing import numbered
from ..queries.position import Followed, Position
from ..queries.seat_view import SeatView, Seen, is_public
from ..repository.codec import decode_input
from ..repository.repository import Repository
from ..repository.stream import Stream
from ..repository.unit_of_work import UnitOfWork
from .create import save_as
from .requests import is_seeded, settle, take_as_written


def fork(
    repository: Repository,
    duel: str,
    step: int,
    name: str | None,
    mode: str,
    then: Iterable[str] | str,
    rules: Mapping[str, Any],
    sheets: Mapping[str, Mapping[str, Any]],
    following: bool,
    by: str,
) -> Position:
    lines = numbered([then] if isinstance(then, str) else then)
    with repository.writing(duel, *([] if name is None else [NAMES])) as stream:
        by = SeatView(stream, by).seat
        work = start(stream, step, mode, rules, sheets, by)
        take_as_written(work, lines)
        followed = _follow(work, stream, mode.strip().lower(), by) if following else UNSET
        return replace(save_as(repository, work, name), followed=followed)


def start(
    stream: Stream,
    step: int,
    mode: str,
    rules: Mapping[str, Any],
    sheets: Mapping[str, Mapping[str, Any]],
    by: str,
) -> UnitOfWork:
    """The fork's parent is the duel that recorded the step, which may be an ancestor of this one."""
    expect_type(rules, Mapping, "rules")
    expect_type(sheets, Mapping, "set")
    kind: ForkDice = key_of("dice", ForkDice).read(mode)
    state, now = stream.at(step), stream.now
    public = is_public(stream, ever=True)
    if by != REFEREE and not public:
        raise Forbidden(
            "Only the referee forks a duel while it, or a line that shares its secrets, is unfinished."
        )
    if sum(fork.step <= step for fork in stream.ancestry) >= limits.FORK_DEPTH:
        raise MalformedInput(f"That would pass the limit of forks {limits.FORK_DEPTH:,} deep.")
    same_seed = now.commitment == state.commitment
    known = public or state.known or step <= now.revealed_at or (same_seed and now.known)
    changes: dict[str, dict[str, Any]] = {}
    for name, keys in sheets.items():
        changes.setdefault(find_name(name, state.game.names), {}).update(flatten(keys))
    seed = None if kind == "same" else dice.new_seed()
    fork = inputs.Fork(
        stream.record_at(step).duel_id,
        kind,
        dice.commitment_of(seed) if seed else state.commitment,
        known,
        _as_stored(flatten(rules)),
        _as_stored(changes),
    )
    # A line that leaves before a guest's fork bypasses its record, and must not gain the notes that it hid.
    guests = (each.author for each in stream.ancestry if each.step > step and each.author != REFEREE)
    work = UnitOfWork.forking(stream, step, fork, next(guests, by))
    if seed:
        work.keep_seed(seed)
    return work


def _as_stored(values: Mapping[str, Any]) -> dict[str, Any]:
    """As the audit will read them back."""
    try:
        return json.decode(json.encode(values), type=dict[str, Any])
    except (TypeError, ValueError, OverflowError):
        raise MalformedInput(
            "A rule's or a sheet's value must be text, a number, a switch or a list."
        ) from None


def _is_play(record: Record) -> bool:
    return isinstance(decode_input(record.input), inputs.FighterInput)


def _follow(work: UnitOfWork, parent: Stream, mode: str, by: str) -> Followed:
    """The moves, rolls and draws that the fork has already taken stand in for as many of the parent's."""
    renumbered: dict[int, int] = {}
    taken, replaced = 0, sum(map(_is_play, work.records))
    for seen in SeatView(parent, by).records(work.records[0].step + 1):
        record = seen.record
        if record.parent is not None:
            continue
        if replaced:
            replaced -= _is_play(record)
            renumbered[record.step] = work.state.step
            continue
        try:
            if not seen.sealed:
                taken += _follow_step(work, seen, mode, renumbered)
        except Refusal as refusal:
            return Followed(taken, record.step, refusal.cause)
        renumbered[record.step] = work.state.step
    return Followed(taken, None, "")


def _follow_step(work: UnitOfWork, seen: Seen, mode: str, renumbered: dict[int, int]) -> bool:
    record = seen.record
    given = decode_input(record.input)
    origin = "bot" if record.origin == "bot" else "typed"
    match given:
        # A reveal here would give away the parent's seed, and new dice have a seed of their own.
        case inputs.Reveal():
            return False
        case inputs.Commit() | inputs.SetDice() if mode != "same":
            return False
        case inputs.Roll() | inputs.Draw() if mode == "fresh":
            settle(work)
            return False
        case inputs.Roll(fighter=name):
            purpose = next((each.purpose for each in seen.events if isinstance(each, DiceRolled)), None)
            question = work.ruleset.question_for(work.state.game, name)
            if isinstance(question, RollQuestion) and purpose not in (None, question.purpose):
                raise OutOfTurn(f"{name} is now to roll for {question.purpose}, not for {purpose}.")
        case inputs.Undo(step=step, known=known):
            given = inputs.Undo(renumbered.get(step, step), known and mode == "same")
        case _ if mode == "fresh":
            settle(work)
    if record.origin == "seeded" and is_seeded(work, given):
        origin = "seeded"
    work.decide(given, record.author, origin)
    return True
