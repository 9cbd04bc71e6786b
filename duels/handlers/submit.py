"""Live play: the one handler that every move, roll and ruling of a stored duel goes through.

It decides while it holds no lock, and appends only if the duel is still where it was. Else it decides again.
"""

from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from ...commands.decide import CardsTaken
from ...errors import Forbidden, IllegalMove, MalformedInput, OutOfTurn, StoreError, placed
from ...events import inputs
from ...events.common import SecretEvent
from ...events.inputs import REFEREE, Move
from ...statblocks.readings import ruling_notices
from ..decider.state import DuelState
from ..notation.addressing import Lines, Script, addressed, read_script, speaker
from ..notation.comments import Say
from ..notation.lines import GiveOrders, NewSeed, NextRoll, Request, UndoLast
from ..queries.position import Position, position
from ..repository import budget
from ..repository.allowance import Allowance, OverLimit
from ..repository.draft import Draft, Full, Overtaken
from ..repository.repository import Repository
from ..repository.stream import Stream
from ..secrecy.seat_view import SeatView, read_seat
from .conclude import conclude, with_notices
from .expected_step import check_expected
from .requests import CHANCE, apply, dice_are_due, settle
from .retries import first_reached, retry_of

#: These need not wait for dice that are still due, so they are a way out of any duel.
_WAYS_OUT = (inputs.End, inputs.Yield, inputs.Reveal, inputs.Undo, UndoLast)
_DRAW_BYTES = 10_000
_CLASH = "{} typed a card that is no longer in the deck, and must draw again."


class Command(Struct, frozen=True):
    duel: str
    lines: Lines
    #: Whose view of the position is the answer; None is the usual one.
    seat: str | None
    #: Who sent the lines; with None, each is taken to come from its own speaker.
    by: str | None = None
    key: str | None = None
    expect: int | None = None
    origin: str = "typed"
    allowance: Allowance | None = None


class Receipt(Struct, frozen=True):
    position: Position
    #: The duel's last step when the lines arrived.
    before: int
    #: The key had been used, so nothing was stored and `position` is the first answer.
    repeated: bool = False


class _DiceDue(OutOfTurn):
    """A fighter has come to a duel that waits for seeded dice, as one that was imported may."""


def handle(repository: Repository, command: Command) -> Receipt:
    with suppress(_DiceDue):
        return _handle(repository, command)
    # They are stored first, so that no refusal can foretell them.
    with repository.reading(command.duel) as stream:
        draft = Draft.continuing(stream, command.allowance)
        _settle_what_fits(draft)
        draft.finish()
    with suppress(Overtaken):
        repository.save(draft)
    expect = draft.state.step if command.expect == stream.head.step else command.expect
    return _handle(repository, replace(command, expect=expect))


def _handle(repository: Repository, command: Command) -> Receipt:
    read = None
    while True:
        with repository.reading(command.duel) as stream:
            draft, receipt = decide(stream, command)
        # Nobody had overtaken it, then, so trying again would never end.
        if not draft.is_empty and read == (read := draft.premises):
            raise StoreError(f"Duel {stream.duel} is damaged, so nothing is added. Run duellog audit on it.")
        try:
            repository.save(draft)
        except Overtaken:
            continue
        return receipt or Receipt(conclude(repository, draft, command.seat), stream.head.step)


def decide(stream: Stream, command: Command) -> tuple[Draft, Receipt | None]:
    """Returns the steps to save and the response, which is None if saving publishes. It only reads."""
    view, key, before = SeatView(stream, command.seat), command.key, stream.head.step
    by = None if command.by is None else read_seat(command.by, stream.now.game.names)
    fighter = None if by == REFEREE else by
    draft = Draft.continuing(stream, command.allowance)
    if key is not None:
        retry = retry_of(by or "", key, [text for _, text in command.lines])
        if (reached := first_reached(stream, retry)) is not None:
            return draft, Receipt(position(view, stream.at(reached)), before, repeated=True)
        draft.retry = retry
    if not (script := read_script(stream.ruleset, stream.now, command.lines)):
        raise MalformedInput("There is no input to submit.", "A line looks like 'NAME: MOVE'.")
    if command.expect is not None:
        check_expected(stream, command.expect, speaker(script[0][1]) or fighter or "")
    draft.sees = view.may_see
    try:
        notices = _play(draft, script, by, command.origin)
    except OutOfTurn as refusal:
        if fighter and not draft.records and dice_are_due(draft):
            budget.give_up()
            raise _DiceDue(refusal.cause, refusal.allowed) from None
        raise
    draft.finish()
    if draft.is_charged or draft.publishes is not None:
        budget.give_up()
    if draft.publishes is not None:
        return draft, None
    shown = position(SeatView(draft.as_stream(), view.seat), draft.state)
    if not fighter:
        rulings = (request for _, request in script)
        notices = [*ruling_notices(stream.ruleset, draft.state.game, rulings)]
    shown = with_notices(shown, notices)
    return draft, Receipt(shown, before)


def _play(draft: Draft, script: Script, by: str | None, origin: str) -> list[str]:
    """A fighter's lines land all or none, so none may depend on anything that is still unknown to them.

    Its refusal would let them try the dice, or an opponent's secret, at no cost. Returns their notices.
    """
    fighter, chose_in_secret = None if by == REFEREE else by, False
    was_full = draft.is_full
    if fighter:
        _check_draws(script)
    for number, request in script:
        with placed(None, number):
            if chose_in_secret and not isinstance(request, GiveOrders | Say):
                raise OutOfTurn("A secret choice must be the last input that is sent with it.")
            at_once = isinstance(request, _WAYS_OUT) and (was_full or not draft.records)
            if not (fighter or at_once or isinstance(request, NewSeed)):
                settle(draft, until=request if isinstance(request, NextRoll) else None)
            request = addressed(draft.ruleset, draft.state, request, draft.sees, fighter)
            _check_authority(draft.state, request, fighter)
            if isinstance(request, inputs.Draw):
                # Or the link's limit could refuse a clash and take a draw, which is smaller.
                draft.check_room(_DRAW_BYTES)
            try:
                events = apply(draft, request, by, origin)
            except CardsTaken:
                if not fighter:
                    raise
                # It tells them something of another's hand, so it is recorded for all to see.
                draft.decide(inputs.Note(clash := _CLASH.format(fighter)), REFEREE)
                return [clash]
        if fighter and isinstance(request, Move):
            chose_in_secret = any(isinstance(event, SecretEvent) for event in events)
    _settle_what_fits(draft) if fighter or was_full else settle(draft)
    return []


def _check_draws(script: Script) -> None:
    """Whether a later line is reached would show whether the cards were free."""
    for number, request in script[:-1]:
        if isinstance(request, inputs.Draw):
            raise OutOfTurn("A typed draw must be the last line that is sent with it.").at(None, number)


def _settle_what_fits(draft: Draft) -> None:
    """Whether a limit is reached hangs on the dice, so here that is no refusal."""
    with suppress(Full, OverLimit):
        settle(draft)


def _check_authority(state: DuelState, request: Request, fighter: str | None) -> None:
    name = speaker(request)
    if fighter not in (None, name):
        raise Forbidden(f"{fighter} cannot act for {'the referee' if name == REFEREE else name}.")
    if isinstance(request, CHANCE) and name in state.seeded:
        raise IllegalMove(
            f"{name}'s dice are seeded, so duellog rolls and deals them.",
            f"'referee: dice {name} table' lets {name} type them.",
        )
    if isinstance(request, NewSeed) and request.seed:
        raise IllegalMove("Only a file may carry a seed.", "'referee: commit' draws a new one.")
