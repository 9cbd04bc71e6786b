"""Starts a new line of play from a step, and follows the parent's inputs along it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from msgspec import UNSET, json
from msgspec.structs import replace

from ...commands.names import find_name
from ...commands.questions import RollQuestion
from ...commands.readings import ruling_notices
from ...commands.rulings import refuse_sign, refuse_signed_rules
from ...commands.settings import flatten, key_of
from ...errors import Forbidden, MalformedInput, OutOfTurn, Refusal, expect_type
from ...events import inputs, limits
from ...events.common import DiceRolled, Event
from ...events.inputs import REFEREE, ForkDice
from ...store.record import Record
from ..decider.state import DuelState
from ..notation.addressing import Lines, numbered, read_script
from ..queries.position import Followed, Position
from ..repository.allowance import Allowance, OverLimit
from ..repository.codec import decode_input
from ..repository.repository import Repository
from ..repository.unit_of_work import Overtaken, UnitOfWork
from ..secrecy.seat_view import SeatView, Seen
from .conclude import with_notices
from .create import save_as
from .requests import is_seeded, settle, take_as_written

_KNOWN_DICE = "Its seed is public, so it is played with known dice. Fork with fresh dice for a new seed."
_KNOWN_HANDS = "Its dice are new, but the cards and choices that it starts with are public in its parent."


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
    allowance: Allowance | None = None,
) -> Position:
    lines = numbered([then] if isinstance(then, str) else then)
    while True:
        with repository.reading(duel) as stream:
            view = SeatView(stream, by)
            if allowance:
                allowance.check_totals(stream.tx, forking=True)
            work = _start(view, step, mode, rules, sheets, allowance)
            take_as_written(work, lines)
            notices = _notices(work, stream.at(step), sheets, lines)
            followed = _follow(work, view, mode.strip().lower()) if following else UNSET
            settle(work)
            work.finish()
            game = stream.at(step).game
            hands_known = view.secrets.public and stream.ruleset.view(game, None) != game
        with suppress(Overtaken):
            shown = with_notices(replace(save_as(repository, work, name), followed=followed), notices)
            break
    if shown.outcome is None and shown.known_dice:
        return with_notices(shown, [_KNOWN_DICE])
    return with_notices(shown, [_KNOWN_HANDS] * (shown.outcome is None and hands_known))


def _settings(names: Sequence[str], sheets: Mapping[str, Mapping[str, Any]]) -> list[inputs.Set]:
    return [
        inputs.Set(find_name(name, names), *each)
        for name, keys in sheets.items()
        for each in flatten(keys).items()
    ]


def _notices(
    work: UnitOfWork, before: DuelState, sheets: Mapping[str, Mapping[str, Any]], lines: Lines
) -> list[str]:
    typed = (request for _, request in read_script(work.ruleset, work.state, lines))
    rulings = [*_settings(before.game.names, sheets), *typed]
    return list(ruling_notices(work.ruleset, before.game, work.state.game, rulings))


def _start(
    view: SeatView,
    step: int,
    mode: str,
    rules: Mapping[str, Any],
    sheets: Mapping[str, Mapping[str, Any]],
    allowance: Allowance | None,
) -> UnitOfWork:
    """The fork's parent is the duel that recorded the step, which may be an ancestor of this one."""
    expect_type(rules, Mapping, "rules")
    expect_type(sheets, Mapping, "set")
    kind: ForkDice = key_of("dice", ForkDice).read(mode)
    stream, by = view.stream, view.seat
    state, now = stream.at(step), stream.now
    if by != REFEREE and not view.secrets.public:
        raise Forbidden(
            "Only the referee forks a duel while it, or a line that shares its secrets, is unfinished."
        )
    if sum(fork.step <= step for fork in stream.ancestry) >= limits.FORK_DEPTH:
        raise MalformedInput(f"That would pass the limit of forks {limits.FORK_DEPTH:,} deep.")
    same_seed = now.commitment == state.commitment
    known = step <= view.secrets.public_until or state.known or (same_seed and now.known)
    known = known or stream.seed_published(state.commitment)
    if not known and step <= now.revealed_at:
        known = view.secrets.opens_seed(state.commitment, stream.outline().commitments[state.commitment])
    changes: dict[str, dict[str, Any]] = {find_name(name, state.game.names): {} for name in sheets}
    for each in _settings(state.game.names, sheets):
        refuse_sign(stream.ruleset, each.fighter, each.key, each.value)
        changes[each.fighter][each.key] = each.value
    refuse_signed_rules(stream.ruleset, rules)
    work = UnitOfWork.forking(stream, step, allowance)
    fork = inputs.Fork(
        stream.record_at(step).duel_id,
        kind,
        state.commitment if kind == "same" else work.keep_seed(),
        known,
        _as_stored(flatten(rules)),
        _as_stored(changes),
    )
    # A line that leaves before a guest's fork bypasses its record, and must not gain the notes that it hid.
    guests = (each.author for each in stream.ancestry if each.step > step and each.author != REFEREE)
    work.leave(fork, next(guests, by))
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


def _follow(work: UnitOfWork, parent: SeatView, mode: str) -> Followed:
    """The moves, rolls and draws that the fork has already taken stand in for as many of the parent's."""
    renumbered: dict[int, int] = {}
    taken, replaced = 0, sum(map(_is_play, work.records))
    for seen in parent.records(work.records[0].step + 1):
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
        except OverLimit:
            raise
        except Refusal as refusal:
            return Followed(taken, record.step, refusal.cause)
        renumbered[record.step] = work.state.step
    return Followed(taken, None, "")


def check_purpose(work: UnitOfWork, given: inputs.Input, events: Iterable[Event]) -> None:
    """A roll that is entered again must be for what its `events` say that it was."""
    if isinstance(given, inputs.Roll):
        purpose = next((each.purpose for each in events if isinstance(each, DiceRolled)), None)
        question = work.ruleset.question_for(work.state.game, given.fighter)
        if isinstance(question, RollQuestion) and purpose not in (None, question.purpose):
            raise OutOfTurn(f"{given.fighter} is now to roll for {question.purpose}, not for {purpose}.")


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
        case inputs.Roll():
            check_purpose(work, given, seen.events)
        case inputs.Undo(step=step, known=known):
            given = inputs.Undo(renumbered.get(step, step), known and mode == "same")
        case _ if mode == "fresh":
            settle(work)
    if record.origin == "seeded" and is_seeded(work, given):
        origin = "seeded"
    work.decide(given, record.author, origin)
    return True
